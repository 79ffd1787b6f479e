// A page that changes in every crawl, so that its older steps have left the shard.

import assert from "node:assert/strict";
import { archiveOf, timeOf } from "../archives.mjs";
import { inEachBrowser, until } from "../browsers.mjs";
import { follow, texts, visit } from "./reading.mjs";

const SITE = "https://www.example.com";
const DATES = Array.from({ length: 62 }, (_, n) => new Date(Date.UTC(2021, 0, 1 + n, 10)).toISOString().replace(".000", ""));
const TIMES = DATES.map(timeOf);

const { url } = archiveOf(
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
