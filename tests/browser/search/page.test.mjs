// The search page, on a small archive of two sites.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { archiveOf, scratch, timeOf } from "../archives.mjs";
import { inEachBrowser, until } from "../browsers.mjs";
import { commandRows, search, shown } from "./searching.mjs";

const SITE = "https://www.example.com";
const OTHER = "https://shop.test/";
const DATES = ["2021-01-04", "2021-03-01", "2021-06-07", "2021-09-06"].map((day) => `${day}T10:00:00Z`);
const [JANUARY, MARCH, JUNE, SEPTEMBER] = DATES.map(timeOf);
const ODD = `<img src=x onerror="document.body.remove()">`;
/** Texts with the words that Rust finds in them. @type {[string, string[]][]} */
const WORDS = JSON.parse(readFileSync(new URL("../../../testdata/search/words.json", import.meta.url), "utf8"));
const escape = (/** @type {string} */ text) => text.replaceAll("<", "&lt;");

const promises = ["store credit", "a <b>full</b><br>refund", "half a refund", "a full refund again"];
const archive = archiveOf([
  ...DATES.map((date, number) => ({
    date,
    answers: {
      [`${SITE}/`]: "<title>Welcome</title><p>Our shop is full. Refunds are rare.",
      [`${SITE}/legal/terms`]: `<title>Terms of sale</title><p>Within 30 days you get ${promises[number]}.`,
      [`${SITE}/odd`]: `<title>${escape(ODD)}</title><p>Strange ${escape(ODD)}`,
      ...(number >= 2 && { [`${SITE}/news/1`]: "<title>Full refund for all</title><p>Read the terms." }),
      [`${SITE}/words`]: WORDS.map(([text]) => `<p>${escape(text)}`).join(""),
    },
  })),
  { date: DATES[1], answers: { [OTHER]: "<title>Shop</title><p>A full refund here too." } },
]);
const site = `${archive.url}www.example.com/`;
const PHRASE = '"full refund"';
const TERMS = [`${SITE}/legal/terms`, [MARCH, MARCH, SEPTEMBER, SEPTEMBER]];
const NEWS = [`${SITE}/news/1`, [JUNE, SEPTEMBER]];
const SHOP = [OTHER, [MARCH, MARCH]];

function copyOfOneSite() {
  const folder = join(scratch(), "renamed");
  cpSync(join(archive.copy, "www.example.com"), folder, { recursive: true });
  return { folder, url: `${pathToFileURL(folder)}/` };
}

it("the command gives the rows that the page does", () => {
  assert.deepEqual(commandRows(archive.archive, PHRASE), [NEWS, SHOP, TERMS]);
});

inEachBrowser("the search page", (test, browser) => {
  test("gives a phrase's pages, periods and chart, across sites", async (page) => {
    const { rows, marks, bars, heading } = await search(page, site, { q: PHRASE });
    assert.deepEqual(rows, [NEWS, SHOP, TERMS]);
    assert.deepEqual(marks, ["full refund", "full refund"]);
    assert.deepEqual(bars.map((bar) => bar.split(": ")[1]), ["0 pages", "2 pages", "2 pages", "3 pages"]);
    assert.equal(heading, "3 pages had “full refund”. First seen on 1 March 2021.");
  });

  test("sorts, and narrows to a site, a date or a path", async (page) => {
    const rows = async (/** @type {Record<string, string>} */ more) => (await search(page, site, { q: PHRASE, ...more })).rows;
    assert.deepEqual(await rows({ sort: "first", site: "www.example.com" }), [TERMS, NEWS]);
    assert.deepEqual(await rows({ at: "2021-06-06" }), [SHOP, TERMS]);
    assert.deepEqual(await rows({ at: String(JANUARY) }), []);
    assert.deepEqual(await rows({ path: "Legal/" }), [TERMS]);
  });

  test("takes a typed search, and opens a result pinned to its date", async (page) => {
    await search(page, site, {});
    await page.type("#q", "hal* refund\n");
    await until(page, () => location.search.includes("q="));
    assert.deepEqual((await shown(page)).marks, ["half", "refund"]);
    await page.$eval("#hits h3 a", (link) => void setTimeout(() => link.click()));
    await until(page, () => !location.href.includes("_viewer") && document.body?.innerText.includes("half a refund"));
    assert.equal(await page.evaluate(() => SIM.date), JUNE);
  });

  test("splits and folds words as Rust does", async (page) => {
    // Each word is looked up in the index that Rust made, and the phrase in the page's text.
    const q = `${WORDS.map(([text]) => text).join(" ")} "${WORDS.flatMap(([, words]) => words).join(" ")}"`;
    assert.deepEqual((await search(page, site, { q })).rows, [[`${SITE}/words`, [JANUARY, SEPTEMBER]]]);
  });

  test("keeps typed and archived markup as text", async (page) => {
    assert.deepEqual((await search(page, site, { q: ODD })).titles, [ODD]);
    assert.equal(await page.$("main img"), null);
    assert.match((await search(page, site, { q: "<>" })).notices, /at least one letter or digit/);
  });

  test("works in a site's folder that was copied alone, and says when a file is lost", async (page) => {
    assert.deepEqual((await search(page, copyOfOneSite().url, { q: PHRASE })).rows, [NEWS, TERMS]);
    // Another copy, since WebKit remembers the files that it has read.
    const { folder, url } = copyOfOneSite();
    rmSync(join(folder, "_viewer/search/2-2.js"));
    const { notices, summary } = await search(page, url, { q: PHRASE });
    assert.match(notices, /incomplete.*2-2\.js is missing or damaged/);
    assert.equal(summary, "");
  });

  if (browser !== "chromium") return;
  for (const [scheme, width] of /** @type {const} */ ([["light", 1100], ["dark", 360]])) {
    test(`axe finds nothing, and nothing overflows: ${scheme}, ${width} pixels wide`, async (page) => {
      await page.setViewport({ width, height: 800 });
      await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: scheme }]);
      for (const q of ["", "refund*"]) {
        await search(page, site, { q });
        const { violations } = /** @type {axe.AxeResults} */ (await page.evaluate(`${axe.source}; axe.run({ preload: false })`));
        assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      }
    });
  }
});
