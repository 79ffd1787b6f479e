"""Runs real crawlers, and the recipes in the manual, and imports what they leave."""

import random
import re
import time
from pathlib import Path

from .loopback import Answer, Site, page
from .scratch import HTTRACK, WGET, Scratch

DOCS = [Path(__file__).parents[2] / "docs" / page for page in ("crawlers.md", "nightly.md")]
ODD_NAMES = [
    "/caf%C3%A9.html",
    "/caf%E9.pdf",
    "/a%20b.pdf",
    "/100%25.pdf",
    "/50%2520off.pdf",
    "/why%3F.pdf",
    "/no%231.pdf",
    "/a+b.pdf",
    "/a%3Ab.pdf",
    "/Case.pdf",
    "/case.pdf",
    "/con.pdf",
    "/noext",
    "/list.php?id=1",
    "/list.php?id=2&q=a%20b%26c",
    "/dir/",
    "/" + "long" * 50 + ".pdf",
]


def first_state(*further_links: str) -> dict[str, Answer]:
    answers = {
        name: Answer(f"%PDF {name}".encode(), "application/pdf") if ".pdf" in name else page(name)
        for name in ODD_NAMES
    }
    answers |= {
        "/changes.html": page("Before"),
        "/goes.html": page("Goes"),
        "/fails.html": page("Fails"),
        "/moved": Answer(status=301, location="/dir/"),
        "/latin.html": Answer(
            b"<html><body>caf\xe9</body></html>", "text/html; charset=iso-8859-1"
        ),
        "/packed.html": Answer(page("Packed").body, is_chunked_gzip=True),
        "/style.css": Answer(b"p { background: url(/logo.gif) }", "text/css"),
        "/app.js": Answer(b'location.href = "/goes.html";', "application/javascript"),
        "/old.js": Answer(b'location.href = "/goes.html";', "text/javascript"),
        "/data.json": Answer(b'{"a": 1}', "application/json"),
        "/logo.gif": Answer(b"GIF89a first", "image/gif"),
        "/emptied.txt": Answer(b"Something", "text/plain"),
        "/empty.txt": Answer(b"", "text/plain"),
    }
    return answers | {"/": page("Home", *answers, "/missing.html", *further_links)}


def edit(site: Site) -> None:
    """Three changes, one deletion and one failure."""
    site.answers["/changes.html"] = page("After")
    site.answers["/logo.gif"] = Answer(b"GIF89a other", "image/gif")
    site.answers["/emptied.txt"] = Answer(b"", "text/plain")
    site.answers["/fails.html"] = Answer(b"Later", status=503)
    del site.answers["/goes.html"]


def recipe(heading: str, site: Site) -> str:
    section = "".join(page.read_text() for page in DOCS).partition(f"## {heading}\n")[2]
    commands: str = re.findall(r"```bash\n(.*?)```", section, re.DOTALL)[0]
    return commands.replace("https://www.example.com/", site.url)


