"""The manual's links lead somewhere, and its commands and options exist."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from patchword.cli.dispatch import build_app

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


@pytest.fixture(scope="module")
def options():
    commands = get_command(build_app()).commands.items()
    return {
        name: {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        for name, command in commands
    }


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_the_readme_leads_to_every_page_and_every_image_is_shown():
    assert set(PAGES[1:]) <= {path for path, _ in links(PAGES[0])}
    shown = {path for page in PAGES for path, _ in links(page)}
    assert set((PROJECT / "docs" / "images").iterdir()) <= shown


@each_page
def test_commands_and_options_exist(page, options):
    text = page.read_text("utf-8")
    for name, rest in re.findall(r"(?:^ *|`)patchword ([a-z-]+) ([^`#\n]*)", text, re.MULTILINE):
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", rest)) <= options[name]
    if page.name != "benchmarks.md":
        known = {"--help", "--version"}.union(*options.values())
        assert set(re.findall(r"`(--[a-z-]+)", text)) <= known
