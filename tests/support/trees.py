"""Folders as values, to compare and to put back."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .manual import SIMARC

#: By path, each file's content, and `None` for each folder. Parents come first.
Tree = dict[str, bytes | None]


def read_tree(root: Path) -> Tree:
    tree: Tree = {}
    for folder, _, names in os.walk(root):
        below = folder.removeprefix(str(root)) + "/"
        tree[below] = None
        for name in names:
            with open(f"{folder}/{name}", "rb") as file:
                tree[below + name] = file.read()
    return tree


def write_tree(root: Path, tree: Tree) -> None:
    for path, content in tree.items():
        if content is None:
            os.mkdir(f"{root}{path}")
        else:
            with open(f"{root}{path}", "wb") as file:
                file.write(content)


def assert_same(found: Tree, expected: Tree, what: str) -> None:
    if found != expected:
        paths = sorted({path for path, _ in found.items() ^ expected.items()})
        raise AssertionError(f"{what}: {len(paths)} paths differ, such as {paths[:5]}")


@contextmanager
def scratch(archive: Tree | None = None, within: Path = Path("/dev/shm")) -> Iterator[Path]:
    """A folder, by default in memory, where a flush does not wait for the rest of the machine's files."""
    with tempfile.TemporaryDirectory(dir=within) as name:
        write_tree(Path(name, "archive"), archive or {})
        yield Path(name)


def simarc(archive: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [SIMARC, *arguments, "--archive", archive]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def simarc_ok(archive: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    done = simarc(archive, *arguments)
    assert done.returncode == 0, f"{arguments}: {done.stdout}{done.stderr}"
    return done
