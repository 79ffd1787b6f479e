"""Interrupts imports and amendments in every way, and requires the old archive or the new one."""

import argparse
import signal
from dataclasses import replace

from tests.support import strace
from tests.support.manual import PROJECT
from tests.support.strace import FLUSHES, Call
from tests.support.trees import Tree, assert_same, read_tree, scratch, simarc, simarc_ok

from .amendments import check_amendments
from .flushes import breaches
from .sweep import CTRL_C, Work, killed_before, seen_by_readers, sweep

CRAWLS = sorted((PROJECT / "testdata/example").glob("*.warc"))
#: Whichever import needs it first makes it.
ROOT_LOCK: Tree = {"/.sim/": None, "/.sim/lock": b""}


def rename_to(calls: list[Call], ending: str) -> int:
    renames = (index for index, call in enumerate(calls) if call.name.startswith("rename"))
    return next(index for index in renames if calls[index].paths[-1].endswith(ending))


def commit_and_moves(work: Work) -> tuple[Call, Call, Call]:
    """The commit, the first move, and the move that shows readers the snapshot."""
    calls = work.trace(work.old)
    commit = rename_to(calls, "/tmp/commit")
    after = calls[commit + 1 :]
    return calls[commit], after[rename_to(after, "")], after[rename_to(after, "-snapshot.json")]


def check_flushes(work: Work) -> None:
    recovery = work.trace(killed_before(work, commit_and_moves(work)[1]))
    for calls, is_recovery in ((work.trace(work.old), False), (recovery, True)):
        found = list(breaches(calls, is_recovery=is_recovery))
        assert not found, "\n".join(found)
        for name in {call.name for call in calls} & FLUSHES:
            without = [call for call in calls if call.name != name]
            assert any(breaches(without, is_recovery=is_recovery)), f"{name} is not missed"


def check_ctrl_c(work: Work, previous: Work) -> None:
    (commit, *moves), calls = commit_and_moves(work), work.trace(work.old)
    for call, expected in [(commit, work.old), *((move, work.new) for move in moves)]:
        # Unlike a kill, it lets the call finish.
        earlier = [each for each in calls[: calls.index(call)] if CTRL_C.suits(each)][-1]
        left = work.disturb(work.old, earlier, CTRL_C)
        assert left and left not in (work.old, work.new), f"nothing to clear after {earlier}"
        for arguments in (["reindex"], previous.arguments):
            with scratch(left) as folder:
                simarc_ok(folder / "archive", *arguments)
                assert_same(read_tree(folder / "archive"), expected, f"{arguments[0]} after Ctrl-C")
    print("After Ctrl-C, a reindex or any import leaves the old or the new archive and no more")


def check_lost_writes(work: Work) -> None:
    """A drive that only pretends to flush can keep the journal and lose what was staged."""
    pending = killed_before(work, commit_and_moves(work)[1])
    staged = [path for path, content in pending.items() if content and "/.sim/tmp/" in path]
    refused = 0
    for path in staged:
        damaged = pending | {path: bytes(len(pending[path] or b""))}
        with scratch(damaged) as folder:
            archive = folder / "archive"
            if (done := simarc(archive, *work.arguments)).returncode:
                assert "Nothing was deleted" in done.stderr, done.stderr
                assert_same(read_tree(archive), damaged, f"after losing {path}")
                refused += 1
            else:
                simarc_ok(archive, "reindex")
                assert_same(read_tree(archive), work.new, f"after losing {path}")
    assert 0 < refused < len(staged)
    print(f"Of {len(staged)} staged files, recovery stops at {refused} if lost, and needs no other")


def check_rivals(work: Work) -> None:
    """While one import stands still, others read, import the same site, and import another."""
    calls = work.trace(work.old)
    before_root = next(
        call for call in calls if call.is_change and call.paths == ("archive/.sim/lock",)
    )
    with scratch(work.new) as folder:
        (folder / "other").mkdir()
        (folder / "other/index.html").write_text("<p>Another site")
        other = ["import", str(folder / "other"), "--site", "other.example", "--date", "2020"]
        simarc_ok(folder / "archive", *other)
        both = read_tree(folder / "archive")
        assert b"other.example" in (both["/index.html"] or b"")
        assert b"www.example.com" in (both["/index.html"] or b"")
        for call in (*commit_and_moves(work), before_root):
            with scratch(work.old) as place:
                archive = place / "archive"
                with strace.paused(place, call, work.arguments):
                    assert seen_by_readers(archive) in work.lists
                    if call != before_root:
                        still = read_tree(archive) | ROOT_LOCK
                        said = simarc(archive, "import", CRAWLS[-1]).stderr
                        assert "another simarc is writing to www.example.com" in said, said
                        assert_same(read_tree(archive), still, f"a second import at {call}")
                    simarc_ok(archive, *other)
                    simarc_ok(archive, "verify")
                assert_same(read_tree(archive), both, f"two sites, one paused at {call}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="more kinds of fault, at every call")
    is_full = parser.parse_args().full
    # A shell has its background jobs ignore Ctrl-C, and simarc would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    first = Work.of({}, "import", CRAWLS[0])
    later = Work.of(first.new, "import", CRAWLS[1])

    for work in (first, later):
        check_flushes(work)
        check_rivals(work)
    print("Files, journal and moves are flushed in order, in an import and in its recovery")
    print("A second import of a site stops, and one of another site goes ahead")
    check_ctrl_c(later, first)
    check_lost_writes(later)

    for title, work in (("a first import", first), ("a later import", later)):
        outcomes = sweep(f"In {title}", work, work.old, is_full=is_full)
        assert outcomes["old"] and outcomes["new"]
        if is_full or work is later:
            _, first_move, last_move = commit_and_moves(work)
            for move in (first_move, last_move) if is_full else (first_move,):
                sweep(f"In finishing {title}", work, killed_before(work, move), is_full=is_full)
    # The crawl before has nothing new, so its import does no more than clear up.
    clearing = replace(later, arguments=first.arguments, new=later.old, verdicts={})
    uncommitted = killed_before(later, commit_and_moves(later)[0])
    sweep("In discarding a later import", clearing, uncommitted, is_full=is_full)
    check_amendments(is_full=is_full)


if __name__ == "__main__":
    main()
