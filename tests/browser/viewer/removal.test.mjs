// A reader is told what the archivist has removed or redacted.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { archiveOf, simarc, timeOf } from "../archives.mjs";
import { inEachBrowser } from "../browsers.mjs";
import { follow, visit } from "./reading.mjs";

const DATE = "2021-01-15T10:00:00Z";
const answers = {
  "http://a.example/": "<p id=says>By Asa Quixberg</p><a id=gone href=/gone>Gone</a> <a id=never href=/never>Never</a>",
  "http://a.example/gone": "<p>Private",
};
const { archive } = archiveOf([{ date: DATE, answers }]);
simarc("amend", "--remove", "/gone", "--reason", "order", "--archive", archive);
simarc("amend", "--redact", "Asa Quixberg", "--reason", "order", "--archive", archive);
const site = `${pathToFileURL(archive)}/a.example/`;
const home = `${site}${timeOf(DATE)}/index.html`;

inEachBrowser("an archive with a removal and a redaction", (test) => {
  test("a redacted page says so", async (page) => {
    const { says, status } = await visit(page, home);
    assert.equal(says, "By REDACTED");
    assert.match(status ?? "", /redacted by the archivist/);
  });

  test("a removed page is told from one that was never captured", async (page) => {
    await visit(page, home);
    assert.match((await follow(page, "#gone")).lede ?? "", /it was removed by the archivist/);
    await visit(page, home);
    assert.match((await follow(page, "#never")).lede ?? "", /No crawl captured it/);
    assert.match((await visit(page, `${site}_viewer/history.html?key=/gone`)).lede ?? "", /it was removed by the archivist/);
  });
});
