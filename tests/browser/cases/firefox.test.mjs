// Opens the cases in Firefox, which `tools/run-cases` cannot drive. CASES names the folder that its `--build` made.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inEachBrowser, open, until } from "../browsers.mjs";

const FOLDER = process.env.CASES ?? assert.fail("CASES must name a folder made by run-cases --build");
/** @type {{id: string, url: string, clicks: string[], expect: string}[]} */
const CASES = JSON.parse(readFileSync(join(FOLDER, "cases.json"), "utf8"));

inEachBrowser(
  "the cases",
  (test) => {
    for (const { id, url, clicks, expect } of CASES) {
      test(id, async (page) => {
        await open(page, url);
        for (const selector of clicks) {
          await until(page, (wanted) => document.readyState === "complete" && Boolean(document.querySelector(wanted)), selector);
          await page.click(selector);
        }
        await until(page, `async () => (${expect}) === true`);
      });
    }
  },
  { only: ["firefox"] },
);
