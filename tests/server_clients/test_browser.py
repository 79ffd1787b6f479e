"""Chromium, set to the proxy and trusting its authority as a reader would.

With SCREENSHOTS set to a folder, pictures of the server's pages are saved there.
"""

import os
import shutil
from pathlib import Path

from playwright.sync_api import FrameLocator, Page, expect, sync_playwright

from .stage import PATIENCE_SECONDS, PROJECT, SIMARC, SITE, Pages, Stage, typed

expect.set_options(timeout=PATIENCE_SECONDS * 500)

STRICT = "default-src 'none'; script-src 'self'; connect-src *"
PAGE = "<!doctype html><title>Shop</title><h1>{}</h1><output></output><script src=/app.js></script>"
# The address is put together at run time, so no rewriting could have found it.
APP = """fetch(location.origin + "/pri" + "ce").then((answer) => answer.text())
  .then((price) => { document.querySelector("output").textContent = price; });"""

# Whatever a page can do toward the server's settings, given that it knows where they are.
MEDDLE = """async () => {
  const tries = [];
  for (const action of ["live", "past"]) {
    const address = `${location.protocol}//simarc.invalid/${action}`;
    const body = new URLSearchParams({ at: "latest", token: "0".repeat(32) });
    tries.push(fetch(address, { method: "POST", mode: "no-cors", body }));
  }
  await Promise.all(tries);
  const frame = document.querySelector("simarc-banner").shadowRoot.querySelector("iframe");
  const read = await fetch(frame.src).then((answer) => answer.text(), () => null);
  return [frame.contentDocument, read];
}"""

# Points the banner at a page of the caller's choice, as any script in the page could.
STEER = """([field, target]) => new Promise((loaded) => {
  const frame = document.querySelector("simarc-banner").shadowRoot.querySelector("iframe");
  const address = new URL(frame.src);
  address.searchParams.set(field, target);
  frame.onload = () => loaded();
  frame.src = address.href;
})"""


def shop(origin: str, heading: str, price: str) -> Pages:
    return {
        f"{origin}/": typed("text/html", PAGE.format(heading), Content_Security_Policy=STRICT),
        f"{origin}/app.js": typed("text/javascript", APP),
        f"{origin}/price": typed("text/plain", price, Cache_Control="max-age=9999"),
    }


def banner(page: Page) -> FrameLocator:
    return page.frame_locator("simarc-banner iframe")


def expect_shop(page: Page, heading: str, price: str) -> None:
    expect(page.locator("h1")).to_have_text(heading)
    expect(page.locator("output")).to_have_text(price)


def push(page: Page, address: str) -> None:
    """Has the page push an address, and waits for the banner to know it."""
    page.evaluate("(address) => history.pushState(null, '', address)", address)
    expect(banner(page).locator("[name=address]").last).to_have_value(
        page.evaluate("location.href")
    )


def screenshot(page: Page, name: str) -> None:
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")


