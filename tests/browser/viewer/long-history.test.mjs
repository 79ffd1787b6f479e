// A page that changes in every crawl, so that its older steps have left the shard.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { archiveOf, scratch, timeOf } from "../archives.mjs";
import { inEachBrowser, until } from "../browsers.mjs";
import { follow, texts, visit } from "./reading.mjs";

const SITE = "https://www.example.com";
const DATES = Array.from({ length: 62 }, (_, n) => new Date(Date.UTC(2021, 0, 1 + n, 10)).toISOString().replace(".000", ""));
const TIMES = DATES.map(timeOf);

const { copy, url } = archiveOf(
  DATES.map((date, n) => ({
    date,
    options: ["--no-search"],
    answers: {
      [`${SITE}/`]: "<!doctype html><title>Home</title><p id=says>Home</p><a id=news href=/news>News</a>",
      [`${SITE}/news`]: `<!doctype html><title>Issue ${n}!</title><p id=says>News ${n}</p>`,
    },
  })),
);
const site = `${url}www.example.com/`;

inEachBrowser("a long history", (test) => {
  test("a link and an address lead to the version of any date", async (page) => {
    for (const n of [0, 27, 28, 55, 56, 61]) {
      await visit(page, `${site}${TIMES[0]}/index.html?sim=${TIMES[n]}`);
      assert.equal((await follow(page, "#news")).says, `News ${n}`);
      assert.equal((await visit(page, `${site}_viewer/go.html?url=/news&sim=${TIMES[n]}`)).says, `News ${n}`);
    }
  });

  test("a file of earlier steps that is older than its shard gives a warning, not a wrong version", async (page) => {
    const outdated = scratch();
    cpSync(join(copy, "www.example.com"), outdated, { recursive: true });
    const past = join(outdated, "_viewer/urls/past");
    const script = join(past, readdirSync(past, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".js"))[0]);
    const whole = readFileSync(script, "utf8");
    writeFileSync(script, `${whole.slice(0, whole.indexOf(`,{"at":${TIMES[28]}`))}]}});`);
    const { status, says } = await visit(page, `${pathToFileURL(outdated)}/${TIMES[0]}/news.html?sim=${TIMES[45]}`);
    assert.match(status ?? "", /^Date not checked/);
    assert.equal(says, "News 0");
  });

  test("the list finds the page by its first titles", async (page) => {
    await visit(page, `${site}_viewer/urls/index.html?q=issue+3!&sim=${TIMES[3]}`);
    await until(page, () => document.querySelector("#names li") !== null);
    assert.deepEqual(await texts(page, "#names b"), ["Issue 3!"]);
  });

  test("the list without scripts leads to the earlier versions", async (page) => {
    await visit(page, `${site}_viewer/urls/1.html`);
    assert.deepEqual(await texts(page, "a[href*='/past/']"), ["56 earlier lines"]);
    await follow(page, "a[href*='/past/']");
    assert.equal((await texts(page, ".addresses a")).length, 56);
    assert.equal((await follow(page, ".addresses span:nth-child(30) a")).says, "News 29");
  });
});
