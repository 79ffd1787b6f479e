"""Answers the browser's requests, so that none leaves it."""

import base64
import re
from typing import Any
from urllib.parse import quote

from playwright.sync_api import Browser
from playwright.sync_api import Error as BrowserError

from .cases import Case, Failure, Response, iso

NOT_FOUND = Response("", 404, {"Content-Type": "text/plain"}, b"Not found")
WIRE_HEADERS = {"content-length", "content-encoding", "transfer-encoding"}


def url_key(url: str) -> str:
    """The URL in a form that ignores how its characters were percent-encoded."""

    def normalise(escape: re.Match[str]) -> str:
        return quote(bytes.fromhex(escape[1]), safe="")

    return re.sub(r"%([0-9a-fA-F]{2})", normalise, quote(url, safe="%/:?=&+@!$'()*,;[]"))


def live_site(case: Case) -> dict[str, Response]:
    """The last answer for each URL in the newest crawl not later than `at`."""
    earlier = [crawl for crawl in case.crawls if crawl.date <= case.at]
    if not earlier:
        raise Failure(f"no crawl at or before {iso(case.at)}")
    return {
        url_key(r.url): case.original(*r.revisit_of) if r.revisit_of else r
        for r in max(earlier, key=lambda crawl: crawl.date).responses
    }


class Network:
    """Stands in for the web: answers from `site`, or aborts when there is none.

    Uses the DevTools protocol on the whole browser, because Playwright's own
    routing does not intercept the request that follows a redirect.
    """

    def __init__(self, browser: Browser) -> None:
        self.site: dict[str, Response] | None = None
        self.aborted: list[str] = []
        self._session = browser.new_browser_cdp_session()
        self._session.on("Fetch.requestPaused", self._on_request)
        patterns = [{"urlPattern": "http://*"}, {"urlPattern": "https://*"}]
        self._session.send("Fetch.enable", {"patterns": patterns})

    def reset(self, site: dict[str, Response] | None) -> None:
        self.site = site
        self.aborted = []

    def _on_request(self, event: dict[str, Any]) -> None:
        url = event["request"]["url"]
        reply: dict[str, Any]
        if self.site is None:
            self.aborted.append(url)
            method, reply = "Fetch.failRequest", {"errorReason": "BlockedByClient"}
        else:
            method, reply = "Fetch.fulfillRequest", fulfil(self.site.get(url_key(url), NOT_FOUND))
        try:
            self._session.send(method, {"requestId": event["requestId"], **reply})
        except BrowserError:
            pass  # The page dropped the request first.


def fulfil(response: Response) -> dict[str, Any]:
    return {
        "responseCode": response.status,
        "responseHeaders": [
            {"name": name, "value": value}
            for name, value in response.headers.items()
            if name.lower() not in WIRE_HEADERS
        ],
        "body": base64.b64encode(response.body).decode(),
    }
