// Every page of two WordPress crawls, one for each theme. WORDPRESS names their folder.

import assert from "node:assert/strict";
import { join } from "node:path";
import { archiveOf, simarc } from "../archives.mjs";
import { inEachBrowser, open, until } from "../browsers.mjs";
import { responsesIn } from "./warc.mjs";

const WORDPRESS = process.env.WORDPRESS ?? assert.fail("WORDPRESS must name the folder of the crawls");

/**
 * Notes the address of each file that a tab loads, and each error of its scripts.
 * @param {import("../browsers.mjs").Page} tab
 */
async function observe(tab) {
  const seen = { loaded: new Set(), errors: new Set() };
  await tab.setCacheEnabled(false);
  tab.on("requestfinished", (request) => request.response()?.ok() && seen.loaded.add(request.url().split("#")[0]));
  tab.on("pageerror", (error) => seen.errors.add(String(error).split("\n")[0]));
  return async (/** @type {string} */ url) => {
    await open(tab, "data:text/html,");
    Object.values(seen).forEach((set) => set.clear());
    await open(tab, url);
    await tab.evaluate(async () => {
      for (const image of document.images) image.loading = "eager";
      await Promise.allSettled([document.fonts.ready, ...[...document.images].map((image) => image.decode())]);
    });
    await tab.waitForNetworkIdle({ idleTime: 100 });
    const shown = await tab.evaluate(() => ({
      images: [...document.images].map((image) => image.naturalWidth > 0),
      fonts: [...document.fonts].map(({ family, status }) => `${family} ${status}`),
      text: document.body.innerText,
    }));
    return { loaded: [...seen.loaded], errors: [...seen.errors], shown };
  };
}

inEachBrowser(
  "a WordPress page loads all that it loads when served",
  (test) => {
    for (const date of ["2026-01-05", "2026-09-07"]) {
      test(date, async (page) => {
        const warc = join(WORDPRESS, "year", `${date}.warc.gz`);
        const [responses, { archive, url: copy }] = [responsesIn(warc), archiveOf([warc])];
        /** @type {Map<string, string>} */
        const stored = new Map();
        const storedAt = (/** @type {string} */ url) => {
          if (!stored.has(url)) stored.set(url, copy + simarc("locate", url, "--archive", archive).trim().split("/archive/")[1]);
          return stored.get(url) ?? "";
        };
        const liveTab = await page.browser().newPage();
        await liveTab.setRequestInterception(true);
        liveTab.on("request", (request) => request.respond(responses.get(request.url().split("#")[0]) ?? { status: 404 }));
        const [visitServed, visitArchived] = [await observe(liveTab), await observe(page)];
        const pages = [...responses].filter(([, { status, headers }]) => status === 200 && /^text\/html/.test(headers["content-type"]));
        let files = 0;
        for (const [url] of pages) {
          await liveTab.bringToFront();
          const served = await visitServed(url);
          await page.bringToFront();
          const archived = await visitArchived(storedAt(url));
          await until(page, () => Boolean(document.querySelector("sim-banner")));
          const needed = served.loaded.filter((own) => responses.has(own));
          const got = new Set(archived.loaded.map((own) => own.split("?")[0]));
          assert.deepEqual(needed.filter((own) => !got.has(storedAt(own))), [], url);
          assert.deepEqual([archived.errors, archived.shown], [served.errors, served.shown], url);
          files += needed.length;
        }
        console.log(`${date}: ${pages.length} pages loaded ${files} files`);
        assert.ok(pages.length > 20 && files > 3 * pages.length);
      });
    }
  },
  { only: ["chromium"] },
);
