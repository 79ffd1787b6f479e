"""Disk images that stand in for USB drives."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def run(*command: str | Path) -> str:
    # mcopy can loop for ever on a name that it dislikes, and then ignores anything but a kill.
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        check=False,
    )
    assert done.returncode == 0, f"{command} failed: {done.stdout}{done.stderr}"
    return done.stdout


def exfat(image: Path, size: str, cluster: str) -> Path:
    run("truncate", "--size", size, image)
    run("mkfs.exfat", "-c", cluster, image)
    return image


@contextmanager
def mounted(image: Path, access: str = "rw") -> Iterator[Path]:
    """Mounts an exFAT image, and afterwards requires its file system to be sound."""
    drive = image.with_suffix("")
    drive.mkdir(exist_ok=True)
    device = run("losetup", "--find", "--show", image).strip()
    try:
        run("mount.exfat-fuse", "-o", access, device, drive)
        try:
            yield drive
        finally:
            run("umount", drive)
    finally:
        run("losetup", "--detach", device)
    run("fsck.exfat", "-n", image)


def through_fat32(folder: Path, size: str) -> Path:
    """Copies a folder onto FAT32 and off again. A name that clashes there is left behind."""
    image, back = folder.with_name("fat32.img"), folder.with_name("from FAT32")
    run("truncate", "--size", size, image)
    run("mkfs.vfat", "-F", "32", "-s", "8", image)
    run("mcopy", "-s", "-D", "s", "-i", image, folder, "::")
    run("fsck.vfat", "-n", image)
    back.mkdir()
    run("mcopy", "-s", "-i", image, f"::{folder.name}", back)
    image.unlink()
    return back / folder.name
