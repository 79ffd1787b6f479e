// The banner says what is showing, leads to other dates, and keeps out of the page's way.

import assert from "node:assert/strict";
import { until } from "../browsers.mjs";
import { after, back, follow, inBanner, texts, visit } from "./reading.mjs";
import { JANUARY, JUNE, MARCH_1, MARCH_8, SITE, site, stored } from "./site.mjs";

/** @type {(page: import("./reading.mjs").Page, selector: string) => Promise<boolean | undefined>} */
const isShowing = async (page, selector) => (await page.$(inBanner(selector)))?.isVisible();

/** @param {import("./reading.mjs").Test} test */
export function theBanner(test) {
  test("gives the address, the date, the capture and whether the crawl confirmed it", async (page) => {
    const doubted = await visit(page, stored("flaky", MARCH_8));
    assert.equal(doubted.url, `${SITE}/flaky`);
    assert.equal(doubted.status, "Captured 4 January 2021, 10:00 UTC · not confirmed by this crawl: answered 503");
    assert.deepEqual(await texts(page, inBanner("option:checked")), ["8 March 2021"]);
    const confirmed = await visit(page, stored("flaky", JUNE));
    assert.equal(confirmed.status, "Captured 4 January 2021, 10:00 UTC · confirmed by this crawl");
  });

  test("steps through the versions, across a move and a change of type", async (page) => {
    const step = async (/** @type {string} */ rel) => {
      const { says, url, date } = await follow(page, inBanner(`[rel=${rel}]`));
      return [says, url?.replace(SITE, ""), date];
    };
    await visit(page, stored("jobs", JANUARY));
    assert.equal(await page.$(inBanner("[rel=prev]")), null);
    assert.deepEqual(await step("next"), ["Two bakers wanted", "/jobs", MARCH_1]);
    assert.deepEqual(await step("next"), ["Two bakers wanted", "/careers", MARCH_8]);
    assert.deepEqual(await step("prev"), ["Two bakers wanted", "/jobs", MARCH_1]);
    await visit(page, stored("jobs", JUNE));
    assert.equal(await page.$(inBanner("[rel=next]")), null);
    await visit(page, `${site}_viewer/go.html?url=${SITE}/leaflet`);
    assert.equal((await step("prev"))[0], "Plain leaflet");
  });

  test("the picker goes to a date, and by keyboard only on Enter", async (page) => {
    await visit(page, stored("terms", MARCH_8));
    const picked = await after(page, () => page.select(inBanner("select"), String(JUNE)));
    assert.deepEqual([picked.says, picked.date], ["Refunds within 7 days.", JUNE]);
    await back(page);
    assert.deepEqual(await texts(page, inBanner("option:checked")), ["8 March 2021"]);
    await page.focus(inBanner("select"));
    const typed = await after(page, async () => {
      for (const key of /** @type {const} */ (["ArrowDown", "ArrowDown", "Enter"])) await page.keyboard.press(key);
    });
    assert.deepEqual([typed.says, typed.date], ["Refunds within 60 days.", JANUARY]);
  });

  test("leads to the page's history and to its last change", async (page) => {
    await visit(page, stored("terms", MARCH_8));
    await follow(page, inBanner("[href*='history.html']"));
    assert.deepEqual((await texts(page, ".version h3")).filter((it) => it.includes("here")), ["8 March 2021 Changed You were here"]);
    await back(page);
    await follow(page, inBanner("[href*='compare.html']"));
    await page.waitForSelector("#verdict");
    assert.deepEqual(await texts(page, ".passage"), ["Refunds within [-30][+14] days."]);
  });

  test("stays closed through links and a reload, and open again once opened", async (page) => {
    await visit(page, stored("hub", MARCH_8));
    await page.focus("#terms");
    await page.click(inBanner(".close"));
    await after(page, () => page.evaluate(() => void setTimeout(() => location.reload())));
    assert.equal(await isShowing(page, ".bar"), false);
    await page.focus("#terms");
    await page.click(inBanner(".tab"));
    await follow(page, "#terms");
    assert.equal(await isShowing(page, ".bar"), true);
    await page.click(inBanner(".close"));
    await page.click(inBanner(".tab"));
    await back(page);
    await page.click(inBanner(".close"));
    assert.equal((await follow(page, "#terms")).date, MARCH_8);
    assert.deepEqual([await isShowing(page, ".bar"), await texts(page, inBanner(".tab"))], [false, ["Archive · 8 March 2021"]]);
    await page.click(inBanner(".tab"));
    await follow(page, inBanner("[rel=prev]"));
    assert.equal(await isShowing(page, ".bar"), true);
  });

  test("turns the site's own scripts off, and on", async (page) => {
    assert.equal((await visit(page, stored("scripted", MARCH_8))).says, "Still moving");
    for (const says of ["Still", "Still moving"]) {
      await page.click(inBanner("summary"));
      const sight = await follow(page, inBanner("#scripts"));
      assert.deepEqual([sight.says, sight.date], [says, MARCH_8]);
    }
  });

  test("moves nothing, resists the page's styles, and lets the page's end be read", async (page) => {
    await visit(page, stored("terms", MARCH_8));
    await page.addStyleTag({ content: ":not(:defined) { display: none } body { transform: scale(1) } * { font-size: 30px }" });
    await until(page, () => {
      scrollTo(0, 1e6);
      const bar = document.querySelector("sim-banner")?.shadowRoot?.querySelector(".bar")?.getBoundingClientRect();
      const end = document.querySelector("#clause")?.getBoundingClientRect();
      return bar && end && bar.height < 50 && Math.round(bar.bottom) === innerHeight && end.bottom <= bar.top;
    });
    const layout = () => page.$$eval("body, body *", (all) => all.map((it) => it instanceof HTMLElement && [it.offsetTop, it.offsetWidth]));
    const withBanner = await layout();
    await page.$eval("sim-banner", (host) => host.shadowRoot?.replaceChildren());
    assert.deepEqual(await layout(), withBanner);
  });
}
