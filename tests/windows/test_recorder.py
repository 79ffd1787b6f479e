"""Records a loopback site through the proxy."""

import http.client
import json
import shutil
import signal
import ssl
import subprocess
from urllib.parse import urlsplit

from .systems import PAGES, PATIENCE_SECONDS, BothSystems, System

HOST = "live.example.test"


class Recorder(BothSystems):
    def setUp(self) -> None:
        super().setUp()
        origin = f"::127.0.0.1:{self.start_origin()}"
        self.record = ["serve", "--record", "--listen", "0", "--connect-to", origin]

    def start(self, system: System, *flags: str) -> tuple[subprocess.Popen[str], str]:
        """The server, and its address."""
        server = self.enterContext(system.start(*self.record, *flags))
        self.addCleanup(server.kill)
        assert server.stdout
        address = server.stdout.readline().strip()
        self.assertRegex(address, "^http://127.0.0.1:")
        return server, urlsplit(address).netloc

    def browse(self, proxy: str) -> None:
        for path in PAGES:
            connection = http.client.HTTPConnection(proxy, timeout=PATIENCE_SECONDS)
            connection.request("GET", f"http://{HOST}{path}")
            self.assertIn(PAGES[path][-12:], connection.getresponse().read())
            connection.close()

    def press_ctrl_c(self, server: subprocess.Popen[str]) -> str:
        server.send_signal(signal.SIGINT)
        printed = "".join(server.communicate(timeout=PATIENCE_SECONDS))
        self.assertEqual(server.returncode, 0, printed)
        return printed

    def test_ctrl_c_imports_what_was_recorded(self) -> None:
        recorded = []
        for system in self.systems:
            server, proxy = self.start(system)
            self.browse(proxy)
            self.assertIn("another simarc is recording", system.run(*self.record, status=1))
            self.assertIn(HOST, self.press_ctrl_c(server))
            system.run("verify")
            rows = map(json.loads, system.run("list", "--at", "latest", "--json").splitlines())
            recorded.append({row["url"]: row["sha256"] for row in rows})
        self.assertEqual(recorded[0].keys(), {f"http://{HOST}{path}" for path in PAGES})
        self.assertEqual(recorded[0], recorded[1])

    def test_the_journal_of_a_killed_recorder_gives_the_same_archive(self) -> None:
        """Two recordings differ in their times, so both systems import that of Windows."""
        server, proxy = self.start(self.windows)
        self.browse(proxy)
        server.kill()
        server.wait()
        shutil.copytree(self.windows.folder / "archive", self.linux.folder / "archive")
        for system in self.systems:
            self.press_ctrl_c(self.start(system)[0])
        self.assertIn(f"{HOST}: intact", self.both("verify"))

    def test_https_from_the_past(self) -> None:
        self.windows.run("import", "crawls/2019-03-04.warc")
        server, proxy = self.start(
            self.windows, "--ca", "ключи/ca", "--beside-crawls", "--at", "2019"
        )
        trust = ssl.create_default_context(cafile=self.windows.folder / "ключи/ca/simarc-ca.pem")
        connection = http.client.HTTPSConnection(proxy, timeout=PATIENCE_SECONDS, context=trust)
        connection.set_tunnel("www.example.com")
        connection.request("GET", "/terms.html")
        self.assertIn(b"within 14 days", connection.getresponse().read())
        connection.close()
        self.assertIn(r"ключи\ca\simarc-ca.pem", self.press_ctrl_c(server))
