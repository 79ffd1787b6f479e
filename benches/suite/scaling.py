"""How the cost grows with the size of a site, and with the length of its history."""

import random
from collections.abc import Callable
from pathlib import Path

from .bench import Bench, Timing, median, report, size_of
from .generated import HOST, linked_hosts, page, path_of, write_crawl, write_pages

DAYS, PAGES, EDITS_A_DAY = 1000, 1000, 5
COMPARED_DAYS = 10
CHANGING_PAGES = 40


def crawl_of(bench: Bench, pages: int) -> Path:
    warc = bench.cache / f"generated-{pages}.warc.gz"
    if not warc.exists():
        write_crawl(warc.with_suffix(".part"), 0, (page(number, pages) for number in range(pages)))
        warc.with_suffix(".part").rename(warc)
    return warc


def measure_urls(bench: Bench) -> None:
    crawls = [crawl_of(bench, pages) for pages in (50_000, 500_000)]
    rounds = [
        [bench.time_simarc(bench.empty("archive"), "import", crawl) for crawl in crawls]
        for _ in range(bench.rounds)
    ]
    small, large = (median(timings) for timings in zip(*rounds, strict=True))
    measured = f"{large.seconds / small.seconds:.1f} times the time ({large})"
    report("500,000 generated URLs against 50,000", measured)
    bench.report_lookups("500,000 URLs", bench.work / "archive", HOST + path_of(345_678))


def measure_hosts(bench: Bench) -> None:
    crawls = {hosts: bench.work / f"{hosts}.warc.gz" for hosts in (300, 3000)}
    for hosts, warc in crawls.items():
        write_pages(warc, 0, linked_hosts(hosts))
    rounds = [
        [bench.time_simarc(bench.empty("archive"), "import", warc) for warc in crawls.values()]
        for _ in range(bench.rounds)
    ]
    small, large = (median(timings) for timings in zip(*rounds, strict=True))
    size = size_of(bench.work / "archive") / 1e6
    ratio = large.cpu_seconds / small.cpu_seconds
    measured = f"{ratio:.1f} times the CPU time ({large}; {size:.0f} MB written)"
    report("3,000 linked hosts with no seeds, against 300", measured)


def report_growth(bench: Bench, work: str, time: Callable[[int], Timing], small: int) -> None:
    """Times some work of a size, and of ten times that."""
    rounds = [(time(small), time(10 * small)) for _ in range(bench.rounds)]
    few, many = (median(timings) for timings in zip(*rounds, strict=True))
    report(work, f"{many.cpu_seconds / few.cpu_seconds:.1f} times the CPU time ({many})")


def measure_files(bench: Bench) -> None:
    """All files lie within a day, so that any could belong with any other."""
    kinds = {"each of its own host": "h{}.example/", "all of one crawl": HOST + "/{}.html"}
    for kind, address in kinds.items():
        for files in (1500, 15_000):
            folder = bench.empty(str(files))
            for number in range(files):
                pages = [("https://" + address.format(number), page(number, 1))]
                write_pages(folder / f"{number}.warc.gz", 0, pages, second=number)

        def dry_run(files: int) -> Timing:
            folder = bench.work / str(files)
            return bench.time_simarc(bench.empty("archive"), "import", "--dry-run", folder)

        report_growth(bench, f"Dry run of 15,000 WARC files, {kind}, against 1,500", dry_run, 1500)


def measure_changes(bench: Bench) -> None:
    for crawls in (50, 500):
        folder = bench.empty(str(crawls))
        for day in range(crawls):
            bodies = (page(number, CHANGING_PAGES, day) for number in range(CHANGING_PAGES))
            write_crawl(folder / f"{day}.warc.gz", day, bodies)

    def import_all(crawls: int) -> Timing:
        archive = bench.empty(f"archive-{crawls}")
        return bench.time_simarc(archive, "import", bench.work / str(crawls))

    def timer(command: str) -> Callable[[int], Timing]:
        return lambda crawls: bench.time_simarc(bench.work / f"archive-{crawls}", command)

    report_growth(bench, "500 crawls in which every page changes, against 50", import_all, 50)
    for command in ("reindex", "verify"):
        report_growth(bench, f"`{command}` of those 500, against 50", timer(command), 50)


def measure_days(bench: Bench) -> None:
    archive, warc = bench.empty("archive"), bench.work / "day.warc.gz"
    chance = random.Random(1)
    bodies = [page(number, PAGES) for number in range(PAGES)]
    write_crawl(warc, 0, bodies)
    bench.time_simarc(archive, "import", warc)
    first_size = size_of(archive)
    timings = []
    for day in range(1, DAYS):
        for number in chance.sample(range(PAGES), EDITS_A_DAY):
            bodies[number] = page(number, PAGES, day)
        write_crawl(warc, day, bodies)
        timings.append(bench.time_simarc(archive, "import", warc))

    first, last = (
        median(days).seconds * 1000 for days in (timings[:COMPARED_DAYS], timings[-COMPARED_DAYS:])
    )
    slowest = max(timing.seconds for timing in timings) * 1000
    measured = f"{last / first:.2f} times ({last:.0f} and {first:.0f} ms; slowest {slowest:.0f} ms)"
    report("1,000 daily crawls, the last ten against the first ten", measured)
    growth = (size_of(archive) - first_size) / (DAYS - 1) / 1024
    report("1,000 daily crawls, added by each", f"{growth:.0f} KiB")
    bench.report_lookups("1,000 daily crawls", archive, HOST + path_of(567))
