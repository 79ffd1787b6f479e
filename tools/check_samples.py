"""Import each sample crawl and compare `simarc cat` with the independent expected values.

Every URL that the crawl answered with a whole, non-empty 200 must come back
with one of the bodies recorded for it. Any other sample need only not crash.
`simarc audit` must account for every expected record, and for no other.
Exit status 1 when anything is wrong.
"""

import argparse
import csv
import hashlib
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

SUFFIX = ".expected.tsv"
UNUSABLE = ("block-cut-short", "gzip-incomplete", "original-missing", "truncated-")
NOT_A_REFERENCE = {"bad.arc", "example-trunc.warc", "example-bad-length.warc"}
ORDINARY_EXITS = (0, 1)
# Damaged, or misread by warcio, so that the expected rows are not the file's records.
MISCOUNTED = {
    "bad.arc",
    "example-trunc.warc",
    "hello-world2.arc",
    "IAH-20080430204825-00000-blackbook-truncated.arc",
}


def check_audit(
    audit: subprocess.CompletedProcess[bytes], name: str, expected: list[dict[str, str]]
) -> list[str]:
    """Hold an audit's rows against the expected records."""
    rows = [json.loads(line) for line in audit.stdout.splitlines()]
    rows = [row for row in rows if row["outcome"] not in ("unread", "damaged")]
    faults = [f"not accounted for: {row['url']}" for row in rows if row["outcome"] == "missing"]
    if audit.returncode != (0 if rows else 1):
        faults.append(f"audit exits {audit.returncode}: {audit.stderr[-200:]!r}")
    if name in MISCOUNTED:
        return faults
    web = [row for row in rows if row["url"].startswith(("http://", "https://"))]
    web = [row for row in web if row["reason"] != "a converted copy"]
    if len(web) != len(expected):
        faults.append(f"the audit has {len(web)} captures of {len(expected)}")
    held = Counter(row["size"] for row in web if row["outcome"] != "left_out")
    whole = [row for row in expected if row["status"] == "200" and row["note"] == "-"]
    lacking = Counter(int(row["length"]) for row in whole if row["length"] != "0") - held
    if lacking and name not in NOT_A_REFERENCE:
        faults.append(f"the audit holds no bodies of these lengths: {list(lacking)}")
    return faults


def check(simarc: str, expected: Path, archive: str) -> tuple[int, list[str]]:
    """Return how many URLs were compared, and what was wrong."""

    def run(*words: str | Path) -> subprocess.CompletedProcess[bytes]:
        command = [simarc, *words, "--archive", archive]
        return subprocess.run(command, capture_output=True, timeout=120, check=False)

    sample = expected.with_name(expected.name.removesuffix(SUFFIX))
    with expected.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    notes = {note for row in rows for note in row["note"].split(",")}
    originals = [
        sample.with_name(n.partition(":")[2]) for n in notes if n.startswith("original-in:")
    ]
    for source in [*originals, sample]:
        imported = run("import", source, "--salvage")
        if imported.returncode not in ORDINARY_EXITS:
            return 0, [f"import exits {imported.returncode}: {imported.stderr[-200:]!r}"]
    faults = check_audit(run("audit", sample, "--json"), sample.name, rows)
    if sample.name in NOT_A_REFERENCE:
        return 0, faults

    captures: dict[str, list[dict[str, str]]] = defaultdict(list)
    for row in rows:
        whole = row["length"] not in ("0", "-") and not any(n in row["note"] for n in UNUSABLE)
        if whole and (row["status"] == "200" or row["type"] == "resource"):
            captures[row["url"]].append(row)

    def holds(url: str, *when: str) -> bool:
        digest = hashlib.sha1(run("cat", url, *when).stdout).hexdigest()
        return any(row["sha1"] == digest for row in captures[url])

    wrong = [
        u for u, seen in captures.items() if not (holds(u) or holds(u, "--at", seen[0]["date"]))
    ]
    return len(captures), faults + [f"wrong or missing: {url}" for url in wrong]


def main() -> int:
    parser = argparse.ArgumentParser(prog="check-samples", description=__doc__)
    parser.add_argument("--simarc", required=True, metavar="PATH")
    parser.add_argument("samples", type=Path, help="folder searched for *" + SUFFIX)
    options = parser.parse_args()
    files = sorted(options.samples.rglob("*" + SUFFIX))
    compared = failed = 0
    for expected in files:
        with tempfile.TemporaryDirectory() as work:
            count, faults = check(options.simarc, expected, f"{work}/archive")
        compared += count
        if faults:
            failed += 1
            print(
                f"FAIL {expected.name.removesuffix(SUFFIX)}: {len(faults)}",
                *faults[:3],
                sep="\n    ",
            )
    print(f"passed {len(files) - failed}/{len(files)} samples, {compared} URLs compared")
    return 1 if failed or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
