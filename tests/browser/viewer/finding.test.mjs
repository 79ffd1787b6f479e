// Finding a page without its exact address, on a plain HTTP site with a host name that is not ASCII.

import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { archiveOf, scratch, simarc, timeOf } from "../archives.mjs";
import { inEachBrowser, until } from "../browsers.mjs";
import { back, follow, texts, visit } from "./reading.mjs";

/** @typedef {import("puppeteer-core").Page} Page */

const [HOST, SHOWN] = ["www.xn--bcher-kva.example", "http://www.bücher.example"];
const SITE = `http://${HOST}`;
const DATES = ["2021-01-04T10:00:00Z", "2021-03-01T10:00:00Z"];
const [JANUARY, MARCH] = DATES.map(timeOf);
const NODES = 600;

const titled = (/** @type {string} */ title) => `<!doctype html><title>${title}</title><p id=says>${title}</p>`;
const redirect = (/** @type {string} */ to) => ({ status: 302, headers: { Location: to } });

/** @param {number} n The crawl's number, from 0. */
function answers(n) {
  const paths = {
    ...Object.fromEntries(Array.from({ length: NODES }, (_, node) => [`/node/${node}`, titled(`Notice ${node}`)])),
    "/": titled("Home"),
    "/node/444": titled(n ? "Customer promise" : "Köpvillkor och ångerrätt"),
    "/help/": titled("Help"),
    "/help/terms.html": titled("Terms"),
    "/help/caf%C3%A9%20menu": titled("Menu"),
    "/help/item?id=7": titled("Item"),
    "/help/fees.txt": { type: "text/plain", body: "Fees" },
    "/help/fees.css": { type: "text/css", body: "p{}" },
    "/offer": n ? redirect("/") : titled("Half price"),
    "/sale": n ? redirect("/broken") : titled("Sale"),
    "/prices": redirect("/help/fees.txt"),
    "/basket": redirect("http://shop.test/basket"),
    "/shop": redirect("http://shop.test/"),
    ...(n && { "/broken": { status: 404 } }),
  };
  return Object.fromEntries(Object.entries(paths).map(([path, answer]) => [SITE + path, answer]));
}

const { archive, url } = archiveOf([
  ...DATES.map((date, n) => ({ date, answers: answers(n), options: ["--no-search"] })),
  { date: "2020-06-01T10:00:00Z", answers: { "http://shop.test/": titled("Shop") } },
]);
const viewer = `${url}${HOST}/_viewer`;
const bundle = join(scratch(), "bundle");
simarc("export", "--at", "2021-03-05", "--site", HOST, "--to", bundle, "--archive", archive);

/** @type {(page: Page, address: string, date?: string) => ReturnType<typeof visit>} */
const ask = (page, address, date = "2021-03-02") => visit(page, `${viewer}/go.html?${new URLSearchParams({ url: address, date })}`);

/** @param {Page} page */
async function listed(page) {
  await until(page, () => document.querySelector("#kinds a") !== null);
  return page.$$eval("#names li", (rows) => rows.map((row) => row.getAttribute("data-key")));
}

