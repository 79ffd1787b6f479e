// A bundle to check, and using the check page as a reader does.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { scratch, simarc } from "../archives.mjs";

/** @typedef {import("puppeteer-core").Page} Page */

const PATIENCE_MS = 600_000;
/** Where Firefox's question has the button, which no driver reaches and no key is bound to. */
const UPLOAD_BUTTON = ["686", "195"];

const made = scratch();
export const [archive, bundle] = [join(made, "archive"), join(made, "bundle")];
simarc("import", "testdata/example", "--archive", archive);
/** All that `export` printed, the seal too. */
export const printed = simarc("export", "--to", bundle, "--archive", archive);
export const hash = printed.trim().slice(-64);
/** The page as if it had been sent separately. */
export const pageUrl = pathToFileURL(join(made, "sent.html")).href;
cpSync(join(bundle, "check.html"), new URL(pageUrl));

/** @param {string | Uint8Array} content */
export function sha256(content) {
  return createHash("sha256").update(content).digest("hex");
}

/**
 * @param {string} folder
 * @param {Record<string, string | Uint8Array>} files
 */
export function put(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/**
 * Writes files and their manifest, and gives its hash.
 * @param {string} folder
 * @param {Record<string, string | Uint8Array>} files
 */
export function putListed(folder, files) {
  const manifest = Object.entries(files).map(([path, content]) => `${sha256(content)}  ${path}\n`).join("");
  put(folder, { ...files, "sha256.txt": manifest });
  return sha256(manifest);
}

/** @param {string} [original] */
export function copyOf(original = bundle) {
  const copy = join(scratch(), "usb drive");
  cpSync(original, copy, { recursive: true });
  return copy;
}

/** @param {string[]} args */
function xdotool(...args) {
  return execFileSync("xdotool", args, { encoding: "utf8", timeout: 60_000 }).trim();
}

/**
 * Firefox cannot be told a folder by its driver, so we type into its dialog, and agree to "upload".
 * @param {Page} page
 * @param {string} folder
 */
async function chooseInDialog(page, folder) {
  const browser = xdotool("search", "--sync", "--onlyvisible", "--name", "Mozilla Firefox");
  xdotool("windowfocus", "--sync", browser);
  // With the pointer off the browser, a key that comes too late does not cancel the question.
  xdotool("mousemove", "1270", "1010");
  await page.click("#choose");
  const dialog = xdotool("search", "--sync", "--onlyvisible", "--name", "Select Folder");
  xdotool("windowfocus", "--sync", dialog, "key", "ctrl+l", "type", "--delay", "2", folder);
  const isOpen = () => xdotool("search", "--onlyvisible", "--name", "Mozilla Firefox").split("\n").includes(dialog);
  const isChosen = () => page.$eval("#chosen", (it) => it.textContent !== "");
  // Each dialog ignores us until it is ready. Delete takes back a subfolder that the first has suggested.
  for (const deadline = Date.now() + 120_000; Date.now() < deadline && !(await isChosen()); await sleep(300)) {
    if (isOpen()) xdotool("key", "--delay", "0", "Delete", "Return");
    else xdotool("windowfocus", browser, "mousemove", "--window", browser, ...UPLOAD_BUTTON, "click", "1");
  }
}

/**
 * Opens the page, pastes the text, and chooses the folder.
 * @param {Page} page
 * @param {string} folder
 * @param {string} pasted
 */
export async function fillIn(page, folder, pasted, url = pageUrl) {
  await page.goto(url);
  await paste(page, pasted);
  if (/firefox/i.test(await page.browser().version())) await chooseInDialog(page, folder);
  else await (await page.$("input#folder"))?.uploadFile(folder);
  const chosen = await page.waitForSelector("#chosen:not(:empty)");
  assert.equal(await chosen?.evaluate((it) => it.textContent.split(/\s?:/)[0]), basename(folder));
}

/**
 * @param {Page} page
 * @param {string} text
 */
export function paste(page, text) {
  return page.$eval("textarea", (field, value) => Object.assign(field, { value }).dispatchEvent(new Event("input")), text);
}

/**
 * Presses the button, and gives the outcome and each list of files.
 * @param {Page} page
 * @returns {Promise<Record<string, string | string[]>>}
 */
export async function check(page) {
  await page.click("#start");
  const hasEnded = () => page.evaluate(() => Boolean(document.querySelector("#result .verdict, #problem:not(:empty)")));
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline && !(await hasEnded()); ) await sleep(50);
  return page.evaluate(() => {
    const lists = [...document.querySelectorAll("[data-list]")].map((list) => [
      list.getAttribute("data-list"),
      [...list.querySelectorAll("li")].map((item) => item.textContent),
    ]);
    const outcome = document.querySelector("#result .verdict")?.getAttribute("data-outcome") ?? "none";
    return { outcome, ...Object.fromEntries(lists) };
  });
}

/**
 * @param {Page} page
 * @param {string} folder
 * @param {string} pasted
 */
export async function checkFolder(page, folder, pasted) {
  await fillIn(page, folder, pasted);
  return check(page);
}

/** @param {Page} page */
export function shown(page) {
  return page.$eval("body", (body) => body.innerText);
}
