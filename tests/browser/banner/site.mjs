// A made-up site whose pages are awkward for the banner. It is served over http, and its name is not ASCII.

import { archiveOf, timeOf } from "../archives.mjs";

export const HOST = "xn--bcher-kva.example";
export const SITE = `http://${HOST}`;
export const SHOWN = "http://bücher.example";
const DATES = ["2021-01-04", "2021-03-01", "2021-06-07"].map((day) => `${day}T10:00:00Z`);
export const [JANUARY, MARCH, JUNE] = DATES.map(timeOf);
export const LINES = 70;

/** @type {(says: string, more?: string) => string} */
const page = (says, more = "") =>
  `<!doctype html><html lang=en><title>${says}</title><meta name=viewport content="width=device-width"><p id=says>${says}</p>${more}`;
/** @type {(to: string) => import("../archives.mjs").Answer} */
const redirect = (to) => ({ status: 301, headers: { Location: to } });
const text = Array.from({ length: LINES }, (_, n) => `<p style="font: 18px sans-serif">Clause ${n + 100} applies</p>`).join("");
const footer = (/** @type {string} */ style) => `<div id=foot style="height:40px;background:#fc0;${style}"><button>Accept</button></div>`;

/** Pages that answered 503 in March, so that their sheets have a doubt to show. */
export const PRINTED = {
  fixed: page("Fixed", `<header style="position:fixed;inset:0 0 auto;height:14px;background:#036;z-index:2147483647"></header>${text}
    <footer style="position:fixed;inset:auto 0 0;height:60px;background:#036;z-index:2147483647"></footer>`),
  absolute: page("Absolute", `<style>@page { margin: 0 }</style><div style="position:absolute;inset:0 0 auto;padding:0 40px;background:#fff">${text}</div>`),
  unbroken: page("Unbroken", `<div style="display:grid"><div><div style="display:inline-block">${text}</div></div></div>`),
  dark: page("Dark", `<style>html { color-scheme: dark; background: #000; color: #fff; print-color-adjust: exact }</style>${text}`),
};
export const BARS = {
  pinned: page("Pinned", text + footer("position:fixed;inset:auto 0 0")),
  sticky: page("Sticky", text + footer("position:sticky;bottom:0")),
  late: page("Late", `${text}<script>setTimeout(() => document.body.insertAdjacentHTML("beforeend", \`${footer("position:fixed;right:0;bottom:0;width:90px")}\`), 600)</script>`),
  shell: page("Shell", `<style>body { margin: 0; height: 100vh; overflow: hidden; display: flex; flex-direction: column }</style>
    <main style="flex:1;overflow:auto">${text}</main>${footer("")}`),
};
const NEEDS = `<link rel=alternate hreflang=de href=/de/><link rel=canonical href=https://other.example/x><link rel=icon href=/none.ico>
  <link rel=alternate type=application/rss+xml href=/feed><link rel=preload as=font href=/none.woff2><link rel=next href=/2>
  <link rel=stylesheet href=/none.css><img src=/n%C3%B6ne.png alt=""><img srcset="/small.png 1x, /large.png 3x" alt=""><a href=/nowhere>Link</a>`;
const ADDS_LINKS = `<script>for (const rel of ["alternate", "stylesheet"]) document.head.append(Object.assign(document.createElement("link"), { href: "/added-" + rel, rel }))</script>`;

/** @param {number} n The crawl's number, from 0. */
function answers(n) {
  const paths = {
    "/": page("Home"),
    "/hub": page("Hub", `<a id=offer href=/offer>Offer</a> <a id=old href=/old>Old</a> <a id=refresh href=/refresh>Refresh</a>
      <a id=script href=/script>Script</a> <a id=away href=/away>Away</a> <a id=map href=/map.svg>Map</a> <a id=home href=/>Home</a>
      <button id=button onclick="location.href = '/' + 'offer'">Offer</button> <button id=plain onclick="location.href = '/'">Home</button>
      <object name=map data=/map.svg width=200 height=100></object>`),
    "/offer": n === 0 ? page("Half price") : redirect("/"),
    "/old": n < 2 ? redirect("/terms") : { status: 503 },
    "/away": redirect("https://sister.example/"),
    "/refresh": "<meta http-equiv=refresh content='0; url=/'>",
    "/script": "<script>location.replace('/')</script>",
    "/terms": page(`Terms ${n}`),
    "/prices.txt": { type: "text/plain", body: `Prices ${n}` },
    "/map.svg": {
      type: "image/svg+xml",
      body: `<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" width="200" height="100">
        <a id="terms" href="/terms" target="_top"><rect width="90" height="90"/></a>
        <a id="prices" x:href="/prices.txt" target="_top"><rect x="100" width="90" height="90"/></a></svg>`,
    },
    "/caf%C3%A9": page("Café"),
    "/spelled": page("Spelled", `<style>p { font: 24px sans-serif } .next::after { content: " onward" }
      @media print { #links a:not(.next)::after { content: " (" attr(href) ")" !important } }</style>
      <div id=links><p><a href=/terms>Conditions</a><p><a href=/nowhere>Lost</a><p><a href=mailto:ann@example.com>Write</a><p><a class=next href=/>Go</a></div>`),
    "/needs": page("Needs", NEEDS),
    "/scripted-needs": page("Needs", NEEDS + ADDS_LINKS),
    "/long": page("Long", `<p hidden>Refunds are paid in full</p><p>Restart${text}<p>Our <b>refunds</b> are\n paid, in full. The art of it.${text}
      <details><summary>More</summary>Folded café words</details>${text}`),
    ...Object.fromEntries(Object.entries(PRINTED).map(([name, body]) => [`/${name}`, n === 1 ? { status: 503 } : body])),
    ...Object.fromEntries(Object.entries(BARS).map(([name, body]) => [`/${name}`, body])),
  };
  return Object.fromEntries(Object.entries(paths).map(([path, answer]) => [SITE + path, answer]));
}

export const archive = archiveOf([
  { date: "2021-01-01T10:00:00Z", answers: { "https://sister.example/": page("Sister") } },
  ...DATES.map((date, n) => ({ date, answers: answers(n) })),
]);
export const site = `${archive.url}${HOST}/`;

/** The address of a page that was stored in January, for a reader on `date`. @type {(name: string, date: number) => string} */
export const stored = (name, date) => `${site}${JANUARY}/${name}.html?sim=${date}`;
