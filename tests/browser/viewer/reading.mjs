// What a reader does, and what they then see.

import { until } from "../browsers.mjs";

/** @typedef {import("puppeteer-core").Page} Page */
/** @typedef {Page | import("puppeteer-core").Frame} View */
/** @typedef {(title: string, body: (page: Page) => Promise<unknown>) => void} Test */

let departures = 0;

/**
 * Waits for a page that has come to rest, and is not the one that was left.
 * @param {View} view
 * @param {number} [departure]
 */
export function seen(view, departure = -1) {
  return until(
    view,
    (departure) => {
      const isNew = Reflect.get(document, "departure") !== departure && location.href !== "about:blank";
      if (!isNew || document.readyState !== "complete" || document.querySelector("plaintext, [http-equiv=refresh]")) return false;
      const sim = /** @type {Sim | undefined} */ (window.SIM);
      const banner = document.querySelector("sim-banner")?.shadowRoot;
      const answer = document.querySelector("#answer");
      const isLeaving = /^(Finding|Opening)/.test(document.querySelector("#heading")?.textContent ?? "");
      const isWaiting = (sim?.page && window === top && !banner) || (answer && !answer.querySelector(".lede, .url, #kinds a"));
      // In a frame, Firefox stops a page that hands over before it has a body.
      if (isLeaving || isWaiting || (sim?.page && !document.body?.hasChildNodes())) return false;
      return {
        /** A made-up page's text, a viewer's page's heading, or a text file. */
        says: (document.querySelector("#says") ?? document.querySelector("h1, pre"))?.textContent,
        lede: document.querySelector(".lede")?.textContent.trim(),
        date: sim?.date,
        hash: location.hash,
        stored: sim?.page && `${sim.page.folder}/${sim.page.path}`,
        url: banner?.querySelector(".url")?.textContent,
        status: banner?.querySelector(".status")?.textContent,
      };
    },
    departure,
  );
}

/**
 * @param {Page} page
 * @param {string} address
 */
export function visit(page, address) {
  // A page that hands over at once would make `goto` fail.
  return after(page, async () => void page.goto(address).catch(() => {}));
}

/**
 * What shows once `action` has led to another page.
 * @param {View} view
 * @param {() => Promise<unknown>} action
 */
export async function after(view, action) {
  const departure = ++departures;
  await view.evaluate((departure) => Reflect.set(document, "departure", departure), departure);
  await action();
  return seen(view, departure);
}

/**
 * Clicks with the mouse.
 * @param {View} view
 * @param {string} selector
 */
export function follow(view, selector) {
  return after(view, () => view.click(selector));
}

/** @param {Page} page */
export function back(page) {
  return after(page, () => page.evaluate(() => void setTimeout(() => history.back())));
}

/** @param {string} selector */
export function inBanner(selector) {
  return `sim-banner >>> ${selector}`;
}

/**
 * The text of each match, with edits as `[-removed]` and `[+added]`.
 * @param {View} view
 * @param {string} selector
 */
export function texts(view, selector) {
  return view.$$eval(selector, (elements) =>
    elements.map((element) => {
      const copy = /** @type {Element} */ (element.cloneNode(true));
      for (const edit of copy.querySelectorAll("del, ins")) {
        edit.replaceWith(`[${edit.localName === "del" ? "-" : "+"}${edit.textContent}]`);
      }
      return copy.textContent.replace(/\s+/g, " ").trim();
    }),
  );
}
