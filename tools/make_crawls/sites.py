"""The real sites, and the versions of each that are crawled."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Site:
    """A site and its history. A --sites file maps names to these same fields."""

    about: str
    url: str  # where `root` is served; ends with a slash
    registry: str  # a key of REGISTRIES
    package: str
    root: str  # the site's directory inside the package
    versions: dict[str, str]  # crawl date (UTC) -> package version, oldest first
    include: Sequence[str] = ("*",)  # globs for the entries of `root` to serve
    companions: Sequence[str] = ()  # packages that its symbolic links point into
    start: str = ""  # the first page, relative to `url`
    crawlers: Sequence[str] = ("wget", "httrack")
    seeded: bool = False  # give wget every file instead of having it follow links


SITES = {
    "postgresql": Site(
        about="DocBook manual, one flat directory, a point release apart",
        url="http://www.postgresql.example/docs/15/",
        registry="debian",
        package="postgresql-doc-15",
        root="usr/share/doc/postgresql-doc-15/html",
        versions={
            "2026-06-01 04:00:00": "15.18-0+deb12u1",
            "2026-12-01 04:00:00": "15.20-0+deb12u1",
        },
    ),
    "python": Site(
        about="Sphinx manual, rebuilt with next to no change",
        url="http://docs.python.example/3.11/",
        registry="debian",
        package="python3.11-doc",
        root="usr/share/doc/python3.11/html",
        companions=("libjs-jquery", "libjs-underscore"),
        versions={
            "2026-05-20 09:30:00": "3.11.2-6+deb12u8",
            "2026-10-20 09:30:00": "3.11.2-6+deb12u9",
        },
    ),
    "apache": Site(
        about="manual in eleven languages, many pages served under several URLs",
        url="http://httpd.apache.example/docs/2.4/",
        registry="debian",
        package="apache2-doc",
        root="usr/share/doc/apache2-doc/manual",
        versions={
            "2026-06-22 22:15:00": "2.4.68-1~deb12u1",
            "2026-12-14 22:15:00": "2.4.72-1~deb12u1",
        },
    ),
    "rust-books": Site(
        about="long history: three mdBook books, with scripted search and themes",
        url="http://books.rust-lang.example/",
        registry="conda-forge",
        package="rust",
        root="share/doc/rust/html",
        include=("book", "cargo", "reference", "static.files", "*.*"),
        versions={
            "2024-08-05 06:00:00": "1.80.0",
            "2024-12-09 06:00:00": "1.83.0",
            "2025-04-14 06:00:00": "1.86.0",
            "2025-08-18 06:00:00": "1.89.0",
            "2025-12-22 06:00:00": "1.92.0",
        },
    ),
    "rust-docs": Site(
        about="large: all of Rust's documentation, over 40,000 files a version",
        url="http://doc.rust-lang.example/",
        registry="conda-forge",
        package="rust",
        root="share/doc/rust/html",
        crawlers=("wget",),
        seeded=True,
        versions={
            "2025-09-29 01:00:00": "1.90.0",
            "2025-12-22 01:00:00": "1.92.0",
        },
    ),
    "svgedit": Site(
        about="single-page application: ES modules, import() and fetch()",
        url="http://svgedit.example/editor/",
        registry="npm",
        package="svgedit",
        root="dist/editor",
        crawlers=("wget",),
        seeded=True,
        versions={
            "2024-06-03 14:00:00": "7.3.3",
            "2025-09-01 14:00:00": "7.3.8",
            "2026-09-07 14:00:00": "7.4.2",
        },
    ),
    "revealjs": Site(
        about="slide deck drawn by scripts, with plugins and web fonts",
        url="http://revealjs.example/",
        registry="npm",
        package="reveal.js",
        root=".",
        include=("*.html", "css", "dist", "plugin"),
        start="demo.html",
        crawlers=("wget",),
        seeded=True,
        versions={
            "2023-10-02 18:45:00": "4.6.0",
            "2025-04-07 18:45:00": "5.2.0",
            "2026-11-02 18:45:00": "6.0.2",
        },
    ),
}


def parse_date(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)
