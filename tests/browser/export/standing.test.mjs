// A bundle says what the archive says, and that it holds one date. Its cover says how to read it.

import assert from "node:assert/strict";
import axe from "axe-core";
import { inEachBrowser, open, until } from "../browsers.mjs";
import { bundles, HOSTILE, marchIn, seal, SITE } from "./site.mjs";

/** @typedef {import("puppeteer-core").Page} Page */

const swedish = marchIn("sv");

/**
 * @param {string} bundle
 * @param {string} page
 * @param {string} path
 */
const viewer = (bundle, page, path) => `${bundle}www.example.com/_viewer/${page}.html?url=${encodeURIComponent(new URL(path, SITE).href)}`;

/**
 * The banner's words on screen and on paper.
 * @param {Page} page
 * @param {string} bundle
 * @param {string} path
 */
async function banner(page, bundle, path) {
  await open(page, viewer(bundle, "go", path));
  return until(page, () => {
    const parts = document.querySelector("sim-banner")?.shadowRoot?.querySelectorAll(":host > :not(style)");
    return parts && Array.from(parts, (part) => part.textContent).join("\n");
  });
}

/**
 * The text of a page, once it has `selector`.
 * @param {Page} page
 * @param {string} url
 */
async function read(page, url, selector = "#answer .lede") {
  await open(page, url);
  return until(page, (selector) => document.querySelector(selector ?? "") && document.body.innerText, selector);
}

