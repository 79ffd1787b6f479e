"""What every part of the benchmark needs: running commands, timing them and reporting."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Word = str | Path


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_mb:.0f} MB"


def median(timings: Sequence[Timing]) -> Timing:
    """The median times, and the highest peak."""
    return Timing(
        statistics.median(timing.seconds for timing in timings),
        statistics.median(timing.cpu_seconds for timing in timings),
        max(timing.peak_mb for timing in timings),
    )


def report(work: str, measured: str) -> None:
    print(f"| {work} | {measured} |", flush=True)


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@dataclass(frozen=True)
class Bench:
    simarc: Path
    cache: Path
    work: Path
    """An empty folder, which is removed afterwards."""
    rounds: int

    def crawl(self, site: str, version: int) -> Path:
        """The folder of a real crawl, with the served files in site/ and a crawl.warc.gz."""
        folder = self.cache / "crawls" / site / str(version)
        if not (folder / "crawl.warc.gz").exists():
            sys.exit(f"{folder} holds no crawl. See docs/performance.md for how to make it.")
        return folder

    def tools(self, name: str, *requirements: str) -> Path:
        """The bin folder of a Python environment of this name, installed if need be."""
        programs = self.cache / name / "bin"
        if not (programs / "pip").exists():
            subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        install = ["install", "--quiet", "--disable-pip-version-check", *requirements]
        subprocess.run([programs / "pip", *install], check=True)
        return programs

    def empty(self, name: str) -> Path:
        folder = self.work / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    def time(self, *command: Word, cwd: Path | None = None) -> Timing:
        """Runs a command that must succeed. Its temporary files go where its output does."""
        environment = os.environ | {"TMPDIR": str(self.work)}
        started = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, env=environment, cwd=cwd
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if status != 0:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)

    def time_simarc(self, archive: Path, *args: Word) -> Timing:
        return self.time(self.simarc, "--quiet", "--archive", archive, *args)

    def rows(self, archive: Path, *args: str) -> list[dict[str, Any]]:
        """What a command prints with --json."""
        command: list[Word] = [self.simarc, "--archive", archive, "--json", *args]
        return [json.loads(line) for line in subprocess.check_output(command).splitlines()]

    def milliseconds(self, archive: Path, *args: Word) -> float:
        """The median time of a quick command."""
        return median([self.time_simarc(archive, *args) for _ in range(11)]).seconds * 1000

    def report_lookups(self, where: str, archive: Path, url: str) -> None:
        commands = ("cat", "locate", "history")
        times = ", ".join(f"{self.milliseconds(archive, name, url):.0f}" for name in commands)
        report(f"`cat`, `locate`, `history` in {where}", f"{times} ms")
