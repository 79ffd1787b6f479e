// Every kind of page is accessible and fits a phone, and the plain ones need no script.

import assert from "node:assert/strict";
import axe from "axe-core";
import { until } from "../browsers.mjs";
import { inBanner, visit } from "./reading.mjs";
import { archive, MARCH_8, SITE, site, stored } from "./site.mjs";

/** An address, and what its page has once it is whole. */
const PAGES = [
  [`${archive.url}index.html`, ".sites"],
  [`${site}index.html`, ".plot"],
  [`${site}_viewer/changes/${MARCH_8}.html`, "#record"],
  [`${site}_viewer/urls/index.html?sim=${MARCH_8}`, "#names li"],
  [`${site}_viewer/urls/titles-1.html`, ".titles"],
  [`${site}_viewer/urls/1.html`, ".addresses"],
  [`${site}_viewer/history.html?key=/careers&sim=${MARCH_8}`, ".passage"],
  [`${site}_viewer/compare.html?key=/terms`, "#verdict"],
  [`${site}_viewer/go.html?url=${SITE}/offer`, "#offers"],
  [`${site}_viewer/go.html?url=${SITE}/Terms&date=2021-03-08`, "#near"],
  [stored("flaky", MARCH_8), "sim-banner"],
];

/**
 * @param {import("./reading.mjs").Test} test
 * @param {import("../browsers.mjs").BrowserName} browser
 */
export function access(test, browser) {
  // Puppeteer can switch only Chromium to dark.
  const looks = browser === "chromium" ? { light: 1100, dark: 360 } : { light: browser === "webkit" ? 500 : 360 };
  for (const [scheme, width] of Object.entries(looks)) {
    test(`axe finds nothing, and nothing overflows: ${scheme}, ${width} pixels wide`, async (page) => {
      await page.setViewport({ width, height: 800 });
      if (browser === "chromium") await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: scheme }]);
      const faults = [];
      for (const [address, whole] of PAGES) {
        await visit(page, address);
        await until(page, (whole) => Boolean(document.querySelector(whole)), whole);
        if (whole === "sim-banner") await page.click(inBanner("summary"));
        const audit = `${axe.source}; axe.run({ preload: false, iframes: false, resultTypes: ["violations"] })
          .then(({ violations }) => violations.map(({ id, nodes }) => id + ": " + nodes[0].html))`;
        const found = /** @type {string[]} */ (await page.evaluate(audit));
        const overflows = await page.$$eval(">>> :is(html, .bar)", (all) => all.some((it) => it.scrollWidth > it.clientWidth));
        faults.push(...[...found, ...(overflows ? ["overflows"] : [])].map((fault) => `${address}: ${fault}`));
      }
      assert.deepEqual(faults, []);
    });
  }
}

/**
 * Puppeteer's own helpers wait on promises, which Firefox never settles with scripts off.
 * @param {import("./reading.mjs").Test} test
 */
export function withoutScripts(test) {
  test("timelines, reports, lists and histories work, and warn about links", async (page) => {
    const shown = (/** @type {string} */ selector) =>
      page.evaluate((selector) => {
        const visible = [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
        return visible.map((it) => it.textContent.replace(/\s+/g, " ").trim());
      }, selector);
    const click = async (/** @type {string} */ selector) => {
      const { x, y } = await page.evaluate((selector) => {
        const link = /** @type {Element} */ (document.querySelector(selector));
        link.scrollIntoView({ block: "center", behavior: "instant" });
        const [box] = link.getClientRects();
        return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      }, selector);
      await Promise.all([page.waitForNavigation(), page.mouse.click(x, y)]);
    };
    const assertWarned = async () => assert.match((await shown("noscript .notice"))[0], /may lead to an earlier version/);
    await page.goto(`${archive.url}index.html`);
    await assertWarned();
    await click("[href^='www.example.com']");
    await assertWarned();
    assert.deepEqual(await shown(".ask"), []);
    await click(`.snapshots [href$='changes/${MARCH_8}.html']`);
    await assertWarned();
    assert.ok((await shown(".passage del")).includes("30") && (await shown(".passage ins")).includes("14"));
    await click("#moved [data-history]");
    await assertWarned();
    assert.deepEqual(await shown(":target p:last-child > span"), ["8 March 2021 moved here from /jobs", "7 June 2021 changed"]);
    await click("[data-key='/terms'] span:nth-child(2) a");
    assert.deepEqual(await shown("#says, sim-banner"), ["Refunds within 30 days."]);
  });
}
