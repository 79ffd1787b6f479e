"""Exports an archive as WARC, and holds warcio, pywb and a fresh import to what the archive says."""

import argparse
import hashlib
import http.client
import json
import re
import shlex
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from tests.support.manual import SIMARC, blocks, succeed

Row = dict[str, Any]
PATIENCE = 300
#: pywb is asked for no more than about so many new files of each date, and as many unchanged.
MOST_REPLAYED = 100


def rows(archive: Path, *arguments: str) -> list[Row]:
    output = subprocess.check_output(
        [SIMARC, *arguments, "--json", "--quiet", "--archive", archive]
    )
    return [json.loads(line) for line in output.splitlines()]


def files(archive: Path, snapshot: Row) -> list[Row]:
    return rows(archive, "list", "--site", snapshot["site"], "--at", str(snapshot["id"]))


def check_round_trip(archive: Path, snapshots: list[Row], folder: Path) -> None:
    again = folder / "again"
    rows(again, "import", str(folder / "history.warc.gz"), "--no-search")
    assert [row["id"] for row in rows(again, "list")] == [row["id"] for row in snapshots]
    count = 0
    for snapshot in snapshots:
        old, new = (
            [(row["url"], row["type"], row["sha256"]) for row in files(each, snapshot)]
            for each in (archive, again)
        )
        assert old == new, f"at {snapshot['date']}: {set(old) ^ set(new)}"
        count += len(old)
    print(f"Imported again, {count} files over {len(snapshots)} dates are the same")


def wait_for(port: int, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise AssertionError("pywb did not start")


def sample(all_rows: list[Row]) -> list[Row]:
    return all_rows[:: len(all_rows) // MOST_REPLAYED + 1]


def check_replay(archive: Path, snapshots: list[Row], port: int) -> None:
    count = repeats = 0
    for snapshot in snapshots:
        seen = [row for row in files(archive, snapshot) if row["confirmed"]]
        # A GET comes before the POSTs to its URL, and must not be answered with one of theirs.
        pages = list({row["url"]: row for row in reversed(seen)}.values())
        unchanged = [row for row in pages if row["captured"] < snapshot["date"]]
        fresh = [row for row in pages if row["captured"] >= snapshot["date"]]
        repeats += len(sample(unchanged))
        for row in sample(fresh) + sample(unchanged):
            when = re.sub(r"\D", "", max(row["captured"], snapshot["date"]))
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
            connection.request("GET", f"/history/{when}id_/{row['url']}")
            response = connection.getresponse()
            found = (response.status, hashlib.sha256(response.read()).hexdigest())
            assert found == (200, row["sha256"]), f"{row['url']} at {when}: {found}"
            count += 1
    assert repeats, "no revisit record was replayed"
    print(f"pywb replays {count} files exactly, {repeats} of them unchanged since an earlier date")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("site", nargs="?")
    arguments = parser.parse_args()
    archive, only = arguments.archive, ["--site", arguments.site] if arguments.site else []
    snapshots = rows(archive, "list", *only)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    *preparation, serve = blocks("export.md", "bash")[0].replace("8080", str(port)).splitlines()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows(archive, "export", *only, "--to", str(folder / "history.warc.gz"))
        succeed("\n".join(preparation), folder)
        verdicts = succeed("warcio check --verbose history.warc.gz", folder)
        assert "digest pass" in verdicts, "warcio checked no digest"
        print(f"warcio accepts it, and checked {verdicts.count('digest pass')} digests")
        check_round_trip(archive, snapshots, folder)
        command, silence = shlex.split(serve), subprocess.DEVNULL
        with subprocess.Popen(command, cwd=folder, stdout=silence, stderr=silence) as server:
            try:
                wait_for(port, server)
                check_replay(archive, snapshots, port)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
