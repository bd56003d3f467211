"""A photo on disk, opened for changing the keywords inside it."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from patchword_core.digests import file_digest
from patchword_core.errors import UnreadableFile
from patchword_core.formats.xmp.exiftool import ExifTool
from patchword_core.formats.xmp.keyword_lists import IPTC, LISTS, KeywordLists, edited
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.rewriting import rewriting
from patchword_core.images import iptc
from patchword_core.images.formats import PHOTO_SUFFIXES, RAW_SUFFIXES, suffix_of
from patchword_core.images.inspection import read_exif_tags
from patchword_core.images.loading import load_image

# BMP has no place for keywords, and programs expect a camera's own RAW file to have a sidecar.
_EMBEDDABLE = PHOTO_SUFFIXES - RAW_SUFFIXES - {".bmp"} | {".dng"}
_COMPARED_SIDE = 256


def holds_keywords(file: str) -> bool:
    return suffix_of(file) in _EMBEDDABLE


class PhotoFile:
    """An edit goes to a copy, which replaces the photo only once it has been checked.

    Reading needs no ExifTool. A tool has room for one edited copy at a time.
    """

    def __init__(self, path: Path, tool: ExifTool) -> None:
        self._path, self._tool = path, tool
        self._stamp = _stamp(path)
        self._metadata = PhotoMetadata(path)
        self._copy = tool.file.with_suffix(path.suffix)

    def lists(self) -> KeywordLists:
        return self._metadata.lists()

    def words(self) -> list[str]:
        return self._metadata.words()

    def fixed_words(self) -> list[str]:
        return self._metadata.fixed_words()

    def storable(self, items: KeywordLists) -> KeywordLists:
        """Without the items that the encoding of the photo's IPTC has no letters for."""
        if IPTC not in items or iptc.encoding_of(self._metadata.iptc) != "cp1252":
            return items
        latin = [text for text in items[IPTC] if _is_latin(text)]
        return {name: texts for name, texts in {**items, IPTC: latin}.items() if texts}

    def edit(self, added: KeywordLists, removed: KeywordLists) -> None:
        shutil.copyfile(self._path, self._tool.file)
        lists = self.lists()
        wanted = {
            name: edited(lists.get(name, ()), added.get(name, ()), removed.get(name, ()))
            for name in {*added, *removed}
        }
        changes = [*_assignments(added, removed, wanted)]
        if IPTC in wanted:
            changes += self._iptc_options(wanted)
        if not self._metadata.packets:
            # Once a photo has any XMP, darktable no longer takes its stars from EXIF.
            stars = read_exif_tags(self._path).stars
            changes += [] if stars is None else [f"-XMP-xmp:Rating={stars}"]
        self._tool.write(changes)
        self._tool.file.replace(self._copy)
        self._check(wanted)

    def digest(self) -> str:
        return file_digest(self._copy)

    def size(self) -> int:
        return self._copy.stat().st_size

    def save(self) -> None:
        with rewriting(self._path, keep_dates=True) as stream, self._copy.open("rb") as copy:
            shutil.copyfileobj(copy, stream)
            if _stamp(self._path) != self._stamp:
                raise UnreadableFile("Another program is changing it. Try again.")

    def _iptc_options(self, wanted: KeywordLists) -> Iterator[str]:
        encoding = iptc.encoding_of(self._metadata.iptc)
        yield from ("-charset", f"iptc={'Latin' if encoding == 'cp1252' else 'UTF8'}")
        if encoding == "ascii" and not "".join(wanted[IPTC]).isascii():
            yield "-IPTC:CodedCharacterSet=UTF8"
        # A stale digest tells readers that IPTC is newer than XMP, which must stay true.
        digests = self._tool.run("-s3", "-IPTCDigest", "-CurrentIPTCDigest").split()
        if len(digests) == 2 and digests[0] == digests[1]:
            yield "-Photoshop:IPTCDigest=new"

    def _check(self, wanted: KeywordLists) -> None:
        found = PhotoMetadata(self._copy).lists()
        for name, items in wanted.items():
            if set(found.get(name, ())) - {""} != set(items) - {""}:
                raise UnreadableFile(f"ExifTool could not change its {name} as asked.")
        before, after = (load_image(path, _COMPARED_SIDE) for path in (self._path, self._copy))
        if not np.array_equal(before.pixels, after.pixels):
            raise UnreadableFile("ExifTool would have changed the pixels.")


def _assignments(added: KeywordLists, removed: KeywordLists, wanted: KeywordLists) -> Iterator[str]:
    for name, items in wanted.items():
        kind = LISTS[name]
        if kind.text:
            yield f"-{kind.tag}={_escaped(kind.text.join(items))}"
        else:
            yield from (f"-{kind.tag}-={_escaped(text)}" for text in removed.get(name, ()))
            yield from (f"-{kind.tag}+={_escaped(text)}" for text in added.get(name, ()))


def _escaped(text: str) -> str:
    """As character references, a word cannot end its line and begin an option."""
    return "".join(f"&#{ord(letter)};" for letter in text)


def _is_latin(text: str) -> bool:
    return text.encode("cp1252", "ignore").decode("cp1252") == text


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
