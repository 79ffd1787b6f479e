"""Interrupts amendments, and reads a site while its files are being moved."""

import re
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from tests.support import strace
from tests.support.manual import PROJECT, SIMARC
from tests.support.strace import FLUSHES, Call
from tests.support.trees import Tree, assert_same, read_tree, scratch, simarc, simarc_ok

from .flushes import is_swapped_in_order, step_of
from .sweep import Work, killed_before, seen_by_readers, sweep, telling

CRAWLS = sorted((PROJECT / "testdata/example").glob("*.warc"))
AMEND = ("amend", "--reason", "A test")
#: How long readers get to run into a paused amendment. Slower ones only make the check weaker.
HEAD_START = 1


def archive_of(*crawls: Path) -> Tree:
    with scratch() as folder:
        simarc_ok(folder / "archive", "import", *crawls)
        return read_tree(folder / "archive")


def dropping() -> Work:
    """It keeps some files, discards others, and gives new files the names of old ones."""
    return Work.of(archive_of(*CRAWLS[:3]), *AMEND, "--drop", "2020")


def calls_of(step: str, calls: list[Call]) -> list[Call]:
    return [call for call in calls if step_of(call) == step]


def moves(calls: list[Call]) -> list[Call]:
    """The renames and flushes from the commit to its end, but only the first derived file."""
    first, last = (calls.index(calls_of(step, calls)[0]) for step in ("commit", "end"))
    steps = [call for call in calls[first : last + 1] if step_of(call) not in (None, "stage")]
    derived = [call for call in steps if re.search("/_viewer/|/cache/", call.paths[0])]
    return [call for call in steps if call not in derived[1:]]


def varied(calls: list[Call]) -> list[Call]:
    """The moves, and of other calls that differ only in a file's name, the last."""

    def kind(call: Call) -> tuple[str, bool, str]:
        folder = re.sub(r"(/_viewer|/cache|/\d+).*", r"\1", call.paths[0])
        return call.name, call.is_change, re.sub(r"\d+", "", folder)

    return [*{kind(call): call for call in telling(calls)}.values(), *moves(calls)]


def recovery(calls: list[Call]) -> list[Call]:
    """Up to the first new file: each move, and each look at which moves are done."""
    before = telling(calls[: calls.index(calls_of("in", calls)[0]) + 1])
    return [call for call in before if step_of(call) or "/amendments/" in call.paths[0]]


def check_flushes(work: Work) -> None:
    calls = work.trace(work.old)
    assert is_swapped_in_order(calls), [step for step in map(step_of, calls) if step]
    flushes = [call for call in moves(calls) if call.name in FLUSHES]
    assert len(flushes) == 3
    for flush in flushes:
        assert not is_swapped_in_order([call for call in calls if call != flush]), flush
    print("An amendment's draft, commit, old files and new files are flushed in order")


def check_lost_writes(work: Work) -> None:
    pending = killed_before(work, calls_of("in", work.trace(work.old))[0])
    record = re.compile(r"/\.sim/tmp/(commit|(\.sim/)?\d+)|/amendments/1\.json")
    staged = [path for path, content in pending.items() if content and record.search(path)]
    assert len(staged) > 4
    for path in staged:
        damaged = pending | {path: bytes(len(pending[path] or b""))}
        with scratch(damaged) as folder:
            for command in ("list", "reindex", "verify"):
                done = simarc(folder / "archive", command)
                said = done.stdout + done.stderr
                assert done.returncode == 1 and "interrupted amendment left it" in said, said
            assert_same(read_tree(folder / "archive"), damaged, f"after losing {path}")
    print(f"If any of {len(staged)} staged files is lost, nothing is read, moved or deleted")


@contextmanager
def serving(archive: Path) -> Iterator[str]:
    command = [SIMARC, "serve", "--quiet", "--listen", "127.0.0.1:0", "--archive", str(archive)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip().rstrip("/")
        finally:
            server.kill()


def served(address: str) -> str:
    """The versions of the home page, as the server lists them."""
    url = f"{address}/timemap/link/https://www.example.com/"
    with build_opener(ProxyHandler({})).open(url, timeout=strace.PATIENCE) as answer:
        return str(answer.read().decode().replace(address, ""))


def check_rivals(work: Work) -> None:
    """While an amendment stands still, others read, verify, serve, and import another site."""
    calls = work.trace(work.old)
    with scratch(work.new) as folder, serving(folder / "archive") as address:
        after = served(address)
        (folder / "other").mkdir()
        (folder / "other/index.html").write_text("<p>Another site")
        other = ["import", str(folder / "other"), "--site", "other.example", "--date", "2020"]
        simarc_ok(folder / "archive", *other)
        both = read_tree(folder / "archive")
        listing = ["list", "--site", "www.example.com", "--json"]
        listed = simarc_ok(folder / "archive", *listing).stdout
        out, into = calls_of("out", calls), calls_of("in", calls)
        for call in (*calls_of("log", calls), out[0], out[-1], into[0], into[-1]):
            with scratch(work.old) as place, serving(archive := place / "archive") as address:
                assert served(address) != after
                with ThreadPoolExecutor(4) as pool:
                    with strace.paused(place, call, work.arguments):
                        page = pool.submit(served, address)
                        commands = (listing, ["verify"], other)
                        runs = [pool.submit(simarc_ok, archive, *words) for words in commands]
                        wait(runs, timeout=HEAD_START)
                    assert page.result() == after, f"the server, at {call}"
                    said = [run.result().stdout for run in runs]
                    assert said[0] == listed, f"list, at {call}"
                assert_same(read_tree(archive), both, f"two sites, one paused at {call}")
    print("Commands and the server wait for an amendment's moves, and then see the new site")


def check_draft_is_unseen(work: Work) -> None:
    calls = work.trace(work.old)
    renames = [call for call in calls_of("stage", calls) if call.name.startswith("rename")]
    with scratch(work.old) as place, strace.paused(place, renames[-1], work.arguments):
        assert work.lists.get(seen_by_readers(place / "archive")) == "old"
        simarc_ok(place / "archive", "verify")
        said = simarc(place / "archive", "import", CRAWLS[-1]).stderr
        assert "another simarc is writing to www.example.com" in said, said


def check_amendments(*, is_full: bool) -> None:
    work = dropping()
    for check in (check_flushes, check_draft_is_unseen, check_rivals, check_lost_writes):
        check(work)
    outcomes = sweep("In dropping a snapshot", work, work.old, is_full=is_full, choose=varied)
    assert outcomes["old"] and outcomes["new"]

    calls = work.trace(work.old)
    finishing = Work(["reindex"], work.old, work.new, work.lists)
    pending = killed_before(work, calls_of("out", calls)[1])
    sweep("In finishing that", finishing, pending, is_full=is_full, choose=recovery)

    others = {
        "inserting a crawl": Work.of(archive_of(CRAWLS[1]), "import", "--insert", CRAWLS[0]),
        # It also destroys what the drop kept.
        "removing a page": Work.of(work.new, *AMEND, "--remove", "terms"),
        "dropping a site": Work.of(
            archive_of(CRAWLS[0]), *AMEND, "--drop-site", "--site", "www.example.com"
        ),
    }
    if is_full:
        others["restoring a snapshot"] = Work.of(work.new, *AMEND, "--restore", "2020")
    for title, other in others.items():
        outcomes = sweep(f"In {title}", other, other.old, is_full=is_full, choose=moves)
        assert outcomes["old"] and outcomes["new"]
