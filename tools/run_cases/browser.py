"""Opens cases in Chromium, and tests what the reader sees."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright
from playwright.sync_api import Error as BrowserError

from .archive import build_archive
from .cases import Case, Failure
from .network import Network, live_site

EXPECT_SECONDS = 2.0
POLL_MS = 50
LATE_REQUEST_MS = 150
NAVIGATION_MS = 20_000
CLICK_MS = 10_000

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Interception does not see preconnects or WebSockets; these two stop them.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def first_line(error: BrowserError) -> str:
    return error.message.partition("\n")[0]


@contextmanager
def fresh_page(browser: Browser) -> Iterator[Page]:
    context = browser.new_context(locale="en-US", device_scale_factor=1)
    context.set_default_navigation_timeout(NAVIGATION_MS)
    try:
        yield context.new_page()
    finally:
        context.close()


def evaluate(page: Page, expression: str) -> object:
    """The expression's value, awaited, or a description of what went wrong."""
    give_up = "new Promise(done => setTimeout(done, 1000, 'a promise that did not settle'))"
    try:
        return page.evaluate(f"Promise.race([(async () => ({expression}))(), {give_up}])")
    except BrowserError as error:
        return first_line(error)


def visit(page: Page, url: str, case: Case) -> None:
    step = f"opening {url}"
    try:
        page.goto(url, wait_until="commit")
        page.wait_for_load_state()
        for selector in case.clicks:
            step = f"clicking {selector}"
            page.click(selector, timeout=CLICK_MS)
            page.wait_for_load_state()
    except BrowserError as error:
        raise Failure(f"{step}: {first_line(error)}") from None

    deadline = time.monotonic() + EXPECT_SECONDS
    while (value := evaluate(page, case.expect)) is not True:
        if time.monotonic() > deadline:
            raise Failure(f"expected {case.expect}\n  got {value!r} in {page.url}")
        page.wait_for_timeout(POLL_MS)


def check_live(browser: Browser, network: Network, case: Case) -> None:
    network.reset(live_site(case))
    with fresh_page(browser) as page:
        if evaluate(page, case.expect) is True:
            raise Failure("the expectation is true even in an empty page")
        visit(page, case.open, case)


def check_archive(browser: Browser, network: Network, case: Case, simarc: str) -> None:
    with tempfile.TemporaryDirectory(prefix="simarc-case-") as work:
        file = build_archive(simarc, case, Path(work).resolve())
        network.reset(None)
        problems = []
        with fresh_page(browser) as page:
            try:
                visit(page, file.as_uri(), case)
                page.wait_for_timeout(LATE_REQUEST_MS)
            except Failure as failure:
                problems.append(str(failure))
        problems += [f"the page requested {url}" for url in dict.fromkeys(network.aborted)]
        if problems:
            raise Failure("\n  ".join(problems))


def run(cases: list[Case], chromium: str, simarc: str | None) -> int:
    """Print each failure and return the number of cases that passed."""
    passed = 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=CHROMIUM_FLAGS,
            chromium_sandbox=os.geteuid() != 0,  # False passes --no-sandbox, which root needs.
        )
        network = Network(browser)
        for case in cases:
            try:
                if simarc is None:
                    check_live(browser, network, case)
                else:
                    check_archive(browser, network, case, simarc)
                passed += 1
            except Failure as failure:
                print(f"FAIL {case.id}: {case.about}\n  {failure}", flush=True)
        browser.close()
    return passed
