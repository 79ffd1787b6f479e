"""Imports of the Rust documentation, against unpacking the same files."""

import os
import shutil
from collections import defaultdict
from pathlib import Path

from .bench import Bench, Timing, Word, median, report, size_of

URL = "doc.rust-lang.example/std/vec/struct.Vec.html"


def tarball(bench: Bench, site: str, version: int) -> Path:
    """The files that were served, packed once and kept."""
    packed = bench.cache / f"{site}-{version}.tar.gz"
    if not packed.exists():
        unfinished = packed.with_suffix(".part")
        bench.time("tar", "czf", unfinished, "-C", bench.crawl(site, version), "site")
        unfinished.rename(packed)
    return packed


def unpack(bench: Bench, packed: Path) -> Timing:
    target = bench.empty("unpacked")
    os.sync()
    return bench.time("tar", "xzf", packed, "-C", target)


def measure(bench: Bench) -> None:
    first, second = (bench.crawl("rust-docs", version) / "crawl.warc.gz" for version in (1, 2))
    packed = tarball(bench, "rust-docs", 1)
    runs: defaultdict[str, list[Timing]] = defaultdict(list)

    def time(name: str, archive: Path, *args: Word) -> None:
        runs["tar"].append(unpack(bench, packed))
        os.sync()
        runs[name].append(bench.time_simarc(archive, *args))

    archive, size = bench.work / "archive", 0
    for _ in range(bench.rounds):
        time("no search", bench.empty("archive"), "import", first, "--no-search")
        time("one core", bench.empty("archive"), "import", first, "--jobs", "1")
        time("first", bench.empty("archive"), "import", first)
        size = size_of(archive)
        again = shutil.copytree(archive, bench.empty("again"), dirs_exist_ok=True)
        time("again", again, "import", first, "--date", "2025-10")
        time("second", archive, "import", second)
        runs["verify"].append(bench.time_simarc(archive, "verify", "--record-only"))
        site = archive / URL.partition("/")[0]
        lists = sorted(site.glob(".sim/*-sha256.txt"))
        runs["sha256sum"].append(bench.time("sha256sum", "--check", "--quiet", *lists, cwd=site))

    took = {name: median(timings) for name, timings in runs.items()}
    report("`tar xzf` of `rust-docs` 1", f"{took['tar'].seconds:.2f} s")
    for name, work in [
        ("no search", "`rust-docs` 1 with `--no-search`"),
        ("first", "`rust-docs` 1 with search"),
        ("again", "The same crawl under a new date"),
        ("second", "`rust-docs` 2 on top of 1"),
    ]:
        report(work, f"{took[name].seconds / took['tar'].seconds:.2f}× ({took[name]})")
    report("The archive of `rust-docs` 1", f"{size / 1e6:.0f} MB")
    gain = took["one core"].seconds / took["first"].seconds
    report("All cores against `--jobs 1`", f"{gain:.2f} times as fast")
    share = took["verify"].seconds / took["sha256sum"].seconds
    report(
        "`verify --record-only` against `sha256sum`",
        f"{share:.2f} of the time ({took['verify']})",
    )
    bench.report_lookups("`rust-docs`", archive, URL)
