"""The manual's examples run, its links lead somewhere, and it names the whole API."""

import re
import subprocess
import sys
from textwrap import dedent
from urllib.parse import unquote, urlparse

import pytest

import modpres_widgets as mp
from tests.manual import NOTEBOOKS, PAGES, ROOT, prose, python_blocks

API = ROOT / "docs" / "api.md"


def name_of(path):
    return path.name


def without_code(text):
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", without_code(prose(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [one for one in PAGES if python_blocks(prose(one))], ids=name_of)
def test_the_examples_run_in_an_empty_folder(page, tmp_path):
    script = ""
    for line, code in python_blocks(prose(page)):
        # Each block stays on its own lines, so that a traceback gives the line of the page.
        script += "\n" * (line - script.count("\n")) + dedent(code)
    command = [sys.executable, "-X", "utf8", "-"]
    done = subprocess.run(
        command, input=script, cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [*PAGES, *NOTEBOOKS], ids=name_of)
def test_relative_links_resolve(page):
    text = re.sub(r"`[^`]*`", "", without_code(prose(page)))
    broken = []
    for link in re.findall(r'(?:\]\(|\bsrc="|\bhref=")([^)"\s]+)', text):
        parts = urlparse(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists() or (
            parts.fragment and unquote(parts.fragment) not in anchors(target)
        ):
            broken.append(link)
    assert broken == []


def test_the_api_page_has_every_public_name():
    dotted = re.findall(r"`([\w.]+)", without_code(prose(API)))
    named = {part for name in dotted for part in name.split(".")}
    assert {*mp.__all__, *mp.charts.__all__, *mp.export.__all__} - named == set()


def test_the_api_page_names_nothing_that_is_gone():
    first_cells = re.findall(r"^\| (`.*?) \|", prose(API), re.MULTILINE)
    names = [name for cell in first_cells for name in re.findall(r"`(\w[\w.]*)", cell)]
    assert len(names) > 40
    for name in names:
        owner = mp
        for part in name.split("."):
            owner = getattr(owner, part)
