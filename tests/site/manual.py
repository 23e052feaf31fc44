"""The pages of the manual, taken apart."""

import re
from functools import cached_property
from typing import NamedTuple

from tests.running_site import ROOT

_FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    code: str


class Page:
    def __init__(self, path):
        self.path = path
        self.text = path.read_text("utf-8")
        self.blocks = [Block(*found) for found in _FENCED.findall(self.text)]
        self.prose = _FENCED.sub("", self.text)
        self.spans = re.findall(r"`([^`]+)`", self.prose)
        self.links = re.findall(r"\]\((?!\w+:)([^)]+)\)", self.prose)

    def __str__(self):
        return str(self.path.relative_to(ROOT))

    def code(self, language):
        return [block.code for block in self.blocks if block.language == language]

    @cached_property
    def anchors(self):
        """As GitHub makes them."""
        headings = re.findall(r"^#+ (.+)", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


PAGES = {
    str(page): page
    for page in map(Page, [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))])
}
