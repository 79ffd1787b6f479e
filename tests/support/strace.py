"""Lists the file-system calls that simarc makes, and makes any one of them go wrong."""

import os
import re
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .manual import SIMARC

PATIENCE = 300
CHANGES = re.compile(
    r"p?write|mkdir|rename|unlink|rmdir|creat$|f?truncate|fallocate|copy_file|send|(sym)?link"
)
FLUSHES = {"syncfs", "fsync", "fdatasync"}
#: These are not the drive's business, or their errors say nothing that a flush would not.
PASSED_OVER = {"execve", "close", "fcntl", "ioctl", "mmap", "poll"}
#: The spool's files have no name, and are told apart only by the order of their calls.
NAMELESS = re.compile(r"#\d+$")


@dataclass(frozen=True)
class Call:
    name: str
    #: What it acts on, from the folder that simarc ran in. The first is what strace can match.
    paths: tuple[str, ...]
    #: Which it is, from 1, of its thread's calls with this name and first path.
    number: int
    is_change: bool
    has_failed: bool

    def __str__(self) -> str:
        return f"{self.name} no. {self.number} of {' and '.join(self.paths)}"


def command(folder: Path, options: list[str], arguments: list[str]) -> list[str]:
    """`folder` has the `archive`, and is where the spool and the log go."""
    return [
        *("strace", "-f", "-y", "-qq", "-s0", "-o", str(folder / "log"), "-E", f"TMPDIR={folder}"),
        # Calls are numbered for each thread, so the work must fall to the same ones each time.
        *("-E", "RAYON_NUM_THREADS=1"),
        *(*options, SIMARC, *arguments, "--archive", str(folder / "archive")),
    ]


def trace(folder: Path, arguments: list[str]) -> list[Call]:
    traced = command(folder, ["--trace=%file,%desc"], arguments)
    done = subprocess.run(traced, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    calls = []
    counts: Counter[tuple[str, str, str]] = Counter()
    for line in (folder / "log").read_text().splitlines():
        if not (found := re.match(r"(\d+) +(\w+)\((.*?)(?:\) += (-?)|<unfinished)", line)):
            continue
        thread, name, parameters, failure = found.groups()
        named = re.findall(rf'[<"]({re.escape(str(folder))}(?:/[^>"]*)?)[>"]', parameters)
        paths = [NAMELESS.sub("#", os.path.relpath(path, folder)) for path in named]
        # strace does not match the target of a plain rename.
        matched = paths[:1] if name == "rename" else paths
        counts.update((thread, name, path) for path in {*matched, "#"})
        if paths and name not in PASSED_OVER:
            creates = name.startswith("open") and re.search("O_CREAT|O_TMPFILE", parameters)
            is_change = bool(creates or CHANGES.match(name))
            number = counts[thread, name, paths[0]]
            calls.append(Call(name, tuple(paths), number, is_change, bool(failure)))
    return calls


def injection(folder: Path, call: Call, fault: str, *, lasts: bool = False) -> list[str]:
    """The options that bring `fault`, such as `error=EIO` or `signal=KILL`, on `call`.

    strace counts calls for each thread apart, so the path is what singles one out.
    """
    when = f"{call.number}{'+' if lasts else ''}"
    only = [] if call.paths[0] == "#" else ["-P", str(folder / call.paths[0])]
    # It spares the other calls their stop, but no signal is delivered with it.
    quick = ["--seccomp-bpf"] if fault.startswith("error") else []
    return [*quick, *only, f"--trace={call.name}", f"--inject={call.name}:{fault}:when={when}"]


def was_injected(folder: Path) -> bool:
    """Where two threads make the same call, the fault meets only the earlier."""
    met = rf"{re.escape(str(folder))}.*\(INJECTED\)|resumed>.*\(INJECTED\)|killed by SIG"
    return bool(re.search(met, (folder / "log").read_text()))


@contextmanager
def paused(folder: Path, call: Call, arguments: list[str]) -> Iterator[None]:
    """Holds simarc still just after `call`. It then goes on, and must succeed."""
    log, deadline = folder / "log", time.monotonic() + PATIENCE
    log.write_text("")
    held = command(folder, injection(folder, call, "signal=STOP"), arguments)
    with subprocess.Popen(held, stdout=subprocess.DEVNULL) as tracer:
        while not (stop := re.search(r"(\d+) +--- stopped by SIGSTOP", log.read_text())):
            assert tracer.poll() is None and time.monotonic() < deadline, f"no stop at {call}"
            time.sleep(0.01)
        try:
            yield
        finally:
            os.kill(int(stop[1]), signal.SIGCONT)
    assert tracer.returncode == 0, f"it failed after a pause at {call}"
