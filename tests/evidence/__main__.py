"""Follows docs/evidence.md and an archive's README.txt, and sees each check pass and then fail."""

import argparse
import os
import re
import shlex
import shutil
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from tests.support.manual import PROJECT, blocks, shell, succeed

AUTHORITY = """
[tsa]
default_tsa = test
[test]
serial = serial
signer_cert = authority.pem
signer_key = authority.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
"""
MAKE_AUTHORITY = """
openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj '/CN=Test authority' \
    -addext extendedKeyUsage=critical,timeStamping -keyout authority.key -out authority.pem
"""


def serve_timestamps(folder: Path) -> HTTPServer:
    """A timestamp authority on this machine, which speaks RFC 3161 over HTTP."""
    (folder / "authority.conf").write_text(AUTHORITY)
    succeed(MAKE_AUTHORITY, folder)

    class Authority(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            assert self.headers["Content-Type"] == "application/timestamp-query"
            (folder / "query").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
            succeed("openssl ts -reply -config authority.conf -queryfile query -out reply", folder)
            self.send_response(200)
            self.end_headers()
            self.wfile.write((folder / "reply").read_bytes())

    server = HTTPServer(("127.0.0.1", 0), Authority)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def check_timestamp(folder: Path) -> None:
    os.environ["AUTHORITY"] = f"http://127.0.0.1:{serve_timestamps(folder).server_port}/"
    os.environ["no_proxy"] = "127.0.0.1"
    output = succeed("".join(blocks("evidence.md", "sh", "bash")), folder)
    assert "Verification: OK" in output and "Time stamp: " in output, output
    assert 'Good "simarc" signature for archivist@example.com' in output, output
    (folder / "seal.txt").write_text("0" * 64)
    (signed,) = (block for block in blocks("evidence.md", "bash") if "-Y verify" in block)
    assert shell(signed.splitlines()[0], folder).returncode != 0
    assert "Verification: FAILED" in shell(blocks("evidence.md", "bash")[-1], folder).stdout
    print("A signature and a timestamp vouch for the seal, and for no other")


def check_readme(archive: Path, powershell: str | None) -> None:
    text = (archive / "README.txt").read_text()
    steps = re.findall(r"^   (Linux|macOS|Windows).*\n\n((?:    .*\n)+)", text, re.MULTILINE)
    assert len(steps) == 5, steps
    site = archive / "www.example.com"
    listed = succeed(f"simarc list --json --archive {shlex.quote(str(archive))}", site)
    seals = re.findall(r'"seal":"(\w+)"', listed)
    page = next(site.glob("*/about.html"))
    sound = page.read_bytes()
    for system, commands in steps:
        if system == "Windows" and not powershell:
            continue
        if system == "Windows":
            commands = shlex.join([str(powershell), "-NoProfile", "-Command", commands])
        output = succeed(commands, site)
        if "previous_seal" in commands:
            found = re.findall(r"[0-9a-f]{64}", output.lower())
            assert found == seals + seals[:-1] and len(seals) == 5, output
            print(f"The README's commands for {system} show the chain")
            continue
        assert not output, output
        page.write_bytes(sound + b" ")
        output = shell(commands, site).stdout
        assert "FAILED" in output and "about.html" in output and output.count("\n") == 1, output
        page.write_bytes(sound)
        print(f"The README's commands for {system} find an edited file")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--powershell", metavar="PWSH", help="also run the commands for Windows")
    powershell = parser.parse_args().powershell
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(PROJECT / "testdata/example", folder / "crawls")
        check_timestamp(folder)
        check_readme(folder / "archive", powershell)


if __name__ == "__main__":
    main()
