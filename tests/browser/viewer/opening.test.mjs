// `simarc open`, through an opener that drops the query and the fragment, and the frozen format 1 archive.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { archiveOf, scratch, SIMARC, simarc } from "../archives.mjs";
import { inEachBrowser, open, until } from "../browsers.mjs";
import { search } from "../search/searching.mjs";
import { after, back, follow, inBanner, texts, visit } from "./reading.mjs";

const SITE = "https://www.example.com";
const { archive } = archiveOf(
  ["2021-01-04", "2021-03-01", "2021-06-07"].map((date) => ({
    date,
    answers: { [`${SITE}/`]: "<h1>Home</h1><a id=terms href=/terms>Terms</a>", [`${SITE}/terms`]: `<h1>Terms of ${date}</h1>` },
  })),
);
const drive = join(scratch(), `å #1 %20 'a"; <b>&amp;`);
simarc("copy", "--to", drive, "--archive", archive);

/**
 * What a browser gets from the opener.
 * @param {string[]} args
 */
async function opened(...args) {
  const home = scratch();
  const [opener, given] = [join(home, "opener"), join(home, "given")];
  writeFileSync(opener, `printf %s "\${1%%[?#]*}" > ${given}.new; mv ${given}.new ${given}`);
  execFileSync(SIMARC, ["open", ...args], { env: { ...process.env, HOME: home, BROWSER: `sh ${opener}` } });
  for (let tries = 0; tries < 1200 && !existsSync(given); tries++) await sleep(50);
  return readFileSync(given, "utf8");
}

/** @type {(page: import("./reading.mjs").Page) => Promise<unknown>} */
const hasBanner = (page) => until(page, () => document.querySelector("sim-banner") !== null);

inEachBrowser("opening", (test) => {
  for (const [kind, folder] of Object.entries({ "an archive": archive, "a handed-over drive": drive })) {
    test(`two readers of ${kind} each stay in their date, from a page that was stored earlier`, async (page) => {
      const [march, june] = [await opened(SITE, "--at", "2021-03", "--archive", folder), await opened("--at", "2021-06", "--archive", folder)];
      for (const [address, day] of [[march, "2021-03-01"], [june, "2021-06-07"]]) {
        assert.equal((await visit(page, address)).says, "Home");
        assert.equal((await follow(page, "#terms")).says, `Terms of ${day}`);
      }
    });
  }

  test("a format 1 archive is read with its own viewer, and with today's", async (page) => {
    const folder = join(scratch(), "v1");
    cpSync("testdata/archives/v1", folder, { recursive: true });
    const site = `${pathToFileURL(folder)}/www.example.com/`;
    // Puppeteer cannot click the banner of a short page with no doctype in Firefox.
    const enter = (/** @type {string} */ link) => after(page, () => page.focus(inBanner(link)).then(() => page.keyboard.press("Enter")));
    const read = async () => {
      const address = await opened("www.example.com/terms", "--at", "2020-02", "--archive", folder);
      await visit(page, address);
      await hasBanner(page);
      rmSync(new URL(address));
      assert.match(await page.$eval("body", (body) => body.innerText), /^Refunds within 30 days/);
      assert.equal((await enter("[rel=next]")).stored, "1584266400/terms.html");
      await enter("[href*='history.html']");
      assert.ok((await texts(page, ".version")).length >= 3);
      await back(page);
      await enter("[href*='compare.html']");
      await page.waitForSelector(".passage");
      assert.ok((await texts(page, ".passage")).includes("Refunds within [-30][+14] days"));
      await visit(page, `${site}index.html`);
      assert.equal((await texts(page, ".snapshots > li")).length, 5);
      assert.ok((await search(page, site, { q: "refunds" })).rows.some(([url]) => url.endsWith("/terms")));
      await open(page, `${site}1579082400/app.html`);
      await until(page, () => document.title === "/app");
    };
    await read();
    simarc("reindex", "--archive", folder);
    await read();
  });
});
