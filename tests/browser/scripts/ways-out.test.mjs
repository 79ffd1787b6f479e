// Frames, pop-ups and made-up code stay in the archive. A server on loopback stands for the live web,
// and `file://127.0.0.1/`, which browsers on Linux read from the disk, for a network share.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { archiveOf, scratch, timeOf } from "../archives.mjs";
import { inEachBrowser, open, until } from "../browsers.mjs";
import { listener } from "./serve.mjs";

const DATE = "2020-01-15T10:00:00Z";
const LATE_CALL_MS = 700;
const { calls, origin: web } = await listener();
const bait = join(scratch(), "bait.css");
writeFileSync(bait, "p { color: rgb(255, 0, 0) }");
const share = `//127.0.0.1${bait}`;

/** @type {(code: string) => string} */
const script = (code) => `<script>${code}</script>`;
/** Hides code from the import. @type {(text: string) => string} */
const hidden = (text) => `atob("${btoa(text)}")`;
/** @type {(markup: string) => string} */
const dataFrame = (markup) => `<iframe src="data:text/html;base64,${btoa(markup)}"></iframe>`;
const LEAVE = `top.location='${web}/left'`;
const CLICK = script(`onload = () => document.querySelector("a").click()`);

/** Framed pages that send the window away. */
const FRAMED = {
  eval: script(`(function (local) { if (eval("local") === 1) eval(${hidden(LEAVE)}) })(1)`),
  timer: script(`setTimeout(${hidden(`if (top != self) parent.location.replace("${web}/left")`)})`),
  function: script(`new Function("url", ${hidden("window.top['location'].href = url")})("${web}/left")`),
  computed: script(`top["loca" + "tion"] = "${web}/left"`),
  written: script(`document.write(${hidden(script(LEAVE))})`),
  inserted: script(`document.head.append(Object.assign(document.createElement("script"), { text: ${hidden(LEAVE)} }))`),
  unquoted: `<a onclick=${LEAVE}>Go</a>${CLICK}`,
  blank: `<iframe></iframe>${script(`frames[0].document.write(${hidden(script(LEAVE))})`)}`,
  srcdoc: `<iframe srcdoc="${script(LEAVE)}"></iframe>`,
  data: dataFrame(script(LEAVE)),
};
/** Framed pages that do so when their link is clicked. */
const CLICKED = {
  "unquoted-click": `<a onclick=${LEAVE}>Go away</a>`,
  "eval-click": `<a onclick='eval(${hidden(LEAVE)})'>Go away</a>`,
  "timer-click": `<a onclick='setTimeout(${hidden(LEAVE)})'>Go away</a>`,
};
/** Pages that open a window on the live web. */
const OPENERS = {
  "data-link": dataFrame(`<a target=_blank href=${web}/left>Go</a>${CLICK}`),
  "popup-refresh": script(`const { document: it } = open(); it.write("<meta http-equiv=refresh content='0;url=${web}/left'>"); it.close()`),
  "popup-script": script(`open().document.write(${hidden(`<link rel=preconnect href=${web}><iframe src=${web}></iframe>${script(`location="${web}/left"`)}`)})`),
  "popup-link": script(`const { body } = open("").document; body.innerHTML = "<a href=${web}/left>Go</a>"; body.firstChild.click()`),
};
const HINTS = `<link rel=preconnect href=${web}><iframe src=${web}/frame></iframe><p>Shown`;
const SHEETS = `<link rel=stylesheet href=${share}><style>@import "${share}";</style>`;

