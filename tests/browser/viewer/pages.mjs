// The viewer's own pages: start page, list, history, comparison and report.

import assert from "node:assert/strict";
import { archiveOf } from "../archives.mjs";
import { until } from "../browsers.mjs";
import { after, back, follow, inBanner, texts, visit } from "./reading.mjs";
import { archive, HOSTILE, HOSTILE_URL, JANUARY, JUNE, MARCH_1, MARCH_8, SITE, site, stored } from "./site.mjs";

const REPORT = `${site}_viewer/changes/${MARCH_8}.html`;

/** @param {import("./reading.mjs").Test} test */
export function theViewersPages(test) {
  test("the start page takes an address, however typed, and a day", async (page) => {
    for (const [address, day, says] of [
      ["https://www.example.com/terms", "2021-03-08", "Refunds within 14 days."],
      [" example.com/terms/ ", "2021-03-07", "Refunds within 30 days."],
      ["terms", "", "Refunds within 7 days."],
      ["", "2021-03-01", "Home 1"],
      ["www.example.com/terms", "2020-12-31", "This page had not been captured yet"],
      ["www.example.com/careers", "2021-01-31", "This page had not been captured yet"],
      ["shop.test/basket", "2021-03-01", "Basket of 2021-02-01"],
      ["javascript://x", "", "That is not a web address"],
    ]) {
      await visit(page, `${site}index.html`);
      // WebKit does not judge a date anew when a script empties it.
      await page.$eval("input[name=date]", (field, value) => Object.assign(field, { value }).setCustomValidity(""), day);
      await page.$eval("input[name=url]", (field, address) => (field.value = address), address);
      await page.focus("input[name=url]");
      assert.equal((await after(page, () => page.keyboard.press("Enter"))).says, says, address);
    }
  });

  test("with no address, it opens a site that has no page at its root", async (page) => {
    await visit(page, `${archive.url}shop.test/index.html`);
    assert.equal((await follow(page, "form[action$='go.html'] button")).says, "Basket of 2021-03-09");
  });

  test("the timeline leads to each snapshot and its report", async (page) => {
    await visit(page, `${archive.url}index.html`);
    await follow(page, "[href^='www.example.com']");
    assert.deepEqual(await texts(page, ".snapshots h3"), ["7 June 2021", `8 March 2021 ${HOSTILE}`, "1 March 2021", "4 January 2021"]);
    assert.equal((await follow(page, ".snapshots li:nth-child(3) a::-p-text(Open the site)")).says, "Home 1");
    await follow(page, inBanner(".home"));
    assert.match(String((await follow(page, `.plot [href*='${MARCH_8}']`)).lede), /^\d+ pages were edited between 1 and 8 March 2021\.$/);
    assert.equal((await follow(page, ".steps a:last-child")).says, "7 June 2021");
  });

  test("the list of pages narrows to a date", async (page) => {
    await visit(page, REPORT);
    await page.click("a::-p-text(All pages on this date)");
    await until(page, () => document.querySelector("#names li") !== null);
    const keys = await page.$$eval("[data-key]", (rows) => rows.map((row) => row.getAttribute("data-key")));
    assert.deepEqual(["/news", "/flaky", "/offer", "/jobs", "/logo.png"].filter((key) => keys.includes(key)), ["/news", "/flaky"]);
    assert.equal((await follow(page, "[data-key='/terms'] b a")).says, "Refunds within 14 days.");
  });

  test("a history follows its document through a move, in both directions", async (page) => {
    for (const path of ["/jobs", "/careers"]) {
      await visit(page, `${site}_viewer/history.html?url=www.example.com${path}`);
      assert.deepEqual(await texts(page, ".finding"), [
        ...(path === "/jobs" ? [`In this crawl it redirected to ${SITE}/careers.`] : []),
        "Changed between 8 March and 7 June 2021.",
        "Moved here from /jobs between 1 and 8 March 2021.",
        "Changed between 4 January and 1 March 2021.",
        "It was there when the archive began.",
      ]);
    }
    await until(page, () => document.querySelectorAll(".passage").length === 2);
    assert.deepEqual(await texts(page, ".passage"), ["[-Two][+No] bakers wanted", "[-One][+Two] bakers wanted"]);
    assert.equal((await follow(page, ".version:last-child a::-p-text(Open this version)")).says, "One bakers wanted");
    assert.equal((await visit(page, `${site}_viewer/history.html?key=/never`)).lede, "No crawl has captured this address.");
  });

  test("any two versions can be compared, and the comparison bookmarked", async (page) => {
    const passages = async () => (await page.waitForSelector("#verdict"), texts(page, ".passage"));
    await visit(page, `${site}_viewer/compare.html?key=/terms`);
    assert.deepEqual(await passages(), ["Refunds within [-14][+7] days."]);
    await page.select("#from", "4 January 2021");
    await page.select("#to", "8 March 2021");
    assert.deepEqual(await passages(), ["Refunds within [-60][+14] days."]);
    await visit(page, await page.evaluate(() => location.href));
    assert.deepEqual(await passages(), ["Refunds within [-60][+14] days."]);
    await page.click(".aside summary");
    await page.waitForSelector(".pair iframe");
    assert.deepEqual(await page.$$eval(".pair iframe", (frames) => frames.map((frame) => frame.src)), [
      `${stored("terms", JANUARY)}&sim-marks`,
      `${site}${MARCH_8}/terms.html?sim=${MARCH_8}&sim-marks`,
    ]);
  });

  test("a report shows edits and images, and its links open the right dates", async (page) => {
    await visit(page, REPORT);
    assert.ok((await texts(page, "#edited .passage")).includes("Refunds within [-30][+14] days."));
    await page.$eval("#images", (section) => section.scrollIntoView());
    await until(page, () => [...document.images].every((image) => image.naturalWidth === 1));
    assert.deepEqual(await page.$$eval("#images img", (all) => all.map((it) => it.src)), [JANUARY, MARCH_8].map((id) => `${site}${id}/logo.png`));
    const gone = await follow(page, "#deleted a::-p-text(Offer)");
    assert.deepEqual([gone.says, gone.date], ["Half price", MARCH_1]);
    await back(page);
    await follow(page, "#moved a::-p-text(Compare)");
    await page.waitForSelector("#verdict");
    assert.deepEqual(await texts(page, "#verdict, option:checked"), ["1 March 2021 at /jobs", "8 March 2021", "The text is the same."]);
  });

  test("a document is compared word by word, across a move that two crawls saw", async (page) => {
    const rules = "Tickets are sold on board and at all stations, and are valid for one journey on the day of sale.";
    const fares = (/** @type {number} */ fee) => ({ type: "text/plain", body: `${rules}\nThe fee is ${fee}` });
    const home = (/** @type {string} */ link) => ({ [`${SITE}/`]: { type: "text/html", body: `<a href=${link}>Fares</a>` } });
    const moved = { ...home("/new.txt"), [`${SITE}/new.txt`]: fares(400) };
    const { url } = archiveOf([
      { date: "2022-01-01", answers: { ...home("/old.txt"), [`${SITE}/old.txt`]: fares(250) } },
      { date: "2022-02-01", answers: moved, options: ["--partial"] },
      { date: "2022-03-01", answers: moved },
    ]);
    const viewer = `${url}${new URL(SITE).host}/_viewer`;
    await visit(page, `${viewer}/compare.html?key=/new.txt`);
    await page.waitForSelector("#verdict");
    assert.deepEqual(await texts(page, ".passage"), ["The fee is [-250][+400]"]);
    await visit(page, `${viewer}/history.html?key=/old.txt`);
    await page.waitForSelector(".version .passage");
    assert.match((await texts(page, ".finding"))[0], /from \/old.txt, and edited.* inferred from its content/);
  });

  test("archived titles, addresses and text stay text", async (page) => {
    const odd = encodeURIComponent(HOSTILE_URL);
    for (const address of [
      "index.html",
      `_viewer/changes/${MARCH_8}.html`,
      "_viewer/urls/1.html",
      "_viewer/urls/titles-1.html",
      `_viewer/urls/index.html?sim=${JUNE}`,
      `_viewer/history.html?url=${odd}`,
      `_viewer/compare.html?url=${odd}`,
      `_viewer/go.html?url=${odd}&sim=1`,
      `_viewer/go.html?url=${odd}`,
    ]) {
      await visit(page, site + address);
      const places = /history|compare/.test(address) ? ".passage" : "main";
      await until(page, ([places, text]) => document.querySelector(places)?.textContent.includes(text), [places, HOSTILE]);
      assert.equal(await page.$(">>> img[src=x]"), null, address);
    }
    await visit(page, stored("hub", MARCH_8));
    assert.deepEqual(await follow(page, "#odd").then(({ says, date }) => [says, date]), [HOSTILE, MARCH_8]);
  });

  test("the keyboard alone gets from the timeline to a page and through its banner", async (page) => {
    /** @param {string} name */
    const tabTo = async (name) => {
      for (let presses = 0; presses < 40; presses++) {
        await page.keyboard.press("Tab");
        const [label, outline] = await page.evaluate(() => {
          const focused = document.activeElement?.shadowRoot?.activeElement ?? document.activeElement ?? document.body;
          return [focused.ariaLabel ?? focused.textContent, getComputedStyle(focused).outlineStyle];
        });
        if (label === name) return assert.equal(outline, "solid");
      }
      assert.fail(`Tab never reached ${name}`);
    };
    const enter = () => page.keyboard.press("Enter");
    await visit(page, `${site}index.html`);
    await tabTo("Skip to the content");
    await enter();
    await tabTo("Open the site");
    assert.equal((await after(page, enter)).says, "Home 3");
    await tabTo("‹ Previous version");
    assert.equal((await after(page, enter)).says, "Home 2");
    await tabTo("Close the archive banner");
    await enter();
    assert.deepEqual(await texts(page, inBanner(":focus")), ["Archive · 8 March 2021"]);
  });
}
