// A reader who has chosen a date stays in it, or is told why they cannot.

import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { scratch } from "../archives.mjs";
import { until } from "../browsers.mjs";
import { after, back, follow, seen, texts, visit } from "./reading.mjs";
import { archive, JANUARY, JUNE, MARCH_1, MARCH_8, ODD_URLS, site, stored } from "./site.mjs";

const TERMS = { says: "Refunds within 14 days.", date: MARCH_8 };
/** @type {(sight: {says?: string, date?: number}) => void} */
const assertTerms = ({ says, date }) => assert.deepEqual({ says, date }, TERMS);

/**
 * @param {import("./reading.mjs").Page} page
 * @param {string} link
 */
async function fromHub(page, link, date = MARCH_8) {
  assert.equal((await visit(page, stored("hub", date))).stored, `${JANUARY}/hub.html`);
  return follow(page, `#${link}`);
}

/**
 * @param {import("./reading.mjs").Page} page
 * @param {string} name
 */
async function frameOf(page, name) {
  const frame = await (await page.$(`[name=${name}]`))?.contentFrame();
  assert.ok(frame);
  return frame;
}

/**
 * @param {import("./reading.mjs").Test} test
 * @param {import("../browsers.mjs").BrowserName} browser
 */
export function stayingInADate(test, browser) {
  test("the date lasts through an unchanged page, Back and a bookmark", async (page) => {
    assert.equal((await visit(page, `${site}${MARCH_8}/index.html`)).says, "Home 2");
    assert.equal((await follow(page, "#hub")).stored, `${JANUARY}/hub.html`);
    assertTerms(await follow(page, "#terms"));
    const bookmark = await page.evaluate(() => location.href);
    const hub = await back(page);
    assert.deepEqual([hub.says, hub.date], ["Hub", MARCH_8]);
    assert.equal((await back(page)).says, "Home 2");
    assertTerms(await visit(page, bookmark));
  });

  test("a page hands over to the version of any time, and never to a later one", async (page) => {
    const june = `${site}${JUNE}/terms.html`;
    assert.equal((await visit(page, `${june}?sim=${MARCH_8 - 1}`)).says, "Refunds within 30 days.");
    assert.equal((await visit(page, `${june}?sim=${JANUARY - 1}`)).says, "This page had not been captured yet");
    assert.equal((await visit(page, `${june}?sim=soon`)).date, JUNE);
  });

  test("fragments are kept, and one in the same page loads nothing", async (page) => {
    assert.equal((await fromHub(page, "clause")).hash, "#clause");
    await until(page, () => scrollY > 0);
    await back(page);
    await page.evaluate(() => (document.title = "Not reloaded"));
    await page.click("#jump");
    await until(page, () => location.hash === "#end");
    assert.deepEqual([await page.title(), (await seen(page)).date], ["Not reloaded", MARCH_8]);
  });

  test("files that are no pages are the date's, whether opened or saved", async (page) => {
    assert.equal((await fromHub(page, "prices")).says, "Prices 2");
    assert.equal((await fromHub(page, "prices", MARCH_1)).says, "Prices 1");
    await visit(page, stored("hub", MARCH_8));
    // "Save link as" takes the address as it is by then.
    for (const [id, file] of [["report", "report.pdf"], ["rates", "prices.txt"]]) {
      await page.focus(`#${id}`);
      await until(page, (href) => document.activeElement?.getAttribute("href") === href, `${site}${MARCH_8}/${file}`);
    }
  });

  test("frames keep the date", async (page) => {
    for (const [link, name] of [["framed", "file"], ["framed", "inline"], ["frameset", "file"]]) {
      await fromHub(page, link);
      const frame = await frameOf(page, name);
      assertTerms(await follow(frame, "#terms"));
      assert.equal(await frame.$("sim-banner"), null);
    }
    await fromHub(page, "framed");
    assertTerms(await after(page, async () => (await frameOf(page, "file")).click("#top")));
  });

  test("refreshes, scripts, drawings and XHTML keep the date", async (page) => {
    assertTerms(await fromHub(page, "refresh"));
    assertTerms(await fromHub(page, "drawn"));
    await fromHub(page, "scripted");
    assertTerms(await follow(page, "button"));
    assert.equal((await fromHub(page, "xhtml")).says, "Strict");
    assertTerms(await follow(page, "#terms"));
  });

  test("a redirected link leads where it led on the date", async (page) => {
    assert.equal((await fromHub(page, "latest", MARCH_1)).says, "Half price");
    const latest = await fromHub(page, "latest");
    assertTerms(latest);
    assert.equal(latest.hash, "#clause");
    assert.equal((await fromHub(page, "rates", MARCH_1)).says, "Old rates");
    assert.equal((await fromHub(page, "rates")).says, "Prices 2");
    assert.equal((await fromHub(page, "jobs", JUNE)).says, "No bakers wanted");
    assert.equal((await fromHub(page, "loop")).says, "This address redirected in a circle");
  });

  test("addresses that once shared a file part ways", async (page) => {
    assert.equal((await fromHub(page, "folder")).says, "Guide");
    assert.equal((await fromHub(page, "index")).says, "Index");
    assert.equal((await fromHub(page, "leaflet")).says, "Glossy leaflet");
  });

  test("the browser finds an oddly spelled address where the import filed it", async (page) => {
    await visit(page, stored("hub", MARCH_8));
    const titles = await page.evaluate((urls) => Promise.all(urls.map(async (url) => (await SIM.find(url))?.title)), ODD_URLS);
    assert.deepEqual(titles, ODD_URLS);
  });

  test("a page that was gone says so, and offers the dates that have it", async (page) => {
    const { says, lede } = await fromHub(page, "offer");
    assert.equal(says, "This page was gone by then");
    assert.equal(lede, "You are in the snapshot of 8 March 2021. It was last found on 1 March 2021. On 8 March 2021 it answered 404.");
    assert.deepEqual(await texts(page, "#offers a"), ["4 January to 1 March 2021"]);
    assert.equal((await follow(page, "#offers a")).says, "Half price");
  });

  test("a page that was not yet captured says so, and opens once it was", async (page) => {
    assert.equal((await fromHub(page, "news", MARCH_1)).says, "This page had not been captured yet");
    assert.deepEqual(await texts(page, "#offers a"), ["8 March to 7 June 2021"]);
    assert.equal((await fromHub(page, "news")).says, "We are open");
  });

  test("the live web is offered, and not visited", async (page) => {
    assert.equal((await fromHub(page, "outside")).says, "This page is not in the archive");
    assert.equal(await page.$eval("#live", (link) => link.getAttribute("href")), "https://elsewhere.test/page");
  });

  test("a link to another site, and back, keeps the date", async (page) => {
    assert.equal((await fromHub(page, "shop")).says, "Basket of 2021-03-05");
    assertTerms(await follow(page, "#terms"));
    assert.equal((await fromHub(page, "shop", JANUARY)).says, "This page had not been captured yet");
  });

  test("a site's folder works alone, and admits it when it cannot check the date", async (page) => {
    const folder = join(scratch(), "å #1 %20");
    cpSync(join(archive.copy, "www.example.com"), folder, { recursive: true });
    const hub = `${pathToFileURL(folder)}/${JANUARY}/hub.html?sim=${MARCH_8}`;
    await visit(page, hub);
    assertTerms(await follow(page, "#terms"));
    await back(page);
    assert.equal((await follow(page, "#shop")).says, "This page is not in the archive");

    const damaged = join(scratch(), "damaged");
    cpSync(folder, damaged, { recursive: true });
    rmSync(join(damaged, "_viewer/urls"), { recursive: true });
    const { status } = await visit(page, `${pathToFileURL(damaged)}/${JANUARY}/terms.html?sim=${MARCH_8}&sim-banner=off`);
    assert.match(status ?? "", /^Date not checked.*This copy is from 4 January 2021/);
    assert.ok(await (await page.$("sim-banner >>> .status"))?.isVisible());
  });

  // WebKit's driver has one tab, and runs no script before a page's own.
  if (browser === "webkit") return;

  test("new tabs keep the date", async (page) => {
    for (const [link, button] of /** @type {const} */ ([["#tab", "left"], ["#terms", "middle"]])) {
      await visit(page, stored("hub", MARCH_8));
      const known = page.browser().targets();
      await page.click(link, { button });
      const tab = await (await page.browser().waitForTarget((it) => it.type() === "page" && !known.includes(it))).page();
      assert.ok(tab);
      assertTerms(await seen(tab));
      await tab.close();
    }
  });

  test("a refresh keeps the date in a browser without the Navigation API", async (page) => {
    await page.evaluateOnNewDocument(() => Reflect.defineProperty(window, "navigation", { value: undefined }));
    assertTerms(await fromHub(page, "refresh"));
    assert.equal(await page.evaluate(() => typeof navigation), "undefined");
  });
}
