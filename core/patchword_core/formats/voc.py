"""Pascal VOC: an XML file for each photo, beside it or in a folder of its own."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.folder.companions import clash_reason
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import (
    Entry,
    Reader,
    Reading,
    Shapes,
    classes_among,
    drawn_on,
    shape_source,
)
from patchword_core.formats.xmp.parsing import parse_xml, read_xml_bytes
from patchword_core.images.formats import without_suffix
from patchword_core.limits import MAX_XML_BYTES
from patchword_core.outlines.geometry.areas import Frame, box_area

# Masks and labelme's previews are named like the photos.
_DERIVED = re.compile(r"(?:^|/)(?:Segmentation\w+|\w+Visualization)/")
_PHOTO_FOLDERS = ("jpegimages", "images")


class PascalVoc(Reader):
    name, kind, suffixes, limit = "Pascal VOC", "shapes", (".xml",), MAX_XML_BYTES

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        # VOC has no list of classes. They are those of all the files, and grow as these are read.
        self._classes = set[str]()

    def recognises(self, file: LabelFile) -> bool:
        return file.xml_root == "annotation"

    def read(self, file: LabelFile) -> Iterator[Entry]:
        root = parse_xml(read_xml_bytes(file.path)).getroot()
        inside = (root.findtext("filename") or "").strip()
        # A renamed photo's XML keeps the old name inside, so that comes second.
        photos = self.photos_beside(file) or self._photos(inside, file.base)
        if len(photos) > 1:
            photos = [photo for photo in photos if photo.endswith(f"/{inside}")] or photos
        if len(photos) > 1:
            raise UnreadableFile(clash_reason(file.name, photos))
        words = [name.text or "" for name in root.iterfind("object/name")]
        name = inside or posixpath.basename(without_suffix(file.name))
        names = [f"{home}{name}" for home in self._split_homes(file.base)] or [name]
        boxed = [name.text or "" for name in root.iterfind("object[bndbox]/name")]
        self._classes |= classes_among(boxed)
        classes = self._classes if len(boxed) == len(words) else ()
        shapes = shape_source(file.path, partial(_shapes, file.path), classes)
        yield Entry(names, words, photos, blank="listed", shapes=shapes)

    def photos_beside(self, file: LabelFile) -> list[str]:
        return self._photos(posixpath.basename(without_suffix(file.name)), file.base)

    def _photos(self, name: str, base: str) -> list[str]:
        found = self.reading.names.candidates(name, base) if name else []
        photos = [photo for photo in found if not _DERIVED.search(photo)]
        at_home = [photo for photo in photos if photo.lower().startswith(_homes(base))]
        return at_home if at_home or self._split_homes(base) else photos

    def _split_homes(self, base: str) -> list[str]:
        """The photo folders of the split that `base` is in. Other splits may reuse its names."""
        homes = _homes(base) if "/" in base else ()
        return [home for home in homes if home != f"{base.lower()}/" and home in self._folders]

    @cached_property
    def _folders(self) -> set[str]:
        return {f"{posixpath.dirname(photo).lower()}/" for photo in self.reading.listing.photos}


def _shapes(path: Path, photo: Frame) -> Shapes:
    root = parse_xml(read_xml_bytes(path)).getroot()
    frame = drawn_on(root.findtext("size/height"), root.findtext("size/width"), photo)
    for each in root.iterfind("object[bndbox]"):
        names = ("xmin", "ymin", "xmax", "ymax")
        left, top, right, bottom = (float(each.findtext(f"bndbox/{name}", "")) for name in names)
        # VOC counts pixels from 1, and includes both ends.
        yield each.findtext("name"), box_area(left - 1, top - 1, right, bottom, frame), "box"


def _homes(base: str) -> tuple[str, ...]:
    """The folders whose photos the files in `base` describe: JPEGImages/ for Annotations/."""
    return tuple(
        re.sub(r"(^|/)annotations?(?=/)", rf"\1{folder}", f"{base.lower()}/")
        for folder in _PHOTO_FOLDERS
    )
