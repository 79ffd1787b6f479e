// What a page's scripts find around them: the clock, random numbers, other windows, and gaps in the crawl.

import assert from "node:assert/strict";
import { archiveOf, timeOf } from "../archives.mjs";
import { inEachBrowser, open, until } from "../browsers.mjs";

const [SITE, WIDGET] = ["https://shop.example", "https://widget.example"];
const [EARLY, LATE] = ["2020-01-15T10:00:00Z", "2021-01-15T10:00:00Z"];

/** @param {string} body */
const script = (body) => ({ type: "text/javascript", body });
/** @param {number} width */
const image = (width) => ({ type: "image/svg+xml", body: `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="5"/>` });
/** A page whose code gives its findings as `seen`. @type {(code: string, markup?: string) => string} */
const finding = (code, markup = "") => `<!doctype html><title>Page</title><body>${markup}<script>
  const when = async (test) => { while (!test()) await new Promise((done) => setTimeout(done, 20)); };
  const inWorker = (url) => new Promise((done) => (new Worker(url).onmessage = ({ data }) => done(data)));
  (async () => { ${code} })().catch(String).then((it) => (window.seen = it))</script>`;

const DAYS = `[new Date(), Date.now(), Date(), new (class extends Date {})(), new (new Date().constructor)(), performance.timeOrigin,
  new Intl.DateTimeFormat("sv", { timeZone: "UTC" }).format(),
  new Intl.DateTimeFormat("sv", { timeZone: "UTC" }).formatToParts().map((it) => it.value).join(""),
  ...(self.Temporal ? [Temporal.Now.instant().epochMilliseconds, String(Temporal.Now.plainDateISO("UTC"))] : []),
].map((it) => new Date(it).toISOString().slice(0, 10))`;
const DRAWS = "[Math.random(), Math.random(), crypto.getRandomValues(new Uint32Array(2)).join(), crypto.randomUUID()]";

const answers = Object.fromEntries(
  Object.entries({
    "/": "<!doctype html><title>Home</title><a href=/clock>Clock</a>",
    "/clock": finding(`const start = Date.now(); await when(() => Date.now() > start);
      const blank = document.body.appendChild(document.createElement("iframe")).contentWindow;
      const code = ${JSON.stringify(`postMessage(${DAYS})`)};
      document.cookie = "kept=1; expires=" + new Date(start + 864e5).toUTCString();
      document.cookie = "gone=1; expires=" + new Date(start - 864e5).toUTCString();
      const workers = await Promise.all(["/days.js", URL.createObjectURL(new Blob([code])), "data:text/javascript," + encodeURIComponent(code)].map(inWorker));
      const others = [new blank.Date().getTime(), performance.timing.navigationStart].map((it) => new Date(it).toISOString().slice(0, 10));
      return [...new Set([${DAYS}, workers, others].flat(2)), document.cookie, new Date(5).getTime()]`),
    "/days.js": script(`postMessage(${DAYS})`),
    "/random": finding(`return [${DRAWS}, await inWorker("/draws.js")].flat()`),
    "/draws.js": script(`postMessage(${DRAWS})`),
    "/messages": finding(
      `const heard = [];
      onmessage = ({ data, origin, source }) => {
        heard.push(data + " from " + origin);
        if (data !== "second") return;
        source.postMessage("astray", "https://other.example");
        document.querySelector("iframe").contentWindow.postMessage("reply", { targetOrigin: origin });
      };
      await when(() => heard.length === 3); return heard`,
      `<iframe src="${WIDGET}/w"></iframe>`,
    ),
    [`${WIDGET}/w`]: `<script>onmessage = ({ data, origin, source }) => source.postMessage([data, origin, source === parent].join(), origin);
      onload = () => { parent.postMessage("first", "*"); parent.postMessage("astray", "${WIDGET}"); top.postMessage("second", "${SITE}"); }</script>`,
    "/rules": finding(
      `const { sheet } = document.querySelector("style");
      sheet.cssRules[0].insertRule("#a::before{content:url(/k.svg?w=5)}");
      sheet.cssRules[1].style.content = "url(/k.svg?w=50)";
      sheet.addRule("#c::before", "content:url(/k.svg?w=50)");
      const widths = () => [a, b, c].map((it) => it.offsetWidth);
      await when(() => widths().join() === "5,50,50"); return widths()`,
      "<style>@media all{} #b::before{color:red} p{width:max-content}</style><p id=a></p><p id=b></p><p id=c></p>",
    ),
    "/query": finding(
      `const before = picture.src; picture.src = before.replace("w=5", "w=50");
      await when(() => picture.naturalWidth === 50); return [before, picture.cloneNode().src]`,
      '<img id=picture src="/k.svg?w=5">',
    ),
    "/k.svg?w=5": image(5),
    "/k.svg?w=50": image(50),
    "/deep/loader": finding(
      `const [inert, copy] = [document.querySelector("[type^=later-]"), document.createElement("script")];
      for (const { name, value } of inert.attributes) copy.setAttribute(name, value.replace("later-", ""));
      inert.replaceWith(copy); await when(() => window.ran); return ran`,
      '<script type=later-module src="/js/late.js?v=2"></script>',
    ),
    "/js/late.js?v=2": script('import word from "./word.js"; window.ran = [word, import.meta.url]'),
    "/js/word.js": script('export default "late"'),
    "/js/spare.js": script('spare = "spare"'),
    "/gaps": finding(
      `const late = document.importNode(document.querySelector("template").content, true);
      document.body.append(late); await when(() => events.length === 4); return events.sort()`,
      `<script>events = []; onerror = (message) => events.push(message)</script>
      <script src="https://cdn.example/a.js?v=1" onload="events.push('loaded')" onerror="events.push(this.src)"></script>
      <script src="/d.js" onerror="document.write('<script src=/js/spare.js></script>')"></script><script>events.push(spare)</script>
      <script async src="/b.js" onerror="events.push(this.src)"></script>
      <template><script src="/c.js" onerror="events.push(this.src)"></script></template>
      <iframe src="https://video.example/1"></iframe><iframe src="https://ads.example/1" width=1 height=1></iframe>`,
    ),
  }).map(([path, answer]) => [new URL(path, SITE).href, answer]),
);
const { url } = archiveOf([EARLY, LATE].map((date) => ({ date, answers })));

