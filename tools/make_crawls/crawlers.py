"""Each `crawl_` function runs a real crawler, and leaves its output in `work`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, urlsplit

from .programs import Failure, require, run
from .sites import Site


def run_crawler(
    command: Sequence[str], proxy: str, date: datetime, work: Path, ok: Collection[int] = (0,)
) -> None:
    """Run a crawler with its clock started at `date` and no way round the proxy."""
    require(command[0])
    env = {f"{scheme}_proxy": f"http://{proxy}" for scheme in ("http", "https", "ftp")}
    env |= {"no_proxy": "", "HOME": str(work), "TZ": "UTC", "LC_ALL": "C.UTF-8"}
    env |= {"NO_FAKE_STAT": "1", "FAKE_UTIME": "0"}  # leave files' own times alone
    run(["faketime", "-f", f"@{date:%Y-%m-%d %H:%M:%S}", *command], work, env=env, ok=ok)


def crawl_wget(site: Site, files: Path, proxy: str, date: datetime, work: Path) -> None:
    command = [
        *("wget", "--no-config", "--no-verbose", "--warc-file=crawl"),
        *("--directory-prefix=download", "--no-directories", "--delete-after"),
    ]
    if site.seeded:
        paths = (path.relative_to(files) for path in files.rglob("*") if path.is_file())
        urls = [site.start, *sorted(quote(path.as_posix()) for path in paths)]
        seeds = "".join(f"{site.url}{url}\n" for url in dict.fromkeys(urls))
        (work / "seeds.txt").write_text(seeds, encoding="utf-8")
        command += ["--input-file=seeds.txt"]
    else:
        command += ["--mirror", "--page-requisites", site.url + site.start]
    run_crawler(command, proxy, date, work, ok=(0, 8))  # 8: some link was a 404


def crawl_httrack(site: Site, files: Path, proxy: str, date: datetime, work: Path) -> None:
    host = urlsplit(site.url).netloc
    command = [
        *("httrack", site.url + site.start, "--path", "httrack", "--proxy", proxy, "--quiet"),
        # The default limits protect other people's servers; this one is ours.
        *("--disable-security-limits", "--max-rate=0", "--connection-per-second=0"),
        *("-*", f"+{host}/*"),
    ]
    run_crawler(command, proxy, date, work)
    if not (work / "httrack" / host).is_dir():  # HTTrack exits with 0 regardless
        raise Failure(f"HTTrack mirrored nothing from {site.url}{site.start}")


@dataclass(frozen=True)
class Crawler:
    output: str
    crawl: Callable[[Site, Path, str, datetime, Path], None]


CRAWLERS = {
    "wget": Crawler("crawl.warc.gz", crawl_wget),
    "httrack": Crawler("httrack", crawl_httrack),
}
