"""Telling a page's own edits and moves from noise."""

from ..lab import BLOG, Lab, expect, wordpress


def edits_stand_out_from_the_sidebar(lab: Lab) -> None:
    """A page's own edit counts, and so does a new target of its link. A nonce or a shared list does
    not."""
    lab.blog("01-05", "01-19", "02-02", "04-20", "05-18")
    expect(
        [url for url, row in lab.changes("01-19").items() if row.get("content_changed")],
        [],
        "edits with no editor",
    )
    changes = lab.changes("02-02")
    expect(
        [changes[url].get("content_changed") for url in ("/villkor/", "/2025/12/vintertrafik/")],
        [True, False],
        "02-02",
    )
    expect(lab.changes("05-18")["/villkor/"].get("content_changed"), True, "the link")


def edits_in_documents(lab: Lab) -> None:
    """PDF files are compared by their text, and Word files are searched."""
    lab.blog("04-20", "05-18")
    expect(
        lab.changes("05-18")["/wp-content/uploads/2026/01/taxa.pdf"]["text_changed"],
        True,
        "the PDF's text",
    )
    difference = lab.must("diff", BLOG + "/wp-content/uploads/2026/01/taxa.pdf")
    expect("250" in difference and "400" in difference, True, "both fees in the diff")
    expect(len(lab.rows("search", "Preklusionsfrist")), 1, "hits in the Word file")


def edits_follow_moves(lab: Lab) -> None:
    """Pages that a CMS moves with no redirect keep their history, also when they are edited."""
    lab.blog("09-07", "10-05", "11-02")
    expect(
        lab.changes("10-05")["/2025/12/vintertrafik/"]["new_url"],
        BLOG + "/nyheter/vintertrafik/",
        "a post",
    )
    terms = lab.changes("11-02")["/villkor/"]
    expect(
        (terms["new_url"], terms.get("content_changed")), (BLOG + "/kopvillkor/", True), "the terms"
    )
    lab.shows(BLOG + "/kopvillkor/", "2026-10-10", "inom 14 dagar", "--follow-renames")


def edits_raise_an_alert(lab: Lab) -> None:
    """An edit to a page under `alert` reaches standard error, even under --quiet. Noise does
    not."""
    lab.blog("01-05")
    lab.must("settings", "alert=/villkor/")
    told = [
        lab.run("import", "--quiet", wordpress() / f"year/2026-{day}.warc.gz").stderr
        for day in ("01-19", "02-02", "02-16")
    ]
    expect(["villkor" in text for text in told], [False, True, False], "alerts")
