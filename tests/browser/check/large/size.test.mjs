// Many files, and one too large to hold. Prints the time, and how far the browser's memory grew.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../../archives.mjs";
import { inEachBrowser } from "../../browsers.mjs";
import { check, fillIn, put, putListed, sha256 } from "../checking.mjs";

const MOST_GROWTH_MIB = 512;

const many = scratch();
const pathOf = (/** @type {number} */ number) => `site/${number % 200}/page-${number}.html`;
const pages = Array.from({ length: 50_000 }, (_, number) => [pathOf(number), `<p>${number}</p>`.repeat(400)]);
const hashOfMany = putListed(many, Object.fromEntries(pages));
put(many, { [pathOf(49_999)]: "altered", [pathOf(50_000)]: "added" });
rmSync(join(many, pathOf(7)));

// Sparse, and past the length that 32 bits can count.
const large = scratch();
put(large, { "film.mp4": "first" });
truncateSync(join(large, "film.mp4"), 2 ** 32);
appendFileSync(join(large, "film.mp4"), "last");
const manifest = execFileSync("sha256sum", ["film.mp4"], { cwd: large });
put(large, { "sha256.txt": manifest });

/**
 * The resident memory of a process and all below it, in MiB.
 * @param {number} root
 */
function memoryOf(root) {
  const table = execFileSync("ps", ["-eo", "pid=,ppid=,rss="], { encoding: "utf8" });
  const rows = table.trim().split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  for (const member of family) rows.forEach(([pid, parent]) => parent === member && family.add(pid));
  return Math.round(rows.reduce((sum, [pid, , resident]) => sum + (family.has(pid) ? resident : 0), 0) / 1024);
}

/**
 * @param {import("puppeteer-core").Page} page
 * @param {string} folder
 * @param {string} hash
 */
async function measure(page, folder, hash) {
  const [pid, opened] = [Number(page.browser().process()?.pid), Date.now()];
  await fillIn(page, folder, hash);
  const [before, started, steps] = [memoryOf(pid), Date.now(), new Set()];
  let peak = before;
  const sampler = setInterval(async () => {
    peak = Math.max(peak, memoryOf(pid));
    steps.add(await page.$eval("#done", (it) => it.textContent).catch(() => ""));
  }, 1000);
  const result = await check(page).finally(() => clearInterval(sampler));
  console.log(`chosen in ${started - opened} ms, checked in ${Date.now() - started} ms; memory from ${before} to ${peak} MiB`);
  assert.ok([...steps].some((step) => /% done/.test(step)), "no progress was shown");
  return { result, growth: peak - before };
}

inEachBrowser(
  "the check page at full size",
  (test) => {
    test("confirms a file of more than 4 GiB in bounded memory", async (page) => {
      const { result, growth } = await measure(page, large, sha256(manifest));
      assert.deepEqual(result, { outcome: "intact" });
      assert.ok(growth < MOST_GROWTH_MIB, `memory grew by ${growth} MiB`);
    });

    test("finds three changes among 50,000 files", async (page) => {
      const { result } = await measure(page, many, hashOfMany);
      assert.deepEqual(result, { outcome: "changed", altered: [pathOf(49_999)], missing: [pathOf(7)], added: [pathOf(50_000)] });
    });
  },
  { dialogs: true },
);