class Live(Scratch):
    def assert_two_states(self, site: Site, first: dict[str, bytes]) -> None:
        self.assertEqual(self.changes("list"), [(len(first), 0, 0), (0, 3, 1)])
        self.assertEqual(set(first), first_state().keys() - {"/moved"})
        self.assert_holds(site, first, self.rows("list")[0]["id"])
        self.assert_holds(site, site.served | {"/goes.html": b""})

    def run_twice(self, heading: str) -> None:
        site, began = self.site(first_state()), time.time()
        self.crawl(recipe(heading, site))
        first = dict(site.served)
        edit(site)
        self.crawl(recipe(heading, site))
        self.assert_two_states(site, first)
        for snapshot in self.rows("list"):
            self.assertTrue(began <= int(snapshot["id"]) <= time.time())

    def test_the_wget_recipe(self) -> None:
        self.run_twice("wget")

    def test_the_httrack_recipe(self) -> None:
        self.run_twice("HTTrack")

    def test_the_cron_recipe(self) -> None:
        self.run_twice("From cron")

    def test_wget_with_revisits_into_an_earlier_crawl(self) -> None:
        site = self.site(first_state())
        self.crawl(f"{WGET} --warc-file=crawls/z --warc-cdx {site.url}")
        first = dict(site.served)
        edit(site)
        self.crawl(f"{WGET} --warc-file=crawls/a --warc-dedup=crawls/z.cdx {site.url}")
        self.assertGreater(self.shell("zcat crawls/a.warc.gz").count(b"WARC-Type: revisit"), 20)
        self.rows("import crawls")
        self.assert_two_states(site, first)

    def test_wget_in_many_files_from_seeds_that_overlap(self) -> None:
        site = self.site(first_state())
        site.answers["/dir/"] = page("Directory", "/")
        command = f"{WGET} --warc-max-size=4k {site.url} {site.url}dir/"
        self.crawl(f"{command} --warc-file=crawls/a")
        first = dict(site.served)
        edit(site)
        self.crawl(f"{command} --warc-file=crawls/b")
        files = sorted((self.folder / "crawls").iterdir())
        self.assertGreater(len(files), 20)
        for file, number in zip(
            files, random.Random(1).sample(range(9999), len(files)), strict=True
        ):
            file.rename(file.with_name(f"file {number} é"))
        self.rows("import crawls")
        self.assert_two_states(site, first)
        self.assertEqual(self.changes(), [])

    def test_each_seed_is_a_site_whatever_the_crawler(self) -> None:
        other = self.site({"/": page("Other", "/a.html"), "/a.html": page("A")})
        site = self.site(first_state(other.url))
        (self.folder / "seeds.txt").write_text(f"{site.url}\n{other.url}\n")
        self.crawl(f"{WGET} --warc-file=crawls/1 --input-file=seeds.txt")
        self.crawl(f"{HTTRACK} {site.url} {other.url} --path crawls/2")
        self.crawl(f"{WGET} --warc-file=crawls/3 {site.url} {other.url}")
        self.crawl(f"{HTTRACK} --list seeds.txt --path crawls/4")
        added = [(len(site.served), 0, 0), (2, 0, 0)]
        self.assertEqual(self.changes(), added + [(0, 0, 0)] * 6)
        self.assert_holds(other, other.served)

    def test_a_download_that_wget_resumed_is_whole(self) -> None:
        film = Answer(random.Random(2).randbytes(200_000), "video/mp4", breaks_once=True)
        site = self.site({"/": page("Home", "/film.mp4"), "/film.mp4": film})
        self.crawl(f"{WGET} --warc-file=crawls/a {site.url}")
        self.assertEqual(self.changes(), [(2, 0, 0)])
        self.assert_holds(site, site.served)

    def test_killed_crawlers_delete_nothing_and_replace_nothing_with_half_a_file(self) -> None:
        film = Answer(random.Random(3).randbytes(200_000), "video/mp4")
        site = self.site(first_state("/film.mp4") | {"/film.mp4": film})
        self.crawl(f"{HTTRACK} {site.url} --path crawls/project")
        first = dict(site.served)
        self.assertEqual(self.changes(), [(len(first), 0, 0)])
        site.answers["/film.mp4"] = Answer(film.body[::-1], film.type, stalls=True)

        self.kill_when_stalled(f"{HTTRACK} {site.url} --path crawls/project --update", site)
        self.assertEqual(self.changes(), [])
        self.assertEqual(self.changes("import crawls --salvage"), [(0, 0, 0)])
        site.stalled.clear()
        self.kill_when_stalled(f"{WGET} --warc-file=crawls/killed {site.url}", site)
        self.assertEqual(self.changes("import crawls --salvage"), [(0, 0, 0)])
        self.assert_holds(site, first)

    def test_a_mirror_by_wget_has_the_files_that_were_served(self) -> None:
        site = self.site(first_state())
        options = "--mirror --adjust-extension --convert-links --backup-converted"
        self.crawl(f"wget -q {options} -P crawls/2021-03-08 {site.url}")
        self.rows("import crawls")
        # wget unescapes a name twice, and saves this file as "50 off.pdf".
        served = {path.replace("%2520", "%20"): body for path, body in site.served.items()}
        self.assert_holds(site, served)

    def test_warcio_appends_crawl_after_crawl_to_one_file(self) -> None:
        site = self.site(first_state())
        paths = " ".join(f"'{site.url}{path[1:]}'" for path in reversed(site.answers))
        (self.folder / "record.py").write_text(
            "from warcio.capture_http import capture_http\n"
            "import contextlib, sys, urllib.request\n"
            "with capture_http('crawls/all.warc.gz') as writer:\n"
            "    writer.write_record(writer.create_warcinfo_record('all.warc.gz', {}))\n"
            "    for url in sys.argv[1:]:\n"
            "        with contextlib.suppress(OSError):\n"
            "            urllib.request.urlopen(url).read()\n"
        )
        self.crawl(f"python3 record.py {paths} && simarc import crawls")
        first = dict(site.served)
        edit(site)
        self.crawl(f"python3 record.py {paths} && simarc import crawls")
        self.assert_two_states(site, first)
