"""Crawls that did not get the site."""

from ..crawls import A, at, got, page
from ..lab import BLOG, Lab, expect, wordpress


def health_bad_nights(lab: Lab) -> None:
    """A bot check, a mass 404 and a maintenance redirect are suspect, and change nothing that a
    reader is told."""
    lab.must("import", wordpress() / "year")
    suspect = {row["date"][5:10]: row["deleted"] for row in lab.rows("list") if row.get("suspect")}
    expect(
        suspect,
        dict.fromkeys(["03-02", "04-06", "05-04", "06-01"], 0),
        "suspect snapshots and their deletions",
    )
    for day in ("04-10", "05-10", "06-10"):
        lab.shows(BLOG + "/villkor/", f"2026-{day}", "inom 14 dagar")
    lab.shows(BLOG + "/", "2026-04-10", "Resemyndigheten")
    lab.shows(BLOG + "/", "2026-04-10", "Just a moment", "--answer")
    expect(
        lab.changes("05-18")["/wp-content/uploads/2026/01/taxa.pdf"]["change"], "changed", "the PDF"
    )


def health_cron_hears_of_it(lab: Lab) -> None:
    """An ordinary night is silent on standard error. A bad one speaks even under --quiet, and
    `status` fails."""
    crawls = [
        wordpress() / f"year/2026-{day}.warc.gz" for day in ("01-05", "01-19", "04-06", "04-20")
    ]
    lab.must("import", crawls[0])
    expect(lab.run("import", *crawls[:2]).stderr, "", "an ordinary night")
    lab.must("status")
    expect("suspect" in lab.run("import", "--quiet", *crawls[:3]).stderr, True, "a warning")
    expect(lab.run("status").returncode, 1, "status after a bad night")
    lab.must("import", *crawls)
    lab.must("status")


def health_real_clear_out(lab: Lab) -> None:
    """A site that really removes most of its pages is believed."""
    for month, count in ((1, 40), (2, 12)):
        time, paths = at(f"2021-0{month}-01"), [f"p{n}" for n in range(count)]
        lab.put(
            f"c/{month}.warc.gz",
            [got(A, time, page("Home", *paths)), *(got(A + p, time, page(p, "/")) for p in paths)],
        )
    lab.must("import", "c")
    expect(
        [(bool(row.get("suspect")), row["deleted"]) for row in lab.rows("list")],
        [(False, 0), (False, 28)],
        "snapshots",
    )
