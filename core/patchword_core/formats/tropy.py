"""Tropy: items of one or more photos, as JSON-LD or from its CSV plugin."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from patchword_core.formats.reading.label_file import TEXT_TABLES, LabelFile, as_list
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.formats.reading.reader import Entry, Reader
from patchword_core.formats.tables.layout import cell
from patchword_core.formats.text.separators import split_keywords
from patchword_core.images.formats import suffix_of

_VOCABULARY = "tropy.org/v1/tropy#"
_PATH = "httpstropyorgv1tropypath"
Fields = Mapping[str, Sequence[str]]


class Tropy(Reader):
    name, suffixes = "Tropy", (".json", ".jsonld", *TEXT_TABLES)

    def recognises(self, file: LabelFile) -> bool:
        is_table = suffix_of(file.name) in TEXT_TABLES
        return file.has_header(_is_header) if is_table else _VOCABULARY in file.head

    def read(self, file: LabelFile) -> Iterator[Entry]:
        items = list((_table_items if suffix_of(file.name) in TEXT_TABLES else _json_items)(file))
        terms = {term: None for item, photos in items for one in (item, *photos) for term in one}
        # The user may give a property's whole address.
        asked = replace(file.options, word_columns=tuple(map(_term, file.options.word_columns)))
        wanted = self.chosen_columns(replace(file, options=asked), list(terms))
        for number, (item, photos) in enumerate(items):
            for photo in photos:
                entry = _entry(item, photo, wanted)
                if looks_like_photo(entry.names[0]):
                    yield replace(entry, event=str(number) if photos[1:] else "")


def _is_header(cells: set[str]) -> bool:
    return _PATH in cells


def _term(name: str) -> str:
    """The last part of a property's address: "subject" for Dublin Core's."""
    return re.split("[#/:]", name)[-1].lower()


def _json_items(file: LabelFile) -> Iterator[tuple[Fields, list[Fields]]]:
    def fields(record: Mapping[str, Any]) -> Fields:
        return {_term(key): list(filter(None, map(text, as_list(record[key])))) for key in record}

    def text(value: Any) -> str:
        return str((value.get("@value") if isinstance(value, dict) else value) or "")

    for document in as_list(file.json()):
        for item in document.get("@graph", [document]):
            yield fields(item), [fields(photo) for photo in as_list(item.get("photo"))]


def _table_items(file: LabelFile) -> Iterator[tuple[Fields, list[Fields]]]:
    """The items of a CSV export, each with its photos.

    The item's columns come first, and then the same few for each photo, led by its path.
    """
    table = file.records(_is_header)
    terms = list(map(_term, table.header))
    first, second, *_ = (*(n for n, one in enumerate(table.headings) if one == _PATH), len(terms))

    def fields(row: list[str], start: int, names: list[str]) -> Fields:
        found = {name: [text] for n, name in enumerate(names) if (text := cell(row, start + n))}
        if "tag" in found:
            found["tag"] = split_keywords(found["tag"][0], file.options.separator or ",")
        return found

    for row in table.rows:
        starts = range(first, len(row), second - first)
        photos = [fields(row, start, terms[first:second]) for start in starts]
        # The tags may have been moved behind the photos' columns.
        tags = {"tag": photos[0]["tag"]} if photos and "tag" in photos[0] else {}
        yield {**tags, **fields(row, 0, terms[:first])}, photos


def _entry(item: Fields, photo: Fields, wanted: list[str]) -> Entry:
    def both(term: str) -> list[str]:
        return [*photo.get(term, ()), *item.get(term, ())]

    path = next(iter(photo.get("path", ())), "")
    terms = wanted or ["tag", "subject"]
    return Entry(
        [path, re.split(r"[\\/]", path)[-1], *photo.get("filename", ())],
        both("tag") if "tag" in terms else (),
        lists={term: "; ".join(both(term)) for term in terms if term != "tag" and both(term)},
        description="" if wanted else ". ".join(both("description")),
        blank="listed",
    )
