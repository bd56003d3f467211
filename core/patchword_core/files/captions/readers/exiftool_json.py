"""What `exiftool -json` prints, for one photo or many. osxphotos writes its sidecars so."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from patchword_core.files.captions.embedded import description_of, spoiled_copies, unjoined
from patchword_core.files.captions.grids import cell_text
from patchword_core.files.captions.names import looks_like_photo
from patchword_core.files.captions.readers.label_file import LabelFile, listed
from patchword_core.files.captions.readers.reader import Entry, Reader
from patchword_core.files.limits import MAX_JSON_BYTES
from patchword_core.files.xmp.reading import Keywords, pooled_lists
from patchword_core.files.xmp.text_lists import SEMICOLONS

_MARKS = ("sourcefile", "exiftool:exiftoolversion", "xmp:subject", "iptc:keywords", "_createdby")


class ExifToolJson(Reader):
    name, kind, suffixes, limit = "ExifTool JSON", "sidecars", (".json",), MAX_JSON_BYTES

    def recognises(self, file: LabelFile) -> bool:
        return file.head.lstrip().startswith("[") and any(map(file.has_keys, _MARKS))

    def read(self, file: LabelFile) -> Iterator[Entry]:
        records = listed(file.json())
        # A sidecar follows its photo through a renaming, and the name inside does not.
        photos = self.owners(file) if len(records) == 1 else []
        for record in records:
            tags = _tags(record)
            keywords = _keywords(tags)
            names = [name for name in tags["sourcefile"] if looks_like_photo(name)]
            names += [posixpath.basename(name) for name in names]
            description = description_of(keywords) or ""
            yield Entry(names, keywords.words(), photos, description=description)


def _tags(record: Mapping[str, Any]) -> defaultdict[str, list[str]]:
    """By name alone: -G puts a tag's group before it, and -g around it."""
    tags: defaultdict[str, list[str]] = defaultdict(list)
    for key, value in record.items():
        if isinstance(value, dict) and "val" not in value:
            for name, values in _tags(value).items():
                tags[name] += values
        else:
            values = listed(value["val"] if isinstance(value, dict) else value)
            texts = (cell_text(one).strip() for one in values if not isinstance(one, dict))
            tags[key.rpartition(":")[2].lower()] += filter(None, texts)
    return tags


def _keywords(tags: defaultdict[str, list[str]]) -> Keywords:
    copies = {copy for word in tags["subject"] for copy in spoiled_copies(word)}
    stored = [word for word in tags["keywords"] if word.encode() not in copies]
    older = [*unjoined(stored, tags["subject"])]
    older += [word for text in tags["xpkeywords"] for word in SEMICOLONS.split(text) or ()]
    lists = pooled_lists(
        [*tags["subject"], *older],
        tags["hierarchicalsubject"],
        tags["tagslist"],
        tags["categories"],
    )
    descriptions = (*tags["description"], *tags["caption-abstract"], *tags["imagedescription"])
    return lists + Keywords(descriptions=descriptions)
