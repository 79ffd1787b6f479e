// Scripts that read PDFs, video segments and large images: PDF.js and hls.js, and plain requests.

import assert from "node:assert/strict";
import { join } from "node:path";
import { archiveOf, simarc } from "../archives.mjs";
import { inEachBrowser, open, until } from "../browsers.mjs";
import { liveSite } from "./serve.mjs";

/** @typedef {import("puppeteer-core").Page} Page */

const APPS = process.env.APPS ?? assert.fail("APPS must name the folder that tests/apps/build filled");
const DATE = "2020-01-15T10:00:00Z";
const PART = 2 << 20;
const PHOTO = Buffer.from(Uint8Array.from({ length: 2 * PART }, (_, at) => (at < 3 ? [255, 216, 255][at] : at % 251)));

/** A page's address below the archive's root. @type {(archive: string, address: string) => string} */
const pathOf = (archive, address) =>
  simarc("open", address, "--at", DATE, "--print", "--archive", archive).trim().split("/archive/")[1];

/** @type {Record<string, (page: Page) => Promise<unknown>>} */
const WORKS = {
  async "viewer.html"(page) {
    await until(page, () => document.querySelector("output")?.textContent === "Annual report");
    const pixel = () => document.querySelector("canvas")?.getContext("2d")?.getImageData(5, 5, 1, 1).data.join();
    assert.equal(await page.evaluate(pixel), "0,0,255,255");
  },
  "player.html": (page) =>
    until(page, () => {
      const video = document.querySelector("video");
      return video?.ended && video.videoWidth === 160 && video.currentTime > 2.5;
    }),
};

/**
 * Runs in the page. The status, `Content-Range`, length and a checksum, by each way of asking.
 * @type {(address: string, range: string) => Promise<string[]>}
 */
async function ask(address, range) {
  /** @type {(status: number, sent: string | null, body: ArrayBuffer) => string} */
  const told = (status, sent, body) =>
    [status, sent, body.byteLength, new Uint8Array(body).reduce((sum, byte) => (sum * 31 + byte) % 65521, 0)].join();
  const response = await fetch(address, { headers: range ? { range } : {} });
  const request = new XMLHttpRequest();
  request.open("GET", address);
  request.responseType = "arraybuffer";
  if (range) request.setRequestHeader("Range", range);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send();
  });
  return [
    told(response.status, response.headers.get("content-range"), await response.arrayBuffer()),
    told(request.status, request.getResponseHeader("Content-Range"), request.response),
  ];
}

/** @type {typeof ask} */
const askInWorker = (address, range) =>
  new Promise((resolve) => {
    const worker = new Worker("/worker.js");
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => resolve([message]);
    worker.postMessage([address, range]);
  });

inEachBrowser("media that scripts read", (test) => {
  for (const [name, works] of Object.entries(WORKS)) {
    test(`${name} works as it did on the live site`, async (page) => {
      const site = await liveSite(join(APPS, "media"));
      await open(page, `${site.origin}/${name}`);
      await works(page);
      await page.goto("about:blank");
      const { archive, url } = archiveOf([{ date: DATE, answers: site.answers }]);
      site.answers = {};
      await open(page, url + pathOf(archive, `${site.origin}/${name}`));
      await works(page);
      assert.deepEqual(Object.keys(site.answers), [], "the archive called the live site");
    });
  }

  test("a file is read whole or by range, in a worker too, from a drive and from a web server", async (page) => {
    const data = Buffer.from("[1,2,3,4,5]");
    const answers = {
      "https://site.example/": "<title>Home</title><script>window.read = (it) => fetch(it)</script>",
      "https://site.example/%C3%A5%20b.jpg": { type: "image/jpeg", body: PHOTO },
      "https://site.example/data.json": { type: "application/json", body: data },
      "https://site.example/worker.js": {
        type: "text/javascript",
        body: `onmessage = ({ data }) => (${ask})(...data).catch(String).then((it) => postMessage(it))`,
      },
    };
    const { archive, copy, url } = archiveOf([{ date: DATE, answers }]);
    for (const root of [url, `${(await liveSite(copy)).origin}/`]) {
      await open(page, root + pathOf(archive, "https://site.example/"));
      for (const [address, body] of Object.entries({ "/å b.jpg": PHOTO, "/data.json": data })) {
        const [size, half] = [body.length, body.length >> 1];
        /** @type {[range: string, status: number, start: number, end: number][]} */
        const ranges = [
          [`bytes=${half - 2}-${half + 1}`, 206, half - 2, half + 2],
          ["bytes=-3", 206, size - 3, size],
          [`bytes=${half}-`, 206, half, size],
          [`bytes=4-${size + 9}`, 206, 4, size],
          [`bytes=${size}-`, 416, 0, 0],
          ["bytes=5-2", 200, 0, size],
          ["", 200, 0, size],
        ];
        for (const [range, status, start, end] of ranges) {
          const sent = { 206: `bytes ${start}-${end - 1}/${size}`, 416: `bytes */${size}` }[status];
          const sum = body.subarray(start, end).reduce((sum, byte) => (sum * 31 + byte) % 65521, 0);
          const expected = [status, sent, end - start, sum].join();
          assert.deepEqual(await page.evaluate(ask, address, range), [expected, expected], `${address} ${range}`);
          if (range !== ranges[0][0]) continue;
          assert.deepEqual(await page.evaluate(askInWorker, address, range), [expected, expected], "in a worker");
        }
      }
    }
  });
});
