"""Finds the links of pages and stylesheets, with no code of simarc's."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

EMBEDS = {
    "img": ("src",), "script": ("src",), "iframe": ("src",), "frame": ("src",),
    "source": ("src",), "video": ("src", "poster"), "audio": ("src",), "track": ("src",),
    "embed": ("src",), "object": ("data",), "input": ("src",), "body": ("background",),
}  # fmt: skip
EMBEDDING_RELS = {"stylesheet", "icon", "preload", "modulepreload"}
CSS_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
CSS_NAMESPACE = re.compile(r"@namespace[^;]*;")
CSS_URL = re.compile(
    r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))\s*\)|@import\s*(?:"([^"]*)"|'([^']*)')""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Link:
    url: str
    embedded: bool


def css_links(text: str) -> list[Link]:
    text = CSS_NAMESPACE.sub("", CSS_COMMENT.sub("", text))
    return [Link("".join(groups), True) for groups in CSS_URL.findall(text)]


class PageLinks(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[Link] = []
        self.in_style = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.in_style = tag == "style"
        values = {name: value for name, value in reversed(attrs) if value}
        self.links += [Link(values[name], True) for name in EMBEDS.get(tag, ()) if name in values]
        self.links += css_links(values.get("style", ""))
        if "href" not in values:
            return
        if tag in ("a", "area"):
            self.links.append(Link(values["href"], False))
        elif tag == "link" and EMBEDDING_RELS & set(values.get("rel", "").lower().split()):
            self.links.append(Link(values["href"], True))

    def handle_endtag(self, tag: str) -> None:
        self.in_style = False

    def handle_data(self, data: str) -> None:
        if self.in_style:
            self.links += css_links(data)


def links_of(file: Path) -> set[Link]:
    text = file.read_text(encoding="utf-8", errors="replace")
    if file.suffix.lower() == ".css":
        return set(css_links(text))
    parser = PageLinks()
    parser.feed(text)
    return set(parser.links)
