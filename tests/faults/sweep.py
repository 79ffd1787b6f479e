"""Moves a kill, a full disk and an I/O error through the file-system calls of a command."""

import errno
import os
import subprocess
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.support import strace
from tests.support.strace import FLUSHES, Call
from tests.support.trees import Tree, assert_same, read_tree, scratch, simarc, simarc_ok


@dataclass(frozen=True)
class Fault:
    #: The name of a signal or of an error.
    name: str
    #: Whether it also meets every later call of the same kind and path.
    lasts: bool = False

    @property
    def is_error(self) -> bool:
        return hasattr(errno, self.name)

    def suits(self, call: Call) -> bool:
        if self.is_error:
            return self.name == "EIO" or call.is_change or call.name in FLUSHES
        # A kill before any other call leaves what a kill before the next change does.
        return call.is_change and not call.has_failed

    def options(self, folder: Path, call: Call) -> list[str]:
        fault = f"{'error' if self.is_error else 'signal'}={self.name}"
        return strace.injection(folder, call, fault, lasts=self.lasts)


KILL, CTRL_C = Fault("SIGKILL"), Fault("SIGINT")
FAULTS = [KILL, Fault("ENOSPC"), Fault("EIO")]
MORE_FAULTS = [CTRL_C, Fault("ENOSPC", lasts=True), Fault("EIO", lasts=True)]


def filled(tree: Tree) -> Tree:
    """Without folders and locks."""
    return {path: content for path, content in tree.items() if content}


def snapshots(tree: Tree) -> set[str]:
    """With those that amendments have replaced."""
    return {path for path in tree if path.endswith("-snapshot.json") and "/tmp/" not in path}


def seen_by_readers(archive: Path) -> str:
    lists = (simarc(archive, "list", *date, "--json") for date in (["--at", "9999"], []))
    return "".join(done.stdout for done in lists)


@dataclass
class Work:
    """A command that writes, with the archive and what readers see of it before and after."""

    arguments: list[str]
    old: Tree
    new: Tree
    lists: dict[str, str]
    #: Many faults leave the same files, which need judging only once.
    verdicts: dict[int, str] = field(default_factory=dict)
    #: Gives a folder that has such an archive.
    place: Callable[[Tree], AbstractContextManager[Path]] = scratch

    @staticmethod
    def of(old: Tree, *words: str | Path) -> "Work":
        arguments = [*map(str, words), *(["--jobs", "1"] if words[0] == "import" else [])]
        with scratch(old) as folder:
            archive = folder / "archive"
            before = seen_by_readers(archive)
            simarc_ok(archive, *arguments)
            lists = {before: "old", seen_by_readers(archive): "new"}
            assert len(lists) == 2
            return Work(arguments, old, read_tree(archive), lists)

    def trace(self, start: Tree) -> list[Call]:
        with self.place(start) as folder:
            return strace.trace(folder, self.arguments)

    def disturb(self, start: Tree, call: Call, fault: Fault) -> Tree | None:
        """What is left, or `None` if strace could not bring the fault."""
        with self.place(start) as folder:
            command = strace.command(folder, fault.options(folder, call), self.arguments)
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            left = read_tree(folder / "archive")
            if not strace.was_injected(folder):
                return None
            assert {*os.listdir(folder)} <= {"archive", "log"}, "it left a temporary file"
        if done.returncode == 0:
            assert fault.is_error and call.name not in FLUSHES, "it reported success"
            assert_same(left, self.new, "it reported success")
        elif fault.is_error:
            cause = os.strerror(getattr(errno, fault.name))
            # Rust's create_dir_all hides why it could not look at a folder.
            is_clear = cause in done.stderr or (call.name == "statx" and "exists" in done.stderr)
            assert done.returncode == 1 and is_clear, f"it said {done.stderr!r}"
            if start == self.old and not fault.lasts:
                self.assert_tidy(left, done.stderr)
        return left

    def assert_tidy(self, left: Tree, message: str) -> None:
        is_pending = any(path.endswith("/tmp/commit") for path in left)
        assert is_pending == ("safely staged" in message), f"it said {message!r}"
        if not is_pending and snapshots(left) == snapshots(self.old):
            assert_same(filled(left), filled(self.old), "after the error")

    def judge(self, left: Tree) -> str:
        """Whether readers see the "old" or the "new" archive, which the command then completes."""
        with self.place(left) as folder:
            archive = folder / "archive"
            verdict = self.lists.get(seen_by_readers(archive))
            assert verdict, "readers see half a snapshot"
            if self.old or verdict == "new":
                simarc_ok(archive, "verify", "--record-only")
            is_amended = verdict == "new" and self.arguments[0] == "amend"
            simarc_ok(archive, *(["reindex"] if is_amended else self.arguments))
            assert_same(read_tree(archive), self.new, "after the next run")
        return verdict

    def attempt(self, start: Tree, point: tuple[Call, Fault]) -> str:
        try:
            if (left := self.disturb(start, *point)) is None:
                return "not reached"
            key = hash(frozenset(left.items()))
            if key not in self.verdicts:
                self.verdicts[key] = self.judge(left)
            return self.verdicts[key]
        except AssertionError as failure:
            print(f"FAILED: {point[1]} at {point[0]}: {failure}")
            return "failed"


def killed_before(work: Work, call: Call) -> Tree:
    left = work.disturb(work.old, call, KILL)
    assert left, f"no kill at {call}"
    return left


def telling(calls: list[Call]) -> list[Call]:
    """Each change to the archive, each flush, and of the rest the last of each kind and path."""
    rest = {(call.name, call.paths): call for call in calls}
    return [
        call
        for call in calls
        if (call.is_change and not call.has_failed and call.paths != ("#",))
        or call.name in FLUSHES
        or (rest[call.name, call.paths] is call and not (call.has_failed and call.name == "mkdir"))
    ]


def sweep(
    title: str,
    work: Work,
    start: Tree,
    *,
    is_full: bool,
    choose: Callable[[list[Call]], list[Call]] = telling,
) -> Counter[str]:
    traced = work.trace(start)
    calls = dict.fromkeys(traced if is_full else choose(traced))
    faults = FAULTS + MORE_FAULTS if is_full else FAULTS
    points = [(call, fault) for call in calls for fault in faults if fault.suits(call)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = Counter(pool.map(partial(work.attempt, start), points))
    tally = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
    print(f"{title}: {len(points)} faults at {len(calls)} of {len(traced)} calls: {tally}")
    assert not outcomes["failed"] and outcomes["not reached"] < len(points) / 20
    return outcomes
