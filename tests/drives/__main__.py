"""Keeps archives on the file systems of USB drives, up to their limits."""

import argparse
import math
import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from tests.faults.amendments import dropping, moves
from tests.faults.sweep import sweep
from tests.support import strace
from tests.support.manual import PROJECT, SIMARC
from tests.support.trees import assert_same, read_tree, scratch, simarc, simarc_ok, write_tree

from .copies import check_bag, check_copies, check_half_an_import, check_rivals
from .images import exfat, mounted, run, through_fat32

EXAMPLE = PROJECT / "testdata/example"
CHECK_ARCHIVE = PROJECT / "tools/check-archive"
GIB = 1 << 30
#: Linux takes all of these. A drive or Windows refuses them, or takes two of them for one.
AWKWARD = [
    *("Page.html", "page.html", "År.html", "år.html", "Жук.html", "жук.html"),
    *("longname-one.html", "LONGNA~1.HTM", "CON.html", "aux/nul.html", "dot./space /end.html"),
    *('a<b>:"|*.html', "Docs/a.html", "docs/a.html", "n" * 240 + ".html", "deep/" * 60 + "a.html"),
]


def site(folder: Path, names: list[str]) -> list[str]:
    """Writes a site with a page of each name, and returns the arguments that import it."""
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"<!doctype html><p>Page {number}")
    links = "".join(f'<a href="{quote(name)}">link</a>' for name in names)
    (folder / "index.html").write_text(f"<!doctype html>{links}")
    return ["import", str(folder), "--site", folder.name, "--date", "2020"]


def assert_sound(archive: Path) -> None:
    findings = simarc_ok(archive, "verify", "--json").stdout
    assert not findings, findings
    run(CHECK_ARCHIVE, archive)


def check_exfat(folder: Path) -> None:
    imports = [["import", str(EXAMPLE)], site(folder / "awkward.example", AWKWARD)]
    for arguments in imports:
        simarc_ok(folder / "archive", *arguments)
    simarc_ok(folder / "archive", "export", "--to", folder / "bundle")
    expected, pulled = read_tree(folder / "archive"), folder / "pulled.img"

    image = exfat(folder / "usb.img", "64M", "32K")
    with mounted(image) as drive:
        for arguments in imports:
            simarc_ok(drive / "archive", *arguments)
        # What the image holds now is what a drive would, if it were pulled out with no warning.
        shutil.copyfile(image, pulled)
        simarc_ok(drive / "archive", "reindex")
        simarc_ok(drive / "archive", "export", "--to", drive / "bundle")
        assert_same(read_tree(drive / "archive"), expected, "on exFAT")
        assert_same(read_tree(drive / "bundle"), read_tree(folder / "bundle"), "the export")
    print("An import, a reindex and an export on exFAT give the same bytes as elsewhere")
    with mounted(pulled, "ro") as drive:
        assert_same(read_tree(drive / "archive"), expected, "on the drive that was pulled")
        assert_sound(drive / "archive")
        assert "Read-only file system" in simarc(drive / "archive", "reindex").stderr
    print("A drive pulled right after an import has it all, and is verified read-only")


def check_full_drive(folder: Path) -> None:
    first, second = sorted(EXAMPLE.iterdir())[:2]
    simarc_ok(folder / "archive", "import", first)
    old = read_tree(folder / "archive")
    simarc_ok(folder / "archive", "import", second)
    with mounted(exfat(folder / "usb.img", "8M", "32K")) as drive:
        archive, filler, refusals = drive / "archive", drive / "filler", []
        simarc_ok(archive, "import", first)
        filler.write_bytes(bytes(shutil.disk_usage(drive).free))
        while (done := simarc(archive, "import", second)).returncode:
            assert "Free some space" in done.stderr, done.stderr
            is_stored = len([*archive.glob("*/.sim/*-snapshot.json")]) > 1
            if not is_stored and "safely staged" not in done.stderr:
                assert_same(read_tree(archive), old, done.stderr)
            refusals.append(done.stderr)
            os.truncate(filler, filler.stat().st_size - (96 << 10))
        assert_same(read_tree(archive), read_tree(folder / "archive"), "once there was room")
    early = sum("need at least" in refusal for refusal in refusals)
    assert 0 < early < len(refusals), refusals
    print(f"A full drive stops {len(refusals)} imports, {early} of them early, and harms nothing")


def check_amendment(folder: Path) -> None:
    work = dropping()
    with mounted(exfat(folder / "usb.img", "32M", "4K")) as drive:
        on_drive = replace(work, place=partial(scratch, within=drive))
        outcomes = sweep(
            "In an amendment on exFAT", on_drive, work.old, is_full=False, choose=moves
        )
        assert outcomes["old"] and outcomes["new"]

        archive, filler, refusals = drive / "archive", drive / "filler", 0
        write_tree(archive, work.old)
        filler.write_bytes(bytes(shutil.disk_usage(drive).free))
        while (done := simarc(archive, *work.arguments)).returncode:
            assert "Free some space" in done.stderr, done.stderr
            refusals += 1
            if "safely staged" in done.stderr or read_tree(archive) != work.old:
                break
            os.truncate(filler, filler.stat().st_size - (32 << 10))
        filler.unlink()
        simarc_ok(archive, "reindex")
        assert_same(read_tree(archive), work.new, "once there was room")
        assert_sound(archive)
    assert refusals > 1
    print(f"A full drive stops {refusals} amendments, and harms nothing")


