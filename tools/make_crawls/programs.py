"""Runs other programs, and says what went wrong."""

import os
import shutil
import subprocess
import sys
from collections.abc import Collection, Sequence
from pathlib import Path


class Failure(Exception):
    """Something went wrong that the user should hear about in one message."""


class Unavailable(Failure):
    """The registry would not give a package."""


def say(message: str) -> None:
    print(f"make-crawls: {message}", file=sys.stderr, flush=True)


def require(*programs: str) -> None:
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        raise Failure(f"please install {' and '.join(missing)}")


def run(
    command: Sequence[str],
    cwd: Path | None = None,
    *,
    env: dict[str, str] | None = None,
    ok: Collection[int] = (0,),
    error: type[Failure] = Failure,
) -> str:
    """Run a program and return its output, raising `error` if it fails."""
    require(command[0])
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode not in ok:
        tail = "\n  ".join((done.stdout + done.stderr).strip().splitlines()[-6:])
        raise error(f"`{' '.join(command)}` exited with {done.returncode}:\n  {tail}")
    return done.stdout