inEachBrowser("finding a page", (test) => {
  test("the list filters the whole site as you type, by past titles too, and Back keeps it", async (page) => {
    await visit(page, `${viewer}/urls/index.html`);
    assert.equal((await listed(page)).length, 100);
    await page.click("#more");
    assert.equal((await listed(page)).length, 200);
    await page.type("#words", "ANGERRATT kop");
    assert.deepEqual(await texts(page, "#names div"), ["Customer promise /node/444 Also titled “Köpvillkor och ångerrätt”"]);
    assert.equal((await follow(page, "#names b a")).says, "Customer promise");
    await back(page);
    assert.deepEqual(await listed(page), ["/node/444"]);
    await page.select("#dates", String(JANUARY));
    assert.equal((await follow(page, "#names b a")).says, "Köpvillkor och ångerrätt");
  });

  test("it has sections, keeps pages apart from files, and opens a withdrawn page's last copy", async (page) => {
    await visit(page, `${viewer}/urls/index.html`);
    await listed(page);
    assert.deepEqual(await texts(page, "#sections a"), ["The whole site", "/help/ 4", `/node/ ${NODES}`]);
    await page.click("#sections a:nth-child(2)");
    assert.deepEqual(await texts(page, "#kinds a"), ["Pages 4", "Documents 1", "Images and other files 1"]);
    await page.click("#kinds a:nth-child(2)");
    assert.deepEqual(await listed(page), ["/help/fees.txt"]);
    await visit(page, `${viewer}/urls/index.html?q=half&sim=${MARCH}`);
    assert.deepEqual(await listed(page), []);
    await page.select("#dates", "");
    assert.deepEqual(await texts(page, "#names .tag"), ["Address not in the latest snapshot"]);
    assert.equal((await follow(page, "#names b a")).says, "Half price");
  });

  test("a pasted address gets its near matches, and a field to try again", async (page) => {
    for (const [address, meant] of [
      [`${SITE}/help/terms.html?utm_source=mail&fbclid=1`, "/help/terms.html"],
      ["/Help/Terms.HTML", "/help/terms.html"],
      ["bücher.example/help/terms", "/help/terms.html"],
      [`See (${SITE}/help/terms.html).`, "/help/terms.html"],
      ["“www.bücher.example/help/terms.html”,", "/help/terms.html"],
      [encodeURIComponent(`${SITE}/help/index.html`), "/help/"],
      ["bücher.example/help.", "/help/"],
      ["/help/Caf%25C3%25A9%2520menu", "/help/caf%C3%A9%20menu"],
      ["/help/item?ref=x&amp;id=7.", "/help/item?id=7"],
      ["/old/terms", "/help/terms.html"],
      ["/?utm_campaign=spring", "/"],
    ]) {
      assert.equal((await ask(page, address)).says, "No page has exactly this address", address);
      const keys = await page.$$eval("#near a", (links) => links.map((link) => new URL(link.href).searchParams.get("key")));
      assert.deepEqual(keys, [meant], address);
    }
    assert.equal((await follow(page, "#near a")).says, "Home");
    await ask(page, "/node/44x", "2021-02-01");
    await page.$eval("input[name=url]", (field) => (field.value = field.value.replace("44x", "444")));
    assert.equal((await follow(page, "#retry button")).says, "Köpvillkor och ångerrätt");
  });

  test("a redirect is told, passed on, and in the history of the address asked for", async (page) => {
    assert.equal((await ask(page, "/offer")).says, "Home");
    assert.equal(await page.evaluate(() => new URLSearchParams(location.search).get("sim-url")), `${SITE}/offer`);
    assert.equal((await ask(page, "/sale")).says, "No copy of this page was captured");
    assert.match((await texts(page, ".redirect"))[0], /^You asked for http:..www.bücher.example.sale\. .* 1 March 2021 .* to http:..www.bücher.example.broken\./);
    assert.equal((await follow(page, ".redirect a")).says, "Sale");
    assert.equal((await ask(page, "/prices")).says, "This address led to another");
    assert.equal((await follow(page, "#onward")).says, "Fees");
    assert.equal((await ask(page, "/shop")).says, "The archive does not reach that date");
    assert.equal((await follow(page, "#onward")).says, "Shop");
    assert.equal(await page.evaluate(() => new URLSearchParams(location.search).get("sim-from")), `${SITE}/shop`);
    await ask(page, "/basket");
    await follow(page, ".redirect a");
    assert.deepEqual(await texts(page, ".finding"), ["In this crawl it redirected to http://shop.test/basket."]);
    await visit(page, `${viewer}/history.html?key=/prices`);
    assert.deepEqual(await texts(page, ".finding"), [`In this crawl it redirected to ${SHOWN}/help/fees.txt.`]);
  });

  test("a date that no crawl comes near opens no page until the reader chooses", async (page) => {
    for (const [day, heading, says] of [
      ["2031-01-01", "The archive does not reach that date", "Customer promise"],
      ["0021-02-01", "Check the date", "Köpvillkor och ångerrätt"],
      ["0202-02-01", "Check the date", "Customer promise"],
      ["2021-02-31", "Check the date", "Customer promise"],
      ["20211-02-01", "Check the date", "Customer promise"],
    ]) {
      assert.equal((await ask(page, "/node/444", day)).says, heading, day);
      assert.equal((await follow(page, "#onward")).says, says, day);
    }
    const { lede } = await visit(page, `${viewer}/go.html?url=/help/fees.txt&sim=${timeOf("2031-01-01")}`);
    assert.match(lede ?? "", /^You asked for 1 January 2031, but the last crawl was on 1 March 2021\./);
  });

  test("it claims no find, scheme or expiry that the crawls do not show", async (page) => {
    const { says, lede } = await ask(page, "/broken", "2021-02-01");
    assert.equal(says, "No copy of this page was captured");
    assert.match(lede ?? "", /none has had a page from it since\. On 1 March 2021 it answered 404\.$/);
    for (const path of ["/broken", "/never"]) {
      await ask(page, HOST + path);
      assert.deepEqual(await texts(page, ".url.large"), [SHOWN + path]);
      assert.equal(await page.$eval("#live", (link) => link.getAttribute("href")), SITE + path);
    }
    await visit(page, `${viewer}/history.html?key=/offer`);
    assert.match((await texts(page, ".version .muted"))[0], /By 1 March 2021 the crawls no longer found this version here\.$/);
  });

  test("an exported copy says that it holds one date, and claims no other", async (page) => {
    const copy = `${pathToFileURL(bundle)}/${HOST}/_viewer`;
    for (const address of ["go.html?url=/never", "go.html?url=/&date=2021-01-10", "history.html?key=/help/", "history.html?key=/never", "urls/index.html", "urls/1.html"]) {
      await visit(page, `${copy}/${address}`);
      const text = await page.$eval("main", (main) => main.innerText);
      assert.match(text, /This copy holds the site on one date only/, address);
      assert.doesNotMatch(text, /\d\s*found\b|No crawl|archive began|first found/i, address);
    }
    await visit(page, `${copy}/history.html?key=/help/`);
    assert.match((await texts(page, ".lede"))[0], /Captured 4 January 2021/);
    assert.equal((await follow(page, ".button")).says, "Help");
  });
});

inEachBrowser(
  "finding a page with scripts off",
  (test) => {
    test("sections lead to every title, and a title to its page's dates", async (page) => {
      /** @param {string} text That of the first link, or its row, which has it. */
      const open = async (text) => {
        const href = await page.evaluate((text) => {
          const links = [...document.querySelectorAll("a")].filter((link) => link.checkVisibility());
          return links.find((link) => (link.closest("li") ?? link).textContent.includes(text))?.href;
        }, text);
        await page.goto(href ?? assert.fail(`no link has ${text}`));
        return page.evaluate(() => document.querySelector(":target")?.textContent);
      };
      await page.goto(`${viewer}/urls/index.html`);
      assert.equal(await open(`/node/ ${NODES}`), "/node/");
      assert.match((await open("ångerrätt")) ?? "", /^Customer promise .*4 January 2021 found 1 March 2021 changed/);
    });
  },
  { scripts: false },
);
