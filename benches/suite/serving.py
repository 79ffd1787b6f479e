"""The server: replay against pywb, the cost of recording, and many clients during an import.

The load comes from wrk, which shares the machine. So each rate is also given for a second of the
server's own CPU time, which does not favour the server that can use more cores.
"""

import hashlib
import http.client
import http.server
import json
import os
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .bench import Bench, Word, report

SITE = "postgresql"
SECONDS = 5
CONNECTIONS = 32
CROWD = 200
RECORDED = 2000
SMALL_BODY = b"x" * 1000


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Load:
    requests: int
    errors: int
    seconds: float
    slowest_ms: float


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(port: int, *command: Word, cwd: Path | None = None) -> Iterator[Server]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=cwd, stdout=quiet, stderr=quiet) as process:
        try:
            while not is_listening(port):
                if process.poll() is not None:
                    sys.exit(f"failed: {' '.join(map(str, command))}")
                time.sleep(0.05)
            yield Server(process.pid, port)
        finally:
            process.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def simarc(bench: Bench, archive: Path, *flags: str) -> Iterator[Server]:
    port = free_port()
    command: list[Word] = [bench.simarc, "--archive", archive, "serve", "--listen", str(port)]
    with serving(port, *command, *flags) as server:
        yield server


@contextmanager
def pywb(bench: Bench, crawl: Path) -> Iterator[Server]:
    tools, folder, port = (
        bench.tools("pywb", "pywb", "setuptools<81"),
        bench.empty("pywb"),
        free_port(),
    )
    for step in (["init", "web"], ["add", "web", str(crawl)]):
        subprocess.run([tools / "wb-manager", *step], cwd=folder, capture_output=True, check=True)
    with serving(port, tools / "wayback", "-b", "127.0.0.1", "-p", str(port), cwd=folder) as server:
        yield server


def get(connection: http.client.HTTPConnection, target: str) -> tuple[bytes, str | None]:
    """The body and the Location of an answer that must be no error."""
    connection.request("GET", target)
    answer = connection.getresponse()
    if answer.status >= 400:
        sys.exit(f"{target} answered {answer.status}")
    return answer.read(), answer.getheader("Location")


def check_originals(server: Server, digests: dict[str, str]) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    for target, digest in digests.items():
        if hashlib.sha256(get(connection, target)[0]).hexdigest() != digest:
            sys.exit(f"{target} gave the wrong bytes")


def with_redirects(server: Server, targets: Sequence[str]) -> list[str]:
    """Every request that a browser would make for these."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    return [step for target in targets for step in (target, get(connection, target)[1]) if step]


def start_load(
    bench: Bench, server: Server, targets: Sequence[str], connections: int, seconds: int
) -> subprocess.Popen[str]:
    listed = bench.work / "targets.txt"
    listed.write_text("".join(f"{target}\n" for target in targets))
    script = Path(__file__).with_name("load.lua")
    flags = ["-t1", f"-c{connections}", f"-d{seconds}", "--timeout=10", f"--script={script}"]
    command = ["wrk", *flags, f"http://127.0.0.1:{server.port}", "--", str(listed)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def outcome(wrk: subprocess.Popen[str]) -> Load:
    return Load(**json.loads(wrk.communicate()[0].splitlines()[-1]))


def rates(bench: Bench, server: Server, targets: Sequence[str], files: int) -> tuple[float, float]:
    """Files a second, and for a second of the server's CPU time. `targets` fetch `files` files."""
    by_clock, by_cpu = [], []
    for _ in range(bench.rounds):
        before = server.cpu_seconds()
        load = outcome(start_load(bench, server, targets, CONNECTIONS, SECONDS))
        if load.errors:
            sys.exit(f"{load.errors} errors from the server of {targets[0]}")
        fetched = load.requests * files / len(targets)
        by_clock.append(fetched / load.seconds)
        by_cpu.append(fetched / (server.cpu_seconds() - before))
    return statistics.median(by_clock), statistics.median(by_cpu)


