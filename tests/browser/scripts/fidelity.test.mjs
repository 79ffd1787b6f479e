// Compares screenshots of archived pages with those of the served site, pixel for pixel.
// SITES and SAMPLE choose the crawls and how many pages of each. KEEP names a folder for differences.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inEachBrowser, open } from "../browsers.mjs";
import { importCrawls } from "./crawls.mjs";
import { liveSite } from "./serve.mjs";

const SITES = (process.env.SITES ?? "postgresql,python,rust-books,svgedit,revealjs").split(",");
const SAMPLE = Number(process.env.SAMPLE ?? 30);
/** Of the pages that look the same twice when served, this share must look so from the archive. */
const LEAST_SAME = 0.97;
/** A difference may only mean that a page had not settled, so it gets a second, longer look. */
const PAUSES_MS = [100, 2500];

/** @type {(page: import("puppeteer-core").Page, url: string, pause: number) => Promise<Buffer<ArrayBuffer>>} */
async function screenshotOf(page, url, pause) {
  await page.bringToFront();
  await open(page, url);
  await sleep(pause);
  await page.evaluate("document.querySelector('sim-banner')?.shadowRoot.replaceChildren(); document.fonts.ready.then(() => {})");
  return Buffer.from(await page.screenshot({ optimizeForSpeed: true }));
}

/**
 * @param {import("puppeteer-core").Page} page
 * @param {string} name
 * @returns {Promise<{url: string, outcome: "same" | "different" | "unsteady"}[]>}
 */
async function compareSite(page, name) {
  const [crawl] = importCrawls(name, 1);
  const live = await liveSite(crawl.served, new URL(crawl.siteUrl).pathname);
  // The served site may call other hosts, which only the archive's tab is forbidden to do.
  const liveTab = await page.browser().newPage();
  const pages = crawl.files().filter(({ url, type }) => type === "text/html" && url.startsWith(crawl.siteUrl));
  const count = Math.min(SAMPLE, pages.length);
  assert.ok(count > 0);
  /** @param {string} url */
  const outcomeOf = async (url) => {
    // An open banner takes its room from a page that fills the window.
    const address = new URL(crawl.addressOf(url));
    address.searchParams.set("sim-banner", "off");
    const served = (/** @type {number} */ pause) => screenshotOf(liveTab, url.replace(/^\w+:\/\/[^/]+/, live.origin), pause);
    let shots = [Buffer.alloc(0)];
    for (const pause of PAUSES_MS) {
      shots = [await served(pause), await screenshotOf(page, address.href, pause)];
      if (shots[0].equals(shots[1])) return "same";
    }
    if (!shots[0].equals(await served(PAUSES_MS[1]))) return "unsteady";
    for (const [side, shot] of process.env.KEEP ? shots.entries() : []) {
      writeFileSync(join(process.env.KEEP ?? "", `${name}-${url.replace(/\W+/g, "-")}-${side ? "archived" : "served"}.png`), shot);
    }
    return "different";
  };
  const rows = [];
  for (let index = 0; index < count; index++) {
    const { url } = pages[Math.floor(((index + 0.5) * pages.length) / count)];
    rows.push({ url, outcome: /** @type {"same"} */ (await outcomeOf(url)) });
  }
  await liveTab.close();
  return rows;
}

inEachBrowser(
  "archived pages",
  (test) => {
    test("look like the served ones", async (page) => {
      const steady = [];
      for (const name of SITES) {
        const rows = await compareSite(page, name);
        const own = rows.filter(({ outcome }) => outcome !== "unsteady");
        const same = own.filter(({ outcome }) => outcome === "same");
        console.log(`${name}: ${same.length} of ${own.length} match, and ${rows.length - own.length} vary when served`);
        steady.push(...own);
      }
      const different = steady.filter(({ outcome }) => outcome === "different").map(({ url }) => url);
      console.log(different.join("\n"));
      assert.ok(steady.length > 0 && 1 - different.length / steady.length >= LEAST_SAME, `${different.length} of ${steady.length} differ`);
    });
  },
  { only: ["chromium"] },
);
