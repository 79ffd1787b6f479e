"""Correcting an archive in place."""

import zipfile

from ..crawls import A
from ..lab import BLOG, Lab, expect


def amend_drop(lab: Lab) -> None:
    """A dropped snapshot is as if never imported, and stays out when its crawl is offered again."""
    crawls = lab.monthly(1, 2, 3)
    lab.must("import", *crawls)
    lab.must("amend", "--drop", "2021-02-15", "--reason", "staging server")
    lab.must("import", *crawls)
    expect(lab.dates(), ["2021-01-15", "2021-03-15"], "snapshots")
    lab.shows(A + "terms", "2021-02", "month 1")
    lab.must("verify")


def amend_insert_keeps_seals(lab: Lab) -> None:
    """An older crawl goes in in place. Earlier seals stay, and a later one that was written down
    still verifies."""
    lab.must("import", *lab.monthly(1, 3))
    seals = [row["seal"] for row in lab.rows("list")]
    lab.must("import", "--insert", *lab.monthly(2))
    lab.shows(A + "terms", "2021-02", "month 2")
    expect(lab.rows("list")[0]["seal"], seals[0], "January's seal")
    lab.must("verify", "--seal", seals[1])


def amend_exclusion_is_for_the_future(lab: Lab) -> None:
    """--exclude holds even when no crawl is new, deletes nothing, spares the past in a rebuild, and
    can be withdrawn."""
    crawls = lab.monthly(1, 2, 3)
    lab.must("import", crawls[0])
    lab.must("import", crawls[0], "--exclude", "/terms")
    lab.must("import", crawls[1], "--complete")
    expect(lab.rows("search", "month 2"), [], "the excluded page")
    expect(lab.rows("list")[1]["deleted"], 0, "deletions")
    lab.must("import", "archive", "--archive", "rebuilt")
    lab.shows(A + "terms", "2021-01", "month 1", "--archive", "rebuilt")
    lab.must("settings", "--unset", "exclude=/terms")
    lab.must("import", crawls[2])
    lab.shows(A + "terms", "2021-03", "month 3")


def amend_careless_ignore(lab: Lab) -> None:
    """Edits that a pattern hid come back when it is withdrawn and the history is judged again."""
    lab.must("import", *lab.monthly(1, 2), "--ignore", r"\d+")
    lab.must("settings", "--unset", r"ignore=\d+")
    lab.must("amend", "--rejudge", "--reason", "the pattern hid edits")
    expect(len(lab.rows("history", A + "terms")), 2, "versions")


def amend_redact(lab: Lab) -> None:
    """Redacted text is nowhere in the archive, and the pages that quoted it remain."""
    lab.blog("01-05", "01-19")
    lab.must("amend", "--redact", "Provgatan", "--reason", "order 114")
    holders = [str(path) for path, data in lab.files("archive").items() if b"Provgatan" in data]
    for volume in (lab.folder / "archive").rglob("*.zip"):
        with zipfile.ZipFile(volume) as originals:
            holders += [
                name for name in originals.namelist() if b"Provgatan" in originals.read(name)
            ]
    expect((holders, lab.rows("search", "Provgatan")), ([], []), "what still has it")
    lab.shows(BLOG + "/", "2026-01", "Resemyndigheten")
    lab.must("verify")
