"""An archivist's whole session behind a sign-in, in Chromium, with no policy."""

import hashlib
import html
import http.server
import shutil
import signal
import threading
import zipfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, quote_plus

from playwright.sync_api import Page, expect, sync_playwright

from .intranet import COOKIE, HEADER_TOKEN, PASSWORD, SLIP, TOKEN, Intranet
from .stage import PATIENCE_SECONDS, SIMARC, SITE, Stage

HOME = f"http://{SITE}/"


def contents(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Every file's name and bytes, and those of each member of a ZIP file."""
    for path in (own for own in folder.rglob("*") if own.is_file()):
        yield str(path), str(path).encode() + path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as package:
                for name in package.namelist():
                    yield f"{path}/{name}", name.encode() + package.read(name)


def expect_heading(page: Page, heading: str) -> None:
    expect(page.locator("h1")).to_have_text(heading)


def find(page: Page) -> None:
    page.locator("[name=q]").fill("boarding pass")
    page.get_by_role("button", name="Find").click()
    expect_heading(page, "Results for boarding pass")


def read_report(page: Page) -> None:
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.locator("output")).to_have_text("412")
    expect(page.locator("h1")).to_have_css("color", "rgb(0, 90, 0)")


class Session(Stage):
    def test_all_that_was_read_is_kept_and_no_secret(self) -> None:
        Intranet.sign_ins = []
        origin = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Intranet))
        threading.Thread(target=origin.serve_forever, daemon=True).start()
        self.addCleanup(origin.shutdown)
        # Under `nohup` the recorder would inherit an ignored signal.
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        proxy = self.serve("--record", "--connect-to", f"::127.0.0.1:{origin.server_port}")
        browser = self.enterContext(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[f"--proxy-server={proxy}"],
            env={**self.environment},
        )
        self.addCleanup(browser.close)
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 500)

        self.browse(page)
        self.assert_no_secret()
        self.look_back(page)
        # As when the terminal is closed.
        self.server.send_signal(signal.SIGHUP)
        self.assertEqual(self.server.wait(PATIENCE_SECONDS), 0)
        self.read_from_files(page)
        self.assert_no_secret()

    def browse(self, page: Page) -> None:
        page.goto(HOME)
        page.get_by_label("Word").fill(SLIP)
        page.get_by_role("button", name="Enter").click()
        expect(page.get_by_role("alert")).to_have_text("Wrong word")
        page.get_by_label("Word").fill(PASSWORD)
        page.get_by_role("button", name="Enter").click()
        expect_heading(page, "Welcome")
        find(page)
        page.goto(f"{HOME}minutes")
        read_report(page)
        page.get_by_role("link", name="Sign out").click()
        expect_heading(page, "Sign in")
        page.goto(f"{HOME}report")
        expect_heading(page, "Sign in")

    def look_back(self, page: Page) -> None:
        banner = page.frame_locator("simarc-banner iframe")
        banner.get_by_role("button", name="See the past").click()
        expect(banner.locator("strong")).to_contain_text("Captured")
        page.goto(HOME)
        read_report(page)
        for address, heading in [("report#costs", "Report"), ("minutes#votes", "Minutes")]:
            banner.get_by_label("Date").fill("2999-01-01")
            with page.expect_navigation():
                banner.get_by_role("button", name="Go").click()
            expect_heading(page, heading)
            self.assertEqual(page.url, HOME + address)
            if heading == "Report":
                page.get_by_role("button", name="Go on").click()

    def read_from_files(self, page: Page) -> None:
        page.goto((self.folder / "archive" / SITE / "index.html").as_uri())
        page.get_by_role("link", name="Open the site").first.click()
        expect_heading(page, "Welcome")
        read_report(page)
        find(page)
        page.goto(self.command(SIMARC, "open", f"{SITE}/minutes", "--print").stdout.strip())
        expect_heading(page, "Minutes")

    def assert_no_secret(self) -> None:
        self.assertEqual(len(Intranet.sign_ins), 4)
        typed = [PASSWORD, SLIP]
        secrets = [COOKIE, TOKEN, HEADER_TOKEN, "Pferd"]
        secrets += [spell(word) for word in typed for spell in (html.escape, quote, quote_plus)]
        for known in [word.encode() for word in typed] + Intranet.sign_ins:
            # A file's name has only the start of a digest.
            secrets += [hashlib.new(kind, known).hexdigest()[:8] for kind in ("sha1", "sha256")]
        files = dict(contents(self.folder / "archive"))
        self.assertTrue(any(b"Results for boarding pass" in own for own in files.values()))
        found = [(name, own) for name in files for own in secrets if own.encode() in files[name]]
        self.assertEqual(found, [])
