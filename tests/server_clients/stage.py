"""A scratch folder with an archive, a server, and live sites on loopback that only it can reach."""

import http.server
import os
import ssl
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

SIMARC = str(Path(os.environ["SIMARC"]).resolve())
PROJECT = Path(__file__).parents[2]
SITE = "www.example.test"
PATIENCE_SECONDS = 120

Pages = dict[str, tuple[dict[str, str], bytes]]


def typed(media_type: str, body: str, **headers: str) -> tuple[dict[str, str], bytes]:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return {"Content-Type": media_type, **named}, body.encode()


class Stage(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # No proxy, trusted authority or archive of the person who runs the tests.
        self.environment = {"HOME": str(self.folder), "PATH": os.environ["PATH"]}

    def command(self, *words: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            words,
            check=False,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        self.assertEqual(done.returncode, 0, f"{words}: {done.stderr}")
        return done

    def import_crawl(self, day: str, pages: Pages) -> None:
        with (self.folder / f"{day}.warc").open("wb") as warc:
            for number, (url, (headers, body)) in enumerate(pages.items()):
                fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
                block = f"HTTP/1.1 200 OK\r\n{fields}\r\n".encode() + body
                head = (
                    f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
                    f"WARC-Date: {day}T10:00:00Z\r\nWARC-Record-ID: <urn:test:{number}>\r\n"
                    f"Content-Type: application/http\r\nContent-Length: {len(block)}\r\n\r\n"
                )
                warc.write(head.encode() + block + b"\r\n\r\n")
        self.command(SIMARC, "import", f"{day}.warc")

    def serve(self, *flags: str) -> str:
        """Starts the server, and returns its address."""
        listen = [] if "--listen" in flags else ["--listen", "127.0.0.1:0"]
        words = [SIMARC, "serve", "--quiet", *listen, *flags]
        self.server = subprocess.Popen(
            words, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, text=True
        )
        self.enterContext(self.server)
        self.addCleanup(self.server.kill)
        assert self.server.stdout
        address = str(self.server.stdout.readline()).strip()
        self.assertRegex(address, "^http://", words)
        return address

    def stop(self) -> None:
        self.server.terminate()
        self.assertEqual(self.server.wait(PATIENCE_SECONDS), 0)

    def trust(self, authority: Path) -> None:
        """Has Chromium trust the proxy's authority, as its settings page would."""
        store = self.folder / ".pki/nssdb"
        store.mkdir(parents=True)
        certutil = ("certutil", "-d", f"sql:{store}")
        self.command(*certutil, "-N", "--empty-password")
        self.command(
            *certutil, "-A", "-t", "C,,", "-n", "simarc", "-i", f"{authority}/simarc-ca.pem"
        )

    def start_origin(self, pages: Pages, site: str = SITE) -> list[str]:
        """Serves `pages` by path over HTTPS, and returns the flags that send every host there.

        Its certificate is for `site` alone, from the authority in origin-ca.pem. The heads of its
        requests are kept in `self.requests`.
        """
        requests: list[str] = []
        self.requests = requests

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self) -> None:
                requests.append(f"{self.path}\n{self.headers}")
                headers, body = pages.get(self.path, ({}, b""))
                self.send_response_only(200 if self.path in pages else 404)
                for name, value in {**headers, "Content-Length": str(len(body))}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        new = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 2"
        self.command(*f"{new} -subj /CN=test -keyout origin-ca.key -out origin-ca.pem".split())
        self.command(
            *f"{new} -subj /CN={site} -keyout origin.key -out origin.pem".split(),
            *("-CA", "origin-ca.pem", "-CAkey", "origin-ca.key"),
            *("-addext", f"subjectAltName=DNS:{site}", "-addext", "basicConstraints=CA:FALSE"),
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.folder / "origin.pem", self.folder / "origin.key")
        origin = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        origin.socket = tls.wrap_socket(origin.socket, server_side=True)
        threading.Thread(target=origin.serve_forever, daemon=True).start()
        self.addCleanup(origin.shutdown)
        return ["--connect-to", f"::127.0.0.1:{origin.server_port}"]
