"""The memory that one page with 50 MB of text takes, whatever its shape."""

import random
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from .bench import Bench, report
from .generated import HOST, WORDS, write_pages

PAGE_BYTES = 50_000_000
HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(WORDS, k=count))


def cell_pair(chance: random.Random) -> str:
    return f"<td>{words(chance, 1)}</td><td>{chance.randrange(100_000)}</td>"


SHAPES: dict[str, Callable[[random.Random], str]] = {
    "one paragraph": lambda chance: words(chance, 100) + " ",
    "short paragraphs": lambda chance: f"<p>{words(chance, 9)}</p>\n",
    "a table": lambda chance: f"<tr>{''.join(cell_pair(chance) for _ in range(3))}</tr>\n",
    "distinct words": lambda chance: f"<p>{chance.randbytes(200).hex(' ', 4)}</p>",
    "Chinese": lambda chance: f"<p>{''.join(chance.choices(HAN, k=200))}。</p>",
}


def versions(piece: Callable[[random.Random], str]) -> list[bytes]:
    """The page, and the same with an edit at its start, in its middle and at its end."""
    chance, pieces, size = random.Random(1), [], 0
    while size < PAGE_BYTES:
        pieces.append(piece(chance).encode())
        size += len(pieces[-1])
    edited = pieces.copy()
    for position in (3, len(pieces) // 2, -3):
        edited[position] = piece(chance).encode()
    return [b"<!doctype html><title>Large</title>" + b"".join(own) for own in (pieces, edited)]


def write_crawls(work: Path, shape: str) -> None:
    for day, body in enumerate(versions(SHAPES[shape])):
        write_pages(work / f"{day}.warc.gz", day, [(f"https://{HOST}/", body)])


def measure(bench: Bench) -> None:
    for shape in SHAPES:
        # A command's peak starts at that of the process that runs it, so another makes the pages.
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            pool.submit(write_crawls, bench.work, shape).result()
        archive = bench.empty("archive")
        first, second = (
            bench.time_simarc(archive, "import", bench.work / f"{day}.warc.gz") for day in (0, 1)
        )
        report(f"One page of 50 MB, {shape}", f"{first}; edited in the next crawl: {second}")
