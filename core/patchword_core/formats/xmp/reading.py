"""Keywords and descriptions out of an XMP packet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import add
from pathlib import Path
from typing import Self

from lxml import etree

from patchword_core.formats.xmp.parsing import LANGUAGE, parse_xml, qualified, read_xml_bytes
from patchword_core.formats.xmp.text_lists import CATEGORIES
from patchword_core.images.formats import PHOTO_SUFFIXES
from patchword_core.images.metadata import xmp_stars
from patchword_core.images.position import xmp_position
from patchword_core.vocabulary.hierarchy import is_nested, levels
from patchword_core.vocabulary.spelling import missing_words, word_key

DIGIKAM_ROOT = "_Digikam_root_tag_/"
_RDF = qualified("rdf:")
_BOOKKEEPING_ROOTS = ("darktable|", "_Digikam_Internal_Tags_")
_DARKTABLE_LEVELS = frozenset(
    {"darktable", "changed", "exported", "format", "printed", "local-copy"}
    | {suffix[1:] for suffix in PHOTO_SUFFIXES}
)
# What each manager writes into the sidecars that it keeps.
_MANAGERS_MARKS = {
    "darktable": (qualified("darktable:xmp_version"),),
    "digiKam": (qualified("digiKam:"),),
    "Adobe": (qualified("photoshop:SidecarForExtension"), qualified("crs:RawFileName")),
}


@dataclass(frozen=True)
class Keywords:
    """The keywords and descriptions in a photo or a sidecar.

    `paths` are hierarchies, with `|` between the levels. `unmanaged` are the keywords that only
    Explorer's or ACDSee's list has. `managers` names the photo managers that keep the file.
    `marks` are Patchword's own notes on the keywords, as `KeywordMarks` reads them. A sidecar's
    `position` is a latitude and a longitude, and `stars` holds its rating if it has one.
    """

    flat: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()
    unmanaged: tuple[str, ...] = ()
    managers: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    position: tuple[float, ...] = ()
    stars: tuple[int, ...] = ()

    def __add__(self, other: Self) -> "Keywords":
        return Keywords(*map(add, vars(self).values(), vars(other).values()))

    def words(self) -> list[str]:
        """Each keyword once. Programs repeat a hierarchy's levels as flat keywords."""
        paths = [*self.paths, *filter(is_nested, self.flat)]
        repeats = {word_key(level) for path in paths for level in levels(path)}
        # darktable can export its bookkeeping flat, with no hierarchy to give it away.
        if {"darktable", "format"} <= set(self.flat):
            repeats |= _DARKTABLE_LEVELS
        kept = [path for path in paths if not path.startswith(_BOOKKEEPING_ROOTS)]
        kept += [
            word for word in self.flat if not is_nested(word) and word_key(word) not in repeats
        ]
        return missing_words(kept)


def read_sidecar(path: Path) -> Keywords:
    data = read_xml_bytes(path)
    keywords = read_keywords(parse_xml(data)) if data.strip() else Keywords()
    stars = () if (rating := xmp_stars(data)) is None else (rating,)
    return replace(keywords, position=xmp_position(data) or (), stars=stars)


def read_keywords(tree: etree._ElementTree) -> Keywords:
    # Only the top level is about the photo: regions and ingredients nest their own.
    subjects = [node for rdf in tree.iter(f"{_RDF}RDF") for node in rdf.iterchildren("{*}*")]
    lists = pooled_lists(
        _values(subjects, "dc", "subject"),
        _values(subjects, "lr", "hierarchicalSubject"),
        _values(subjects, "digiKam", "TagsList"),
        _values(subjects, "acdsee", "categories"),
        _values(subjects, "acdsee", "keywords"),
    )
    description = tuple(_values(subjects, "dc", "description")[:1])
    return lists + Keywords(
        descriptions=description,
        managers=_managers(tree, subjects),
        marks=tuple(_values(subjects, "patchword", "KeywordMarks")),
    )


def pooled_lists(
    flat: Sequence[str],
    hierarchies: Sequence[str],
    digikam_tags: Sequence[str],
    acdsee_trees: Sequence[str],
    acdsee_keywords: Sequence[str] = (),
) -> Keywords:
    paths = list(hierarchies)
    # In digiKam's list a slash may also be part of a keyword, which the other lists show.
    known = {*flat, *(path.replace("|", "/") for path in paths)}
    for tag in digikam_tags:
        plain = tag.replace("\\", "/")
        if plain not in known or "/" not in plain:
            paths.append(tag.removeprefix(DIGIKAM_ROOT).replace("/", "|"))
    # digiKam writes ACDSee's lists as copies of its own, and other programs then leave them stale.
    categories = [path for tree in acdsee_trees for path in CATEGORIES.split(tree) or ()]
    acdsee = [] if digikam_tags else missing_words([*categories, *acdsee_keywords], [*flat, *paths])
    return Keywords((*flat, *acdsee), tuple(paths), unmanaged=tuple(acdsee))


def _managers(tree: etree._ElementTree, subjects: list[etree._Element]) -> tuple[str, ...]:
    toolkit = tree.getroot().get(qualified("x:xmptk"), "")
    # A sidecar that Patchword made repeats the marks inside its photo.
    if toolkit.startswith("Patchword"):
        return ()
    tags = [str(tag) for one in subjects for tag in (*one.attrib, *(child.tag for child in one))]
    return tuple(
        name
        for name, marks in _MANAGERS_MARKS.items()
        if any(tag.startswith(marks) for tag in tags)
        # Many tools write digiKam's list. digiKam itself does so through Exiv2.
        and (name != "digiKam" or "Exiv2" in toolkit)
    )


def _values(subjects: list[etree._Element], prefix: str, name: str) -> list[str]:
    """A property's items, in any of RDF's spellings. The default language comes first."""
    tag = qualified(f"{prefix}:{name}")
    values = []
    for subject in subjects:
        values.append(subject.get(tag, ""))
        for node in subject.iterchildren(tag):
            items = list(node.iter(f"{_RDF}li")) or [node]
            items.sort(key=lambda item: item.get(LANGUAGE, "x-default") != "x-default")
            values += map(_text, items)
    return [text for value in values if (text := value.strip())]


def _text(item: etree._Element) -> str:
    value = next(item.iter(f"{_RDF}value"), item)
    return (value.text or "") + "".join(child.tail or "" for child in value)
