"""Check a SIM archive from the outside, knowing only the format's conventions.

It reads directory names, deletion lists and links, and none of simarc's own
metadata, so it also proves that the archive can be understood without simarc.
Snapshot ids must be integers. Exit status 1 when anything is wrong.
"""

import argparse
import filecmp
import os
import posixpath
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .links import links_of

PAGES = (".html", ".htm", ".xhtml")
LINKING = (*PAGES, ".css")
MAY_BE_REWRITTEN = (*LINKING, ".svg", ".xml", ".js", ".mjs")
UNPORTABLE = re.compile(
    r'[<>:"\\|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)
LONGEST_PATH = 200

State = dict[str, str]  # path within the site -> id of the snapshot that holds it


class Checker:
    def __init__(self, root: Path, exact: bool) -> None:
        self.root = root
        self.exact = exact
        self.faults: dict[str, list[str]] = defaultdict(list)
        self.files: set[str] = set()
        self.targets: dict[str, set[tuple[str, bool]]] = defaultdict(set)
        self.link_count = 0
        self.snapshot_count = 0

    def run(self) -> None:
        self.check_names()
        if "index.html" not in self.files:
            self.faults["no start page"].append("index.html")
        for name in sorted(self.files):
            if name.lower().endswith(LINKING) and "/.sim/" not in f"/{name}":
                self.check_links(name)
        for metadata in sorted(self.root.glob("*/.sim")):
            self.check_site(metadata.parent.name)
        # Amendments may have dropped them all.
        if not self.snapshot_count and not any(self.root.glob("*/.sim/amendments/1.json")):
            self.faults["no snapshots"].append(str(self.root))

    def check_names(self) -> None:
        for folder, folders, files in os.walk(self.root):
            seen: set[str] = set()
            for entry in folders + files:
                path = Path(folder, entry)
                name = path.relative_to(self.root).as_posix()
                folded = unicodedata.normalize("NFC", entry).lower()
                if folded in seen:
                    self.faults["names collide on a USB drive"].append(name)
                seen.add(folded)
                if UNPORTABLE.search(entry) or len(name) > LONGEST_PATH:
                    self.faults["name not portable"].append(name)
                if path.is_symlink() or (path.is_file() and path.stat().st_nlink > 1):
                    self.faults["symbolic or hard link"].append(name)
                if path.is_file():
                    self.files.add(name)

    def check_links(self, name: str) -> None:
        for link in links_of(self.root / name):
            self.link_count += 1
            where = f"{name}: {link.url[:120]}"
            try:
                url = urlsplit(link.url.strip())
            except ValueError:
                continue
            if url.scheme in ("http", "https") or (url.netloc and not url.scheme):
                if link.embedded:
                    self.faults["loads from the live web"].append(where)
            elif not url.scheme and url.path:
                target = posixpath.normpath(
                    posixpath.join(posixpath.dirname(name), unquote(url.path))
                )
                if target not in self.files:
                    self.faults["broken link"].append(where)
                elif "/_viewer/" not in name and name.count("/") > 1:
                    self.targets[name].add((target, link.embedded))
                    if target.split("/")[0] != name.split("/")[0]:
                        self.faults["link leaves the site's folder"].append(where)

    def check_site(self, site: str) -> None:
        for snapshot, state in self.states(site):
            self.snapshot_count += 1
            for path, holder in state.items():
                name = f"{site}/{holder}/{path}"
                for target, embedded in self.targets.get(name, ()):
                    _, target_holder, target_path = (target.split("/", 2) + ["", ""])[:3]
                    if not target_holder.isdigit() or not (embedded or self.exact):
                        continue
                    if state.get(target_path) != target_holder:
                        self.faults["shows another date's file"].append(
                            f"at {snapshot}, {name}: {target}"
                        )

    def states(self, site: str) -> Iterator[tuple[str, State]]:
        """Yield the site as of each snapshot, by the format's plain rule."""
        stored: dict[str, list[str]] = defaultdict(list)
        for name in self.files:
            parts = name.split("/", 2)
            if len(parts) == 3 and parts[0] == site and parts[1].isdigit():
                stored[parts[1]].append(parts[2])
        lists = {
            f.name.split("-")[0]: f for f in (self.root / site / ".sim").glob("*-deletions.txt")
        }
        state: State = {}
        for snapshot in sorted({*stored, *lists}, key=int):
            deleted = (
                lists[snapshot].read_text(encoding="utf-8").splitlines()
                if snapshot in lists
                else []
            )
            for path in deleted:
                if state.pop(path, None) is None:
                    self.faults["deletion of a file that was not there"].append(
                        f"{site}/{snapshot}: {path}"
                    )
            for path in stored[snapshot]:
                if path in state and not path.lower().endswith(MAY_BE_REWRITTEN):
                    before, now = (
                        self.root / site / holder / path for holder in (state[path], snapshot)
                    )
                    if filecmp.cmp(before, now, shallow=False):
                        self.faults["unchanged file stored again"].append(
                            f"{site}/{snapshot}/{path}"
                        )
                state[path] = snapshot
            yield snapshot, state


def main() -> int:
    parser = argparse.ArgumentParser(prog="check-archive", description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument(
        "--exact", action="store_true", help="hyperlinks too must lead to the same date"
    )
    options = parser.parse_args()
    checker = Checker(options.archive, options.exact)
    checker.run()
    for kind, places in sorted(checker.faults.items()):
        print(f"{kind}: {len(places)}", *sorted(places)[:5], sep="\n    ")
    total = sum(map(len, checker.faults.values()))
    print(
        f"{total} faults in {checker.snapshot_count} snapshots, "
        f"{len(checker.files)} files, {checker.link_count} links"
    )
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main())
