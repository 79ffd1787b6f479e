"""simarc.exe is one file, and a build on Windows would be the same release as one on Linux."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support.manual import PROJECT, SIMARC

from .systems import BUILD, EXE, TARGET, on_windows

#: These come with Windows 10.
SYSTEM_LIBRARIES = {
    "advapi32",
    "api-ms-win-core-synch-l1-2-0",
    "bcrypt",
    "bcryptprimitives",
    "crypt32",
    "kernel32",
    "msvcrt",
    "ntdll",
    "ncrypt",
    "secur32",
    "shlwapi",
    "userenv",
    "ws2_32",
}


def output(*words: str | Path, folder: Path = PROJECT, **variables: str) -> str:
    return subprocess.check_output(words, cwd=folder, env=os.environ | variables, text=True)


class Build(unittest.TestCase):
    def test_no_library_is_needed_beside_it(self) -> None:
        headers = output("x86_64-w64-mingw32-objdump", "--private-headers", EXE).lower()
        needed = set(re.findall(r"dll name: (.+)\.dll", headers))
        self.assertIn("kernel32", needed)
        self.assertEqual(needed - SYSTEM_LIBRARIES, set())

    def test_a_checkout_on_windows_has_the_same_makers_mark(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        checkout, script = scratch / "Мой simarc", scratch / "build.exe"
        as_on_windows = ["-c", "core.autocrlf=true", "-c", "core.eol=crlf"]
        # An index of its own takes in what is not committed yet.
        for command in (["add", "--all"], ["checkout-index", "--all", f"--prefix={checkout}/"]):
            output("git", *as_on_windows, *command, GIT_INDEX_FILE=str(scratch / "index"))
        (checkout / "spec/Thumbs.db").write_text("left by Explorer")

        libraries = ["-L", str(BUILD / TARGET / "debug/deps"), "-L", str(BUILD / "startup")]
        output("rustc", "--edition=2024", "--target", TARGET, *libraries, "-o", script, "build.rs")
        variables = {"OUT_DIR": on_windows(scratch), "CARGO_FEATURE_PDF": "1"}
        printed = output("wine", script, folder=checkout, **variables)
        (mark,) = re.findall(r"SIMARC_MAKER=(\w{32})", printed)
        for program in (EXE, Path(SIMARC)):
            self.assertTrue(mark.encode() in program.read_bytes(), f"{program} has another mark")
