"""What `exiftool -json` or `-csv` prints. osxphotos writes such JSON beside each photo."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from patchword_core.formats.reading.label_file import LabelFile, as_list
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.formats.reading.reader import Entry, Reader
from patchword_core.formats.tables.grids import cell_text, parse_json, plain, role_of
from patchword_core.formats.tables.layout import no_words_from
from patchword_core.formats.text.separators import (
    choose_separators,
    kept_whole,
    separator_doubt,
    split_keywords,
)
from patchword_core.formats.xmp.camera_text import typed_keywords
from patchword_core.formats.xmp.embedded import description_of, spoiled_copies, unjoined
from patchword_core.formats.xmp.reading import Keywords, pooled_lists
from patchword_core.formats.xmp.text_lists import SEMICOLONS
from patchword_core.images.formats import suffix_of
from patchword_core.limits import MAX_JSON_BYTES, MAX_TABLE_BYTES

_LISTS = ("subject", "keywords", "hierarchicalsubject", "tagslist")
# Tags that are headed like words, and are either read or bookkeeping.
_OWN = (*_LISTS, "label", "category", "categories")
_MARKS = ("sourcefile", "exiftool:exiftoolversion", "xmp:subject", "iptc:keywords", "_createdby")


class ExifToolListing(Reader):
    name, kind, suffixes, limit = "ExifTool", "sidecars", (".json", ".csv"), MAX_JSON_BYTES

    def recognises(self, file: LabelFile) -> bool:
        if suffix_of(file.name) == ".json":
            return file.head.lstrip().startswith("[") and any(map(file.has_keys, _MARKS))
        options = file.options
        as_table = options.word_columns or options.file_column or "tables" in options.sources
        # "Source file" and "source_file" also head people's own tables.
        is_marked = any(mark in file.head for mark in _MARKS)
        return not as_table and is_marked and file.has_header(_is_header)

    def is_wanted(self, file: LabelFile) -> bool:
        # A listing of many photos is a table too.
        is_table = file.options.reads("tables") and not self.photos_beside(file)
        return is_table or super().is_wanted(file)

    def read(self, file: LabelFile) -> Iterator[Entry]:
        if suffix_of(file.name) == ".json":
            # ExifTool leaves out the quotes around a keyword that looks like a number: 2.0, 1.10.
            records = as_list(parse_json(file.text(), whole=True, parse_float=str))
        else:
            records = self._rows(file)
        every = list(map(_tags, records))
        if suffix_of(file.name) == ".json":
            self._cut_joined(every, file)
        # A sidecar follows its photo through a renaming, and the name inside does not.
        photos = self.owners(file) if len(records) == 1 else []
        for tags in every:
            keywords = _keywords(tags)
            names = [name for name in tags["sourcefile"] if looks_like_photo(name)]
            names += [posixpath.basename(name) for name in names]
            description = description_of(keywords, _camera(tags)) or ""
            yield Entry(names, keywords.words(), photos, description=description)

    def _cut_joined(self, every: list[defaultdict[str, list[str]]], file: LabelFile) -> None:
        """Split the lists that -sep joined, which look like a lone keyword with commas."""
        subjects = [tags["subject"] for tags in every]
        if any(words[1:] for words in subjects):
            return
        if separator := file.options.separator:
            for tags in every:
                for name in ("subject", "keywords"):
                    tags[name] = [w for text in tags[name] for w in split_keywords(text, separator)]
        elif joined := [words[0] for words in subjects if words and {",", ";"} & set(words[0])]:
            file.doubt = file.doubt or kept_whole(joined[0])

    def _rows(self, file: LabelFile) -> list[dict[str, Any]]:
        """The CSV's rows, with each list split. ExifTool joins lists with commas by default."""
        file.limit = MAX_TABLE_BYTES
        table = file.records(_is_header)
        rows = table.by_title()
        lists = {title for title in table.header if _name(title) in _LISTS}
        added = [
            f"“{title}”"
            for title in table.header
            if role_of(title) in ("word", "keywords") and _name(title) not in _OWN
        ]
        if added:
            self.note(file, no_words_from(added))
        texts = [row[title] for row in rows for title in lists & row.keys()]
        chosen = file.options.separator
        separators = chosen or choose_separators(texts)
        if not chosen and (doubt := separator_doubt(texts, separators)):
            self.note(file, doubt)
        return [
            row | {title: split_keywords(row[title], separators) for title in lists & row.keys()}
            for row in rows
        ]


def _is_header(cells: set[str]) -> bool:
    return "sourcefile" in cells and any(cell.endswith(_LISTS) for cell in cells)


@lru_cache(maxsize=4096)
def _name(key: str) -> str:
    return plain(key.rpartition(":")[2])


def _tags(record: Mapping[str, Any]) -> defaultdict[str, list[str]]:
    """A record's values by tag name, without the groups that -G and -g add."""
    tags: defaultdict[str, list[str]] = defaultdict(list)
    for key, value in record.items():
        if isinstance(value, dict) and "val" not in value:
            for name, values in _tags(value).items():
                tags[name] += values
        else:
            values = as_list(value["val"] if isinstance(value, dict) else value)
            texts = (cell_text(one).strip() for one in values if not isinstance(one, dict))
            tags[_name(key)] += filter(None, texts)
    return tags


def _camera(tags: defaultdict[str, list[str]]) -> str:
    return " ".join(tags["make"] + tags["model"])


def _keywords(tags: defaultdict[str, list[str]]) -> Keywords:
    copies = {copy for word in tags["subject"] for copy in spoiled_copies(word)}
    stored = [word for word in tags["keywords"] if word.encode() not in copies]
    older = [*unjoined(stored, tags["subject"])]
    windows = [word for text in tags["xpkeywords"] for word in SEMICOLONS.split(text) or ()]
    older += typed_keywords(windows, tags["xpcomment"] + tags["imagedescription"], _camera(tags))
    lists = pooled_lists(
        [*tags["subject"], *older],
        tags["hierarchicalsubject"],
        tags["tagslist"],
        tags["categories"],
    )
    descriptions = (*tags["description"], *tags["captionabstract"], *tags["imagedescription"])
    return lists + Keywords(descriptions=descriptions)