inEachBrowser("a bundle", (test) => {
  test("gives each page the archive's standing and time of capture", async (page) => {
    const steady = await banner(page, bundles.march, "/steady");
    assert.match(steady, /Captured 10 January 2021, 09:00 UTC · confirmed by this crawl/);
    assert.match(steady, /one date/);
    for (const [bundle, path, standing] of /** @type {const} */ ([
      [bundles.march, "/legal/terms", /not confirmed by this crawl: answered 503/],
      [bundles.march, "/legal/unreached", /not confirmed by this crawl: not reached/],
      [bundles.march, "/legal/signed", /redacted by the archivist/],
      [bundles.suspect, "/steady", /not confirmed by this crawl: the crawl is suspect/],
      [bundles.running, "/legal/terms", /not confirmed by the crawl of 10 April 2021/],
    ])) {
      const words = await banner(page, bundle, path);
      assert.match(words, standing);
      assert.match(words, /Captured 10 January 2021, 09:00 UTC/);
      assert.doesNotMatch(words, /(?<!not )confirmed by/);
    }
  });

  test("says why it lacks a page", async (page) => {
    for (const [bundle, path, why] of /** @type {const} */ ([
      [bundles.march, "/legal/old", /gone by then.*On 10 February 2021 it answered 404/s],
      [bundles.march, "/legal/case", /removed by the archivist/],
      [bundles.march, "https://shop.test/basket", /another website/],
      [bundles.march, "/unheard-of", /nothing at this address for the time that the copy shows/],
      [bundles.narrowed, "/legal/old", /On 10 February 2021 it answered 404/],
      [bundles.narrowed, "/legal/case", /it was removed by the archivist/],
      [bundles.narrowed, "/private", /narrowed to \/legal\/, and this address was left out/],
    ])) {
      for (const kind of ["go", "history"]) {
        const text = await read(page, viewer(bundle, kind, path));
        if (kind === "go" || !why.source.startsWith("gone")) assert.match(text, why);
        assert.match(text, /one date/);
        assert.doesNotMatch(text, /No crawl|Confidential/);
      }
    }
  });

  test("shows its one date to a link that names another", async (page) => {
    for (const link of ["1615366800/steady.html?sim=5", "_viewer/go.html?url=/steady&sim=5"]) {
      await open(page, `${bundles.march}www.example.com/${link}`);
      await until(page, () => document.querySelector("sim-banner")?.shadowRoot?.textContent.includes("one date: 10 March 2021"));
    }
  });

  test("opens a sister site's page if it holds that site too", async (page) => {
    await open(page, viewer(bundles.bothSites, "go", "https://shop.test/basket"));
    await until(page, () => document.title === "Basket" && document.querySelector("sim-banner")?.shadowRoot?.textContent.includes("one date"));
  });

  test("gives no first date in its history, list or search, and no seal", async (page) => {
    const folder = `${bundles.march}www.example.com/_viewer/`;
    const history = await read(page, viewer(bundles.march, "history", "/legal/terms"));
    assert.match(history, /Captured 10 January 2021.*answered 503/s);
    const list = await read(page, `${folder}urls/index.html`, "#names li");
    const plainList = await read(page, `${folder}urls/1.html`, "li");
    assert.match(plainList, /legal\/old\s+10 February 2021 gone \(answered 404\)/);
    assert.match(plainList, /legal\/unreached\s+10 January 2021 captured, later not confirmed/);
    const found = await read(page, `${folder}search.html?q=refunds`, "main .url");
    assert.match(found, /Captured 10 January 2021.*answered 503/);
    const early = await read(page, `${bundles.running}www.example.com/_viewer/search.html?q=refunds`, "main .url");
    assert.match(early, /As the crawl of 10 April 2021 found it/);
    const report = await read(page, `${folder}changes/1615366800.html`, "h1");
    for (const text of [history, list, plainList, found, report]) {
      assert.match(text, /one date/);
      assert.doesNotMatch(text, /\d\s*found\b|first seen|first found|first snapshot|still there|archive began|timeline|[0-9a-f]{64}/i);
    }
  });

  test("warns a reader who opened its cover from inside the ZIP file", async (page) => {
    const packed = await read(page, `${bundles.stillPacked}index.html`, "h1");
    assert.match(packed, /^Unpack first\. This page cannot find the rest of the copy/);
    const whole = await read(page, `${bundles.march}index.html`, "h1");
    assert.match(whole, /Unpack first\. If this came as a ZIP file/);
    assert.doesNotMatch(whole, /cannot find the rest/);
  });

  test("has a cover with the archive's and the snapshot's facts, and instructions before tables", async (page) => {
    const text = await read(page, `${bundles.march}index.html`, "h1");
    const said = ["The harbour's web archive", `Archived by ${HOSTILE}`, "Crawled every month.", "Unpack first", "Open the site", "sha256sum -c"];
    const listed = ["Partial crawl", "Before the hearing", `matter\n${HOSTILE}`, seal, "What the crawler left", "it answered 503"];
    const places = [...said, ...listed].map((words) => text.indexOf(words));
    assert.ok(places.every((place, index) => place > (places[index - 1] ?? -1)), `${places}: ${text}`);
    assert.match(text, /10 January 2021, 09:00:00 UTC/);
    assert.match(await read(page, `${bundles.suspect}index.html`, "h1"), /Suspect crawl\s+These files are the last good copies/);
    assert.match(await read(page, `${bundles.running}index.html`, "h1"), /As the crawl of 10 April 2021 found it/);
  });

  test("has a cover that suits a phone and a screen reader", async (page) => {
    await page.setViewport({ width: 375, height: 700 });
    for (const bundle of [bundles.stillPacked, bundles.narrowed, bundles.bothSites, swedish]) {
      await open(page, `${bundle}index.html`);
      assert.ok(await page.$eval("html", (it) => it.scrollWidth <= it.clientWidth));
      const audit = `${axe.source}; axe.run({ preload: false }).then(({ violations }) => violations.map(({ id }) => id))`;
      assert.deepEqual(await page.evaluate(audit), []);
    }
  });

  test("is in the archive's language", async (page) => {
    const cover = await read(page, `${swedish}index.html`, "html[lang=sv]");
    assert.match(cover, /www\.example\.com den 10 mars 2021.*Packa upp först.*503/s);
    const words = await banner(page, swedish, "/legal/terms");
    assert.match(words, /10 januari 2021.*503/s);
    const missing = await read(page, viewer(swedish, "go", "https://shop.test/basket"));
    assert.match(missing, /annan webbplats/);
    for (const text of [cover, words, missing]) assert.doesNotMatch(text, /January|March|confirmed|Captured|this copy/i);
  });
});
