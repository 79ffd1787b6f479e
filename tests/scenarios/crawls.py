"""Writes the records of made-up crawls."""

import gzip
import hashlib
import json
import uuid
from datetime import UTC, datetime, timedelta

A, B = "https://a.example/", "https://b.example/"


def at(time: str, seconds: int = 0) -> datetime:
    return datetime.fromisoformat(time).replace(tzinfo=UTC) + timedelta(seconds=seconds)


def record(kind: str, url: str, time: datetime, block: bytes, more: dict[str, str]) -> bytes:
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:uuid:{uuid.uuid4()}>",
        "WARC-Date": f"{time:%Y-%m-%dT%H:%M:%SZ}",
        **({"WARC-Target-URI": url} if url else {}),
        **more,
        "Content-Length": str(len(block)),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return gzip.compress(f"WARC/1.1\r\n{head}\r\n".encode() + block + b"\r\n\r\n", 1)


def info(time: datetime) -> bytes:
    return record(
        "warcinfo", "", time, b"software: test\r\n", {"Content-Type": "application/warc-fields"}
    )


def got(
    url: str,
    time: datetime,
    body: str | bytes,
    kind: str = "text/html",
    status: int = 200,
    copy_of: tuple[str, datetime] | None = None,
) -> bytes:
    """A response, or a revisit of the capture that `copy_of` names."""
    payload = body.encode() if isinstance(body, str) else body
    fields = f"Content-Type: {kind}\r\nContent-Length: {len(payload)}\r\n"
    head = f"HTTP/1.1 {status} X\r\n{fields}\r\n".encode()
    more = {
        "WARC-Payload-Digest": "sha256:" + hashlib.sha256(payload).hexdigest(),
        "Content-Type": "application/http; msgtype=response",
    }
    if not copy_of:
        return record("response", url, time, head + payload, more)
    more["WARC-Profile"] = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
    more["WARC-Refers-To-Target-URI"] = copy_of[0]
    more["WARC-Refers-To-Date"] = f"{copy_of[1]:%Y-%m-%dT%H:%M:%SZ}"
    return record("revisit", url, time, head, more)


def page(text: str, *links: str) -> str:
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return f"<!doctype html><title>Page</title><p>{text}</p>{anchors}"


def har(time: str, *entries: tuple[str, str, int, dict[str, object]]) -> str:
    """Each entry is a method, a URL, the size that was transferred, and the `content` member."""
    listed = [
        {
            "pageref": "p",
            "startedDateTime": f"{time}T10:00:0{n}Z",
            "request": {"method": method, "url": url, "headers": []},
            "response": {
                "status": 200,
                "headers": [{"name": "Content-Type", "value": "text/html"}],
                "bodySize": size,
                "content": {"mimeType": "text/html", **content},
            },
        }
        for n, (method, url, size, content) in enumerate(entries)
    ]
    pages = [{"id": "p", "title": "Visit", "startedDateTime": f"{time}T10:00:00Z"}]
    return json.dumps(
        {"log": {"version": "1.2", "creator": {"name": "test"}, "pages": pages, "entries": listed}}
    )
