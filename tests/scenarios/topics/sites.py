"""Which site a capture belongs to."""

import random
from typing import Any

from ..crawls import A, B, at, got, har, info, page
from ..lab import Lab, expect


def sites_history_ignores_other_sites_links(lab: Lab) -> None:
    """A host that both crawls captured is not deleted when another host drops its link to it."""
    for month, links in ((1, [B]), (2, [])):
        time = at(f"2021-0{month}-01")
        lab.put(f"c/{month}.warc.gz", [got(A, time, page("A", *links)), got(B, time, page("B"))])
    lab.must("import", "c")
    expect(
        [row["change"] for row in lab.rows("diff", "--from", "2021-01") if row["url"] == B],
        [],
        "changes of B",
    )
    expect(
        [row["published"][:10] for row in lab.rows("history", B)], ["2021-01-01"], "versions of B"
    )


def sites_do_not_depend_on_crawl_order(lab: Lab) -> None:
    """Twenty linked hosts, crawled twice in different orders, differ only in the one page that was
    edited."""
    for month, order in ((1, range(20)), (2, [*range(5, 20), *range(5)])):
        texts = {n: f"Host {n}" + " edited" * (month == 2 and n == 7) for n in order}
        pages = {
            f"https://h{n}.example/": page(text, f"https://h{(n + 1) % 20}.example/")
            for n, text in texts.items()
        }
        lab.put(
            f"c/{month}.warc.gz",
            (got(url, at(f"2021-0{month}-01", k), pages[url]) for k, url in enumerate(pages)),
        )
    lab.must("import", "c")
    found = [(row["change"], row["url"]) for row in lab.rows("diff", "--from", "2021-01")]
    expect(found, [("changed", "https://h7.example/")], "changes")


def sites_broad_crawl_stores_each_page_once(lab: Lab) -> None:
    """A hundred hosts that link to each other, with no list of seeds, are not copied into one
    another."""
    dice, records = random.Random(1), []
    for n in range(100):
        links = ["/a", "/b", *(f"https://h{dice.randrange(100)}.example/" for _ in range(2))]
        for path in ("", "a", "b"):
            records.append(
                got(
                    f"https://h{n}.example/{path}", at("2021-01-01", n), page(f"{n} {path}", *links)
                )
            )
    lab.must("import", lab.put("c.warc.gz", records))
    expect(sum(row["added"] for row in lab.rows("list")), 300, "URLs stored")


def sites_workers_share_a_queue(lab: Lab) -> None:
    """The workers' files of one package are one crawl, and each page goes to its own site."""

    def load(day: str, *urls: str) -> list[bytes]:
        return [
            info(at(day)),
            *(
                got(u, at(day, 5 * n), page(f"{u} {day}", "/1", "/2", "/3"))
                for n, u in enumerate(urls)
            ),
        ]

    lab.wacz(
        "1.wacz",
        [load("2021-02-01", *(host + path for path in ("", *"123") for host in (A, B)))],
        [A, B],
    )
    workers = [
        load("2021-03-01", A, A + "1", A + "3", B + "2"),
        load("2021-03-01", B, A + "2", B + "1", B + "3"),
    ]
    lab.must("import", "1.wacz", lab.wacz("2.wacz", workers, [A, B]))
    lab.shows(A + "2", "2021-03", "2021-03-01")
    lab.shows(B + "2", "2021-03", "2021-03-01")


def sites_worker_on_another_host(lab: Lab) -> None:
    """A worker that spent its time one hop off the site makes no site and no snapshot of its
    own."""
    time = at("2021-03-01")
    first = [
        info(time),
        got(A, time, page("Home", B + "1", B + "2", "/1", "/2")),
        got(A + "1", at("2021-03-01", 10), page("1")),
    ]
    second = [
        info(time),
        *(
            got(url, at("2021-03-01", 5 * n + 5), page(url))
            for n, url in enumerate((B + "1", B + "2", A + "2"))
        ),
    ]
    lab.must("import", lab.wacz("c.wacz", [first, second], [A]))
    expect([row["site"] for row in lab.rows("list")], ["a.example"], "snapshots")


def sites_har_without_bodies(lab: Lab) -> None:
    """A beacon's host does not become the site when the page itself came with no body."""
    entries: list[Any] = [
        ("GET", A, 9000, {"size": 9000}),
        ("POST", "https://tracker.example/hit", 0, {"size": 0}),
    ]
    lab.run("import", lab.put("v.har", har("2021-03-08", *entries)))
    expect(
        [row["site"] for row in lab.rows("list") if row["site"] != "a.example"], [], "other sites"
    )
