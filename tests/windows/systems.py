"""Two folders with the same crawls: one for simarc on Linux, and one for simarc.exe under Wine."""

import http.server
import os
import re
import shutil
import subprocess
import tempfile
import threading
import unittest
from dataclasses import dataclass
from pathlib import Path

from tests.support.manual import PROJECT, SIMARC
from tests.support.trees import assert_same, read_tree

BUILD = Path(os.environ["WINDOWS_BUILD"])
TARGET = "x86_64-pc-windows-gnu"
EXE = BUILD / TARGET / "debug/simarc.exe"
SITE = "www.example.com"
PATIENCE_SECONDS = 300
#: What the loopback site serves. Windows takes few of these as names of files.
PAGES = {
    f"/{name}": f"<!doctype html><meta charset=utf-8><p>Страница {number}\r\n".encode()
    for number, name in enumerate(
        ["a.html", "A.html", "con.html", "aux/nul.html", "list?page=2", "%D0%96%D1%83%D0%BA.html"]
    )
}
PAGES["/"] = "".join(f'<a href="{path}">link</a>\n' for path in PAGES).encode()


@dataclass
class System:
    program: list[str]
    folder: Path

    def start(self, *words: str) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        environment = {key: own for key, own in os.environ.items() if key != "SIMARC_ARCHIVE"}
        return subprocess.Popen(
            [*self.program, *words],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
        )

    def run(self, *words: str, status: int = 0) -> str:
        """What the command prints, on both streams."""
        process = self.start(*words)
        try:
            printed = "".join(process.communicate(timeout=PATIENCE_SECONDS))
        finally:
            process.kill()
        assert process.returncode == status, f"{words}: status {process.returncode}\n{printed}"
        return printed


class Origin(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        body = PAGES.get(re.sub("%..", lambda escape: escape[0].upper(), self.path), b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class BothSystems(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.linux = System([SIMARC], self.scratch / "linux/Архив сайта 資料")
        self.windows = System(["wine", str(EXE)], self.scratch / "windows/Архив сайта 資料")
        self.systems = (self.linux, self.windows)
        self.give(PROJECT / "testdata/example", "crawls")

    def give(self, source: Path, name: str) -> None:
        for system in self.systems:
            shutil.copytree(source, system.folder / name)

    def start_origin(self) -> int:
        """Returns the port."""
        origin = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Origin))
        threading.Thread(target=origin.serve_forever).start()
        self.addCleanup(origin.shutdown)
        return origin.server_port

    def both(self, *words: str, status: int = 0) -> str:
        """Runs a command on each. They must write the same, and say the same but for separators."""
        linux, windows = (system.run(*words, status=status) for system in self.systems)
        self.assert_same_files(str(words))
        self.assert_no_mixed_paths(windows)
        plain = re.sub(r"\\+", "/", windows).replace(f"Z:{self.windows.folder}", "HERE")
        self.assertEqual(plain, re.sub(r"\\+", "/", linux).replace(str(self.linux.folder), "HERE"))
        return windows

    def assert_same_files(self, what: str) -> None:
        assert_same(read_tree(self.windows.folder), read_tree(self.linux.folder), what)

    def assert_no_mixed_paths(self, printed: str) -> None:
        self.assertNotRegex(printed, r'\\\?\\|\\[^\s"]*/|/[^\s"]*\\')
