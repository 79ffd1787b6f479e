// What the search page says, held to what the crawls show, and the jobs that a reader does with it.

import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { archiveOf, scratch, simarc, timeOf } from "../archives.mjs";
import { inEachBrowser, until } from "../browsers.mjs";
import { commandRows, search, shown } from "./searching.mjs";

const SITE = "https://law.example";
const SHOP = "https://www.shop.example";
const BOOKS = "https://xn--bcher-kva.example";
const DATES = ["2021-01-04", "2021-03-01", "2021-06-07", "2022-10-03"].map((day) => `${day}T10:00:00Z`);
const [JANUARY, MARCH] = DATES.map(timeOf);
const FILLER = "<p>Nothing of note.".repeat(200);

/**
 * A PDF file with these lines on each page.
 * @param {string[][]} pages
 */
function pdfOf(pages) {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, page) => `${4 + 2 * page} 0 R`).join(" ")}]/MediaBox[0 0 600 800]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...pages.flatMap((lines, page) => {
      const content = `BT /F 12 Tf 14 TL 50 700 Td ${lines.map((line) => `(${line}) '`).join(" ")} ET`;
      return [`<</Type/Page/Parent 2 0 R/Contents ${5 + 2 * page} 0 R/Resources<</Font<</F 3 0 R>>>>>>`, `<</Length ${content.length}>>stream\n${content}\nendstream`];
    }),
  ];
  let [file, table] = ["%PDF-1.4\n", "0000000000 65535 f \n"];
  for (const [position, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${position + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  return `${file}xref\n0 ${size}\n${table}trailer\n<</Size ${size}/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF\n`;
}

const movedTo = (/** @type {string} */ path) => ({ status: 301, headers: { Location: SITE + path } });
const always = {
  [`${SITE}/`]: "<title>Home</title><a href=/flaky>Offer</a>",
  [`${SITE}/long`]: `<title>Long</title>${FILLER}<p id=clause>Disputes go to arbitration.${FILLER}`,
  [`${SITE}/fees.pdf`]: { type: "application/pdf", body: pdfOf([["An agree-", "ment on", "fees"], [], ["The late fee", "is ten"], ["pounds"]]) },
  ...Object.fromEntries(Array.from({ length: 35 }, (_, number) => [`${SITE}/news/${number}`, `<title>News ${number}</title><p>Bulletin ${number}`])),
};
const early = {
  [`${SITE}/flaky`]: "<title>Offer</title><p>A lifetime guarantee.",
  [`${SITE}/old/edited`]: "<title>Edited</title><p>Free returns always.",
  [`${SITE}/old/deleted`]: "<title>Deleted</title><p>Free returns once.",
  [`${SITE}/old/moved`]: "<title>Moved</title><p>Free returns elsewhere.",
  [`${SITE}/old/both`]: "<title>Both</title><p>Free returns for now.",
};
const late = {
  [`${SITE}/old/edited`]: "<title>Edited</title><p>Returns are never free.",
  [`${SITE}/old/deleted`]: { status: 404 },
  [`${SITE}/old/moved`]: movedTo("/moved"),
  [`${SITE}/moved`]: early[`${SITE}/old/moved`],
  [`${SITE}/old/both`]: movedTo("/both"),
  [`${SITE}/both`]: "<title>Both</title><p>Paid returns for now.",
};
const { archive, copy, url } = archiveOf([
  ...[early, early, { ...late, [`${SITE}/flaky`]: { status: 503 } }, late].map((own, crawl) => ({ date: DATES[crawl], answers: { ...always, ...own } })),
  { date: DATES[1], answers: { [`${SHOP}/`]: "Shop", [`${SHOP}/warranty`]: "<title>Warranty</title><p>A short guarantee." } },
  { date: DATES[1], answers: { [`${BOOKS}/`]: "Books", [`${BOOKS}/%CF%8C%CF%81%CE%BF%CE%B9`]: "<p>Η εγγύηση ισχύει. الضَّمَانُ" } },
  ...Array.from({ length: 19 }, (_, number) => ({ date: DATES[1], answers: { [`https://s${number}.example/`]: "A tiny guarantee." } })),
]);
rmSync(join(copy, "s7.example/_viewer/search/manifest.js"));
const site = `${url}law.example/`;
const bundle = join(scratch(), "bundle");
simarc("export", "--to", bundle, "--archive", archive, "--site", "law.example", "--at", "2021-06-30");

/** @type {(page: import("puppeteer-core").Page, selector: string) => Promise<string[]>} */
const texts = (page, selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
/** @type {(page: import("puppeteer-core").Page, selector: string) => Promise<void>} */
const click = (page, selector) => page.$eval(selector, (link) => void setTimeout(() => /** @type {HTMLElement} */ (link).click()));

inEachBrowser("what search says", (test) => {
  test("only a crawl that confirmed a page saw its text", async (page) => {
    const { rows, bars } = await search(page, site, { q: "lifetime" });
    assert.deepEqual(rows, [[`${SITE}/flaky`, [JANUARY, MARCH]]]);
    assert.deepEqual(rows, commandRows(archive, "lifetime"));
    assert.deepEqual(await texts(page, ".periods span"), ["First seen 4 January 2021", "Last seen 1 March 2021", "Not confirmed after that: not reached"]);
    assert.deepEqual(await texts(page, ".source"), ["As captured on 4 January 2021."]);
    assert.deepEqual(bars.slice(1, 3), ["1 March 2021: 1 page", "7 June 2021: 0 pages, and 1 not confirmed"]);

    const { heading, summary } = await search(page, site, { q: "lifetime", at: "2021-07-01" });
    assert.equal(heading, "1 page had “lifetime” when it was last confirmed.");
    assert.match(summary, /the crawl of 7 June 2021.*did not confirm 1 of the pages/);
    assert.match((await texts(page, ".source"))[0], /Not confirmed by this crawl: it answered 503/);
    const none = await search(page, site, { q: "zebra", at: "2021-07-01" });
    assert.equal(none.heading, "None of the pages searched had “zebra” when it was last confirmed.");
  });

  test("says how the text went, and links to it", async (page) => {
    await search(page, site, { q: '"free returns"', path: "/old/" });
    const endings = ["edited away, and the page moved to /both", "the page was deleted (answered 404)", "edited away", "moved with the page to /moved"];
    assert.deepEqual(await texts(page, ".gone"), endings.map((ending) => `Gone by 7 June 2021: ${ending}`));
    await click(page, "#hits > li:nth-child(3) .gone a");
    await until(page, () => !location.href.includes("_viewer") && document.body?.innerText.includes("never free"));
  });

  test("does not date loose words as a text, and offers the phrase", async (page) => {
    const { heading, summary } = await search(page, site, { q: "free returns" });
    assert.equal(heading, "5 pages had “free” and “returns”. A page first had them all on 4 January 2021.");
    assert.match(summary, /anywhere on the same page.*may be far apart/);
    await click(page, "#advice a");
    await until(page, () => location.search.includes("%22"));
    assert.match((await shown(page)).summary, /The exact phrase “free returns”/);
  });

  test("explains OR and AND", async (page) => {
    await search(page, site, { q: 'lifetime OR "free returns"' });
    assert.match((await texts(page, "#advice"))[0], /^OR is searched for as an ordinary word/);
    assert.deepEqual(await texts(page, "#advice a"), ["lifetime", '"free returns"']);
    await search(page, site, { q: "lifetime AND guarantee" });
    assert.deepEqual(await texts(page, "#advice a"), ["lifetime guarantee"]);
  });

  test("gives no answer for a date that no crawl shows", async (page) => {
    for (const at of ["2019-05-01", "0021-05-01"]) {
      const { heading, summary } = await search(page, site, { q: "arbitration", at });
      assert.equal(heading, "Nothing could be searched for “arbitration”.");
      assert.match(summary, /law.example: the date is before the first crawl, of 4 January 2021/);
    }
    const { heading, summary } = await search(page, site, { q: "arbitration", at: "2031-01-01" });
    assert.equal(heading, "1 page had “arbitration” in the crawl of 3 October 2022.");
    assert.match(summary, /The archive shows nothing about 1 January 2031/);
  });

  test("reads a section that names a site, and says when there is none", async (page) => {
    for (const path of ["shop.example/warranty", `${SHOP}/Warranty/`]) {
      assert.deepEqual((await search(page, site, { q: "guarantee", path, site: "law.example" })).titles, ["Warranty"]);
    }
    assert.match((await search(page, site, { q: "guarantee", path: "shop.example/waranty" })).heading, /there is no section “shop.example\/waranty”/);
  });

  test("names the sites that it did not search", async (page) => {
    assert.match((await search(page, site, { q: "tiny" })).summary, /Not searched21 other sites/);
    const { heading, summary } = await search(page, site, { q: "tiny", sites: "all" });
    assert.match(heading, /^18 pages had/);
    assert.match(summary, /Not searcheds7.example: there is no search index/);
    assert.match((await search(page, site, { q: "short", sites: "all", at: "2021-02-01" })).summary, /www.shop.example.* bücher.example: the date is before/);
  });

  test("names the words, the section and the crawl on paper", async (page) => {
    await search(page, site, { q: "zebra", path: "/old/", at: "2021-04-01" });
    // Firefox cannot be told to show a page as printed, so the rules for paper are turned on.
    const forPaper = readFileSync(join(copy, "law.example/_viewer/viewer.css"), "utf8").replaceAll("@media print", "@media all");
    const printed = await page.evaluate((shared) => {
      for (const style of document.querySelectorAll("style")) style.textContent = shared + style.textContent.replace("@media print", "@media all");
      return document.body.innerText;
    }, forPaper);
    assert.doesNotMatch(printed, /Words or a phrase/);
    assert.match(printed, /None of the pages searched had “zebra” in the crawl of 1 March 2021\.[^]*Section\s+\/old\/\s+Date asked for\s+1 April 2021/);
  });

  test("Back returns to the form, the rows and the place that belong together", async (page) => {
    await search(page, site, { q: "bulletin" });
    await page.click("#more");
    await until(page, () => document.querySelectorAll("#hits > li").length === 30);
    await page.$eval("#q", (input) => void (/** @type {HTMLInputElement} */ (input).value = ""));
    await page.type("#path", "/long");
    await page.type("#q", "arbitration\n");
    await until(page, () => document.querySelector("#summary")?.textContent.includes("1 page had"));
    await page.evaluate(() => void setTimeout(() => history.back()));
    await until(page, () => location.search.includes("bulletin"));
    assert.equal((await shown(page)).rows.length, 30);
    const values = () => ["q", "path"].map((id) => /** @type {HTMLInputElement} */ (document.getElementById(id)).value).join() === "bulletin,";
    await until(page, values);

    await page.$eval("#hits > li:nth-child(25)", (row) => row.scrollIntoView());
    await click(page, "#hits > li:nth-child(25) h3 a");
    await until(page, () => !location.href.includes("_viewer") && document.readyState === "complete");
    await page.evaluate(() => void setTimeout(() => history.back()));
    await until(page, () => Math.abs(document.querySelector("#hits > li:nth-child(25)")?.getBoundingClientRect().top ?? Infinity) < 100);
  });

  test("a result opens at the words, or at the PDF file's page", async (page) => {
    for (const [q, sheet] of Object.entries({ '"agreement on fees"': 1, late: 3, '"ten pounds"': 3, pounds: 4 })) {
      await search(page, site, { q });
      assert.match(await page.$eval("#hits h3 a", (link) => link.href), new RegExp(`#page=${sheet}$`), q);
    }
    assert.deepEqual(await texts(page, ".snippet"), ["An agreement on fees The late fee is ten pounds"]);
    await search(page, site, { q: "arbitration" });
    await click(page, "#hits h3 a");
    await until(page, () => scrollY > 0 && Math.abs((document.getElementById("clause")?.getBoundingClientRect().top ?? Infinity) - 400) < 400);
  });

  test("finds Greek and Arabic without their marks, and shows addresses decoded", async (page) => {
    const { rows, marks, summary } = await search(page, site, { q: "ΕΓΓΥΗΣΗ الضمان", path: "bücher.example/όροι" });
    assert.deepEqual([rows[0][0], marks], ["https://bücher.example/όροι", ["εγγύηση", "الضَّمَانُ"]]);
    assert.match(summary, /bücher.example: the crawl of/);
    assert.ok((await texts(page, "#site option")).includes("bücher.example"));
  });

  test("a bundle says that it holds one date, and gives no first one", async (page) => {
    const { heading, summary, bars } = await search(page, `${pathToFileURL(bundle)}/law.example/`, { q: "lifetime" });
    assert.equal(heading, "1 page in this copy has “lifetime”.");
    assert.match(summary, /This copy holds one date/);
    assert.deepEqual([bars, await texts(page, ".periods")], [[], []]);
    assert.deepEqual(await texts(page, ".source"), ["Captured 4 January 2021, 10:00 UTC. Not confirmed by this crawl: it answered 503."]);
  });
});
