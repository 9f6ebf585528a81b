"""Prints a report as lines that a test can scan, and fails if it is malformed.

usage: outline.py FILE

JSON gives `path = value`. HTML gives `path: text`, with each element's classes or tag in the path.
"""

import json
import sys
from html.parser import HTMLParser
from pathlib import Path

TAGS = (
    "html head meta title style body h1 h2 h3 h4 article section details summary div p pre span"
    " small code a b i em br figure figcaption svg g rect circle path text"
)
VOID_TAGS = {"meta", "br"}


def print_json(path: str, value: object) -> None:
    if isinstance(value, dict):
        for name, member in value.items():
            print_json(f"{path}.{name}", member)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for index, item in enumerate(value):
            print_json(f"{path}.{index}", item)
    else:
        print(path, "=", json.dumps(value, ensure_ascii=False))


class Outline(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open: list[tuple[str, str]] = []
        self.anchors: set[str] = set()
        self.links: set[str] = set()

    def path(self) -> str:
        return "/".join(label for _, label in self.open)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        assert tag in TAGS.split(), f"the element {tag} is not the report's own"
        values = {name: value or "" for name, value in attrs}
        if "id" in values:
            assert f"#{values['id']}" not in self.anchors, f"two anchors are {values['id']}"
            self.anchors.add(f"#{values['id']}")
        if "href" in values:
            self.links.add(values["href"])
        if tag not in VOID_TAGS:
            self.open.append((tag, values.get("data-line") or values.get("class") or tag))
            print(self.path())

    def handle_endtag(self, tag: str) -> None:
        assert self.open.pop()[0] == tag, f"</{tag}> closes another element"

    def handle_data(self, data: str) -> None:
        if data.strip() and self.open[-1][0] != "style":
            print(f"{self.path()}: {data.rstrip(chr(10))}")


def main() -> None:
    path = Path(sys.argv[1])
    text = path.read_text(encoding="ascii")
    if path.suffix == ".json":
        print_json("", json.loads(text))
        return
    outline = Outline()
    outline.feed(text)
    assert not outline.open, f"{outline.path()} is not closed"
    assert outline.links <= outline.anchors, f"{outline.links - outline.anchors} lead nowhere"


if __name__ == "__main__":
    main()
