// The banner can be read, and hides nothing, on a screen of any width and on paper.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { scratch, simarc } from "../archives.mjs";
import { until } from "../browsers.mjs";
import { inBanner, texts, visit } from "../viewer/reading.mjs";
import { archive, BARS, HOST, JANUARY, JUNE, LINES, MARCH, PRINTED, stored } from "./site.mjs";

/**
 * Prints a page, and reads the picture of each sheet. A PDF's own text would include what is hidden.
 * @param {import("../viewer/reading.mjs").Page} page
 * @param {boolean} landscape
 * @returns {Promise<{whole: string[], feet: string[]}>} Small white-backed type reads better apart from the rest.
 */
async function sheetsOf(page, landscape) {
  const pdf = await page.pdf({ width: "210mm", height: "297mm", printBackground: true, landscape });
  const read = (/** @type {string[]} */ ...options) => {
    const cwd = scratch();
    execFileSync("pdftoppm", ["-gray", ...options, "-", "sheet"], { cwd, input: pdf });
    const env = { ...process.env, OMP_THREAD_LIMIT: "1" };
    const pictures = readdirSync(cwd);
    return pictures.map((name) => execFileSync("tesseract", [name, "-", "--psm", "6"], { cwd, env, encoding: "utf8", stdio: "pipe" }));
  };
  const PIXELS_IN_A_MM = 10;
  const footTop = ((landscape ? 210 : 297) - 14) * PIXELS_IN_A_MM;
  return { whole: read("-r", "110"), feet: read("-r", String(25.4 * PIXELS_IN_A_MM), "-y", String(footTop)) };
}

/** Whether the site's bar is in the window, with no part of the banner over it. */
function isFootClear() {
  const foot = document.querySelector("#foot")?.getBoundingClientRect();
  const cover = document.querySelector("sim-banner")?.shadowRoot?.querySelector(":is(.bar, .tab):not([hidden])")?.getBoundingClientRect();
  if (!foot || !cover) return false;
  return cover.height > 0 && foot.bottom <= innerHeight && (foot.bottom <= cover.top + 1 || cover.bottom <= foot.top + 1);
}

/** @param {import("../viewer/reading.mjs").Test} test */
export function whereItIs(test) {
  for (const name of Object.keys(PRINTED)) {
    test(`every printed sheet has the address, the dates and the doubt, and loses no line: ${name}`, async (page) => {
      await visit(page, `${stored(name, MARCH)}&sim-banner=off`);
      const { whole, feet } = await sheetsOf(page, name === "absolute");
      assert.ok(feet.length > 1);
      for (const sheet of feet) {
        assert.match(sheet, new RegExp(`Archived copy of http://b\\S+cher.example/${name} as of 1 March 2021`));
        assert.match(sheet, /Captured 4 January 2021, 10:00 UTC\W+not confirmed by this crawl: answered 503/);
      }
      assert.equal(whole.join(" ").match(/Clause \d+ applies/g)?.length, LINES);
      assert.equal(await (await page.$(inBanner(".printed")))?.isVisible(), false);
    });
  }

  test("a site's own bottom bar stays in view", async (page) => {
    for (const name of Object.keys(BARS)) {
      await visit(page, stored(name, JUNE));
      await until(page, isFootClear);
    }
    await visit(page, stored("pinned", JUNE));
    await page.click(inBanner(".close"));
    await until(page, () => document.querySelector("#foot")?.getBoundingClientRect().bottom === innerHeight);
    await until(page, isFootClear);
  });

  test("in German, everything fits a phone and a small window", async (page) => {
    const german = join(scratch(), "german");
    cpSync(archive.archive, german, { recursive: true });
    simarc("settings", "language=de", "--archive", german);
    simarc("reindex", "--archive", german);
    for (const width of [320, 375, 970]) {
      await page.setViewport({ width, height: 667 });
      for (const name of ["offer", "needs"]) {
        await visit(page, `${pathToFileURL(german)}/${HOST}/${JANUARY}/${name}.html?sim=${JUNE}`);
        await page.click(inBanner("summary"));
        const misfits = await page.$eval(inBanner(".bar"), (bar) => {
          const parts = [...bar.querySelectorAll(".notice, .home, select, .url, .status, .actions a, summary, .close, .panel")];
          const boxes = parts.map((part) => part.getBoundingClientRect());
          /** @type {(one: DOMRect, other: DOMRect) => boolean} */
          const overlap = (one, other) => one !== other && one.left < other.right - 1 && other.left < one.right - 1 && one.top < other.bottom - 1 && other.top < one.bottom - 1;
          const fits = (/** @type {DOMRect} */ box) => box.left >= 0 && box.top >= 0 && box.right <= innerWidth && box.width > 20 && !boxes.some((other) => overlap(box, other));
          return parts.filter((_, n) => !fits(boxes[n])).map((part) => part.textContent);
        });
        assert.deepEqual(misfits, [], `${name} at ${width}`);
      }
    }
    assert.deepEqual(await texts(page, inBanner(".bar[lang=de]:dir(ltr) .actions a")), ["‹ Vorherige Version", "Nächste Version ›", "Verlauf", "Änderungen"]);
  });
}