def check_clusters(folder: Path) -> None:
    arguments = site(folder / "small.example", [f"{number}.html" for number in range(150)])
    for cluster in ("4K", "128K"):
        with mounted(exfat(folder / f"{cluster}.img", "64M", cluster)) as drive:
            said = simarc_ok(drive / "archive", *arguments).stderr
        assert ("clusters" in said) == ("clusters of 128 KiB" in said) == (cluster == "128K"), said
    print("Clusters of 128 KiB get a warning, and those of 4 KiB none")


def slots(names: list[str]) -> int:
    return sum(1 + math.ceil(len(name) / 13) for name in names)


def check_fat32(folder: Path) -> None:
    archive = folder / "archive"
    simarc_ok(archive, "import", EXAMPLE)
    simarc_ok(archive, *site(folder / "awkward.example", AWKWARD))
    copy = through_fat32(archive, "300M")
    assert_same(read_tree(copy), read_tree(archive), "back from FAT32")
    assert_sound(copy)
    print("An archive comes back from FAT32 as it was")


def check_slots(folder: Path) -> None:
    """Neither mtools nor fsck.vfat minds a folder with too many names, so they are counted here."""
    names = [f"{number:04}".ljust(96, "n") + ".txt" for number in range(7300)]
    assert slots(names) > 65_536
    archive = folder / "archive"
    simarc_ok(archive, *site(folder / "crowded.example", names), "--no-search")
    simarc_ok(archive, "export", "--to", folder / "bundle")
    for root in (archive, folder / "bundle"):
        fullest = max(slots(folders + files) for _, folders, files in os.walk(root))
        assert 20_000 < fullest <= 30_000, fullest
    assert_sound(archive)
    print(f"A folder of {slots(names)} slots is spread over folders of at most {fullest}")


def check_large_files(folder: Path) -> None:
    """The video is shown, and so is a file. The error page is not, and goes into the originals."""
    size, noise = 4 * GIB + (1 << 20), os.urandom(1 << 20)
    for name, status in (("video", "200 OK"), ("error", "500 Error")):
        head = f"HTTP/1.1 {status}\r\nContent-Type: video/mp4\r\n\r\n"
        with (folder / f"{name}.warc").open("wb") as warc:
            warc.write(
                "WARC/1.1\r\nWARC-Type: response\r\nWARC-Date: 2024-01-15T10:00:00Z\r\n"
                "WARC-Target-URI: https://www.example.com/large\r\n"
                f"Content-Length: {len(head) + size}\r\n\r\n{head}".encode()
            )
            warc.writelines([noise] * (size // len(noise)) + [b"\r\n\r\n"])

    archive = folder / "archive"
    simarc_ok(archive, "import", EXAMPLE)
    old, arguments = read_tree(archive), ["import", str(folder / "video.warc")]
    # Linux's own FAT32 driver answers so, but may not be there to mount.
    refusal = ["-e", "trace=ftruncate", "-e", "inject=ftruncate:error=EFBIG"]
    command = strace.command(folder, refusal, arguments)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "cannot hold https://www.example.com/large" in done.stderr
    assert_same(read_tree(archive), old, "after the refusal")
    assert "too large for FAT32" in simarc_ok(folder / "elsewhere", *arguments).stderr
    # strace runs simarc on the `archive` of the folder that it is given.
    (place := folder / "copying").mkdir()
    (folder / "elsewhere").rename(place / "archive")
    command = strace.command(place, refusal, ["copy", "--to", str(place / "usb")])
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "FAT32 takes no file" in done.stderr, done.stderr
    assert not (place / "usb").exists()
    shutil.rmtree(place)
    (folder / "video.warc").unlink()
    print("A file of 4 GiB is refused by a drive that cannot hold it, and warned of on others")

    assert "FAT32" not in simarc_ok(archive, "import", folder / "error.warc").stderr
    (folder / "error.warc").unlink()
    volumes = [path.stat().st_size for path in archive.glob("*/.sim/1705312800-originals-*")]
    assert sum(volumes) > size and max(volumes) < 2 * GIB, volumes
    copy = through_fat32(archive, "6G")
    assert_sound(copy)
    # The export reads the body back, and fails if it has another hash.
    run(SIMARC, "export", "--to", folder / "history.warc", "--archive", copy)
    assert (folder / "history.warc").stat().st_size > size
    print(f"Originals of 4 GiB pass through FAT32 in {len(volumes)} volumes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="also files of more than 4 GiB")
    parser.add_argument("--full", action="store_true", help="every fault at every call of a copy")
    asked = parser.parse_args()
    copying = (
        partial(check_copies, is_full=asked.full),
        check_half_an_import,
        check_rivals,
        check_bag,
    )
    on_exfat = (check_exfat, check_full_drive, check_amendment, check_clusters)
    for check in (*on_exfat, *copying, check_fat32, check_slots):
        with scratch() as folder:
            check(folder)
    if asked.large:
        with tempfile.TemporaryDirectory() as name:
            check_large_files(Path(name))


if __name__ == "__main__":
    main()
