"""Finds in a trace what a loss of power could undo.

A kill keeps the system's cache, so no kill can show that a flush is missing.
"""

import re
from collections.abc import Iterator
from os.path import dirname

from tests.support.strace import FLUSHES, Call

STAGED = re.compile(r"archive/[^/]+/\.sim/tmp(/|$)")
RECORD = re.compile(r"archive/[^/]+/(\.sim/)?\d+")
#: The empty folders and the lock that an import begins with.
PREPARATION = re.compile(r"archive(/[^/.][^/]*(/\.sim(/lock)?)?)?")
COMMIT = re.compile(r"archive/[^/]+/\.sim/tmp/commit")
LOG = re.compile(r"archive/[^/]+/\.sim/amendments/\d+\.json")
JOURNAL = "the journal's name"


def breaches(calls: list[Call], *, is_recovery: bool = False) -> Iterator[str]:
    """Holds the calls of one import, or of its recovery, to rules W2 to W5 of the format."""
    # Files whose content, and folders whose names, may be only in the cache.
    cached = {JOURNAL} if is_recovery else set()
    is_committed, is_whole, is_done = is_recovery, False, False
    for call in calls:
        path, target = call.paths[0], call.paths[-1]
        # A lock, or the root's folder for one, is made again if it is lost.
        is_for_lock = target.endswith("/lock") or (call.name, target) == ("mkdir", "archive/.sim")
        if call.has_failed or not target.startswith("archive") or is_for_lock:
            continue
        if call.name in FLUSHES:
            flushed = {path, JOURNAL} if path.endswith("/.sim/tmp") else {path}
            cached = set() if call.name == "syncfs" else cached - flushed
        if not call.is_change:
            continue

        is_rename = call.name.startswith("rename")
        if target.endswith("/.sim/tmp/commit"):
            late = cached - {dirname(path)} if is_rename else cached
            yield from (f"{each} is not flushed before {call}" for each in late)
            is_committed, is_done, cached = True, not is_rename, {JOURNAL}
            continue
        if JOURNAL in cached:
            yield f"{JOURNAL} is not flushed before {call}"
        if STAGED.match(target):
            if is_done:
                continue
        elif not is_committed and (is_rename or not PREPARATION.fullmatch(target)):
            yield f"{call} comes before the commit"
        elif is_rename and path in cached:
            yield f"{path} is not flushed before {call}"
        elif RECORD.match(target) and (is_whole or not is_rename):
            yield f"{call} changes a record that readers can see"
        elif is_rename and not is_whole and not RECORD.match(target):
            yield f"{call} comes before the record is whole"
        is_whole |= is_rename and target.endswith("-snapshot.json")
        cached |= {path} if "write" in call.name else {dirname(each) for each in call.paths}
    if not is_done:
        yield "there was no commit"
    # That folder has only copies of the specification, and the draft of a file of the root.
    yield from (f"{each} is never flushed" for each in cached - {"archive/.sim"})


def step_of(call: Call) -> str | None:
    """Which step of an amendment a call belongs to, if it is one whose place matters."""
    path, target = call.paths[0], call.paths[-1]
    if call.has_failed or target.endswith("/lock"):
        return None
    if call.name in FLUSHES:
        is_for_commit = path.count("/") == 3 and path.endswith("/.sim/tmp")
        return "flush" if call.name == "syncfs" else "flush-commit" if is_for_commit else None
    if not call.name.startswith("rename"):
        if call.is_change and COMMIT.fullmatch(path):
            return "end"
        is_draft = call.is_change and STAGED.match(path) and not path.endswith("/tmp/commit.new")
        return "stage" if is_draft else None
    if COMMIT.fullmatch(target):
        return "commit"
    if LOG.fullmatch(target):
        return "log"
    if STAGED.match(path):
        return "stage" if STAGED.match(target) else "in"
    return "root" if path == "archive/.sim/new" else "out"


def is_swapped_in_order(calls: list[Call]) -> bool:
    """Holds the calls of one amendment to rule A6 of the format."""
    steps = "".join(f"{step} " for step in map(step_of, calls) if step)
    order = (
        "(stage |flush )*flush commit flush-commit log (stage |out )+flush "
        "(in )+flush end flush-commit (stage |root )*"
    )
    return bool(re.fullmatch(order, steps))
