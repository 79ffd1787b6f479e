"""Paths as a user of Windows types them, and as they are shown."""

import json
import shutil

from tests.support.trees import assert_same, read_tree

from .systems import SITE, BothSystems, on_windows

FIRST, SECOND = "2019-03-04.warc", "2020-04-06.warc"


class Paths(BothSystems):
    def sources(self, *patterns: str) -> list[str]:
        printed = self.windows.run("import", *patterns, "--dry-run", "--json")
        return [path for row in printed.splitlines() for path in json.loads(row)["sources"]]

    def test_wildcards_in_sources(self) -> None:
        folder = self.windows.folder / "crawls [old]"
        folder.mkdir()
        shutil.copy(self.windows.folder / "crawls" / FIRST, folder / "Ж[1].WARC")
        (folder / "._Ж[1].WARC").write_text("left by a Mac")
        for typed in (r"crawls [old]\*.warc", "*]/ж*", r"crawls [old]\Ж[1].WARC"):
            self.assertEqual(self.sources(typed), [r"crawls [old]\Ж[1].WARC"])
        whole = on_windows(folder)
        self.assertEqual(self.sources(rf"\\?\{whole}\*"), [rf"{whole}\Ж[1].WARC"])

        self.linux.run("import", f"crawls/{FIRST}", f"crawls/{SECOND}")
        self.windows.run("import", r"crawls\20?9*.warc", "crawls/2020*")
        linux, windows = (read_tree(system.folder / "archive") for system in self.systems)
        assert_same(windows, linux, "the archive")
        self.assertIn(SECOND, self.windows.run("audit", r"crawls\*-0?-06.warc"))
        listed = self.windows.run("plan", r"crawls\2021*", "--unscanned")
        self.assertEqual(listed, on_windows(self.windows.folder / "crawls/2021-03-08.warc") + "\n")
        unit = json.loads(self.windows.run("plan", r"crawls\2021*", "--json"))["unit"]
        self.assertEqual(unit, on_windows(self.windows.folder / f"archive.plan/units/{SITE}.unit"))
        self.assertIn("2021-03-08", self.windows.run("import", r"archive.plan\units\*.unit"))

    def test_a_pattern_that_matches_nothing(self) -> None:
        for command in ("import", "plan"):
            printed = self.windows.run(command, "crawls/*.warc.gz", status=1)
            self.assertIn(r"crawls\*.warc.gz cannot be imported: no file or folder match", printed)

    def test_other_arguments_are_not_expanded(self) -> None:
        for system in self.systems:
            (system.folder / "refund-notes").touch()
        self.both("import", f"crawls/{FIRST}", "--label", "*", "--exclude", "crawl.*")
        self.assertEqual(json.loads(self.both("list", "--json"))["label"], "*")
        self.assertIn("terms.html", self.both("search", "refund*"))
        self.assertIn("?rawls", self.both("cat", "?rawls", status=2))

    def test_shown_paths(self) -> None:
        whole = on_windows(self.windows.folder / "My archive")
        archive = ("--archive", "./My archive/")
        printed = self.windows.run("import", f"crawls/{SECOND}", "--archive", rf"\\?\{whole}")
        self.assertIn(f"Open {whole}\\index.html\n", printed)
        located = self.windows.run("locate", f"{SITE}/style.css", *archive)
        self.assertRegex(located, r"My archive\\www\.example\.com\\\d+\\style\.css\n")
        self.assertNotIn("/", located)
        refusal = self.windows.run("import", f"crawls/{FIRST}", *archive, status=1)
        self.assertIn(rf'--insert crawls\{FIRST} --archive ".\My archive"', refusal)
        self.assertIn("must not end in \\", self.windows.run("import", 'crawls"', status=1))

        next(self.windows.folder.glob("My archive/*/.sim/*-snapshot.json")).write_text("{")
        self.assertIn(rf"{SITE}\.sim\1", self.windows.run("list", *archive, status=1))

    def test_a_path_beyond_260_characters(self) -> None:
        archive = "/".join(["папка " + "x" * 60] * 4)
        self.both("import", f"crawls/{FIRST}", "--archive", archive)
        self.both("verify", "--archive", archive)
