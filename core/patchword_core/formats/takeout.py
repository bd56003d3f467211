"""Google Takeout: a JSON file for each photo, with the description typed in Google Photos."""

import posixpath
import re
from collections.abc import Iterator

from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.formats.reading.reader import Entry, Reader
from patchword_core.images.formats import without_suffix
from patchword_core.limits import MAX_TEXT_BYTES

_SUPPLEMENT = "supplemental-metadata"
# Takeout cuts a photo's name to this length, with its extension.
_LONGEST_NAME = 51
_NUMBERED = re.compile(r"(.*)(\(\d+\))", re.DOTALL)
# An edited copy shares its original's file.
_EDITED = (
    "-edited", "-bearbeitet", "-modifié", "-editado", "-ha editado", "-modificato", "-bewerkt",
)  # fmt: skip


class Takeout(Reader):
    name, kind, suffixes, limit = "Google Takeout", "descriptions", (".json",), MAX_TEXT_BYTES

    def recognises(self, file: LabelFile) -> bool:
        is_album = file.has_keys("albumdata") or any(
            file.has_keys("title", "description", *more)
            for more in (("access",), ("date", "timestamp", "formatted"))
        )
        is_photo = file.has_keys("phototakentime") or file.has_keys("title", "imageviews")
        return file.head.lstrip().startswith("{") and (is_album or is_photo)

    def read(self, file: LabelFile) -> Iterator[Entry]:
        record = file.json()
        description = (record.get("description") or "").strip()
        if not description or not record.keys() & {"photoTakenTime", "imageViews"}:
            return
        name, title = posixpath.basename(file.name), record.get("title") or ""
        # An album may be spread over several archives, and another album has other photos.
        album = posixpath.basename(file.base)
        copies = [
            [posixpath.join(album, one) for one in _photo_names(name, title, ending)]
            for ending in ("", *_EDITED)
        ]
        find = self.reading.names.candidates
        present = [names for names in copies if any(find(one, file.base) for one in names)]
        for names in present or filter(None, copies[:1]):
            yield Entry(names, description=description)


def _photo_names(file: str, title: str, ending: str) -> list[str]:
    """The names that a JSON file's photo may have, or none if its format is not read.

    `a.jpg.supplemental-me(1).json` is about `a(1).jpg`.
    """
    stem, number = without_suffix(file), ""
    if stem != without_suffix(title) and (found := _NUMBERED.fullmatch(stem)):
        stem, number = found.groups()
    before, dot, last = stem.rpartition(".")
    if dot and _SUPPLEMENT.startswith(last.lower()):
        stem = before
    # The title is the name as it was uploaded, which a file's name may not be able to hold.
    safe = re.sub(r"""[\\/:*?"<>|&%';]""", "_", title)
    names: list[str] = []
    for name in filter(looks_like_photo, (stem, title, safe)):
        start = without_suffix(name)
        suffix = name[len(start) :]
        cut = start[: _LONGEST_NAME - len(suffix)]
        names += (one + ending + number + suffix for one in (start, cut))
    return list(dict.fromkeys(names))
