"""The main jobs give the same bytes on Windows as on Linux."""

import hashlib
import json
import subprocess

from .systems import PAGES, SITE, BothSystems


class Jobs(BothSystems):
    def test_from_import_to_handing_over(self) -> None:
        self.assertIn(r"from crawls\2019-03-04.warc", self.both("import", "crawls/"))
        self.assertIn(f"{SITE}: intact, 5 snapshots", self.both("verify"))
        self.both("audit", "crawls", "--json")
        self.assertIn("terms.html", self.both("search", "refund*"))
        for to in ("выдача 1", "выдача.zip", "выдача.warc.gz"):
            self.assertIn(f"Wrote out\\{to}", self.both("export", "--to", f"out/{to}"))
        report = json.loads(self.both("copy", "--to", "usb/копия", "--json"))
        self.assertEqual(report["open"], r"usb\копия\index.html")

        self.both("amend", "--drop", "2021", "--reason", "Пробный обход")
        self.both("amend", "--remove", "/terms", "--reason", "Order 114")
        self.both("cat", f"{SITE}/terms.html", "--at", "2020", status=1)
        self.both("copy", "--to", "usb/копия")
        self.assertIn("intact, 4 snapshots", self.both("verify", "--archive", "usb/копия"))

    def test_httrack(self) -> None:
        mirror, url = self.scratch / "mirror", f"http://127.0.0.1:{self.start_origin()}/"
        crawl = ["httrack", url, "-O", str(mirror), "-q", "-s0", "-%v0"]
        subprocess.run(crawl, check=True, capture_output=True)
        self.give(mirror, "Мои сайты/зеркало 1")
        self.both("import", "Мои сайты")
        self.both("audit", "Мои сайты")
        self.both("verify")
        rows = map(json.loads, self.both("list", "--at", "latest", "--json").splitlines())
        served = {hashlib.sha256(body).hexdigest() for body in PAGES.values()}
        self.assertEqual({row["sha256"] for row in rows}, served)

    def test_repair_from_a_copy(self) -> None:
        self.both("import", "crawls/2019-03-04.warc")
        self.both("copy", "--to", "copy")
        for system in self.systems:
            next(system.folder.glob("archive/*/[0-9]*/index.html")).write_text("damaged")
        self.both("verify", status=1)
        self.both("verify", "--repair-from", "copy")
