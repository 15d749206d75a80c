import os
import re
from urllib.parse import urlsplit

import pytest
from pages import PAGES, ROOT, Page, files

FILES = files()


def exists(path):
    """By the repository's own list, so that letter case counts on every system."""
    return any(file == path or file.startswith(f"{path}/") for file in FILES)


def targets(page):
    for link in page.inline("link_open", "image"):
        url = urlsplit(link.attrs.get("href") or link.attrs["src"])
        if not url.scheme:
            path = os.path.join(os.path.dirname(page.name), url.path) if url.path else page.name
            yield os.path.normpath(path), url.fragment


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in targets(page):
        assert exists(path), path
        assert not anchor or anchor in Page(path).anchors(), f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_paths_in_prose_exist(page):
    for span in page.inline("code_inline"):
        path = re.fullmatch(r"([\w.]+)/[\w./-]*", span.content)
        if path and path[1] != "target" and (ROOT / path[1]).is_dir():
            assert exists(span.content.rstrip("/")), span.content


def test_the_readme_leads_to_every_page():
    assert set(files("docs/*.md")) <= {path for path, _ in targets(Page("README.md"))}
