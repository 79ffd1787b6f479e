// The banner tells the reader what they might otherwise assume wrongly.

import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { scratch, simarc } from "../archives.mjs";
import { until } from "../browsers.mjs";
import { after, follow, inBanner, texts, visit } from "../viewer/reading.mjs";
import { archive, HOST, JANUARY, JUNE, MARCH, SHOWN, SITE, site, stored } from "./site.mjs";

/** @typedef {import("../viewer/reading.mjs").Page} Page */

const notices = (/** @type {Page} */ page) => texts(page, inBanner(".notice span"));
const WITHDRAWN = `You asked for ${SHOWN}/offer, which redirected here. The redirect was captured on 1 March 2021, 10:00 UTC. Earlier, that address had content of its own.`;

/** @type {(page: Page, link: string, date?: number) => ReturnType<typeof follow>} */
async function fromHub(page, link, date = JUNE) {
  await visit(page, stored("hub", date));
  return follow(page, link);
}

/** @param {import("../viewer/reading.mjs").Test} test */
export function whatItSays(test) {
  test("a redirect is told, whether the reader came by a link, a bookmark, a script or a typed address", async (page) => {
    const ways = [
      () => fromHub(page, "#offer"),
      () => visit(page, stored("offer", JUNE)),
      () => fromHub(page, "#button"),
      () => visit(page, `${site}_viewer/go.html?url=https://${HOST}/offer&date=2021-06-08`),
    ];
    for (const way of ways) {
      assert.equal((await way()).says, "Home");
      assert.deepEqual(await notices(page), [WITHDRAWN], String(way));
    }
    assert.equal((await texts(page, inBanner(".printed p"))).at(-1), WITHDRAWN);
    for (const link of ["#home", "#plain"]) {
      await fromHub(page, link);
      assert.deepEqual(await notices(page), []);
    }
  });

  test("after a redirect, the history and the other dates are those of the address asked for", async (page) => {
    await fromHub(page, "#offer");
    await follow(page, inBanner("#asked-history"));
    await until(page, () => location.search.includes("key=%2Foffer") && document.body.textContent.includes("Half price"));
    await fromHub(page, "#offer");
    assert.equal((await after(page, () => page.select(inBanner("select"), String(JANUARY)))).says, "Half price");
    assert.deepEqual(await notices(page), []);
  });

  test("a redirect that the crawl did not confirm says so, and a closed banner still tells of it", async (page) => {
    await visit(page, `${stored("hub", JUNE)}&sim-banner=off`);
    assert.equal((await follow(page, "#old")).says, "Terms 2");
    assert.match((await notices(page))[0], /The crawl of 7 June 2021 did not confirm the redirect: answered 503\.$/);
    assert.deepEqual(await texts(page, inBanner(".tab:not([hidden])")), ["Redirected · 7 June 2021"]);
  });

  test("a refresh, a script that sends the reader on, and a redirect to another site are told", async (page) => {
    for (const [name, says] of [["refresh", "Home"], ["script", "Home"], ["away", "Sister"]]) {
      await fromHub(page, `#${name}`, MARCH);
      await until(page, (says) => document.title === says && Boolean(document.querySelector("sim-banner")), says);
      assert.equal((await notices(page))[0], `You asked for ${SHOWN}/${name}, which sent you on to this page.`);
      const history = await page.$eval(inBanner("#asked-history"), (link) => /** @type {HTMLAnchorElement} */ (link).href);
      assert.match(history, new RegExp(`/${HOST}/_viewer/history.html\\?.*%2F${name}&`));
    }
  });

  test("a link in a drawing keeps the date, whether the drawing is embedded or opened", async (page) => {
    for (const [link, says] of [["#terms", "Terms 1"], ["#prices", "Prices 1"]]) {
      await fromHub(page, "#map", MARCH);
      assert.equal((await follow(page, link)).says, says);
    }
    await visit(page, stored("hub", MARCH));
    const box = await (await page.$("object"))?.boundingBox();
    assert.ok(box);
    const terms = await after(page, () => page.mouse.click(box.x + 40, box.y + 40));
    assert.deepEqual([terms.says, terms.date], ["Terms 1", MARCH]);
  });

  test("a date far past the last crawl gets a warning, also on paper", async (page) => {
    await visit(page, stored("terms", JUNE + 86400));
    assert.deepEqual(await notices(page), []);
    await visit(page, stored("terms", JUNE + 730 * 86400));
    const warning = "You asked for 7 June 2023, but the last crawl was on 7 June 2021. The archive does not show what the site said after that.";
    assert.deepEqual([await notices(page), (await texts(page, inBanner(".printed p"))).at(-1)], [[warning], warning]);
  });

  test("the address is the captured one, in letters that can be read", async (page) => {
    const { url } = await visit(page, `${site}_viewer/go.html?url=https://${HOST}/caf%25C3%25A9`);
    assert.equal(url, `${SHOWN}/café`);
    assert.deepEqual(await texts(page, inBanner(".printed b")), [`Archived copy of ${SHOWN}/café as of 7 June 2021`]);
  });

  test("only what the page needed counts as missing", async (page) => {
    const needed = ["/none.css", "/nöne.png", "/small.png"];
    for (const [name, paths] of Object.entries({ needs: needed, "scripted-needs": ["/added-stylesheet", ...needed] })) {
      await visit(page, stored(name, JUNE));
      await until(page, (count) => document.querySelector("sim-banner")?.shadowRoot?.querySelector(`li:nth-child(${count})`) !== null, paths.length);
      assert.deepEqual((await texts(page, inBanner("li"))).sort(), paths.map((path) => SHOWN + path));
      assert.deepEqual(await texts(page, inBanner(".count")), [`(${paths.length} missing)`]);
    }
  });

  test("a page opens at the passage that was searched for, or says that it does not show", async (page) => {
    /** @type {(passage: string) => Promise<unknown>} */
    const open = (passage) => visit(page, `${stored("long", JUNE)}&sim-find=${encodeURIComponent(passage)}`);
    for (const [passage, marked] of [["Refunds are paid in full", "refunds are\n paid, in full"], ["art", "art"], ["… folded cafe", "Folded café"]]) {
      await open(passage);
      const inView = await until(page, () => {
        const [range] = /** @type {Iterable<Range>} */ (CSS.highlights.get("sim-find") ?? []);
        const box = range?.getBoundingClientRect();
        return scrollY > 0 && box?.height > 0 && box.top > 0 && box.bottom < innerHeight - 100 && String(range);
      });
      assert.equal(inView, marked);
    }
    await open("<b>absent</b>");
    await until(page, () => Boolean(document.querySelector("sim-banner")?.shadowRoot?.querySelector(".notice")));
    assert.deepEqual(await notices(page), ["These words are not visible on the page as it is shown: “<b>absent</b>”"]);
  });

  test("an exported copy says what the archive says, and offers no other date", async (page) => {
    const bundle = join(scratch(), "bundle");
    simarc("export", "--at", "2021-03-02", "--site", HOST, "--to", bundle, "--archive", archive.archive);
    for (const path of ["/fixed", "/terms"]) {
      const inArchive = await visit(page, `${site}_viewer/go.html?url=${SITE}${path}&sim=${MARCH}`);
      const inBundle = await visit(page, `${pathToFileURL(bundle)}/${HOST}/_viewer/go.html?url=${SITE}${path}`);
      assert.equal(inBundle.status, inArchive.status);
      assert.equal(inBundle.status?.endsWith("not confirmed by this crawl: answered 503"), path === "/fixed");
    }
    assert.deepEqual(await notices(page), ["This exported copy holds one date: 1 March 2021."]);
    assert.deepEqual(await texts(page, inBanner(":is(select, .actions a, [href*=changes])")), []);
  });
}
