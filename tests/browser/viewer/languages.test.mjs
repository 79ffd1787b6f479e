// An archive in each language. The site is in Greek, so any word in Latin letters is the viewer's own.

import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { archiveOf, scratch, simarc, timeOf } from "../archives.mjs";
import { inEachBrowser, open } from "../browsers.mjs";

const SITE = "https://shop.example";
const DATES = ["2021-01-04", "2021-03-01", "2021-03-08"];
const [FIRST, SECOND] = DATES.map(timeOf);
const home = "<title>Αρχή</title><a href=1>Όροι</a> <a href=2>Νέα</a> <a href=3>Τιμές</a>";
const terms = (/** @type {number} */ days) => `<title>Όροι</title><p>Επιστροφή σε ${days} ημέρες <a href=/${days}>εδώ</a>`;
const crawls = [
  { "/1": terms(30), "/2": "<title>Νέα</title>Νέα", "/3": "<title>Τιμές</title>Τιμές", "/4": "Παλιά" },
  { "/1": terms(14), "/2": { status: 404 }, "/3": { status: 503 }, "/4": { status: 301, headers: { Location: "/" } } },
  { "/1": terms(14), "/3": { status: 503 } },
].map((pages, number) => ({
  date: DATES[number],
  answers: Object.fromEntries(Object.entries({ "/": home, ...pages }).map(([path, answer]) => [SITE + path, answer])),
}));
const { archive } = archiveOf(crawls);

const PAGES = [
  "archive/index.html",
  "bundle/index.html",
  ...[
    "index.html",
    `${FIRST}/3.html?sim=${SECOND}`,
    ...[`changes/${SECOND}.html`, "urls/index.html", "history.html?key=/1", "history.html?key=/2", "compare.html?key=/1"].map((page) => `_viewer/${page}`),
    ...[`go.html?url=${SITE}/2`, `go.html?url=${SITE}/4`, `go.html?url=${SITE}/9`, "search.html?q=30"].map((page) => `_viewer/${page}`),
  ].map((page) => `archive/shop.example/${page}`),
];

/** The archive and a bundle of it, switched to a language. @param {string} language */
function inLanguage(language) {
  const folder = scratch();
  const copy = ["--archive", join(folder, "archive")];
  cpSync(archive, copy[1], { recursive: true });
  simarc("settings", `language=${language}`, ...copy);
  simarc("reindex", ...copy);
  simarc("export", "--at", DATES[1], "--to", join(folder, "bundle"), ...copy);
  return `${pathToFileURL(folder)}/`;
}
const LANGUAGES = readdirSync("viewer-templates/messages").map((name) => name.replace(".json", ""));
const URLS = Object.fromEntries(LANGUAGES.map((language) => [language, inLanguage(language)]));

/** Every text and label of the page and its banner. */
function wording() {
  const all = [document, document.querySelector("sim-banner")?.shadowRoot].flatMap((root) => [...(root?.querySelectorAll("*") ?? [])]);
  return all.filter((own) => !own.closest("script, style, noscript, code")).flatMap((own) => [
    ...["title", "aria-label", "placeholder", "alt"].map((name) => own.getAttribute(name) ?? ""),
    ...[...own.childNodes].map((node) => (node instanceof Text ? node.data.trim() : "")),
  ]);
}

/**
 * What a page says once its scripts have nothing more to add.
 * @param {import("../browsers.mjs").Page} page
 * @param {string} url
 */
async function settled(page, url) {
  await open(page, url);
  for (let last = ""; ; await sleep(250)) {
    const texts = await page.evaluate(wording).catch(() => []);
    if (texts.length && String(texts) === last) return texts.filter((text) => /\p{L}/u.test(text));
    last = String(texts);
  }
}

inEachBrowser("each language", (test) => {
  test("claims no date of publication, and words a doubt and a command so that they can be followed", async (page) => {
    const said = async (/** @type {string} */ url) => (await settled(page, url)).join("\n");
    const history = await said(`${URLS.en}archive/shop.example/_viewer/history.html?key=/1`);
    assert.match(history, /^Found$/m);
    assert.doesNotMatch(history, /published/i);
    // "1 plus confirmée" would read as "1 more confirmed".
    assert.match(await said(`${URLS.fr}archive/shop.example/_viewer/changes/${SECOND}.html`), /^désormais non confirmée$/m);
    await open(page, `${URLS.sv}bundle/index.html`);
    assert.match(await page.evaluate(() => document.body.innerText), /certutil -hashfile FIL SHA256/);
  });

  test("words every page, with nothing left in English or too wide for a phone", async (page) => {
    await page.setViewport({ width: 375, height: 700 });
    for (const address of PAGES) {
      const english = await settled(page, URLS.en + address);
      let untranslated = english;
      for (const language of LANGUAGES.filter((code) => code !== "en")) {
        const texts = await settled(page, URLS[language] + address);
        untranslated = untranslated.filter((text) => texts.includes(text));
        assert.deepEqual(texts.filter((text) => /\{\w+\}|undefined|NaN|January|March/.test(text)), [], `${language} ${address}`);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${language} ${address} is too wide`);
      }
      const withoutNames = (/** @type {string} */ text) => text.replace(/\S*[./]\w\S*|SHA-256|UTC/g, "");
      assert.deepEqual(untranslated.filter((text) => /[a-z]{2}/i.test(withoutNames(text))), [], address);
    }
  });
});
