"""Inputs too large for every run of CI."""

import hashlib
import os
import random
import re
import subprocess
import zlib
from collections.abc import Iterable, Iterator

from .loopback import Answer, page
from .scratch import HTTRACK, SIMARC, Scratch

MIB = 1 << 20
MOST_MEMORY = 400_000_000
MOST_FOR_A_PAGE = 500_000_000


def record(headers: str, pieces: list[bytes]) -> Iterator[bytes]:
    head = f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n"
    yield (
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Date: 2020-01-15T10:00:00Z\r\n"
        "WARC-Target-URI: http://www.example.com/big\r\n"
        f"Content-Length: {len(head) + sum(map(len, pieces))}\r\n\r\n{head}"
    ).encode()
    yield from pieces
    yield b"\r\n\r\n"


def gzipped(pieces: Iterable[bytes]) -> list[bytes]:
    packer = zlib.compressobj(wbits=31)
    return [*map(packer.compress, pieces), packer.flush()]


class Large(Scratch):
    def assert_streams(
        self, file: Iterable[bytes], body: list[bytes], most: int = MOST_MEMORY
    ) -> None:
        with (self.folder / "big.warc").open("wb") as warc:
            warc.writelines(file)
        importing = subprocess.Popen([SIMARC, "import", "big.warc", "--quiet"], cwd=self.folder)
        _, importing.returncode, usage = os.wait4(importing.pid, 0)
        print(f"{self.id()}: peak memory {usage.ru_maxrss / 1024:.0f} MiB")
        self.assertEqual(importing.returncode, 0)
        self.assertLess(usage.ru_maxrss * 1024, most)
        digest = hashlib.sha1()
        for piece in body:
            digest.update(piece)
        found = self.shell("simarc cat www.example.com/big | sha1sum")
        self.assertEqual(found.split()[0].decode(), digest.hexdigest())

    def test_a_gibibyte_of_zeros_that_the_server_gzipped(self) -> None:
        body = [bytes(MIB)] * 1024
        headers = "Content-Type: text/html\r\nContent-Encoding: gzip"
        self.assert_streams(record(headers, gzipped(body)), body)

    def test_a_gibibyte_of_zeros_that_the_crawler_gzipped(self) -> None:
        body = [bytes(MIB)] * 1024
        self.assert_streams(gzipped(record("Content-Type: text/html", body)), body)

    def test_a_video_of_five_gibibytes(self) -> None:
        body = [random.Random(1).randbytes(MIB)] * 5 * 1024
        self.assert_streams(record("Content-Type: video/mp4", body), body)

    def test_a_page_with_fifty_megabytes_of_distinct_words(self) -> None:
        chance = random.Random(1)
        body = [chance.randbytes(400).hex(" ", 4).encode() + b"<p>" for _ in range(55_000)]
        self.assert_streams(record("Content-Type: text/html", body), body, MOST_FOR_A_PAGE)

    def test_more_entries_than_httracks_cache_can_count(self) -> None:
        folders = {f"/{n}/": [f"/{n}/{m}.txt" for m in range(256)] for n in range(257)}
        answers = {folder: page(folder, *files) for folder, files in folders.items()}
        for files in folders.values():
            answers |= {file: Answer(file.encode(), "text/plain") for file in files}
        site = self.site(answers | {"/": page("Home", *folders)})
        self.crawl(f"{HTTRACK} {site.url} --path crawls/project")
        # HTTrack itself loses a few of the files that arrive while it waits to learn their type.
        log = (self.folder / "crawls/project/hts-log.txt").read_text()
        lost = set(re.findall(rf"not stored in cache.*{site.host}(\S+)", log))
        kept = {at: body for at, body in site.served.items() if at not in lost}
        self.assertGreater(len(kept), 65_535)
        self.assertEqual(self.changes("import crawls --no-search"), [(len(kept), 0, 0)])
        self.assertEqual(
            {row["url"]: row["sha256"] for row in self.rows("list --at 9999")},
            {site.url + at[1:]: hashlib.sha256(own).hexdigest() for at, own in kept.items()},
        )
