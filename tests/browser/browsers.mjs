// Drives Chromium, Firefox and WebKit as a reader has them: from file://, with default security settings.
// A test fails if a page asks the web for anything, or if one of the viewer's scripts throws.
//
// SIMARC_BROWSERS=chromium runs one browser, and WebKit runs only if it is named so.
// CHROMIUM, FIREFOX and WEBKIT name the programs.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { launchWebKit } from "./webkit/driver.mjs";

/** @typedef {import("puppeteer-core").Page} Page */
/** @typedef {"chromium" | "firefox" | "webkit"} BrowserName */
/**
 * @typedef {object} Options
 * @property {boolean} [scripts] False turns scripts off in pages.
 * @property {boolean} [dialogs] True gives Firefox a window, and so its real dialogs. It needs an X display.
 * @property {BrowserName[]} [only]
 */

const PATIENCE_MS = 60_000;
const NAMES = /** @type {BrowserName[]} */ ((process.env.SIMARC_BROWSERS ?? "chromium,firefox").split(","));

/**
 * The browser's only way out is `proxy`. Loopback addresses are reached directly.
 * @param {BrowserName} name
 * @param {number} proxy A port on this machine.
 * @param {boolean} scripts
 * @param {boolean} dialogs
 * @returns {Promise<import("puppeteer-core").Browser>}
 */
function launch(name, proxy, scripts, dialogs) {
  const shared = { defaultViewport: { width: 1100, height: 800 }, timeout: 2 * PATIENCE_MS };
  if (name === "webkit") {
    return /** @type {any} */ (launchWebKit(proxy, shared.defaultViewport, PATIENCE_MS));
  }
  if (name === "chromium") {
    const sandbox = process.getuid?.() === 0 || process.env.CI ? ["--no-sandbox"] : [];
    return puppeteer.launch({
      ...shared,
      executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
      args: [...sandbox, "--disable-gpu", `--proxy-server=127.0.0.1:${proxy}`],
    });
  }
  return puppeteer.launch({
    ...shared,
    browser: "firefox",
    headless: !dialogs,
    executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
    extraPrefsFirefox: {
      // Puppeteer would let files read each other, which no reader's Firefox does.
      "security.fileuri.strict_origin_policy": true,
      "javascript.enabled": scripts,
      "remote.bidi.dismiss_file_pickers.enabled": !dialogs,
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": proxy,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": proxy,
      "network.proxy.failover_direct": false,
    },
  });
}

/** A proxy that forwards nothing. */
async function deadEnd() {
  const server = createServer((_, response) => response.writeHead(403).end());
  server.on("connect", (_, socket) => socket.destroy());
  for (const event of ["request", "connect"]) server.on(event, (request) => server.emit("refused", request));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.unref();
}

/**
 * Collects what a page must not do.
 * @param {Page} page
 * @param {import("node:http").Server} [proxy] For a browser that tells of no requests, and makes none of its own.
 */
function watch(page, proxy) {
  /** @type {Map<object, string>} */
  const requests = new Map();
  proxy?.removeAllListeners("refused").on("refused", (request) => requests.set(request, request.url));
  /** @type {string[]} */
  const errors = [];
  page.on("request", (request) => {
    const url = request.url();
    if (/^(https?|wss?):/.test(url) && new URL(url).hostname !== "127.0.0.1") requests.set(request, url);
  });
  // Chromium announces a request even when the page's policy then stops it.
  page.on("requestfailed", (request) => /csp/i.test(request.failure()?.errorText ?? "") && requests.delete(request));
  page.on("pageerror", (error) => {
    const stack = error instanceof Error ? `${error.message}\n${error.stack}` : "";
    if (/_viewer\/(sim|viewer)\.js/.test(stack)) errors.push(stack);
  });
  return { webRequests: () => [...requests.values()], errors };
}

/**
 * Defines tests once for each browser. Each test gets a new tab.
 * @param {string} title
 * @param {(test: (title: string, body: (page: Page) => Promise<unknown>) => void, name: BrowserName) => void} define
 * @param {Options} [options]
 */
export function inEachBrowser(title, define, { scripts = true, dialogs = false, only = NAMES } = {}) {
  // WebKit's driver needs scripts itself.
  for (const name of NAMES.filter((name) => only.includes(name) && (scripts || name !== "webkit"))) {
    describe(`${title}, in ${name}`, () => {
      /** @type {import("puppeteer-core").Browser} */
      let browser;
      /** @type {import("node:http").Server} */
      let proxy;
      before(async () => {
        proxy = await deadEnd();
        browser = await launch(name, /** @type {import("node:net").AddressInfo} */ (proxy.address()).port, scripts, dialogs);
      });
      after(async () => {
        await browser?.close();
        proxy?.close();
      });
      define((title, body) => {
        it(title, async () => {
          const page = await browser.newPage();
          page.setDefaultTimeout(PATIENCE_MS);
          if (!scripts && name === "chromium") await page.setJavaScriptEnabled(false);
          const { webRequests, errors } = watch(page, name === "webkit" ? proxy : undefined);
          try {
            await body(page);
            assert.deepEqual(webRequests(), [], "the page asked the web for something");
            assert.deepEqual(errors, [], "the viewer's scripts threw");
          } finally {
            await page.close();
          }
        });
      }, name);
    });
  }
}

/**
 * Waits until `condition` gives something true in the page, through any hand-overs on the way.
 * @template T, Argument
 * @param {Page | import("puppeteer-core").Frame} page
 * @param {((argument: Argument) => T) | string} condition A function, or its source.
 * @param {Argument} [argument]
 * @returns {Promise<NonNullable<Exclude<Awaited<T>, false>>>}
 */
export async function until(page, condition, argument) {
  const source = `(${condition})(${JSON.stringify(argument)})`;
  for (const deadline = Date.now() + PATIENCE_MS / 2; ; await sleep(50)) {
    /** @type {any} */
    const outcome = await page.evaluate(source).then((value) => ({ value }), (error) => ({ error }));
    if (outcome.value) return outcome.value;
    if (Date.now() > deadline) assert.fail(`never true at ${page.url()}: ${source} gave ${outcome.error ?? outcome.value}`);
  }
}

/**
 * Starts loading a URL. Unlike `page.goto`, this does not mind a page that hands over at once.
 * @param {Page} page
 * @param {string} url
 */
export async function open(page, url) {
  await page.goto("about:blank");
  page.goto(url).catch(() => {});
  await until(page, () => location.href !== "about:blank" && document.readyState === "complete");
}