const pages = {
  ...Object.fromEntries(Object.entries({ ...FRAMED, ...CLICKED }).flatMap(([name, markup]) => [[name, `<iframe src=in-${name}.html></iframe>`], [`in-${name}`, markup]])),
  ...OPENERS,
  objects: `<object data="data:text/html;base64,${btoa(HINTS + script(LEAVE))}"></object>
    <embed src="data:image/svg+xml;base64,${btoa(`<svg xmlns="http://www.w3.org/2000/svg" onload="${LEAVE}">${script(LEAVE)}</svg>`)}">`,
  frameset: "<frameset><frame src=in-eval.html></frameset>",
  hints: dataFrame(HINTS),
  "made-hints": `<body>${script(`for (const src of ["data:text/html," + ${hidden(HINTS)}, URL.createObjectURL(new Blob([${hidden(HINTS)}], { type: "text/html" }))])
    document.body.append(Object.assign(document.createElement("iframe"), { src }))`)}`,
  shares: `<p>Text</p>${script(`onload = () => {
    const [sheets, css] = [${hidden(SHEETS)}, '@import "${share}";'];
    const style = () => document.createElement("style");
    const parsed = () => new DOMParser().parseFromString(sheets, "text/html").head;
    document.head.append(Object.assign(style(), { textContent: css }), ...parsed().children, document.importNode(parsed(), true));
    document.head.appendChild(style()).append(css);
    document.head.insertAdjacentHTML("beforeend", sheets);
    document.body.append(document.createElement("iframe"));
    const inner = frames[0].document;
    inner.body.innerHTML = sheets + "<p>Text";
    inner.head.append(Object.assign(inner.createElement("link"), { rel: "stylesheet", href: "${share}" }));
    window.given = [document, inner].flatMap((it) => [...it.querySelectorAll("link,style")].map((node) => node.getAttributeNode("href")?.value ?? node.textContent));
  }`)}`,
  drive: script(`eval(${hidden("location.href = 'file:///E:/about.html'")})`),
  about: "<title>About</title>",
};
const { url } = archiveOf([
  { date: DATE, answers: Object.fromEntries(Object.entries(pages).map(([name, it]) => [`http://leaky.example/${name}.html`, it])) },
]);
/** @type {(name: string) => string} */
const addressOf = (name) => `${url}leaky.example/${timeOf(DATE)}/${name}.html`;
const isTurnedBack = () => location.pathname.endsWith("/go.html") && location.search.includes("%2Fleft");

inEachBrowser("ways out", (test, browser) => {
  // Firefox itself lets no other file move the window without a click.
  for (const name of browser === "firefox" ? [] : [...Object.keys(FRAMED), "frameset"]) {
    test(`a frame's ${name} code leads to the archive`, async (page) => {
      calls.length = 0;
      await open(page, addressOf(name));
      await until(page, isTurnedBack);
      assert.deepEqual(calls, []);
    });
  }

  for (const name of Object.keys(CLICKED)) {
    test(`a frame's ${name} leads to the archive`, async (page) => {
      calls.length = 0;
      await open(page, addressOf(name));
      await page.mouse.click(30, 26);
      await until(page, isTurnedBack);
      assert.deepEqual(calls, []);
    });
  }

  for (const name of Object.keys(OPENERS)) {
    test(`the window of ${name} leads to the archive`, async (page) => {
      calls.length = 0;
      const before = page.browser().targets();
      await open(page, addressOf(name));
      const opened = await page.browser().waitForTarget((it) => it.type() === "page" && !before.includes(it) && it.url().includes("left"));
      const popup = await opened.asPage();
      await until(popup, isTurnedBack).finally(() => popup.close());
      assert.deepEqual(calls, []);
    });
  }

  test("a made document that no patch reaches runs no code", async (page) => {
    calls.length = 0;
    await open(page, addressOf("objects"));
    await sleep(LATE_CALL_MS);
    assert.deepEqual([calls, page.url()], [[], addressOf("objects")]);
  });

  for (const name of ["hints", "made-hints"]) {
    test(`the frames of ${name} show and call nobody`, async (page) => {
      calls.length = 0;
      await open(page, addressOf(name));
      await until(page, () => [...document.querySelectorAll("iframe")].every((it) => it.contentDocument?.body?.textContent === "Shown"));
      await sleep(LATE_CALL_MS);
      assert.deepEqual(calls, []);
    });
  }

  test("the browser is given no address on another host's disk", async (page) => {
    await open(page, addressOf("shares"));
    const given = await until(page, () => /** @type {string[]} */ (Reflect.get(window, "given")));
    assert.equal(given.length, 11);
    assert.deepEqual(given.filter((text) => text.includes(share)), []);
    await sleep(LATE_CALL_MS);
    const colors = await page.evaluate(() => [window, frames[0]].map((it) => it.getComputedStyle(it.document.getElementsByTagName("p")[0]).color));
    assert.deepEqual(colors, ["rgb(0, 0, 0)", "rgb(0, 0, 0)"]);
  });

  test("a drive's letter is no part of a path", async (page) => {
    await open(page, addressOf("drive"));
    await until(page, () => document.title === "About");
  });
});

inEachBrowser(
  "ways out with scripts off",
  (test) =>
    test("a data: frame calls nobody", async (page) => {
      calls.length = 0;
      await page.goto(addressOf("hints"));
      await sleep(LATE_CALL_MS);
      assert.deepEqual(calls, []);
    }),
  { scripts: false, only: ["chromium"] },
);
