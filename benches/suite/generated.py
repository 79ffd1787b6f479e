"""Crawls of a made-up site of any size. The same arguments give the same bytes."""

import gzip
import itertools
import random
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

HOST = "generated.example"
FIRST_DAY = datetime(2020, 1, 1, tzinfo=UTC)
PAGES_IN_A_FOLDER = 500
CHILDREN = 10
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
WORDS = [first + second for first in SYLLABLES for second in SYLLABLES]


def path_of(number: int) -> str:
    return f"/{number // PAGES_IN_A_FOLDER}/page-{number}.html" if number else "/"


def page(number: int, pages: int, edit: int = 0) -> bytes:
    """About 2 kB. The links make a tree of all pages, and an edit changes one paragraph."""
    chance = random.Random(number)
    paragraphs = [" ".join(chance.choices(WORDS, k=50)) for _ in range(4)]
    paragraphs.append(" ".join(random.Random(f"{number} {edit}").choices(WORDS, k=30)))
    children = range(number * CHILDREN + 1, min((number + 1) * CHILDREN + 1, pages))
    linked = [0, number // CHILDREN, *children, *(chance.randrange(pages) for _ in range(5))]
    return (
        f"<!doctype html><title>Page {number}</title><h1>Page {number}</h1>\n"
        + "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)
        + "".join(f'<a href="{path_of(other)}">Page {other}</a>\n' for other in linked)
    ).encode()


def linked_hosts(hosts: int) -> Iterator[tuple[str, bytes]]:
    """Three pages of each host, with its URL. Each links to two other hosts."""
    for host in range(hosts):
        chance = random.Random(host)
        others = [f"https://h{chance.randrange(hosts)}.example/" for _ in range(2)]
        links = "".join(f'<a href="{link}">More</a>' for link in ["/a", "/b", *others])
        for path in ("", "a", "b"):
            text = " ".join(chance.choices(WORDS, k=150))
            yield f"https://h{host}.example/{path}", f"<title>{path}</title>{text}{links}".encode()


def write_crawl(path: Path, day: int, bodies: Iterable[bytes]) -> None:
    urls = (f"https://{HOST}{path_of(number)}" for number in itertools.count())
    write_pages(path, day, zip(urls, bodies, strict=False))


def write_pages(path: Path, day: int, pages: Iterable[tuple[str, bytes]], second: int = 0) -> None:
    date = FIRST_DAY + timedelta(days=day, seconds=second)
    with path.open("wb") as file:
        for number, (url, body) in enumerate(pages):
            block = (
                "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n"
                f"Date: {date:%a, %d %b %Y %T} GMT\r\nContent-Length: {len(body)}\r\n\r\n"
            ).encode() + body
            head = (
                "WARC/1.1\r\nWARC-Type: response\r\n"
                f"WARC-Record-ID: <urn:generated:{day}:{number}>\r\n"
                f"WARC-Target-URI: {url}\r\nWARC-Date: {date:%FT%T}Z\r\n"
                "Content-Type: application/http; msgtype=response\r\n"
                f"Content-Length: {len(block)}\r\n\r\n"
            )
            file.write(gzip.compress(head.encode() + block + b"\r\n\r\n", 1, mtime=0))
