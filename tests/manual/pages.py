"""The repository's Markdown, parsed."""

import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Page:
    name: str

    def __str__(self):
        return self.name

    @cached_property
    def tokens(self):
        return MarkdownIt().enable("table").parse((ROOT / self.name).read_text(encoding="utf-8"))

    def blocks(self, language):
        return [token.content for token in self.tokens if token.type == "fence" and token.info == language]

    def inline(self, *kinds):
        return [child for token in self.tokens for child in token.children or [] if child.type in kinds]

    def anchors(self):
        """As GitHub makes them from the headings."""
        titles = [self.tokens[at + 1] for at, token in enumerate(self.tokens) if token.type == "heading_open"]
        texts = ["".join(child.content for child in title.children) for title in titles]
        return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in texts}


def files(*patterns):
    listed = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    return subprocess.check_output(listed, cwd=ROOT, text=True).splitlines()


def pages_with(language):
    return [page for page in PAGES if page.blocks(language)]


PAGES = [Page(name) for name in files("*.md")]
