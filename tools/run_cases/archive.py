"""Has simarc make the archive of a case."""

import json
import os
import re
import subprocess
import unicodedata
from pathlib import Path

from .cases import Case, Failure, iso
from .warc import warc_file

COMMAND_SECONDS = 60
UNPORTABLE_NAME = re.compile(
    r'[\x00-\x1f<>:"\\|?*]|[. ]$|^(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)', re.IGNORECASE
)


def check_portable(archive: Path) -> None:
    """Fail unless the tree could be copied to a drive read on Windows and macOS."""
    seen: dict[str, Path] = {}
    for path in sorted(archive.rglob("*")):
        name = path.relative_to(archive)
        if path.is_symlink():
            raise Failure(f"symbolic link in the archive: {name}")
        if UNPORTABLE_NAME.search(path.name):
            raise Failure(f"name not allowed on Windows: {name}")
        twin = seen.setdefault(unicodedata.normalize("NFD", str(name)).lower(), name)
        if twin != name:
            raise Failure(f"names differ only in case or Unicode form: {twin}, {name}")


def run_simarc(simarc: str, work: Path, *args: str | Path) -> str:
    try:
        done = subprocess.run(
            [simarc, *args], cwd=work, capture_output=True, timeout=COMMAND_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"simarc {args[0]} took more than {COMMAND_SECONDS} s") from None
    if done.returncode != 0:
        message = done.stderr.decode(errors="replace").strip()[-400:]
        raise Failure(f"simarc {args[0]} exited with {done.returncode}: {message}")
    return os.fsdecode(done.stdout).strip()


def build_archive(simarc: str, case: Case, work: Path) -> Path:
    """Import the case's crawls and return the file a reader would open."""
    archive = work / "archive"
    for number, crawl in enumerate(case.crawls, start=1):
        warc = work / f"crawl-{number}.warc.gz"
        warc.write_bytes(warc_file(case, crawl))
        run_simarc(simarc, work, "import", warc, "--archive", archive)
    printed = run_simarc(
        simarc, work, "locate", case.open, "--at", iso(case.at), "--archive", archive
    )
    located = (work / printed).resolve()
    if not (located.is_relative_to(archive) and os.path.isfile(located)):
        raise Failure(f"simarc locate printed {printed!r}, which is not a file in the archive")
    check_portable(archive)
    # Readers get a copy somewhere else, so links must not depend on where it was made.
    return archive.rename(work / "usb drive") / located.relative_to(archive)


def build_all(simarc: str, cases: list[Case], folder: Path) -> None:
    """Make each case's archive, and a `cases.json` that says what to open and expect."""
    listed = []
    for case in cases:
        (folder / case.id).mkdir(parents=True)
        url = build_archive(simarc, case, folder / case.id).as_uri()
        listed.append({"id": case.id, "url": url, "clicks": case.clicks, "expect": case.expect})
    (folder / "cases.json").write_text(json.dumps(listed), encoding="utf-8")