def measure_replay(bench: Bench, archive: Path, crawl: Path) -> None:
    files = bench.rows(archive, "list", "--at", "latest")
    originals = {f"/web/2100id_/{file['url']}": file["sha256"] for file in files}
    measured = []
    # pywb calls the rewritten form mp_, and simarc takes that for its stored file.
    rewritten = [target.replace("id_", "mp_", 1) for target in originals]
    for started in (simarc(bench, archive), pywb(bench, crawl)):
        with started as server:
            check_originals(server, originals)
            forms = (list(originals), with_redirects(server, rewritten))
            measured.append([rates(bench, server, targets, len(files)) for targets in forms])
    for form, ours, theirs in zip(("original", "rewritten"), *measured, strict=True):
        report(
            f"Replay of `{SITE}` 1, {form} files, against pywb",
            f"{ours[0] / theirs[0]:.0f}× ({ours[0]:,.0f} and {theirs[0]:,.0f} a second); "
            f"{ours[1] / theirs[1]:.0f}× for the same CPU time",
        )


def measure_crowd(bench: Bench, archive: Path) -> None:
    """The import changes the very site that is being read, and adds a large one."""
    date = bench.rows(archive, "list")[0]["id"]
    files = bench.rows(archive, "list", "--at", str(date))
    originals = {f"/web/{date}id_/{file['url']}": file["sha256"] for file in files}
    crawls = [bench.crawl(*crawl) / "crawl.warc.gz" for crawl in ((SITE, 2), ("rust-docs", 1))]
    with simarc(bench, archive) as server:
        wrk = start_load(bench, server, list(originals), CROWD, 3600)
        try:
            bench.time_simarc(archive, "import", *crawls)
        finally:
            wrk.send_signal(signal.SIGINT)
        load = outcome(wrk)
        check_originals(server, originals)
    report(
        f"{CROWD} clients during an import",
        f"{load.errors} errors in {load.requests:,} requests; the slowest took "
        f"{load.slowest_ms:.0f} ms",
    )


class SmallAnswers(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: {len(SMALL_BODY)}"
        self.wfile.write(f"{head}\r\n\r\n".encode() + SMALL_BODY)


def measure_recording(bench: Bench) -> None:
    archive = bench.empty("recordings")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), SmallAnswers) as origin:
        threading.Thread(target=origin.serve_forever, daemon=True).start()
        everywhere = f"::127.0.0.1:{origin.server_port}"
        with simarc(bench, archive, "--record", "--connect-to", everywhere) as recorder:
            ports = (origin.server_port, recorder.port)
            routes = [http.client.HTTPConnection("127.0.0.1", port) for port in ports]
            added = []
            for number in range(RECORDED):
                direct, recorded = (timed(route, f"http://a.test/{number}") for route in routes)
                added.append((recorded - direct) * 1000)
        origin.shutdown()
    if len(bench.rows(archive, "list", "--at", "latest")) != RECORDED:
        sys.exit("not every answer was recorded")
    median, worst = statistics.median(added), statistics.quantiles(added, n=100)[-1]
    report(
        "Time that recording adds to a response of 1 kB",
        f"{median:.2f} ms; {worst:.2f} ms at the 99th percentile",
    )


def timed(connection: http.client.HTTPConnection, url: str) -> float:
    started = time.perf_counter()
    get(connection, url)
    return time.perf_counter() - started


def measure(bench: Bench) -> None:
    if not shutil.which("wrk"):
        sys.exit("The server's benchmark needs wrk, which Debian has in a package of that name.")
    archive, crawl = bench.work / "archive", bench.crawl(SITE, 1) / "crawl.warc.gz"
    bench.time_simarc(archive, "import", crawl)
    measure_replay(bench, archive, crawl)
    measure_recording(bench)
    measure_crowd(bench, archive)
