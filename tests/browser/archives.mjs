// Makes archives for browser tests, by writing crawls and running simarc on them.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

/**
 * What a URL answered. A string is a page. With no date, it has its crawl's.
 * @typedef {string | {date?: string, status?: number, type?: string, headers?: Record<string, string>, body?: string | Buffer}} Answer
 */
/** @typedef {{date: string, answers: Record<string, Answer>, options?: string[]}} Crawl */

export const SIMARC = process.env.SIMARC ?? "target/debug/simarc";

/** @type {string[]} */
const scratches = [];
process.on("exit", () => scratches.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A folder that is removed when the tests end. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "simarc-"));
  scratches.push(folder);
  return folder;
}

/** @param {string[]} args */
export function simarc(...args) {
  return execFileSync(SIMARC, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/**
 * The Unix time of a date, which is the id of a crawl that began then.
 * @param {string} date
 */
export function timeOf(date) {
  return Date.parse(date) / 1000;
}

/** @param {Crawl} crawl */
export function warcOf({ date, answers }) {
  const records = Object.entries(answers).flatMap(([url, answer]) => {
    const { date: captured = date, status = 200, type = "text/html; charset=utf-8", headers = {}, body = "" } =
      typeof answer === "string" ? { body: answer } : answer;
    const fields = Object.entries({ "Content-Type": type, "Content-Length": Buffer.byteLength(body), ...headers });
    const head = `HTTP/1.1 ${status} -\r\n${fields.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n`;
    const block = Buffer.concat([Buffer.from(head), Buffer.from(body)]);
    const header = [
      "WARC/1.1",
      "WARC-Type: response",
      `WARC-Record-ID: <urn:uuid:${crypto.randomUUID()}>`,
      `WARC-Target-URI: ${url}`,
      `WARC-Date: ${new Date(captured).toISOString().replace(".000", "")}`,
      "Content-Type: application/http; msgtype=response",
      `Content-Length: ${block.length}`,
    ];
    return [Buffer.from(`${header.join("\r\n")}\r\n\r\n`), block, Buffer.from("\r\n\r\n")];
  });
  return Buffer.concat(records);
}

/**
 * Imports crawls in order: made-up ones, or the paths of real ones.
 * @param {(Crawl | string)[]} crawls
 * @returns {{archive: string, copy: string, url: string}} The archive; a reader's copy of it
 *   elsewhere, with no `.sim` folders; and that copy's `file:` URL, ending in `/`.
 */
export function archiveOf(crawls) {
  const folder = scratch();
  const [archive, copy] = [join(folder, "archive"), join(folder, "usb drive")];
  for (const [number, crawl] of crawls.entries()) {
    if (typeof crawl === "string") {
      simarc("import", crawl, "--archive", archive);
      continue;
    }
    const warc = join(folder, `${number}.warc`);
    writeFileSync(warc, warcOf(crawl));
    simarc("import", warc, "--archive", archive, ...(crawl.options ?? []));
  }
  cpSync(archive, copy, { recursive: true, filter: (path) => basename(path) !== ".sim" });
  return { archive, copy, url: `${pathToFileURL(copy)}/` };
}
