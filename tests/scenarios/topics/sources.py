"""Sources that are odd, unfinished or damaged."""

import random

from ..crawls import A, at, got, har, page
from ..lab import Lab, expect


def sources_file_in_url_order(lab: Lab) -> None:
    """A file that is sorted by URL is dated by all its records, and a revisit may name a later
    one."""
    january, march, css = at("2021-01-05"), at("2021-03-02"), "p{color:red}"
    image = b"\xff\xd8\xff" + random.Random(1).randbytes(200_000)
    records = [
        got("https://0.cdn.example/hero.jpg", march, image, "image/jpeg"),
        got(A, january, page("January") + "<link rel=stylesheet href=/s.css?v=9>"),
        got(
            A,
            march,
            page("March")
            + "<link rel=stylesheet href=/s.css?v=10><img src=//0.cdn.example/hero.jpg>",
        ),
        got(A + "s.css?v=10", march, css, "text/css"),
        got(A + "s.css?v=9", january, css, "text/css", copy_of=(A + "s.css?v=10", march)),
    ]
    february = lab.put("february.warc.gz", got(A, at("2021-02-02"), page("February")))
    lab.must("import", lab.wacz("c.wacz", [records], [A]), february)
    expect(lab.dates(), ["2021-01-05", "2021-02-02", "2021-03-02"], "snapshots")
    lab.shows(A + "s.css?v=9", "2021-01", css)


def sources_har_body_not_saved(lab: Lab) -> None:
    """An entry that transferred bytes and saved none is not an empty page."""
    lab.put("1.har", har("2021-03-08", ("GET", A, 900, {"size": 14, "text": "<h1>Terms</h1>"})))
    lab.put("2.har", har("2021-04-08", ("GET", A, 900, {"size": 0})))
    lab.must("import", "1.har")
    lab.run("import", "2.har")
    lab.shows(A, "2021-05", "<h1>Terms</h1>")


def sources_heritrix_stopped(lab: Lab) -> None:
    """A launch that was ended early deletes nothing."""
    lab.launch("2021-01-05", {"": page("Home", "/old"), "old": page("Old")}, "Finished")
    lab.launch("2021-03-02", {"": page("Home", "/hub")}, "Finished - Ended by operator")
    lab.must("import", "job")
    lab.shows(A + "old", "2021-03", "Old")


def sources_heritrix_paused(lab: Lab) -> None:
    """A paused launch waits, although looking at its report has written one."""
    lab.put(
        lab.launch("2021-03-02", {"": page("Home", "/1")}, "Paused - Active")
        + "logs/crawl.log.lck",
        "",
    )
    lab.run("import", "job")
    expect(lab.dates(), [], "snapshots")


def sources_wget_mirror_from_windows(lab: Lab) -> None:
    """wget on Windows writes @ for the ? of a URL."""
    lab.put(
        "a.example/index.html",
        '<link rel=stylesheet href="s.css?v=2"><a href="list.html?page=2">next</a>',
    )
    lab.put("a.example/s.css@v=2", "p{color:red}")
    lab.put("a.example/list.html@page=2", "<h1>Second</h1>")
    lab.must("import", "a.example", "--date", "2021-03-08")
    lab.shows(A + "list.html?page=2", "2021", "Second")


def sources_wacz_lacks_a_listed_file(lab: Lab) -> None:
    """A package that lacks a file of its manifest is damaged."""
    listed = [
        {
            "name": "rec-1.warc.gz",
            "path": "archive/rec-1.warc.gz",
            "hash": "sha256:" + "0" * 64,
            "bytes": 5,
        }
    ]
    package = lab.wacz("c.wacz", [[got(A, at("2021-03-02"), page("Home"))]], [A], listed)
    expect(lab.run("import", package).returncode, 1, "exit status")
    lab.must("import", package, "--salvage")


def sources_large_file_at_new_addresses(lab: Lab) -> None:
    """A film that only changes its address is not stored again."""
    film = random.Random(1).randbytes(5_000_000)
    urls = [A + "v.mp4?v=1", A + "v.mp4?v=2", A + "renamed.mp4", "https://cdn.example/renamed.mp4"]
    for month, url in enumerate(urls, 1):
        time = at(f"2021-0{month}-01")
        lab.must(
            "import",
            lab.put(
                f"{month}.warc.gz",
                [got(A, time, f'<video src="{url}">'), got(url, time, film, "video/mp4")],
            ),
        )
    expect(sum(len(data) > 4_000_000 for data in lab.files("archive").values()), 1, "copies")
    lab.must("verify")
