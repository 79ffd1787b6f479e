"""Reads the files of cases."""

import base64
import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


class Failure(Exception):
    """Why a case did not pass."""


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: dict[str, str]
    body: bytes
    chunked: bool = False
    compress: str | None = None
    revisit_of: tuple[str, datetime] | None = None


@dataclass(frozen=True)
class Crawl:
    date: datetime
    responses: list[Response]


@dataclass(frozen=True)
class Case:
    id: str
    about: str
    crawls: list[Crawl]
    open: str
    at: datetime
    clicks: list[str]
    expect: str
    live: bool

    def original(self, url: str, date: datetime) -> Response:
        """The full response that a revisit refers to."""
        for crawl in self.crawls:
            for response in crawl.responses:
                if (response.url, crawl.date, response.revisit_of) == (url, date, None):
                    return response
        raise Failure(f"revisit_of matches no response: {url} at {iso(date)}")


def iso(date: datetime) -> str:
    return date.strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_date(text: str) -> datetime:
    date = datetime.fromisoformat(text)
    return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC)


def check_fields(data: dict[str, Any], known: str) -> None:
    if unknown := data.keys() - known.split():
        raise ValueError(f"unknown fields {sorted(unknown)}")


def parse_response(data: dict[str, Any]) -> Response:
    check_fields(data, "url status headers body body_base64 encode transfer compress revisit_of")
    if data.get("transfer") not in (None, "chunked"):
        raise ValueError(f"unknown transfer {data['transfer']!r}")
    if data.get("compress") not in (None, "gzip", "deflate"):
        raise ValueError(f"unknown compress {data['compress']!r}")
    if "body_base64" in data:
        body = base64.b64decode(data["body_base64"], validate=True)
    else:
        body = data.get("body", "").encode(data.get("encode", "utf-8"))
    revisit = data.get("revisit_of")
    return Response(
        url=data["url"],
        status=data.get("status", 200),
        headers=data.get("headers", {}),
        body=body,
        chunked="transfer" in data,
        compress=data.get("compress"),
        revisit_of=(revisit["url"], parse_date(revisit["date"])) if revisit else None,
    )


def parse_case(data: dict[str, Any]) -> Case:
    check_fields(data, "id about crawls open at click expect live")
    crawls = [
        Crawl(parse_date(crawl["date"]), [parse_response(r) for r in crawl["responses"]])
        for crawl in data["crawls"]
    ]
    return Case(
        id=data["id"],
        about=data["about"],
        crawls=crawls,
        open=data["open"],
        at=parse_date(data["at"]) if "at" in data else crawls[-1].date,
        clicks=data.get("click", []),
        expect=data["expect"],
        live=data.get("live", True),
    )


def load_cases(paths: Iterable[Path]) -> list[Case]:
    cases: dict[str, Case] = {}
    for path in paths:
        try:
            for data in json.loads(path.read_text(encoding="utf-8")):
                case = parse_case(data)
                if case.id in cases:
                    raise ValueError(f"duplicate id {case.id}")
                cases[case.id] = case
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            sys.exit(f"{path}: {type(error).__name__}: {error}")
    return list(cases.values())
