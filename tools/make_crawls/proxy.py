"""Serves a site's files on loopback, under the site's own host name."""

import mimetypes
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from email.utils import formatdate
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from .sites import Site

# Python's built-in table, not the system's, so that every machine agrees.
CONTENT_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".gz": "application/gzip",
    ".js": "text/javascript",
    ".map": "application/json",
    ".md": "text/markdown",
    ".mjs": "text/javascript",
    ".otf": "font/otf",
    ".ttf": "font/ttf",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}


class Proxy(ThreadingHTTPServer):
    """Looks like an HTTP proxy, but is itself the only server there is."""

    request_queue_size = 64

    def __init__(self, url: str, files: Path, date: datetime) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.base = urlsplit(url)
        self.files = files
        self.clock_offset = date.timestamp() - time.time()

    def locate(self, url: str) -> Path | None:
        """Return the path that `url` names, if it is a URL of the site."""
        parts = urlsplit(url)
        if parts.scheme != "http" or parts.netloc != self.base.netloc:
            return None
        path = unquote(parts.path)
        if not f"{path}/".startswith(self.base.path):
            return None
        segments = path[len(self.base.path) :].split("/")
        return None if ".." in segments else self.files.joinpath(*segments)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], ConnectionError):  # crawlers hang up
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    """Answers as a plain static web server would."""

    server: Proxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path = self.server.locate(self.path)
        parts = urlsplit(self.path)
        if path and parts.path.endswith("/"):
            path /= "index.html"
        if path and os.path.isfile(path):
            self.reply_file(path)
        elif path and os.path.isdir(path):
            location = parts._replace(path=f"{parts.path}/").geturl()
            self.reply_status(HTTPStatus.MOVED_PERMANENTLY, {"Location": location})
        else:
            self.reply_status(HTTPStatus.NOT_FOUND, {})

    do_HEAD = do_GET

    def do_CONNECT(self) -> None:
        self.reply_status(HTTPStatus.NOT_FOUND, {"Connection": "close"})

    def reply_file(self, path: Path) -> None:
        stat = path.stat()
        modified = formatdate(stat.st_mtime, usegmt=True)
        etag = f'"{int(stat.st_mtime):x}-{stat.st_size:x}"'
        headers = {"Last-Modified": modified, "ETag": etag}
        held = self.headers["If-None-Match"] or self.headers["If-Modified-Since"]
        if held in (etag, modified):
            self.reply(HTTPStatus.NOT_MODIFIED, headers, None)
        else:
            kind = CONTENT_TYPES.get(path.suffix.lower(), "application/octet-stream")
            self.reply(HTTPStatus.OK, {"Content-Type": kind} | headers, path.read_bytes())

    def reply_status(self, status: HTTPStatus, headers: dict[str, str]) -> None:
        title = f"{status.value} {status.phrase}"
        page = f"<html><head><title>{title}</title></head><body><h1>{title}</h1></body></html>\n"
        self.reply(status, {"Content-Type": "text/html"} | headers, page.encode())

    def reply(self, status: HTTPStatus, headers: dict[str, str], body: bytes | None) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        if body is not None:
            self.send_header("Content-Length", str(len(body)))
        if "Connection" not in headers and not self.close_connection:
            self.send_header("Connection", "Keep-Alive")
            self.send_header("Keep-Alive", "timeout=15, max=100")
        self.end_headers()
        if body and self.command != "HEAD":
            self.wfile.write(body)

    def version_string(self) -> str:
        return "httpd"

    def date_time_string(self, timestamp: float | None = None) -> str:
        return formatdate(time.time() + self.server.clock_offset, usegmt=True)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep quiet: the crawlers have logs of their own."""


@contextmanager
def serving(site: Site, files: Path, date: datetime) -> Iterator[str]:
    """Run the proxy for the length of the block, yielding its host:port."""
    with Proxy(site.url, files, date) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()
