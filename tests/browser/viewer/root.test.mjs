// The start page of an archive with many sites.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { archiveOf, scratch, simarc } from "../archives.mjs";
import { inEachBrowser, open, until } from "../browsers.mjs";

const HOSTS = [...Array.from({ length: 29 }, (_, number) => `www.office${number}.example`), "xn--bcher-kva.example"];
const answers = Object.fromEntries(HOSTS.map((host, number) => [`https://${host}/`, `<title>Home</title>Open on day${number}.`]));
const { archive } = archiveOf([{ date: "2021-03-01", answers }]);
simarc("settings", "title=The <city>", "creator=Records Office", "description=All our sites", "--archive", archive);
const root = `${pathToFileURL(archive)}/index.html`;

const shownSites = () => [...document.querySelectorAll(".sites > :not([hidden]) h2")].map((name) => name.textContent);

inEachBrowser("the start page", (test) => {
  test("names the archive, and narrows its sites as the reader types", async (page) => {
    await open(page, root);
    assert.match(await page.$eval("main", (main) => main.innerText), /^The <city>\s+All our sites\s+Archived by Records Office/);
    assert.equal((await page.evaluate(shownSites)).length, 30);
    for (const [typed, ...shown] of [["BUCHER", "bücher.example"], ["https://office17.example/a", "www.office17.example"], ["nothing"]]) {
      await page.locator("#filter").fill(typed);
      assert.deepEqual(await page.evaluate(shownSites), shown);
    }
    assert.ok(await page.$("#no-site:not([hidden])"));
  });

  test("searches every site, and each site leads back to it", async (page) => {
    await open(page, root);
    await page.type("[name=q]", "day17\n");
    await until(page, () => location.pathname.endsWith("search.html") && /www\.office17\.example/.test(document.body.innerText));
    await page.click("#all-sites");
    await until(page, (root) => location.href === root, root);
  });

  test("is not offered by a site that was copied alone", async (page) => {
    const alone = join(scratch(), HOSTS[0]);
    cpSync(join(archive, HOSTS[0]), alone, { recursive: true });
    await open(page, `${pathToFileURL(alone)}/index.html`);
    await until(page, () => !document.querySelector("#all-sites"));
  });
});
