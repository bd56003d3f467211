"""A PNG for each photo, whose pixels are line numbers of `labels.txt`."""

import io
from collections.abc import Iterable

import numpy as np
from PIL import Image

from patchword_core.files.exports.photo import ExportedPhoto
from patchword_core.vocabulary.spelling import word_key

LABELS_FILE = "labels.txt"


class Labels:
    """Words numbered from 1: each of `fixed` by its position, and then the other `words`."""

    def __init__(self, words: Iterable[str], fixed: Iterable[str] = ()) -> None:
        self.words = list(fixed)
        self._numbers: dict[str, int] = {}
        for number, word in enumerate(self.words, 1):
            self._numbers.setdefault(word_key(word), number)
        for word in words:
            if self._numbers.setdefault(word_key(word), len(self.words) + 1) > len(self.words):
                self.words.append(word)

    def number(self, word: str) -> int:
        return self._numbers[word_key(word)]

    def text(self) -> bytes:
        return "".join(" ".join(word.splitlines()) + "\n" for word in self.words).encode()


def mask_png(photo: ExportedPhoto, labels: Labels) -> bytes:
    depth = np.uint16 if len(labels.words) > 255 else np.uint8
    numbers = np.array([0, *map(labels.number, photo.region_words)], depth)
    stream = io.BytesIO()
    Image.fromarray(numbers[photo.regions(photo.width, photo.height)]).save(stream, "PNG")
    return stream.getvalue()
