"""A scratch folder in which to run crawlers and simarc."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

from .loopback import Answer, Site

SIMARC = Path(os.environ["SIMARC"])
WGET = "wget -q -r -l inf -p --delete-after -nd --waitretry=0"
HTTRACK = "httrack -q -%v0 -c8 -%c0 -A0 --disable-security-limits"


class Scratch(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "bin").mkdir()
        (self.folder / "bin" / "simarc").symlink_to(SIMARC)
        (self.folder / "crawls").mkdir()
        # A zone with a half hour shows up any local time that is taken for UTC.
        self.env = {"TZ": "IST-5:30", "LANG": "C.UTF-8"}
        self.env["PATH"] = f"{self.folder}/bin:{os.environ['PATH']}"

    def site(self, answers: dict[str, Answer]) -> Site:
        site = Site(answers)
        self.addCleanup(site.close)
        return site

    def shell(self, script: str, statuses: tuple[int, ...] = (0,)) -> bytes:
        done = subprocess.run(
            ["bash", "-c", script], cwd=self.folder, env=self.env, capture_output=True, check=False
        )
        self.assertIn(done.returncode, statuses, done.stderr)
        return done.stdout

    def crawl(self, command: str) -> None:
        # A crawl gets a second of its own, and wget exits with 8 after any 404.
        time.sleep(1)
        self.shell(command, (0, 8))

    def kill_when_stalled(self, command: str, site: Site) -> None:
        with subprocess.Popen(
            command.split(), cwd=self.folder, env=self.env, stdout=subprocess.DEVNULL
        ) as crawler:
            has_stalled = site.stalled.wait(60)
            time.sleep(1)
            crawler.kill()
        self.assertTrue(has_stalled)

    def rows(self, words: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.shell(f"simarc {words} --json").splitlines()]

    def changes(self, words: str = "import crawls") -> list[tuple[int, int, int]]:
        return [(row["added"], row["changed"], row["deleted"]) for row in self.rows(words)]

    def assert_holds(self, site: Site, served: dict[str, bytes], when: str = "9999") -> None:
        found = {
            path: self.shell(f"simarc cat '{site.host}{path}' --at {when}", (0, 1))
            for path in served
        }
        wrong = {path: body[:200] for path, body in found.items() if body != served[path]}
        self.assertEqual(wrong, {})
