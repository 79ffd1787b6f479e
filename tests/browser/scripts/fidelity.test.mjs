// Compares screenshots of archived pages with those of the served site, pixel for pixel.
// SITES and SAMPLE choose the crawls and how many pages of each. KEEP names a folder for differences.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inEachBrowser, open } from "../browsers.mjs";
import { importCrawls } from "./crawls.mjs";
import { liveSite } from "./serve.mjs";

const SITES = (process.env.SITES ?? "postgresql,python").split(",");
const SAMPLE = Number(process.env.SAMPLE ?? 4);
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

inEachBrowser(
  "archived pages look like the served ones",
  (test) => {
    for (const name of SITES) {
      test(name, async (page) => {
        const [crawl] = importCrawls(name, 1);
        const live = await liveSite(crawl.served, new URL(crawl.siteUrl).pathname);
        // The served site may call other hosts, which only the archive's tab is forbidden to do.
        const liveTab = await page.browser().newPage();
        const pages = crawl.files().filter(({ url, type }) => type === "text/html" && url.startsWith(crawl.siteUrl));
        const count = Math.min(SAMPLE, pages.length);
        const sample = Array.from(
          { length: count },
          (_, index) => pages[Math.floor(((index + 0.5) * pages.length) / count)].url,
        );
        const different = [];
        for (const url of sample) {
          // An open banner takes its room from a page that fills the window.
          const archived = new URL(crawl.addressOf(url));
          archived.searchParams.set("sim-banner", "off");
          let shots = [Buffer.alloc(0), Buffer.alloc(1)];
          for (const pause of PAUSES_MS) {
            if (shots[0].equals(shots[1])) break;
            shots = [
              await screenshotOf(liveTab, url.replace(/^\w+:\/\/[^/]+/, live.origin), pause),
              await screenshotOf(page, archived.href, pause),
            ];
          }
          if (shots[0].equals(shots[1])) continue;
          different.push(url);
          for (const [side, shot] of process.env.KEEP ? shots.entries() : []) {
            writeFileSync(
              join(process.env.KEEP ?? "", `${name}-${different.length}-${side ? "archived" : "served"}.png`),
              shot,
            );
          }
        }
        await liveTab.close();
        console.log(`${name}: ${count - different.length} of ${count} pages match`);
        assert.ok(count > 0);
        assert.deepEqual(different, []);
      });
    }
  },
  { only: ["chromium"] },
);
