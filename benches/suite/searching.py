"""Search: the size of the index against the text, and the time to first results."""

import html
import json
import re
import statistics
import subprocess
from pathlib import Path
from urllib.parse import urlencode

from .bench import Bench, Word, report, size_of

SITES = ("postgresql", "python", "apache", "rust-books", "rust-docs", "svgedit", "revealjs")
TIMED = "rust-docs"
QUERIES = (
    "deadlock",
    "iterator",
    "the",
    "alloc*",
    "thread panic",
    '"dangling pointer"',
    '"undefined behavior"',
    '"returns the number of elements"',
    '"the type of the"',
)
PAGES = ("text/html", "application/xhtml+xml")
CODE = ("text/css", "text/javascript")
UNSEEN = re.compile(r"(?is)<!--.*?-->|<(script|style|noscript|template)\b.*?</\1>")
TAG = re.compile(r"<[a-zA-Z/!?][^>]*>")


def visible_text(path: Path, is_html: bool) -> bytes:
    """Shares no code with simarc. A tag counts as nothing, so the size errs on the small side."""
    text = path.read_text(errors="replace")
    if is_html:
        text = html.unescape(TAG.sub("", UNSEEN.sub("", text)))
    return " ".join(text.split()).encode()


def distinct_text_size(bench: Bench, archive: Path, site: Path) -> int:
    files = bench.rows(archive, "list", "--at", "latest")
    texts = {
        visible_text(site / file["path"], file["type"] in PAGES)
        for file in files
        if file["type"] in PAGES or (file["type"].startswith("text/") and file["type"] not in CODE)
    }
    return sum(map(len, texts))


def stored_text_size(index: Path) -> int:
    """What phrases and snippets need. In a segment of one file, that is the third part."""
    whole = (path for path in index.glob("*.js") if re.fullmatch(r"\d+-\d+", path.stem))
    packs = sum(path.stat().st_size for path in index.glob("*-text-*.js"))
    return packs + sum(len(path.read_text().split(",")[2]) for path in whole)


def report_size(bench: Bench, name: str, archive: Path, site: Path) -> None:
    index, text = site / "_viewer/search", distinct_text_size(bench, archive, site)
    everything = size_of(index)
    words = everything - stored_text_size(index)
    report(
        f"Word index and all search data of `{name}` 1, against {text / 1e6:.2f} MB of text",
        f"{words / text:.0%} and {everything / text:.0%}",
    )


def report_times(bench: Bench, crawls: str, archive: Path, site: Path) -> None:
    """Each visit is the first of a new tab, in a browser that is already running."""
    page = (site / "_viewer/search.html").as_uri()
    python = bench.tools("playwright", "playwright") / "python"
    for query in QUERIES:
        visits = [f"{page}?{urlencode({'q': query})}"] * bench.rounds
        command: list[Word] = [python, Path(__file__).with_name("first_result.py"), *visits]
        times, sizes = zip(*json.loads(subprocess.check_output(command)), strict=True)
        typed = bench.milliseconds(archive, "search", "--words", "--limit", "10", query)
        report(
            f"`{query}` in {crawls}: first result in Chromium; ten on the command line",
            f"{statistics.median(times):.0f} ms, {max(sizes) / 1e6:.2f} MB; {typed:.0f} ms",
        )


def measure(bench: Bench) -> None:
    for name in SITES:
        archive = bench.empty("archive")
        bench.time_simarc(archive, "import", bench.crawl(name, 1) / "crawl.warc.gz")
        site = archive / bench.rows(archive, "list")[0]["site"]
        report_size(bench, name, archive, site)
        if name == TIMED:
            bench.time_simarc(archive, "import", bench.crawl(name, 2) / "crawl.warc.gz")
            report_times(bench, f"`{name}` 1 and 2", archive, site)
