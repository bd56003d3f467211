"""Omeka Classic and Omeka S: a row for each item, with all of its files in one cell."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from patchword_core.formats.reading.label_file import TEXT_TABLES, LabelFile, promises_keywords
from patchword_core.formats.reading.names import looks_like_photo, several_names
from patchword_core.formats.reading.reader import Entry, Reader
from patchword_core.formats.tables.grids import plain, role_of
from patchword_core.formats.text.separators import split_keywords

_OWN_HEADING = re.compile(r"dublincore.+|dcterms.+|omeka(?:id|url)|itemtypemetadata.+")
_FILE_HEADING = re.compile(r"o?(?:original)?(?:files?|media)(?:names?|links?|urls?|o?source)?\d*")
_WORD_HEADING = re.compile(r"(?:dublincore|dcterms|dc)?(?:subject|tag|keyword)s?\d*")
_DESCRIPTION = re.compile(r"(?:dublincore|dcterms|dc)?(?:description|caption)")
# What the export plugins put between a field's values.
_BETWEEN = re.compile(r"\^\^| \| ")
# Omeka S stores a file under a hash, and keeps its own name in the medium's record.
_SOURCE = re.compile(r'"o:source":\s*("(?:[^"\\]|\\.)*")')


class Omeka(Reader):
    name, suffixes = "Omeka", TEXT_TABLES

    def recognises(self, file: LabelFile) -> bool:
        return file.options.file_column is None and file.has_header(_is_header)

    def read(self, file: LabelFile) -> Iterator[Entry]:
        table = file.records(_is_header)
        if "mediafull" in table.headings:
            # That module ends each row with the whole item again, under no heading.
            table = replace(table, rows=[row[: len(table.header)] for row in table.rows])
        titles = table.titles
        files = [heading for heading in titles if _FILE_HEADING.fullmatch(heading)]
        wanted = list(map(plain, self.chosen_columns(file, table.header)))
        prose = [one for one in wanted if role_of(titles[one]) == "sentences"]
        if not wanted:
            wanted = [heading for heading in titles if _WORD_HEADING.fullmatch(heading)]
            prose = [heading for heading in titles if _DESCRIPTION.fullmatch(heading)]
        for number, row in enumerate(table):
            lists = {
                one: _BETWEEN.sub("; ", row[one])
                for one in wanted
                if one in row and one not in prose
            }
            # A tag cannot hold a comma, whereas a subject heading often does.
            tags = split_keywords(lists.pop("tags", ""), file.options.separator or ",;|")
            description = ". ".join(row[heading] for heading in prose if heading in row)
            photos = self._photos(row, files, file.base)
            for name in photos:
                yield Entry(
                    [name],
                    tags,
                    lists=lists,
                    description=re.sub(r"<[^<>]*>", " ", description),
                    blank="listed",
                    event=str(number) if photos[1:] else "",
                )

    def _photos(self, row: dict[str, str], headings: list[str], base: str) -> list[str]:
        """An item's photos, from the columns that name photos of the folder, or else the first."""
        columns = [several_names(row[heading]) for heading in headings if heading in row]
        columns.append(list(map(json.loads, _SOURCE.findall(row.get("mediafull", "")))))
        find = self.reading.names.candidates
        columns = [
            photos
            for names in columns
            if (photos := [name for name in names if looks_like_photo(name) or find(name, base)])
        ]
        here = [names for names in columns if any(find(name, base) for name in names)]
        return [name for names in here or columns[:1] for name in names]


def _is_header(cells: set[str]) -> bool:
    """Whether a header is Omeka's, and not someone's own that borrows a Dublin Core heading."""
    if promises_keywords(cells) and not any(map(_WORD_HEADING.fullmatch, cells)):
        return False
    return any(map(_OWN_HEADING.fullmatch, cells)) and any(map(_FILE_HEADING.fullmatch, cells))
