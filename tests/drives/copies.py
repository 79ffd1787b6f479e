"""Interrupts `copy` on exFAT, fills the drive, and has the Library of Congress check a bag."""

import os
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tests.faults.amendments import AMEND, CRAWLS
from tests.faults.sweep import FAULTS, KILL, Fault, killed_before, telling
from tests.faults.sweep import Work as ArchiveWork
from tests.support import strace
from tests.support.strace import FLUSHES, Call
from tests.support.trees import Tree, assert_same, read_tree, simarc, simarc_ok, write_tree

from .images import exfat, mounted, run

READS = {"read", *FLUSHES}
UNFINISHED = "/.sim/unfinished-copy"


def shown(tree: Tree) -> Tree:
    """The files, without those that only `copy` looks at."""
    own = re.compile(r"/\.sim/(copy/|lock$)")
    return {path: it for path, it in tree.items() if it is not None and not own.match(path)}


def varied(calls: list[Call]) -> list[Call]:
    """Of the calls that differ only in a file's name, the last. Each flush is a kind of its own."""

    def kind(call: Call) -> object:
        place = re.search(r"\.trials|unfinished|lock$|/copy", call.paths[0])
        part = re.search(r"-sha256|-snapshot|amendments/\d.json", call.paths[0])
        moved = part[0] if part and call.name in ("rename", "unlink") else None
        return call if call.name in FLUSHES else (call.name, place and place[0], moved)

    return [
        *{kind(call): call for call in calls if KILL.suits(call) or call.name in READS}.values()
    ]


@dataclass
class Copying:
    """A copy of the `archive` in `folder` onto the drive beside it, which has `old`."""

    folder: Path
    old: Tree

    def __post_init__(self) -> None:
        self.to = self.folder / "usb/drive"
        self.arguments = ["copy", "--to", str(self.to)]
        self.reset()
        traced = strace.trace(self.folder, self.arguments)
        self.calls = [call for call in traced if call.paths[0].startswith("usb/drive")]
        self.new = read_tree(self.to)
        assert not simarc_ok(self.to, "verify", "--json").stdout

    def reset(self) -> None:
        if self.to.exists():
            shutil.rmtree(self.to)
        write_tree(self.to, self.old)

    def disturbed(self, options: list[str]) -> subprocess.CompletedProcess[str]:
        self.reset()
        command = strace.command(self.folder, options, self.arguments)
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def attempt(self, call: Call, fault: Fault) -> str:
        done, what = self.disturbed(fault.options(self.folder, call)), f"{fault} at {call}"
        assert strace.was_injected(self.folder), f"no {what}"
        left = shown(read_tree(self.to))
        if done.returncode == 0:
            assert fault.is_error and call.name not in FLUSHES, f"success after {what}"
            assert_same(left, shown(self.new), f"success after {what}")
        elif fault.is_error:
            assert done.returncode == 1 and "error: cannot" in done.stderr, (what, done.stderr)
        if UNFINISHED in left:
            assert simarc(self.to, "verify").returncode == 1, f"it passes after {what}"
        else:
            assert left in (shown(self.old), shown(self.new)), f"half a copy after {what}"
        simarc_ok(self.folder / "archive", *self.arguments)
        assert_same(read_tree(self.to), self.new, f"the next run after {what}")
        return (
            "marked unfinished"
            if UNFINISHED in left
            else "new"
            if left == shown(self.new)
            else "old"
        )

    def sweep(self, title: str, *, is_full: bool) -> None:
        points = []
        for index, call in enumerate(telling(self.calls) if is_full else varied(self.calls)):
            faults = [fault for fault in FAULTS if fault.suits(call)]
            # The faults take turns, to keep the check short.
            points += [(call, it) for it in (faults if is_full else [faults[index % len(faults)]])]
        outcomes = Counter(self.attempt(*point) for point in points)
        tally = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
        print(f"In {title} on exFAT: {len(points)} faults among {len(self.calls)} calls: {tally}")
        assert len(outcomes) == 3

    def check_lost_write(self) -> None:
        """The drive says that it has taken a byte, and has not."""
        write = [call for call in self.calls if call.name == "write"][-1]
        done = self.disturbed(strace.injection(self.folder, write, "retval=1"))
        assert done.returncode == 1 and "The drive is faulty" in done.stderr, done.stderr
        assert_same(shown(read_tree(self.to)), shown(self.old), "after a lost write")
        print("A write that the drive loses is found by reading back, and the old copy stays")

    def check_overtaken(self, *change: str) -> None:
        """The archive is amended while the drive is part old and part new."""
        moves = [it for it in varied(self.calls) if it.name in ("rename", "unlink")]
        left = []
        for call in moves:
            self.disturbed(KILL.options(self.folder, call))
            left.append(read_tree(self.to))
        simarc_ok(self.folder / "archive", *change)
        expected = Copying(self.folder, {}).new
        for call, tree in zip(moves, left, strict=True):
            shutil.rmtree(self.to)
            write_tree(self.to, tree)
            simarc_ok(self.folder / "archive", *self.arguments)
            assert_same(read_tree(self.to), expected, f"amended after a kill at {call}")
        print(f"A copy that was killed at any of {len(moves)} moves follows a later amendment")

    def check_full_drive(self) -> None:
        self.reset()
        filler, refusals = self.folder / "usb/filler", 0
        filler.write_bytes(bytes(shutil.disk_usage(filler.parent).free - (16 << 10)))
        while (done := simarc(self.folder / "archive", *self.arguments)).returncode:
            assert "need at least" in done.stderr, done.stderr
            assert_same(read_tree(self.to), self.old, "after a refusal")
            os.truncate(filler, filler.stat().st_size - (64 << 10))
            refusals += 1
        filler.unlink()
        assert refusals
        assert_same(read_tree(self.to), self.new, "once there was room")
        print(f"A full drive stops {refusals} copies before they write anything")


