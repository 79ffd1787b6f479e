// What is held shows in place of what is not, and the banner says so.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { archiveOf, timeOf } from "../archives.mjs";
import { inEachBrowser, open, until } from "../browsers.mjs";

const [SITE, DATE] = ["https://site.example", "2021-03-08T10:00:00Z"];
const TOKEN = "0A1B2C3D4E5F60718293A4B5C6D7E8F9";
/** What a page asks for, and what was captured. The import and the runtime must agree on each. */
const ALIKE = [
  ["/a.svg?v=4.7.0", "/a.svg"],
  [`/b.svg;jsessionid=${TOKEN}?utm_source=x`, "/b.svg;jsessionid=1"],
  ["/wp/c-300x200.svg", "/wp/c-scaled.svg"],
  ["/wp/d.svg", "/wp/d-1024x768.svg"],
  ["/media/e~mv2.svg/v1/fill/w_490,h_300,al_c,q_80/e.svg", "/media/e~mv2.svg/v1/fill/w_980,h_600,al_c,q_85/e.svg"],
  ["/images/f.svg?scale-down-to=512", "/images/f.svg"],
  ["/_next/image?url=%2Fg.png&w=640&q=75", "/_next/image?url=%2Fg.png&w=1920&q=75"],
  ["/demo/image/upload/w_300,c_fill/v12/h.svg", "/demo/image/upload/c_fill,w_900/f_auto/v12/h.svg"],
  ["/cdn-cgi/image/width=320,format=auto/i.svg", "/i.svg"],
  ["/photo-17?w=400", "/photo-17"],
];
const UNLIKE = [
  ["/chart.svg?year=2019", "/chart.svg?year=2020"],
  ["/_next/image?url=%2Fother.png&w=640&q=75", "/_next/image?url=%2Fg.png&w=1920&q=75"],
  ["/demo/image/upload/c_crop,x_10,w_300/j.svg", "/demo/image/upload/c_crop,x_10,w_900/j.svg"],
  ["/talk.svg?session_id=4", "/talk.svg?session_id=5"],
  ["/week.svg?w=12", "/week.svg?w=13"],
];
const PAIRS = [...ALIKE, ...UNLIKE];
const WIDTHS = [...ALIKE.map(() => 40), ...UNLIKE.map(() => 0)];
/** @type {(link: (path: string) => string, held: string) => string} */
const pictures = (link, held) => `
  <img src="${link("/no/1.svg")}" srcset="${held} 2x">
  <img src="${held}" srcset="${link("/no/2.svg")} 1x, ${link("/no/3.svg")} 2x">
  <img sizes=10px srcset="${link("/no/4.svg")} 10w, ${held} 40w">
  <picture><source srcset="${link("/no/5.svg")}"><img src="${held}"></picture>
  <picture><source media="(max-width: 1px)" srcset="${held}"><img src="${link("/no/6.svg")}"></picture>
  <p style="background-image: image-set('${link("/no/7.svg")}' 1x, url(${held}) 2x)">Text</p>`;
const PICTURE_WIDTHS = [20, 40, 10, 40, 40];
const image = { type: "image/svg+xml", body: "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'/>" };
const asked = JSON.stringify(PAIRS.map(([path]) => path));

const { copy, url } = archiveOf([
  {
    date: DATE,
    answers: {
      [`${SITE}/`]: `<a href="/grants;jsessionid=${TOKEN}?lang=en">Grants</a>`,
      [`${SITE}/grants?lang=cy`]: "<title>Welsh</title>",
      [`${SITE}/grants?lang=en`]: "<title>English</title>",
      [`${SITE}/written`]: PAIRS.map(([path]) => `<img src="${path}">`).join(""),
      [`${SITE}/set`]: `<body><script>for (const src of ${asked}) document.body.append(Object.assign(new Image(), { src }))</script>`,
      [`${SITE}/pictures`]: pictures(String, "/a.svg"),
      [`${SITE}/made`]: `<body><script>document.body.innerHTML = ${JSON.stringify(pictures(String, "/a.svg"))}</script>`,
      [`${SITE}/earlier`]: "<body>Earlier",
      ...Object.fromEntries(PAIRS.map(([, held]) => [SITE + held, image])),
    },
  },
]);
const folder = `site.example/${timeOf(DATE)}/`;
// As an earlier release stored it.
const earlier = join(copy, folder, "earlier.html");
const unheld = (/** @type {string} */ path) => `../_viewer/go.html?embed=${encodeURIComponent(SITE + path)}`;
writeFileSync(earlier, `${readFileSync(earlier, "utf8")}${pictures(unheld, "a.svg")}<img src="${unheld("/wp/c-300x200.svg")}">`);

/** @type {(page: import("puppeteer-core").Page, widths: number[], standIns: string[]) => Promise<void>} */
async function shows(page, widths, standIns) {
  const state = () =>
    page.evaluate(() => ({
      widths: [...document.images].map((it) => it.naturalWidth),
      standIns: [...(document.querySelector("sim-banner")?.shadowRoot?.querySelectorAll("#stand-ins bdi:first-child") ?? [])].map((it) => it.textContent).sort(),
    }));
  const expected = { widths, standIns: standIns.map((path) => SITE + path).sort() };
  for (let tries = 0; tries < 100 && JSON.stringify(await state()) !== JSON.stringify(expected); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  assert.deepEqual(await state(), expected);
}

const dropped = [1, 2, 3, 4, 5, 6, 7].map((number) => `/no/${number}.svg`);

inEachBrowser("stand-ins", (test) => {
  for (const name of ["written", "set"]) {
    test(`an address that is ${name} leads to one that is alike, and to no other`, async (page) => {
      await open(page, `${url}${folder}${name}.html`);
      await shows(page, WIDTHS, ALIKE.map(([path]) => path));
    });
  }

  for (const [name, widths, standIns] of /** @type {[string, number[], string[]][]} */ ([
    ["pictures", PICTURE_WIDTHS, dropped],
    ["made", PICTURE_WIDTHS, dropped],
    ["earlier", [...PICTURE_WIDTHS, 40], [...dropped, "/wp/c-300x200.svg"]],
  ])) {
    test(`only what is held is offered: ${name}`, async (page) => {
      await open(page, `${url}${folder}${name}.html`);
      await shows(page, widths, standIns);
      assert.match(await page.$eval("p", (it) => getComputedStyle(it).backgroundImage), /^image-set\(url\("[^"]*\/a\.svg"\) 2\w+\)$/);
    });
  }

  test("a link with a session id leads to the page, which says so", async (page) => {
    const arrives = async () => {
      await until(page, () => document.querySelector("sim-banner")?.shadowRoot?.querySelector(".notice")?.textContent?.includes("jsessionid"));
      assert.equal(await page.title(), "English");
    };
    await open(page, `${url}${folder}index.html`);
    await page.click("a");
    await arrives();
    await open(page, `${url}site.example/_viewer/go.html?url=${encodeURIComponent(`${SITE}/grants;jsessionid=7?lang=en`)}`);
    await arrives();
  });
});
