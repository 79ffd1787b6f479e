"""Which capture answers for a date."""

from datetime import timedelta

from ..crawls import A, at, got, page
from ..lab import Lab, expect


def time_crawl_past_midnight(lab: Lab) -> None:
    """A day never shows what was captured after it. A snapshot's id shows its whole crawl."""
    home, start = page("Home", "terms", *(f"p{n}" for n in range(30))), at("2021-04-01T23:50")
    for name, time, terms in (
        ("1.warc.gz", at("2021-03-01"), "March"),
        ("2.warc.gz", start, "April"),
    ):
        others = [
            got(f"{A}p{n}", time + timedelta(minutes=n), page(f"Page {n}")) for n in range(30)
        ]
        lab.put(
            name,
            [
                got(A, time, home),
                *others,
                got(A + "terms", time + timedelta(minutes=30), page(terms)),
            ],
        )
    lab.must("import", "1.warc.gz", "2.warc.gz")
    expect(lab.dates(), ["2021-03-01", "2021-04-01"], "snapshots")
    lab.shows(A + "terms", "2021-04-01", "March")
    lab.shows(A + "terms", "2021-04-02", "April")
    lab.shows(A + "terms", int(start.timestamp()), "April")


def time_continuous_capture(lab: Lab) -> None:
    """A page that is fetched every 15 minutes into one file has each of its versions at its own
    date."""
    lab.must(
        "import",
        lab.put(
            "c.warc.gz",
            (got(A, at("2021-01-01", n * 900), page(f"Day {1 + n // 96}.")) for n in range(960)),
        ),
    )
    lab.shows(A, "2021-01-05", "Day 5.")
    expect(
        [row["first"][:10] for row in lab.rows("search", "Day 10")], ["2021-01-10"], "first seen"
    )
    expect(len(lab.dates()) <= 12, True, "about one snapshot for each version")


def time_overlapping_crawls(lab: Lab) -> None:
    """Where a quick crawl runs inside a slow one, history follows the times of capture."""
    home, start = page("Home", "t", *(f"p{n}" for n in range(400))), "2021-01-01"
    slow = [got(f"{A}p{n}", at(start, 600 * (n + 1)), page(f"Page {n}")) for n in range(400)]
    quick = [got(f"{A}p{n}", at("2021-01-02", 2), page(f"Page {n}")) for n in range(400)]
    lab.put(
        "c/slow.warc.gz",
        [got(A, at(start), home), *slow, got(A + "t", at(start, 600 * 401), page("Newer"))],
    )
    lab.put(
        "c/quick.warc.gz",
        [got(A, at("2021-01-02"), home), got(A + "t", at("2021-01-02", 1), page("Older")), *quick],
    )
    lab.must("import", "c")
    lab.shows(A + "t", "2021-06", "Newer")
    lab.shows(A + "t", "2021-01-02", "Older")


def time_future_crawl(lab: Lab) -> None:
    """A crawl or a --date in the future is refused, and does not shut out the next crawl."""
    first, second = lab.monthly(1, 2)
    lab.must("import", first)
    expect(
        lab.run(
            "import", lab.put("f.warc.gz", got(A, at("2099-01-01"), page("Future")))
        ).returncode,
        1,
        "2099",
    )
    expect(
        lab.run("import", second, "--date", "2099-02-02").returncode != 0,
        True,
        "--date 2099 refused",
    )
    lab.must("import", second)
    expect(lab.dates(), ["2021-01-15", "2021-02-15"], "snapshots")


def time_one_record_with_a_wrong_clock(lab: Lab) -> None:
    """One record with an impossible date belongs to the crawl around it."""
    time = at("2021-03-01")
    times = {"": time, "a": at("1970-01-01"), "b": time, "c": at("2099-01-01"), "d": time}
    lab.must(
        "import",
        lab.put(
            "c.warc.gz", (got(A + p, t, page(f"Page {p}.", *"abcd")) for p, t in times.items())
        ),
    )
    expect(lab.dates(), ["2021-03-01"], "snapshots")
    lab.shows(A + "c", "2021-03", "Page c.")


def time_late_find_does_not_stop_the_nights(lab: Lab) -> None:
    """An older crawl among the sources is refused, and newer ones still go in."""
    crawls = lab.monthly(1, 2, 3, 4)
    lab.must("import", crawls[0], crawls[2])
    expect(lab.run("import", *crawls).returncode, 1, "exit status")
    expect(lab.dates(), ["2021-01-15", "2021-03-15", "2021-04-15"], "snapshots")
