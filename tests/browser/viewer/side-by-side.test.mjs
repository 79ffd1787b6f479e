// Two versions side by side, of a long page that dislikes frames.

import assert from "node:assert/strict";
import { archiveOf } from "../archives.mjs";
import { inEachBrowser, open, until } from "../browsers.mjs";

const BUSTER = `<style id=guard>body{display:none!important}</style>
  <script>if (self === top) guard.remove(); else top.location = self.location</script>`;
const filler = (/** @type {string} */ name) =>
  Array.from({ length: 60 }, (_, number) => `<p>Clause ${name}${number} stays as it is.</p>`).join("");

/** @type {(days: number, fee: string, extra: string) => Record<string, string>} */
const site = (days, fee, extra) => ({
  "https://shop.example/": `<title>Terms</title>${BUSTER}<h1>Terms</h1><p>Fee: none</p>${filler("A")}
    <p>Refunds  within\n <b>${days}</b> days.</p>${filler("B")}${extra}${filler("C")}
    <details><summary>Fees</summary><p>Fee: ${fee}</p></details>${filler("D")}`,
});
const { url } = archiveOf([
  { date: "2021-01-04", answers: site(30, "none", "") },
  { date: "2021-03-01", answers: site(14, "five", "<p>Sale goods are excluded.</p>") },
]);
const COMPARISON = `${url}shop.example/_viewer/compare.html?key=/`;

/** The text that a frame marks as the current edit, once that is in sight. @param {string} expected */
function showsEdit(expected) {
  const ranges = /** @type {Range[]} */ ([...(CSS.highlights.get("sim-current") ?? [])]);
  const isInSight = ranges.map((range) => range.getBoundingClientRect()).every((box) => box.height && box.top > 0 && box.bottom < innerHeight);
  return scrollY > 500 && isInSight && ranges.join() === expected;
}

inEachBrowser("side by side", (test) => {
  test("both frames step to each edit, fill the window, and leave it to the comparison", async (page) => {
    await page.setViewport({ width: 1600, height: 900 });
    await open(page, COMPARISON);
    await page.locator(".aside summary").click();
    await until(page, () => document.querySelectorAll(".pair iframe").length === 2);
    const holders = await page.$$(".pair iframe");
    const frames = await Promise.all(holders.map((holder) => holder.contentFrame()));
    for (const [number, texts] of [["30", "14"], ["", "Sale goods are excluded."], ["none", "five"], ["30", "14"]].entries()) {
      for (const [side, frame] of frames.entries()) await until(frame, showsEdit, texts[side]);
      assert.equal(await page.$eval("#place", (place) => place.textContent), `Edit ${(number % 3) + 1} of 3`);
      await page.click(".stepper button:last-of-type");
    }
    for (const holder of holders) assert.ok(((await holder.boundingBox())?.width ?? 0) > 740);
    assert.match(page.url(), /compare\.html/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });
});
