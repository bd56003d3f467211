"""Keywords and descriptions out of an XMP packet."""

from dataclasses import dataclass
from typing import Self

from lxml import etree

from patchword_core.files.images.formats import PHOTO_SUFFIXES
from patchword_core.files.xmp.parsing import NAMESPACES
from patchword_core.vocabulary.spelling import word_key

_RDF = f"{{{NAMESPACES['rdf']}}}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_BOOKKEEPING_ROOTS = ("darktable|", "_Digikam_Internal_Tags_")
_DARKTABLE_LEVELS = frozenset(
    {"darktable", "changed", "exported", "format", "printed", "local-copy"}
    | {suffix[1:] for suffix in PHOTO_SUFFIXES}
)


@dataclass(frozen=True)
class Keywords:
    """`paths` are hierarchies, with `|` between the levels."""

    flat: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()

    def __add__(self, other: Self) -> "Keywords":
        return Keywords(
            self.flat + other.flat, self.paths + other.paths, self.descriptions + other.descriptions
        )

    def words(self) -> list[str]:
        """Each keyword once. Programs repeat a hierarchy's levels as flat keywords."""
        paths = [*self.paths, *(word for word in self.flat if "|" in word)]
        levels = {word_key(level) for path in paths for level in path.split("|")}
        # darktable can export its bookkeeping flat, with no hierarchy to give it away.
        if {"darktable", "format"} <= set(self.flat):
            levels |= _DARKTABLE_LEVELS
        kept = [path for path in paths if not path.startswith(_BOOKKEEPING_ROOTS)]
        kept += [word for word in self.flat if "|" not in word and word_key(word) not in levels]
        first_spellings: dict[str, str] = {}
        for word in kept:
            first_spellings.setdefault(word_key(word), word)
        return list(first_spellings.values())


def read_keywords(tree: etree._ElementTree) -> Keywords:
    # Only the top level is about the photo: regions and ingredients nest their own.
    subjects = [node for rdf in tree.iter(f"{_RDF}RDF") for node in rdf.iterchildren("{*}*")]
    flat = _values(subjects, "dc", "subject")
    paths = _values(subjects, "lr", "hierarchicalSubject")
    # In digiKam's list a slash may also be part of a keyword, which the other lists show.
    known = {*flat, *(path.replace("|", "/") for path in paths)}
    for tag in _values(subjects, "digiKam", "TagsList"):
        if tag not in known or "/" not in tag:
            paths.append(tag.removeprefix("_Digikam_root_tag_/").replace("/", "|"))
    return Keywords(tuple(flat), tuple(paths), tuple(_values(subjects, "dc", "description")[:1]))


def _values(subjects: list[etree._Element], prefix: str, name: str) -> list[str]:
    """A property's items, in any of RDF's spellings. The default language comes first."""
    tag = f"{{{NAMESPACES[prefix]}}}{name}"
    values = []
    for subject in subjects:
        values.append(subject.get(tag, ""))
        for node in subject.iterchildren(tag):
            items = list(node.iter(f"{_RDF}li")) or [node]
            items.sort(key=lambda item: item.get(_LANGUAGE, "x-default") != "x-default")
            values += map(_text, items)
    return [text for value in values if (text := value.strip())]


def _text(item: etree._Element) -> str:
    qualified = next(item.iter(f"{_RDF}value"), item)
    return (qualified.text or "") + "".join(child.tail or "" for child in qualified)