def check_copies(folder: Path, *, is_full: bool) -> None:
    archive = folder / "archive"
    with mounted(exfat(folder / "usb.img", "16M", "4K")):
        simarc_ok(archive, "import", CRAWLS[0])
        first = Copying(folder, {})
        first.sweep("a first copy", is_full=is_full)
        simarc_ok(archive, "import", CRAWLS[1])
        update = Copying(folder, first.new)
        update.sweep("updating a copy", is_full=is_full)
        update.check_lost_write()
        update.check_full_drive()
        simarc_ok(archive, *AMEND, "--remove", "terms")
        removal = Copying(folder, update.new)
        removal.sweep("copying a removal", is_full=is_full)
        assert any("terms" in path for path in update.new)
        assert not any("terms" in path for path in removal.new)
        removal.check_overtaken(*AMEND, "--redact", "Example Ferries")


def check_half_an_import(folder: Path) -> None:
    """An import that was killed is on the copy whole if it had committed, and else not at all."""
    simarc_ok(folder / "archive", "import", CRAWLS[0])
    work = ArchiveWork.of(read_tree(folder / "archive"), "import", CRAWLS[1])
    renames = [call for call in work.trace(work.old) if call.name.startswith("rename")]
    for ending, count in (("/tmp/commit", 1), ("-snapshot.json", 2)):
        call = [call for call in renames if call.paths[-1].endswith(ending)][-1]
        write_tree(source := folder / f"source{count}", killed_before(work, call))
        simarc_ok(source, "copy", "--to", to := folder / f"copy{count}")
        assert not simarc_ok(to, "verify", "--json").stdout
        assert len(simarc_ok(to, "list", "--json").stdout.splitlines()) == count
    print("A copy has an interrupted import whole or not at all")


def check_rivals(folder: Path) -> None:
    """While a copy stands still, a second is turned away, and an import goes ahead."""
    archive, arguments = folder / "archive", ["copy", "--to", str(folder / "usb")]
    simarc_ok(archive, "import", CRAWLS[0])
    calls = strace.trace(folder, arguments)
    write = next(it for it in calls if it.name == "write" and it.paths[0].startswith("usb/"))
    shutil.rmtree(folder / "usb")
    with strace.paused(folder, write, arguments):
        assert "another simarc is writing" in simarc(archive, *arguments).stderr
        simarc_ok(archive, "import", CRAWLS[1])
    assert not simarc_ok(folder / "usb", "verify", "--json").stdout
    assert len(simarc_ok(folder / "usb", "list", "--json").stdout.splitlines()) == 2
    print("A copy catches up with an import that comes between, and turns a second copy away")


def check_bag(folder: Path) -> None:
    archive, bag = folder / "archive", folder / "bag"
    for crawl in CRAWLS[:2]:
        simarc_ok(archive, "import", crawl)
        simarc_ok(archive, "settings", "title=Våra villkor: 100%", "creator=Stadsarkivet")
        simarc_ok(archive, "copy", "--to", bag, "--bag")
        run("bagit.py", "--validate", bag)
    (bag / "data/index.html").write_bytes((bag / "data/index.html").read_bytes().upper())
    done = subprocess.run(["bagit.py", "--validate", bag], capture_output=True, check=False)
    assert done.returncode == 1 and b"data/index.html" in done.stderr, done.stderr
    print("bagit accepts a new bag and an updated one, and rejects one that was altered")