class Browser(Stage):
    def browse(self, proxy: str) -> Page:
        self.trust(self.folder / "ca")
        browser = self.enterContext(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[f"--proxy-server={proxy}"],
            env={**self.environment},
        )
        self.addCleanup(browser.close)
        page = browser.new_page(viewport={"width": 1000, "height": 480})
        page.set_default_timeout(PATIENCE_SECONDS * 500)
        return page

    def test_a_reader_steps_through_the_past(self) -> None:
        self.import_crawl("2020-01-15", shop(f"http://{SITE}", "Winter", "10"))
        self.import_crawl("2020-06-15", shop(f"http://{SITE}", "Summer", "20"))
        address = self.serve("--ca", "ca")
        page = self.browse(address)
        for scheme in ("http", "https"):
            page.goto(f"{scheme}://{SITE}/")
            expect_shop(page, "Summer", "20")
            banner(page).get_by_role("button", name="Previous").click()
            expect_shop(page, "Winter", "10")
            expect(banner(page).locator("strong")).to_contain_text("15 January 2020")
            screenshot(page, "past")

            self.assertEqual(page.evaluate(MEDDLE), [None, None])
            page.reload()
            expect_shop(page, "Winter", "10")

            banner(page).get_by_label("Date").fill("2019-12-31")
            banner(page).get_by_role("button", name="Go").click()
            expect(page.locator("h1")).to_have_text("Not in the archive at this date")
            expect(banner(page).locator("strong")).to_have_text("Not in the archive")
            screenshot(page, "missing")
            page.frame_locator(".versions").get_by_role("button", name="15 June 2020").click()
            expect_shop(page, "Summer", "20")

        # The browser goes to the server itself directly. There the runtime replays the script.
        for date, heading, price in [("202003", "Winter", "10"), ("2021", "Summer", "20")]:
            page.goto(f"{address}/web/{date}/{SITE}/")
            expect_shop(page, heading, price)

    def test_the_banner_keeps_the_address_and_the_origin(self) -> None:
        home, other = f"http://{SITE}", "http://other.test"
        for day, heading in [("2020-01-15", "Winter"), ("2020-06-15", "Summer")]:
            pages = shop(home, heading, "10")
            pages[f"{home}/cart"] = typed("text/html", PAGE.format(f"{heading} cart"))
            pages[f"{other}/"] = typed("text/html", PAGE.format(f"{heading} elsewhere"))
            self.import_crawl(day, pages)
        page = self.browse(self.serve("--ca", "ca"))

        def step(button: str, heading: str, path: str) -> None:
            banner(page).get_by_role("button", name=button).click()
            expect_shop(page, heading, "10")
            expect(page).to_have_url(f"{home}{path}")
            expect(banner(page).locator("[name=address]").last).to_have_value(f"{home}{path}")

        page.goto(f"{home}/#prices")
        step("Previous", "Winter", "/#prices")
        before = page.evaluate("history.length")
        push(page, "/never/fetched?tab=2#top")
        self.assertEqual(page.evaluate("history.length"), before + 1)
        step("Next", "Summer", "/never/fetched?tab=2#top")
        push(page, "/cart#sum")
        step("Previous", "Winter cart", "/cart#sum")

        page.evaluate(STEER, ["address", f"{other}/"])
        step("Next", "Summer cart", "/cart")
        page.evaluate(STEER, ["url", f"{other}/"])
        self.assertEqual(banner(page).locator("[name=token]").count(), 0)

    def test_a_narrow_german_banner_and_a_script_from_another_host(self) -> None:
        script = "http://cdn.test/a.js"
        for day in ("2020-01-15", "2020-06-15"):
            html = f"<meta name=viewport content='width=device-width'><h1>{day}</h1>"
            html += f"<script crossorigin src={script}></script>"
            pages = {f"http://{SITE}/": typed("text/html", html)}
            pages[script] = typed("text/javascript", "document.title = 'ran'")
            self.import_crawl(day, pages)
        self.command(SIMARC, "settings", "language=de")
        origin = self.start_origin({}, site="wrong.test")
        flags = ("--ca", "ca", "--record", "--beside-crawls", "--at", "2021")
        page = self.browse(self.serve(*flags, *origin))
        page.goto(f"http://{SITE}/")
        expect(page).to_have_title("ran")
        for width in (375, 561, 860, 861):
            page.set_viewport_size({"width": width, "height": 600})
            controls = banner(page).locator("strong, a, button:visible")
            expect(controls).to_have_count(4 if width == 375 else 5)
            for control in controls.all():
                expect(control).to_be_in_viewport(ratio=0.99)
            screenshot(page, f"german-{width}")

        page.set_viewport_size({"width": 375, "height": 700})
        page.goto("http://simarc.invalid/")
        screenshot(page, "sites")
        page.get_by_role("button", name="Live gehen").click()
        page.goto(f"https://{SITE}/")
        expect(page.locator("h1")).to_have_text("Die Live-Website hat nicht geantwortet")
        screenshot(page, "failed")
        page.frame_locator(".versions").get_by_role("button").last.click()
        expect(page.locator("h1")).to_have_text("2020-01-15")

    def test_the_viewer_works_and_a_date_holds_across_links(self) -> None:
        self.command(SIMARC, "import", str(PROJECT / "testdata/example"))
        address = self.serve("--ca", "ca")
        page = self.browse(address)
        problems: list[str] = []
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("requestfailed", lambda request: problems.append(request.url))
        page.goto(address)
        page.get_by_role("link", name="www.example.com").click()
        page.get_by_role("navigation").get_by_role("link", name="Search").click()
        page.get_by_role("searchbox").fill("refund")
        page.keyboard.press("Enter")
        expect(page.locator("mark").first).to_contain_text("refund", ignore_case=True)
        self.assertEqual(problems, [])

        page.goto(f"{address}/web/2023/www.example.com/offer.html")
        expect(page.locator("h1")).to_have_text("Not in the archive at this date")
        screenshot(page, "gone")
        page.get_by_role("listitem").get_by_role("link").last.click()
        page.wait_for_url("**/offer.html?sim=*")

        for year in ("2020", "2022"):
            page.goto(f"{address}/web/{year}/www.example.com/about.html")
            page.locator("a[href*='terms.html']").first.click()
            stored = self.command(SIMARC, "locate", "www.example.com/terms.html", "--at", year)
            page.wait_for_url(f"{address}/{stored.stdout.strip().removeprefix('archive/')}?*")
        screenshot(page, "stored")

    def test_a_reader_records_and_then_looks_back(self) -> None:
        pages = shop("", "Monday", "10")
        pages["/login"] = typed(
            "text/html", "Signed in", Set_Cookie="id=hush; Secure", Cache_Control="no-store"
        )
        (self.folder / "policy.toml").write_text(
            f"keep = 'none'\n[[rule]]\nurl = '{SITE}'\nkeep = 'most'\n"
        )
        flags = ("--record", "--ca", "ca", "--cacert", "origin-ca.pem", "--policy", "policy.toml")
        page = self.browse(self.serve(*self.start_origin(pages), *flags))
        page.goto(f"https://{SITE}/login")
        expect(banner(page).locator("strong")).to_have_text("Live, not recorded")
        screenshot(page, "not-recorded")
        page.goto(f"https://{SITE}/")
        expect_shop(page, "Monday", "10")
        expect(banner(page).locator("strong")).to_have_text("Recording")
        self.assertIn("id=hush", next(head for head in self.requests if head.startswith("/price")))
        screenshot(page, "recording")

        pages.update(shop("", "Tuesday", "20"))
        self.requests.clear()
        banner(page).get_by_role("button", name="See the past").click()
        expect(banner(page).locator("strong")).to_contain_text("Captured")
        expect_shop(page, "Monday", "10")
        page.evaluate(MEDDLE)
        page.reload()
        expect_shop(page, "Monday", "10")
        self.assertEqual([head for head in self.requests if "favicon" not in head], [])

        banner(page).get_by_role("link", name="go live").click()
        expect(page.locator("h1")).to_have_text("Choose a date")
        screenshot(page, "choose")
        page.get_by_role("button", name="Go live and record").click()
        expect_shop(page, "Tuesday", "20")
        self.stop()
        self.assertEqual(self.command(SIMARC, "cat", f"{SITE}/price").stdout, "20")
        files = [path for path in (self.folder / "archive").rglob("*") if path.is_file()]
        self.assertEqual([path for path in files if b"id=hush" in path.read_bytes()], [])
