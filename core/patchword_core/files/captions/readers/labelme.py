"""labelme: a JSON file beside each photo, with shapes and flags."""

import posixpath
import re
from collections.abc import Iterator

from patchword_core.files.captions.readers.label_file import LabelFile
from patchword_core.files.captions.readers.reader import Entry, PassedOver, Reader
from patchword_core.files.images.formats import without_suffix
from patchword_core.files.outlines.labelme import labelme_source
from patchword_core.remedies import Remedy


class Labelme(Reader):
    name, kind, suffixes = "labelme", "shapes", (".json",)

    def recognises(self, file: LabelFile) -> bool:
        if not re.search(r'"shapes"\s*:\s*\[|"imagedata"\s*:\s*"', file.head):
            return False
        return file.has_keys("imagepath") or bool(self._photos(file))

    def read(self, file: LabelFile) -> Iterator[Entry]:
        photos = self.owners(file)
        # Only beside the photos can Patchword's own exports be told from the user's files.
        if not photos and not file.is_named:
            raise PassedOver(
                "labelme files count when they lie beside their photos. To read a folder of "
                "them, name it with ",
                Remedy.CAPTIONS,
                ".",
            )
        document = file.json()
        labels = [shape.get("label") for shape in document["shapes"] if isinstance(shape, dict)]
        if isinstance(flags := document.get("flags"), dict):
            labels += [flag for flag, is_set in flags.items() if is_set is True]
        words = [label for label in labels if isinstance(label, str)]
        shapes = labelme_source(file.path, file.options)
        yield Entry([_stem(file)], words, photos, blank="listed", shapes=shapes)

    def _photos(self, file: LabelFile) -> list[str]:
        return self.reading.names.candidates(_stem(file), file.base)


def _stem(file: LabelFile) -> str:
    return posixpath.basename(without_suffix(file.name))
