// An archive in which each page has another standing in March, and bundles of that date.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { archiveOf, scratch, simarc } from "../archives.mjs";

export const SITE = "https://www.example.com";
const LINKED = ["legal/terms", "legal/unreached", "legal/signed", "legal/old", "legal/case", "private", "steady"];
const LINKS = `${LINKED.map((path) => `<a href="/${path}">${path}</a>`).join(" ")} <a href="https://shop.test/basket">basket</a>`;

/**
 * @param {string} title
 * @param {string} text
 */
const page = (title, text) => `<!doctype html><html lang="en"><title>${title}</title><h1>${title}</h1><p>${text}</p><p>${LINKS}</p>`;
const STEADY = { [`${SITE}/`]: page("Home", "Welcome aboard"), [`${SITE}/steady`]: page("Steady", "Nothing ever changes") };
const JANUARY = {
  ...STEADY,
  [`${SITE}/legal/terms`]: page("Terms", "Refunds within thirty days"),
  [`${SITE}/legal/unreached`]: page("Unreached", "Far down"),
  [`${SITE}/legal/signed`]: page("Signed", "Signed by Asa Quixberg"),
  [`${SITE}/legal/old`]: page("Old", "An old offer"),
  [`${SITE}/legal/case`]: page("Case", "A private case"),
  [`${SITE}/private`]: page("Confidential", "Confidential plans"),
};
const LATER = { ...JANUARY, [`${SITE}/legal/old`]: { status: 404 } };
const MARCH = Object.entries({ ...LATER, [`${SITE}/legal/terms`]: { status: 503 } }).filter(([url]) => !url.endsWith("unreached"));
export const HOSTILE = "<b>O'Neill & co</b>";

const { archive } = archiveOf([
  { date: "2021-01-10T09:00:00Z", answers: JANUARY },
  { date: "2021-01-12T09:00:00Z", answers: { "https://shop.test/basket": "<title>Basket</title>A basket" } },
  { date: "2021-02-10T09:00:00Z", answers: LATER },
  { date: "2021-03-10T09:00:00Z", answers: Object.fromEntries(MARCH), options: ["--partial", "--label", "Before the hearing", "--meta", `matter=${HOSTILE}`] },
  { date: "2021-04-10T09:00:00Z", answers: { ...LATER, [`${SITE}/`]: page("Home", "Down for repairs") } },
  { date: "2021-05-10T09:00:00Z", answers: { [`${SITE}/`]: page("Home", "Back in May"), [`${SITE}/steady`]: { date: "2021-05-10T12:00:00Z", body: page("Steady", "Until now") } } },
]);

/** @param {string[]} args */
const run = (...args) => simarc(...args, "--archive", archive);
const own = ["--site", "www.example.com"];
run("amend", ...own, "--distrust", "2021-04-10", "--reason", "repairs");
run("amend", ...own, "--remove", "/legal/case$", "--reason", "an order");
run("amend", ...own, "--redact", "Asa Quixberg", "--reason", "an order");
run("settings", "title=The harbour's web archive", `creator=${HOSTILE}`, "description=Crawled every month.");
export const seal = run("list", ...own, "--json").trim().split("\n").map((line) => JSON.parse(line).seal)[2];

/**
 * Exports a ZIP file, and gives the URL of the folder that it was unpacked to.
 * @param {string[]} options
 * @param {string} [member] The only file to take out, as a file manager does to open it.
 */
function unpacked(options, member) {
  const folder = scratch();
  const [zip, bundle] = [join(folder, "copy.zip"), join(folder, "exhibit 1")];
  run("export", "--to", zip, ...options);
  const extract = "import sys, zipfile; zipfile.ZipFile(sys.argv[1]).extractall(sys.argv[2], sys.argv[3:] or None)";
  execFileSync("python3", ["-c", extract, zip, bundle, ...(member ? [member] : [])]);
  return `${pathToFileURL(bundle)}/`;
}

const march = [...own, "--at", "2021-03"];
export const bundles = {
  march: unpacked(march),
  stillPacked: unpacked(march, "index.html"),
  narrowed: unpacked([...march, "--only", "/legal/"]),
  bothSites: unpacked(["--at", "2021-03"]),
  suspect: unpacked([...own, "--at", "2021-04"]),
  running: unpacked([...own, "--at", "2021-05-10T10:00:00Z"]),
};

/** @param {string} language */
export function marchIn(language) {
  run("settings", `language=${language}`);
  return unpacked(march);
}
