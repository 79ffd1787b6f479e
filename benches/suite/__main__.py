"""Measures simarc, and prints a Markdown table."""

import argparse
import os
import tempfile
from pathlib import Path

from . import importing, memory, migrating, peers, scaling, searching, serving
from .bench import Bench

PARTS = {
    "import": importing.measure,
    "peers": peers.measure,
    "urls": scaling.measure_urls,
    "memory": memory.measure,
    "hosts": scaling.measure_hosts,
    "days": scaling.measure_days,
    "files": scaling.measure_files,
    "changes": scaling.measure_changes,
    "cluster": migrating.measure,
    "search": searching.measure,
    "serve": serving.measure,
}


def main() -> None:
    cache = Path(os.environ.get("CACHE", Path.home() / ".cache" / "simarc"))
    parser = argparse.ArgumentParser(prog="cargo bench --", description=__doc__)
    parser.add_argument("simarc", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=PARTS, action="append", help="run only this part")
    parser.add_argument("--work", type=Path, default="/dev/shm", help="where to write archives")
    parser.add_argument("--cache", type=Path, default=cache, help="holds crawls/ and other tools")
    parser.add_argument("--rounds", type=int, default=3, help="runs of which to take the median")
    args = parser.parse_args()

    print("| Work | Measured |\n|---|---|")
    for part in args.only or PARTS:
        with tempfile.TemporaryDirectory(dir=args.work, prefix="simarc-bench-") as work:
            PARTS[part](Bench(args.simarc.resolve(), args.cache, Path(work), args.rounds))


main()