/** @type {(page: import("puppeteer-core").Page, path: string, date?: string) => Promise<any>} */
async function seenAt(page, path, date = EARLY) {
  await open(page, `${url}shop.example/${timeOf(EARLY)}${path}.html?sim=${timeOf(date)}`);
  return until(page, () => Reflect.get(window, "seen"));
}

inEachBrowser("a page's surroundings", (test) => {
  test("every clock starts at the reader's snapshot, and cookies expire by it", async (page) => {
    assert.deepEqual(await seenAt(page, "/clock"), ["2020-01-15", "kept=1", 5]);
    assert.deepEqual(await seenAt(page, "/clock", "2023-05-05"), ["2021-01-15", "kept=1", 5]);
  });

  test("random numbers differ from each other, and repeat on the next visit", async (page) => {
    const draws = await seenAt(page, "/random");
    assert.equal(new Set(draws).size, 8);
    assert.ok(draws[0] >= 0 && draws[0] < 1);
    assert.match(draws[3], /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
    assert.deepEqual(await seenAt(page, "/random"), draws);
  });

  test("messages have their original origins, and reach only the origin they name", async (page) => {
    const heard = ["first", "second", `reply,${SITE},true`].map((data) => `${data} from ${WIDGET}`);
    assert.deepEqual(await seenAt(page, "/messages"), heard);
  });

  test("images load in rules that scripts insert or change", async (page) => {
    assert.deepEqual(await seenAt(page, "/rules"), [5, 50, 50]);
  });

  test("an image's address has its query", async (page) => {
    assert.deepEqual(await seenAt(page, "/query"), [`${SITE}/k.svg?w=5`, `${SITE}/k.svg?w=50`]);
  });

  test("a module runs when a loader has copied it", async (page) => {
    assert.deepEqual(await seenAt(page, "/deep/loader"), ["late", `${SITE}/js/late.js?v=2`]);
  });

  test("an uncaptured script fails to load, and an uncaptured frame says so if it has room", async (page) => {
    assert.deepEqual(await seenAt(page, "/gaps"), ["https://cdn.example/a.js?v=1", `${SITE}/b.js`, `${SITE}/c.js`, "spare"]);
    const texts = [];
    for (const element of await page.$$("iframe")) {
      const frame = await element.contentFrame();
      await until(frame, () => document.querySelector(".absent") !== null);
      texts.push(await frame.evaluate(() => document.body.innerText.replace(/\s+/g, " ")));
    }
    assert.deepEqual(texts, ["This part of the page is not in the archive https://video.example/1", ""]);
  });
});
