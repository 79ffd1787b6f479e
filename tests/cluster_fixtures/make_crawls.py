"""Writes the small crawls of .ci/checks/spark into the folder given.

Three sites share each of three WARC files, and revisit one another's bodies. Three more sites have
a file each, so that they can fail alone.
"""

import base64
import gzip
import hashlib
import sys
import uuid
from pathlib import Path

SHARING = ["a.example", "b.example", "c.example"]


def record(url: str, date: str, media_type: str, body: str, *, revisit: bool = False) -> bytes:
    digest = base64.b32encode(hashlib.sha1(body.encode()).digest()).decode()
    block = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n{'' if revisit else body}"
    fields = [
        "WARC/1.1",
        f"WARC-Type: {'revisit' if revisit else 'response'}",
        f"WARC-Record-ID: <{uuid.uuid5(uuid.NAMESPACE_URL, url + date).urn}>",
        f"WARC-Target-URI: {url}",
        f"WARC-Date: {date}T10:00:00Z",
        f"WARC-Payload-Digest: sha1:{digest}",
        "Content-Type: application/http; msgtype=response",
        f"Content-Length: {len(block)}",
    ]
    if revisit:
        fields.append(
            "WARC-Profile: http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
        )
    return gzip.compress("\r\n".join([*fields, "", block, "", ""]).encode(), mtime=0)


def site(host: str, date: str, report: str, *, revisit: bool = False) -> bytes:
    page = f"<title>{host}</title><img src=//cdn.example/logo.gif><a href=report.txt>{date}</a>"
    return (
        record(f"http://{host}/", date, "text/html", page)
        + record(f"http://{host}/report.txt", date, "text/plain", report, revisit=revisit)
        + record("http://cdn.example/logo.gif", date, "image/gif", "GIF89a", revisit=revisit)
    )


def main(folder: Path) -> None:
    for month in range(3):
        date = f"2020-0{month + 1}-01"
        # After the first month, each site has the report that its neighbour had.
        reports = [f"The report of {host}" for host in SHARING[month:] + SHARING[:month]]
        sites = [
            site(host, date, own, revisit=month > 0)
            for host, own in zip(SHARING, reports, strict=True)
        ]
        (folder / f"shared {date}.warc.gz").write_bytes(b"".join(sites))
    (folder / "vanishing.warc.gz").write_bytes(site("vanishing.example", "2021-01-01", "Gone"))
    (folder / "crashing.warc.gz").write_bytes(site("crashing.example", "2021-02-01", "Killed"))
    (folder / "damaged.warc.gz").write_bytes(site("damaged.example", "2021-03-01", "Cut off")[:-20])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
