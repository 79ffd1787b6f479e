// Searching as a reader does, and as the archivist does.

import { simarc } from "../archives.mjs";
import { open, until } from "../browsers.mjs";

/** @typedef {import("puppeteer-core").Page} Page */
/** A result: its URL, and the first and last time of each period. @typedef {[string, number[]]} Row */

/**
 * Opens a site's search page, and gives what it shows in the end.
 * @param {Page} page
 * @param {string} site The URL of the site's folder, ending in `/`.
 * @param {Record<string, string>} parameters
 */
export async function search(page, site, parameters) {
  await open(page, `${site}_viewer/search.html?${new URLSearchParams(parameters)}`);
  return shown(page);
}

/** @param {Page} page */
export function shown(page) {
  return until(page, () => {
    /** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
    const all = (selector, within = document) => [...within.querySelectorAll(selector)].map((it) => /** @type {HTMLElement} */ (it));
    const texts = (/** @type {string} */ selector) => all(selector).map((it) => it.textContent);
    const dateOf = (/** @type {Element} */ link) => Number(new URLSearchParams(link.getAttribute("href") ?? "").get("sim"));
    const rowOf = (/** @type {Element} */ hit) => /** @type {Row} */ ([all(".url", hit)[0].textContent, all(".periods .seen", hit).map(dateOf)]);
    return (
      all("#results[aria-busy=false]").length > 0 && {
        rows: all("#hits > li").map(rowOf),
        titles: texts("#hits h3"),
        marks: texts(".snippet mark"),
        bars: all(".columns a").map((bar) => bar.title),
        heading: texts("#summary h2").join(),
        summary: texts("#summary").join(),
        notices: texts("#notices p, #limits").join(""),
      }
    );
  });
}

/**
 * The rows of `simarc search` for what a reader would type.
 * @param {string} archive
 * @param {string} typed
 * @returns {Row[]}
 */
export function commandRows(archive, typed) {
  try {
    const lines = simarc("search", "--archive", archive, "--json", "--words", "--", typed).trim().split("\n");
    /** @type {{url: string, periods: {first: string, last: string}[]}[]} */
    const hits = lines.map((line) => JSON.parse(line));
    return hits.map(({ url, periods }) => [url, periods.flatMap(({ first, last }) => [Date.parse(first) / 1000, Date.parse(last) / 1000])]);
  } catch (error) {
    if (String(error).includes("no page has")) return [];
    throw error;
  }
}
