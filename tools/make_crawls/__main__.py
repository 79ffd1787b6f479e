"""Crawl several published versions of a real site with real crawlers.

    make-crawls --list
    make-crawls NAME --out DIR [--crawler wget|httrack] [--sites FILE]

Each version of the site is taken from a package registry, served through an
HTTP proxy on 127.0.0.1 under a realistic host name, and crawled with the
clock set to a fixed date. The proxy answers from local files only: it never
forwards a request, and every other host gets a 404.

For the n-th version (1 is the oldest), DIR/NAME/<n>/ holds:

    site/          the files that were served, symbolic links resolved
    crawl.json     the package version, start URL and date of the crawl
    crawl.warc.gz  wget's crawl
    httrack/       HTTrack's project directory, hts-cache included

The file site/P is served at the site's URL followed by P. A crawl that follows
links reaches only some of site/, and may hold one file under two URLs (`d/`
and `d/index.html`). Every version is deployed afresh, so Last-Modified and
ETag change even where the content does not.

Anything already made is kept; delete it to have it made again.

Needs Python 3.11, the Debian packages wget, httrack and faketime, and the
site's registry client: apt-get, npm or micromamba.

Exit status: 0 all made, 1 an error, 2 bad usage, 3 a version was left out
because the registry would not give it.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from .crawlers import CRAWLERS
from .deploy import deploy
from .programs import Failure, Unavailable, require, say
from .proxy import serving
from .registries import REGISTRIES, choose_versions
from .sites import SITES, Site, parse_date


def load_sites(path: Path) -> dict[str, Site]:
    try:
        table = json.loads(path.read_text(encoding="utf-8"))
        sites = {name: Site(**fields) for name, fields in table.items()}
        for name, site in sites.items():
            if site.registry not in REGISTRIES:
                raise ValueError(f"{name}: unknown registry {site.registry!r}")
            if not set(site.crawlers) <= CRAWLERS.keys():
                raise ValueError(f"{name}: unknown crawler in {site.crawlers!r}")
            if not (site.url.startswith("http://") and site.url.endswith("/")):
                raise ValueError(f"{name}: url must look like http://host/path/")
            for date in site.versions:
                parse_date(date)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise Failure(f"{path}: {error}") from error
    return sites


@contextmanager
def making(target: Path) -> Iterator[Path]:
    """Yield a scratch directory, then move its entry of the same name to `target`.

    An interrupted run therefore never leaves something that looks finished.
    """
    started = time.monotonic()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".making-", dir=target.parent) as scratch:
        work = Path(scratch).resolve()
        yield work
        (work / target.name).rename(target)
    say(f"made {target} in {time.monotonic() - started:.0f} s")


def make_version(
    site: Site, version: str, date: datetime, crawlers: Sequence[str], out: Path
) -> None:
    files = out / "site"
    if not files.exists():
        with making(files) as work:
            deploy(site, version, date, work)
            facts = {
                "package": site.package,
                "version": version,
                "site_url": site.url,
                "start_url": site.url + site.start,
                "date": f"{date:%Y-%m-%dT%H:%M:%SZ}",
            }
            (out / "crawl.json").write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")
    for name in crawlers:
        crawler = CRAWLERS[name]
        target = out / crawler.output
        if target.exists():
            say(f"kept {target}")
            continue
        with making(target) as work, serving(site, files, date) as proxy:
            crawler.crawl(site, files, proxy, date, work)


def make_site(site: Site, crawlers: Sequence[str], out: Path) -> bool:
    """Make every version that can be had, and say whether that was all of them."""
    require("faketime", *crawlers)
    folders = [out / str(number) for number in range(1, len(site.versions) + 1)]
    deployed = all((folder / "site").exists() for folder in folders)
    versions = list(site.versions.values()) if deployed else choose_versions(site)
    complete = True
    for folder, date, version in zip(folders, site.versions, versions, strict=True):
        try:
            make_version(site, version, parse_date(date), crawlers, folder)
        except Unavailable as error:
            say(f"WARNING: left out {folder}: cannot get {site.package} {version}: {error}")
            complete = False
            if not any(folder.iterdir()):
                folder.rmdir()
    return complete


def list_sites(sites: dict[str, Site]) -> None:
    for name, site in sites.items():
        print(f"{name}: {site.about}")
        print(f"    {site.url}{site.start} by {' and '.join(site.crawlers)}")
        print(f"    {site.registry} {site.package} {', '.join(site.versions.values())}")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="make-crawls",
        usage=argparse.SUPPRESS,
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("name", nargs="?", metavar="NAME", help="the site to crawl")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to put the crawls")
    parser.add_argument("--crawler", choices=CRAWLERS, help="default: those shown by --list")
    parser.add_argument("--list", action="store_true", help="describe the sites and exit")
    parser.add_argument(
        "--sites", type=Path, metavar="FILE", help="more sites, as JSON: {NAME: Site's fields}"
    )
    args = parser.parse_args()
    try:
        sites = SITES | (load_sites(args.sites) if args.sites else {})
        if args.list:
            list_sites(sites)
            return 0
        if not (args.name and args.out):
            parser.error("give NAME and --out DIR, or --list")
        if args.name not in sites:
            parser.error(f"no site {args.name!r}; there are {', '.join(sites)}")
        site = sites[args.name]
        crawlers = [args.crawler] if args.crawler else site.crawlers
        return 0 if make_site(site, crawlers, args.out / args.name) else 3
    except (Failure, OSError) as error:
        say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
