// The banner can be read, and hides nothing, on a screen of any width and on paper.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { scratch, simarc } from "../archives.mjs";
import { until } from "../browsers.mjs";
import { inBanner, texts, visit } from "../viewer/reading.mjs";
import { archive, BARS, HOST, JANUARY, JUNE, LINES, MARCH, PRINTED, stored } from "./site.mjs";

const EDGE_MM = 15;
const PICTURES = scratch();

/**
 * Turns a picture in PGM format a quarter clockwise.
 * @param {Buffer} picture
 */
function turned(picture) {
  const [header, ...size] = /^P5\s(\d+) (\d+)\s255\s/.exec(picture.toString("latin1", 0, 30)) ?? assert.fail("no PGM picture");
  const [width, height] = size.map(Number);
  const pixels = Buffer.alloc(width * height).map((_, n) => picture[header.length + (height - 1 - (n % height)) * width + Math.floor(n / height)]);
  return Buffer.concat([Buffer.from(`P5\n${height} ${width}\n255\n`), pixels]);
}

/** @param {Buffer} input A picture. */
function textIn(input) {
  return execFileSync("tesseract", ["-", "-", "--psm", "6"], { input, env: { ...process.env, OMP_THREAD_LIMIT: "1" }, encoding: "utf8", stdio: "pipe" });
}

/**
 * Prints a page, and reads the picture of each sheet: its edge, and the rest. A PDF's own text would include what is hidden.
 * @param {import("../viewer/reading.mjs").Page} page
 * @param {boolean} landscape
 */
async function sheetsOf(page, landscape) {
  const pdf = await page.pdf({ width: "210mm", height: "297mm", printBackground: true, landscape });
  /** @type {(pixelsInAMm: number, crop: "-W" | "-x") => Buffer[]} */
  const pictures = (pixelsInAMm, crop) => {
    const cwd = mkdtempSync(join(PICTURES, "print-"));
    execFileSync("pdftoppm", ["-gray", "-r", String(25.4 * pixelsInAMm), crop, String(EDGE_MM * pixelsInAMm), "-", "sheet"], { cwd, input: pdf });
    return readdirSync(cwd).map((name) => readFileSync(join(cwd, name)));
  };
  return { edges: pictures(10, "-W").map(turned).map(textIn), bodies: pictures(5, "-x").map(textIn) };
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
      const { edges, bodies } = await sheetsOf(page, name === "absolute");
      assert.ok(edges.length > 1);
      for (const sheet of edges) {
        assert.match(sheet, new RegExp(`Archived copy of http://b\\S+cher.example/${name} as of 1 March 2021`));
        assert.match(sheet, /Captured 4 January 2021, 10:00 UTC\W+not confirmed by this crawl: answered 503/);
      }
      // The browser itself cuts through a line of what it cannot break.
      const cut = name === "unbroken" ? edges.length - 1 : 0;
      const lines = new Set(bodies.join(" ").match(/Clause \d+ applies/g));
      assert.ok(lines.size >= LINES - cut, `${lines.size} lines can be read`);
      assert.equal(await (await page.$(inBanner(".printed")))?.isVisible(), false);
    });
  }

  test("a site's print style that spells links out prints no stored path", async (page) => {
    await visit(page, stored("spelled", JUNE));
    const { bodies } = await sheetsOf(page, false);
    assert.match(bodies.join(" "), /Conditions\s+Lost\s+Write \(mailto:\S+\s+Go onward/);
  });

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
    for (const width of [320, 375, 620, 1070]) {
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
