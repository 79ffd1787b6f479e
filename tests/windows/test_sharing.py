"""Locks, files that another program has open, and read-only files."""

import signal
import subprocess
import time

from .systems import BUILD, SITE, BothSystems


class Sharing(BothSystems):
    def test_a_second_import_is_refused_until_the_first_has_ended(self) -> None:
        staging = self.windows.folder / "archive" / SITE / ".sim/tmp"
        with self.windows.start("import", "crawls") as first:
            try:
                while not staging.exists():
                    self.assertIsNone(first.poll(), "the first import was never seen at work")
                    time.sleep(0.001)
                first.send_signal(signal.SIGSTOP)
                refusal = self.windows.run("import", "crawls", status=1)
            finally:
                first.kill()
        self.assertIn(f"another simarc is writing to {SITE}", refusal)
        for system in self.systems:
            system.run("import", "crawls")
        self.assert_same_files("after a killed import")

    def test_a_file_that_is_held_open_only_delays_an_import(self) -> None:
        self.both("import", "crawls/2019-03-04.warc")
        held, pipe = rf"archive\{SITE}\index.html", subprocess.PIPE
        hold = ["wine", str(BUILD / "hold.exe"), held]
        with subprocess.Popen(hold, cwd=self.windows.folder, stdin=pipe, stdout=pipe) as scanner:
            assert scanner.stdout
            self.assertEqual(scanner.stdout.readline().strip(), b"held")
            failure = self.windows.run("import", "crawls/2020-04-06.warc", status=1)
        self.assertIn(f"cannot write {held}", failure)
        self.assertIn("Close any program that has it open", failure)
        self.linux.run("import", "crawls/2020-04-06.warc")
        for system in self.systems:
            system.run("reindex")
        self.assert_same_files("after the file was closed")

    def test_read_only_files_are_replaced_and_removed(self) -> None:
        self.both("import", "crawls/2019-03-04.warc", "crawls/2020-04-06.warc")
        self.both("copy", "--to", "copy")
        for path in self.windows.folder.rglob("*"):
            if path.is_file() and path.name != "lock":
                path.chmod(0o444)
        self.both("amend", "--drop", "2020", "--reason", "A trial")
        self.both("copy", "--to", "copy")
