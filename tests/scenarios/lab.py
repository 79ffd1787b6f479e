"""What a scenario works with."""

import json
import os
import subprocess
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .crawls import A, at, got, info, page

BLOG = "http://www.resemyndigheten.example"


class Wrong(Exception):
    """Why a scenario did not pass."""


def expect(got: object, wanted: object, what: str) -> None:
    if got != wanted:
        raise Wrong(f"{what}: expected {wanted!r}, got {str(got)[:160]}")


class NotRun(Exception):
    """What a scenario needs and does not have."""


def wordpress() -> Path:
    """The folder of a year's crawls of a real CMS, which the repository does not hold."""
    folder = Path(os.environ.get("WORDPRESS", ""))
    if not (os.environ.get("WORDPRESS") and folder.is_dir()):
        raise NotRun("the crawls in wordpress/, whose folder WORDPRESS names")
    return folder.resolve()


class Lab:
    """An empty folder, and simarc run in it on `./archive`."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder

    def put(self, name: str, content: str | bytes | Iterable[bytes]) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        whole = content.encode() if isinstance(content, str) else content
        path.write_bytes(whole if isinstance(whole, bytes) else b"".join(whole))
        return name

    def wacz(
        self, name: str, warcs: list[list[bytes]], seeds: list[str], listed: Iterable[object] = ()
    ) -> str:
        pages = [
            {"format": "json-pages-1.0", "id": "pages"},
            *({"url": url, "seed": True} for url in seeds),
        ]
        with zipfile.ZipFile(self.folder / name, "w") as package:
            for n, records in enumerate(warcs):
                package.writestr(f"archive/rec-{n}.warc.gz", b"".join(records))
            package.writestr(
                "pages/pages.jsonl", "".join(json.dumps(line) + "\n" for line in pages)
            )
            package.writestr(
                "datapackage.json",
                json.dumps({"profile": "data-package", "resources": list(listed)}),
            )
        return name

    def launch(self, day: str, pages: dict[str, str], status: str) -> str:
        """One launch of a Heritrix job."""
        folder, log, records = f"job/{day.replace('-', '')}100000/", "", [info(at(day + "T10:00"))]
        for n, (path, body) in enumerate(pages.items()):
            time, via = at(day + "T10:00", n), f"L {A}" if path else "- -"
            records.append(got(A + path, time, body))
            log += f"{time:%Y-%m-%dT%H:%M:%S}.000Z 200 9 {A}{path} {via} "
            log += f"text/html #001 {time:%Y%m%d%H%M%S}000+5 - - -\n"
        self.put("job/crawler-beans.cxml", "<beans/>")
        self.put(folder + "warcs/WEB-00000.warc.gz", records)
        self.put(folder + "logs/crawl.log", log)
        self.put(folder + "reports/crawl-report.txt", f"crawl name: job\ncrawl status: {status}\n")
        return folder

    def run(self, *words: object) -> subprocess.CompletedProcess[str]:
        command = [str(self.program), *map(str, words)]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, errors="replace", check=False
        )

    def must(self, *words: object) -> str:
        done = self.run(*words)
        if done.returncode:
            said = done.stderr.strip().partition("\n")[0][:160]
            raise Wrong(f"simarc {words[0]} exits {done.returncode}: {said}")
        return done.stdout

    def rows(self, *words: object) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.run(*words, "--json").stdout.splitlines()]

    def shows(self, url: str, when: object, text: str, *more: str) -> None:
        done = self.run("cat", url, "--at", when, *more)
        if text not in done.stdout:
            raise Wrong(
                f"{url} at {when}: expected {text!r}, got {(done.stdout or done.stderr)[:160]!r}"
            )

    def dates(self, *more: str) -> list[str]:
        return [row["date"][:10] for row in self.rows("list", *more)]

    def monthly(self, *months: int) -> list[str]:
        """A crawl on the 15th of each of these months of 2021, whose terms name the month."""
        names = []
        for month in months:
            time = at(f"2021-{month:02}-15")
            pages = {
                "": page("Home", "terms", "cal/1"),
                "terms": page(f"Terms of month {month}"),
                "cal/1": page("Events"),
            }
            names.append(
                self.put(
                    f"{month}.warc.gz", (got(A + path, time, body) for path, body in pages.items())
                )
            )
        return names

    def blog(self, *days: str) -> None:
        self.must("import", *(next(wordpress().glob(f"*/2026-{day}.warc.gz")) for day in days))

    def changes(self, day: str) -> dict[str, dict[str, Any]]:
        return {
            row["url"].removeprefix(BLOG): row for row in self.rows("diff", "--to", f"2026-{day}")
        }

    def files(self, name: str) -> dict[Path, bytes]:
        root = self.folder / name
        return {
            path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()
        }
