"""Keyword lists that a file stores as one piece of text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from lxml import etree

from patchword_core.errors import UnreadableFile
from patchword_core.formats.xmp.parsing import parse_xml
from patchword_core.vocabulary.hierarchy import SEPARATOR, levels


@dataclass(frozen=True)
class TextForm:
    """How a list is stored as text. `split` gives None for a text that is no such list."""

    split: Callable[[str], list[str] | None]
    join: Callable[[Sequence[str]], str]


def _at_semicolons(text: str) -> list[str] | None:
    return [item for piece in text.split(";") if (item := piece.strip())] or None


def _category_paths(text: str) -> list[str] | None:
    def assigned(parent: etree._Element, above: str) -> Iterator[str]:
        for category in parent.iterchildren("Category"):
            path = above + (category.text or "").strip()
            if category.get("Assigned") == "1":
                yield path
            yield from assigned(category, path + SEPARATOR)

    try:
        return list(assigned(parse_xml(text.encode()).getroot(), "")) if text else None
    except UnreadableFile:
        return None


def _category_tree(paths: Sequence[str]) -> str:
    nodes: dict[tuple[str, ...], etree._Element] = {(): etree.Element("Categories")}
    for path in paths:
        names: tuple[str, ...] = ()
        for level in levels(path):
            parent, names = nodes[names], (*names, level)
            if names not in nodes:
                nodes[names] = etree.SubElement(parent, "Category", Assigned="0")
                nodes[names].text = level
        nodes[names].set("Assigned", "1")
    return etree.tostring(nodes[()], encoding="unicode") if paths else ""


SEMICOLONS = TextForm(_at_semicolons, ";".join)
SPACED_SEMICOLONS = TextForm(_at_semicolons, "; ".join)
# ACDSee's tree, which is XML of its own. Its items are paths with "|".
CATEGORIES = TextForm(_category_paths, _category_tree)
