"""Writes a case's crawl as a WARC file."""

import base64
import gzip
import hashlib
import uuid
import zlib
from dataclasses import replace
from datetime import datetime
from http import HTTPStatus
from urllib.parse import urlsplit

from .cases import Case, Crawl, Response, iso


def digest(data: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(data).digest()).decode()


def header_block(first_line: str, fields: dict[str, str]) -> bytes:
    lines = [first_line, *(f"{name}: {value}" for name, value in fields.items())]
    return ("\r\n".join(lines) + "\r\n\r\n").encode()


def payload(response: Response) -> bytes:
    """The body after content coding and before transfer coding."""
    if response.compress == "gzip":
        return gzip.compress(response.body, mtime=0)
    if response.compress == "deflate":
        return zlib.compress(response.body)
    return response.body


def in_chunks(data: bytes, size: int = 29) -> bytes:
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    return b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in [*chunks, b""])


def http_head(response: Response) -> bytes:
    headers = dict(response.headers)
    framed = {"content-length", "transfer-encoding"} & {name.lower() for name in headers}
    if response.compress:
        headers["Content-Encoding"] = response.compress
    if response.chunked:
        headers["Transfer-Encoding"] = "chunked"
    elif not framed and response.status != HTTPStatus.NOT_MODIFIED:
        headers["Content-Length"] = str(len(payload(response)))
    status_line = f"HTTP/1.1 {response.status} {HTTPStatus(response.status).phrase}"
    return header_block(status_line, headers)


def warc_record(kind: str, date: datetime, fields: dict[str, str], block: bytes) -> bytes:
    head = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<{uuid.uuid4().urn}>",
        "WARC-Date": iso(date),
        **fields,
        "WARC-Block-Digest": digest(block),
        "Content-Length": str(len(block)),
    }
    return gzip.compress(header_block("WARC/1.1", head) + block + b"\r\n\r\n", mtime=0)


def request_record(date: datetime, url: str) -> bytes:
    parts = urlsplit(url)
    target = parts.path + (f"?{parts.query}" if parts.query else "")
    fields = {"WARC-Target-URI": url, "Content-Type": "application/http; msgtype=request"}
    block = header_block(f"GET {target} HTTP/1.1", {"Host": parts.netloc})
    return warc_record("request", date, fields, block)


def response_record(case: Case, date: datetime, response: Response) -> bytes:
    fields = {"WARC-Target-URI": response.url, "Content-Type": "application/http; msgtype=response"}
    if response.revisit_of is None:
        body = payload(response)
        fields["WARC-Payload-Digest"] = digest(body)
        block = http_head(response) + (in_chunks(body) if response.chunked else body)
        return warc_record("response", date, fields, block)

    original = case.original(*response.revisit_of)
    fields["WARC-Refers-To-Target-URI"] = original.url
    fields["WARC-Refers-To-Date"] = iso(response.revisit_of[1])
    if response.status == HTTPStatus.NOT_MODIFIED:
        profile, head = "server-not-modified", http_head(response)
    else:
        profile = "identical-payload-digest"
        head = http_head(replace(original, headers=original.headers | response.headers))
        fields["WARC-Payload-Digest"] = digest(payload(original))
    fields["WARC-Profile"] = f"http://netpreserve.org/warc/1.1/revisit/{profile}"
    return warc_record("revisit", date, fields, head)


def warc_file(case: Case, crawl: Crawl) -> bytes:
    info = b"software: run-cases\r\nformat: WARC File Format 1.1\r\n"
    fields = {"Content-Type": "application/warc-fields"}
    records = [warc_record("warcinfo", crawl.date, fields, info)]
    for response in crawl.responses:
        records.append(request_record(crawl.date, response.url))
        records.append(response_record(case, crawl.date, response))
    return b"".join(records)
