// Seeded random phrases, searched by the command, by the page, and by scanning every version.
// SIMARC_CRAWLS names a folder with a `<number>/crawl.warc.gz` for each crawl of one site.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { archiveOf, simarc, timeOf } from "../archives.mjs";
import { inEachBrowser } from "../browsers.mjs";
import { commandRows, search } from "./searching.mjs";

const BY_COMMAND = 60;
const IN_BROWSER = 10;
const ROWS_COMPARED_IN_BROWSER = 100;
const BLOCK = /<\/?(?:blockquote|br|button|d[dlt]|details|div|fig\w+|form|h[1-6r]|header|li|main|nav|[ou]l|p|pre|section|summary|t[dhr]|table)\b[^>]*>/g;
const UNSEEN = /<!--[^]*?-->|<(head|iframe|noscript|script|style|template)\b[^]*?<\/\1>/g;

let seed = 5;
const below = (/** @type {number} */ limit) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * limit);

/**
 * The words of some markup, with a space on either side of each. It shares no code with simarc,
 * and is only as thorough as these sites need.
 * @param {string} html
 */
function wordsIn(html) {
  const text = html.replace(UNSEEN, "").replace(BLOCK, " ").replace(/<[a-z/!](?:"[^"]*"|[^>])*>/gi, "").replace(/&#?\w+;/g, " ");
  return ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ")} `;
}

/**
 * For each snapshot, the title and body of each URL.
 * @param {string} archive
 */
function readEveryVersion(archive) {
  /** @type {(...args: string[]) => {site: string, id: number, url: string, path: string, type: string, captured: string}[]} */
  const list = (...args) => simarc("list", "--archive", archive, "--json", ...args).trim().split("\n").map((line) => JSON.parse(line));
  return list().map(({ site, id }) => {
    const files = list("--at", String(id)).filter(({ type }) => type === "text/html" || type === "text/plain");
    const pages = files.map(({ url, path, captured }) => {
      const html = readFileSync(join(archive, site, path), "utf8");
      return { url, captured: timeOf(captured), title: wordsIn(/<title>(.*?)<\/title>/s.exec(html)?.[1] ?? ""), body: wordsIn(html) };
    });
    return { site, id, pages };
  });
}

/**
 * Words that some page had in a row. Some phrases end in a prefix, and some are turned round.
 * @param {ReturnType<readEveryVersion>} snapshots
 * @returns {string}
 */
function randomPhrase(snapshots) {
  const { pages } = snapshots[below(snapshots.length)];
  const words = pages[below(pages.length)].body.trim().split(" ");
  const chosen = words.splice(below(words.length), 1 + below(5));
  const phrase = (below(6) ? chosen : chosen.reverse()).join(" ");
  if (!/^[a-z0-9 ]+$/.test(phrase)) return randomPhrase(snapshots);
  return below(5) ? phrase : `${phrase.replace(/(?<=\w\w)\w\w?$/, "")}*`;
}

/**
 * For each URL and period, the first capture and the last snapshot with the phrase.
 * @param {ReturnType<readEveryVersion>} snapshots
 * @param {string} phrase
 */
function scan(snapshots, phrase) {
  const needle = phrase.endsWith("*") ? ` ${phrase.slice(0, -1)}` : ` ${phrase} `;
  /** @type {Record<string, number[]>} */
  const periods = {};
  for (const [position, { id, pages }] of snapshots.entries()) {
    for (const { url, captured } of pages.filter(({ title, body }) => title.includes(needle) || body.includes(needle))) {
      const own = (periods[url] ??= []);
      if (position > 0 && own.at(-1) === snapshots[position - 1].id) own[own.length - 1] = id;
      else own.push(captured, id);
    }
  }
  return periods;
}

/** Three crawls with enough text for the index to have a filter of word pairs. */
function largeSite() {
  const line = () => `<p>${Array.from({ length: 12 }, () => `word${below(1 + below(1 + below(3000)))}`).join(" ")}`;
  const pages = Array.from({ length: 700 }, () => Array.from({ length: 240 }, line));
  return [1, 2, 3].map((month) => {
    for (let edit = 0; edit < 2000; edit++) pages[below(pages.length)][below(240)] = line();
    const answers = pages.map((lines, number) => [`https://large.test/${number}`, lines.join("")]);
    return { date: `2021-0${month}-01T10:00:00Z`, answers: Object.fromEntries(answers) };
  });
}

const folder = process.env.SIMARC_CRAWLS ?? assert.fail("set SIMARC_CRAWLS");
const numbers = readdirSync(folder).filter((name) => /^\d+$/.test(name)).sort((a, b) => Number(a) - Number(b));
const real = archiveOf(numbers.map((number) => join(folder, number, "crawl.warc.gz")));
const large = archiveOf(largeSite());
assert.ok(existsSync(join(large.copy, "large.test/_viewer/search/0-0-text-32.js")), "the site is too small for a filter");

for (const [name, { archive, url }] of Object.entries({ "real crawls": real, "a large site": large })) {
  const snapshots = readEveryVersion(archive);
  const snapshotOf = (/** @type {number} */ time) => snapshots.findLast(({ id }) => id <= time)?.id;
  const phrases = Array.from({ length: BY_COMMAND }, () => randomPhrase(snapshots));

  it(`the command finds what a scan finds in ${name}`, () => {
    for (const phrase of phrases) {
      const rows = commandRows(archive, `"${phrase}"`).map(([url, times]) => [url, times.map((time, at) => (at % 2 ? snapshotOf(time) : time))]);
      assert.deepEqual(Object.fromEntries(rows), scan(snapshots, phrase), phrase);
    }
  });

  inEachBrowser(name, (test) => {
    test("the page gives the command's rows in the command's order", async (page) => {
      for (const q of phrases.slice(0, IN_BROWSER).map((phrase) => `"${phrase}"`)) {
        const expected = commandRows(archive, q);
        const { rows, heading } = await search(page, `${url}${snapshots[0].site}/`, { q, show: String(ROWS_COMPARED_IN_BROWSER) });
        assert.deepEqual(rows, expected.slice(0, ROWS_COMPARED_IN_BROWSER), q);
        assert.equal(Number(/([\d,]+) pages? had/.exec(heading)?.[1].replaceAll(",", "") ?? 0), expected.length, q);
      }
    });
  });
}
