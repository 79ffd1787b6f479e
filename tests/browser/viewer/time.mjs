// A reader whose date falls within a crawl sees what had been captured by then.

import assert from "node:assert/strict";
import { archiveOf, timeOf } from "../archives.mjs";
import { until } from "../browsers.mjs";
import { after, follow, inBanner, texts, visit } from "./reading.mjs";

const SITE = "https://slow.example";
/** The second crawl begins in the last second of a day. */
const [MARCH, APRIL] = ["2021-03-01T10:00:00Z", "2021-04-01T23:59:59Z"];
const [SOON, LATER, END] = ["2021-04-02T00:00:05Z", "2021-04-02T00:20:00Z", "2021-04-03T08:00:00Z"];

/** @param {string} month */
function home(month) {
  return `<p id=says>${month} home</p><p id=data></p><iframe name=inner src=/frame></iframe>
    <a id=terms href=/terms>Terms</a> <a id=new href=/new>New</a> <a id=prices href=/prices.txt>Prices</a>
    <script>fetch("/data" + ".json").then((got) => got.json()).then((text) => (data.textContent = text))</script>`;
}

/**
 * @param {string} month
 * @param {string} soon
 * @param {string} later
 */
function answers(month, soon, later) {
  return {
    [`${SITE}/`]: home(month),
    [`${SITE}/frame`]: { date: soon, body: `<p id=says>${month} frame` },
    [`${SITE}/data.json`]: { date: soon, type: "application/json", body: `"${month} data"` },
    [`${SITE}/prices.txt`]: { date: soon, type: "text/plain", body: `${month} prices` },
    [`${SITE}/terms`]: { date: later, body: `<p id=says>${month} terms` },
  };
}

const chain = Array.from({ length: 21 }, (_, n) => [`${SITE}/${n}`, { status: 301, headers: { Location: `/${n + 1}` } }]);
const site = `${
  archiveOf([
    { date: MARCH, answers: { ...answers("March", MARCH, MARCH), ...Object.fromEntries(chain), [`${SITE}/21`]: "End" } },
    { date: APRIL, options: ["--one-crawl"], answers: { ...answers("April", SOON, LATER), [`${SITE}/new`]: { date: END, body: "<p id=says>Fresh" } } },
  ]).url
}slow.example/`;

/** @type {(path: string, date: string) => string} */
const onDay = (path, date) => `${site}_viewer/go.html?url=${SITE}${path}&date=${date}`;

/** @param {import("./reading.mjs").Test} test */
export function duringACrawl(test) {
  test("a page brings its frames and data, and its links go by the date", async (page) => {
    assert.equal((await visit(page, onDay("/", "2021-04-01"))).says, "April home");
    assert.equal(await until(page, () => document.querySelector("#data")?.textContent), "April data");
    const frame = await (await page.$("[name=inner]"))?.contentFrame();
    assert.ok(frame);
    await until(frame, () => location.search.includes("sim=") && document.readyState === "complete");
    assert.deepEqual(await texts(frame, "#says"), ["April frame"]);
    assert.equal((await follow(page, "#prices")).says, "March prices");
    await visit(page, onDay("/", "2021-04-01"));
    const terms = await follow(page, "#terms");
    assert.equal(terms.says, "March terms");
    assert.match(terms.status ?? "", /confirmed by the crawl of 1 March 2021$/);
    assert.match((await texts(page, inBanner(".printed b")))[0], /as of 1 March 2021$/);
  });

  test("the snapshot is its whole crawl, and a page is as of its capture", async (page) => {
    await visit(page, onDay("/terms", "2021-04-01"));
    const whole = await after(page, () => page.select(inBanner("select"), String(timeOf(APRIL))));
    assert.equal(whole.says, "April terms");
    assert.match((await texts(page, inBanner(".printed b")))[0], /as of 2 April 2021$/);
  });

  test("a later capture is offered", async (page) => {
    const { says, lede } = await visit(page, onDay("/new", "2021-04-02"));
    assert.equal(says, "This page had not been captured yet");
    assert.match(lede ?? "", /still running\. A crawl first found it on 3 April 2021\.$/);
    assert.equal((await follow(page, "#offers a")).says, "Fresh");
  });

  test("history and search name the days of capture", async (page) => {
    await visit(page, `${site}_viewer/history.html?key=/terms`);
    assert.equal((await texts(page, ".finding"))[0], "Changed between 1 March and 2 April 2021.");
    const summary = async (/** @type {string} */ query) => {
      await visit(page, `${site}_viewer/search.html?${query}`);
      return until(page, () => document.querySelector("[aria-busy=false]") && document.querySelector("#summary h2")?.textContent);
    };
    assert.equal(await summary("q=fresh"), "1 page had “fresh”. First seen on 3 April 2021.");
    assert.equal(await summary("q=fresh&at=2021-04-01"), "None of the pages searched had “fresh” in the crawls used.");
    assert.match(await summary(`q=fresh&at=${timeOf(APRIL)}`), /^1 page/);
  });

  test("a long chain of redirects is no circle", async (page) => {
    assert.equal((await visit(page, onDay("/0", "2021-03-01"))).says, "This address redirected too many times in a row");
  });
}
