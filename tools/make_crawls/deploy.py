"""Lays out the files that are served."""

import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path

from .programs import Failure, say
from .registries import REGISTRIES
from .sites import Site


def copy_resolved(source: Path, target: Path, tree: Path, mtime: float) -> None:
    """Copy a file or directory, following the links that stay inside `tree`."""
    if source.is_symlink():
        link = source.readlink()
        base = tree if link.is_absolute() else source.parent
        resolved = Path(os.path.realpath(base / str(link).lstrip("/")))
        usable = resolved.exists() and resolved.is_relative_to(tree)
        if not usable or source.is_relative_to(resolved):
            say(f"left out {source.relative_to(tree)}: cannot follow link to {link}")
            return
        source = resolved
    if source.is_dir():
        target.mkdir()
        for child in source.iterdir():
            copy_resolved(child, target / child.name, tree, mtime)
    else:
        shutil.copyfile(source, target)
        os.utime(target, (mtime, mtime))


def deploy(site: Site, version: str, date: datetime, work: Path) -> Path:
    """Fetch one version and lay it out as if published two days before `date`."""
    tree = REGISTRIES[site.registry](site, version, work).resolve()
    root = tree / site.root
    entries = {entry for pattern in site.include for entry in root.glob(pattern)}
    if not entries:
        raise Failure(f"{site.package} {version} has nothing to serve in {site.root}")
    published = (date - timedelta(days=2)).timestamp()
    files = work / "site"
    files.mkdir()
    for entry in entries:
        copy_resolved(entry, files / entry.name, tree, published)
    return files
