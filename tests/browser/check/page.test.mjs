// The check page, given real folders through each browser's own listing.

import assert from "node:assert/strict";
import { appendFileSync, cpSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { scratch, simarc } from "../archives.mjs";
import { inEachBrowser } from "../browsers.mjs";
import { archive, bundle, check, checkFolder, copyOf, fillIn, hash, pageUrl, paste, printed, put, putListed, sha256, shown } from "./checking.mjs";

const RUNTIME = "www.example.com/_viewer/sim.js";
const RECORD = { "index.html": "start", "site/.sim/1-snapshot.json": "{}", "site/1/empty.txt": "" };

inEachBrowser(
  "the check page",
  (test) => {
    test("is linked from the cover, and confirms a bundle by what export printed", async (page) => {
      await page.goto(pathToFileURL(join(bundle, "index.html")).href);
      await fillIn(page, bundle, printed, await page.$eval("a[href='check.html']", (link) => link.href));
      assert.deepEqual(await check(page), { outcome: "intact" });
      assert.ok((await shown(page)).includes(hash));
      assert.deepEqual(await check(page), { outcome: "none" }, "an old listing was used again");
    });

    test("names each altered, missing, renamed and added file, accessibly and on a phone", async (page) => {
      const copy = copyOf();
      const cover = readFileSync(join(copy, "index.html"));
      cover[100] ^= 1;
      appendFileSync(join(copy, RUNTIME), "\n");
      rmSync(join(copy, "_unpacked.css"));
      renameSync(join(copy, "files.csv"), join(copy, "Files.csv"));
      const added = { ".hidden/page.html": "", "<img src=x>\u202E.txt": "", "a/b/.sim/lock": "", "a/sha256.txt": "" };
      put(copy, { "index.html": cover, "check.html": "", ...added });
      assert.deepEqual(await checkFolder(page, copy, hash), {
        outcome: "changed",
        altered: ["check.html", "index.html", RUNTIME],
        missing: ["_unpacked.css", "files.csv"],
        added: [".hidden/page.html", "<img src=x><U+202E>.txt", "Files.csv", "a/b/.sim/lock", "a/sha256.txt"],
      });
      await page.setViewport({ width: 360, height: 800 });
      const audit = `${axe.source}; axe.run({ preload: false }).then(({ violations }) => violations.map(({ id }) => id))`;
      assert.deepEqual(await page.evaluate(audit), []);
      assert.ok(await page.$eval("html", (it) => it.scrollWidth <= it.clientWidth));
    });

    test("confirms a drive that copy made and simarc has since used, and a bag", async (page) => {
      const [drive, bag] = [join(scratch(), "drive"), join(scratch(), "bag")];
      const letter = simarc("copy", "--to", drive, "--archive", archive);
      simarc("verify", "--archive", drive);
      simarc("list", "--archive", drive);
      await fillIn(page, drive, letter, pathToFileURL(join(drive, "check.html")).href);
      assert.equal((await check(page)).outcome, "intact");
      assert.equal((await checkFolder(page, bag, simarc("copy", "--bag", "--to", bag, "--archive", archive))).outcome, "intact");
    });

    test("believes no forged list, and no true copy kept beside it", async (page) => {
      const copy = copyOf();
      const forged = readFileSync(join(copy, "sha256.txt"), "utf8").replace(sha256(readFileSync(join(copy, RUNTIME))), sha256("forged"));
      put(copy, { [RUNTIME]: "forged", "sha256.txt": forged });
      assert.deepEqual(await checkFolder(page, copy, hash), { outcome: "unproven" });
      assert.match(await shown(page), /does not match sha256.txt.*No file was checked/s);
      cpSync(bundle, join(copy, "data"), { recursive: true });
      const { outcome, outside } = await checkFolder(page, copy, hash);
      assert.deepEqual([outcome, outside.includes(RUNTIME)], ["unproven", true]);
    });

    test("confirms nothing without the list", async (page) => {
      const copy = copyOf();
      rmSync(join(copy, "sha256.txt"));
      assert.deepEqual(await checkFolder(page, copy, hash), { outcome: "unproven" });
      assert.match(await shown(page), /has no sha256.txt/);
    });

    test("takes a hash as people paste it, and refuses part of one", async (page) => {
      const folder = scratch();
      put(folder, { "sha256.txt": "another list" });
      await fillIn(page, folder, "");
      const known = "ff00".repeat(16);
      for (const pasted of [
        ` SHA-256: ${known.toUpperCase().replace(/.{4}/g, "$& ")}.`,
        `Empreinte de face\u00A0: «${known.replace(/.{2}\B/g, "$&:")}»`,
        `0x${known.slice(0, 31)}-\r\n${known.slice(31)}  sha256.txt`,
        known.replaceAll("ff", "\uFB00\u00AD"),
      ]) {
        await paste(page, pasted);
        await check(page);
        assert.ok((await shown(page)).includes(known), pasted);
      }
      for (const pasted of ["", known.slice(1), `${known}0`, known.replace("0", "O")]) {
        await paste(page, pasted);
        assert.deepEqual(await check(page), { outcome: "none" });
        assert.match(await shown(page), /Paste the whole hash/);
      }
    });

    test("reads hidden folders in a bag at a drive's root, and names what it leaves aside", async (page) => {
      const drive = scratch();
      const own = putListed(join(drive, "data"), { ...RECORD, "caf\u00E9.txt": "menu" });
      renameSync(join(drive, "data/caf\u00E9.txt"), join(drive, "data/cafe\u0301.txt"));
      const bag = ["bag-info.txt", "bagit.txt", "manifest-sha256.txt", "tagmanifest-sha256.txt"];
      const ignored = ["$Recycle.Bin/S-1/a", "System Volume Information/a", "data/._index.html", "data/.sim/lock", "data/site/.sim/lock"];
      put(drive, Object.fromEntries([...bag, ...ignored].map((path) => [path, ""])));
      assert.deepEqual(await checkFolder(page, drive, own), { outcome: "intact", bag, ignored });
      put(drive, { "data/caf\u00E9.txt": "another menu", "data/site/.sim/1-snapshot.json": "[]" });
      const [altered, added] = [["data/caf\u00E9.txt", "data/site/.sim/1-snapshot.json"], ["data/cafe\u0301.txt"]];
      assert.deepEqual(await checkFolder(page, drive, own), { outcome: "changed", altered, added, bag, ignored });
    });

    test("does not confirm a copy whose hidden folders it was not given, or a file that it cannot read", async (page) => {
      const drive = scratch();
      await fillIn(page, drive, putListed(drive, RECORD));
      rmSync(join(drive, "index.html"));
      assert.deepEqual(await check(page), { outcome: "unproven", unreadable: ["index.html"] });
      const own = putListed(drive, RECORD);
      rmSync(join(drive, "site/.sim"), { recursive: true });
      assert.deepEqual(await checkFolder(page, drive, own), { outcome: "unproven", missing: ["site/.sim/1-snapshot.json"] });
      assert.match(await shown(page), /No hidden folder/);
    });

    test("finds a changed last byte in a file that it reads in pieces", async (page) => {
      const [drive, film] = [scratch(), Buffer.alloc(9_000_001, "a film, ")];
      const own = putListed(drive, { "same.mp4": film, "other.mp4": film });
      put(drive, { "other.mp4": film.fill(0, film.length - 1) });
      assert.deepEqual(await checkFolder(page, drive, own), { outcome: "changed", altered: ["other.mp4"] });
    });

    test("opens in the archive's language, and offers the others", async (page) => {
      const [swedish, exported] = [copyOf(archive), join(scratch(), "kopia")];
      simarc("settings", "language=sv", "--archive", swedish);
      const row = JSON.parse(simarc("export", "--json", "--to", exported, "--archive", swedish));
      await fillIn(page, exported, row.hash, pathToFileURL(join(exported, "check.html")).href);
      await check(page);
      assert.match(await shown(page), /Kopian är oförändrad/);
      await page.goto(pageUrl);
      const others = await page.$$eval("nav a", (links) => links.map((link) => link.href));
      const titles = [];
      for (const other of others) titles.push(await page.goto(other).then(() => page.title()));
      assert.deepEqual(titles.map((title) => title.split(" ")[0]), ["Kopie", "Comprobar", "Vérifier", "Kontrollera"]);
    });
  },
  { dialogs: true },
);
