"""A small site on a loopback port, which can be edited between crawls and knows what it served."""

import gzip
import hashlib
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote_to_bytes


@dataclass
class Answer:
    body: bytes = b""
    type: str = "text/html; charset=utf-8"
    status: int = 200
    location: str | None = None
    is_chunked_gzip: bool = False
    # The first transfer breaks off half way.
    breaks_once: bool = False
    # Every transfer stops half way, until the site is closed.
    stalls: bool = False


def page(text: str, *links: str) -> Answer:
    anchors = "".join(f'<a href="{link}">link</a>\n' for link in links)
    return Answer(f"<html><head><title>{text}</title></head><body>{anchors}</body></html>".encode())


@dataclass
class Site:
    """`answers` goes by path and query, escaped as in a link."""

    answers: dict[str, Answer]
    served: dict[str, bytes] = field(default_factory=dict)
    stalled: threading.Event = field(default_factory=threading.Event)
    closed: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), lambda *args: Handler(self, *args))
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"http://{self.host}/"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        self.closed.set()
        self.server.shutdown()
        self.server.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, site: Site, *args: object) -> None:
        self.site = site
        super().__init__(*args)  # type: ignore[arg-type]

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        path, asked = self.path, unquote_to_bytes(self.path.encode("latin-1"))
        if path not in self.site.answers:
            path = next((own for own in self.site.answers if unquote_to_bytes(own) == asked), "")
        answer = self.site.answers.get(path, Answer(b"<html>Not Found</html>", status=404))
        status, body = answer.status, answer.body
        headers = {"Content-Type": answer.type}
        if answer.location:
            headers["Location"] = answer.location
        if status == 200:
            self.site.served[path] = body
            headers["ETag"] = f'"{hashlib.sha1(body).hexdigest()}"'
            if self.headers["If-None-Match"] == headers["ETag"]:
                status, body = 304, b""
            elif self.headers["Range"]:
                start = int(self.headers["Range"].removeprefix("bytes=").partition("-")[0])
                headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
                status, body = 206, body[start:]
        if answer.is_chunked_gzip and status == 200:
            if "gzip" in self.headers.get("Accept-Encoding", ""):
                headers["Content-Encoding"], body = "gzip", gzip.compress(body)
            headers["Transfer-Encoding"] = "chunked"
            body = b"".join(b"%x\r\n%s\r\n" % (len(own), own) for own in (body[:9], body[9:], b""))
        else:
            headers["Content-Length"] = str(len(body))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if answer.breaks_once or answer.stalls:
            answer.breaks_once, self.close_connection = False, True
            body = body[: len(body) // 2]
        self.wfile.write(body)
        if answer.stalls:
            self.site.stalled.set()
            self.site.closed.wait()
