"""Finding photos by the name of a file or folder, or by a year."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.files import folded

_YEAR = re.compile(r"(18|19|20)[0-9]{2}")


class FileNames:
    """A folder's paths as one text, which is quicker to search than each in turn."""

    def __init__(self, files: Sequence[str]) -> None:
        self._files = files

    def matching(self, text: str, times: Floats) -> Bools:
        """The files whose path holds `text` in whole words or numbers, or whose year it is."""
        text = folded(text.replace("\\", "/")).strip()
        if _YEAR.fullmatch(text):
            start, end = (np.datetime64(str(int(text) + n), "s").astype(float) for n in (0, 1))
            # IMG_2021.jpg is no photo of 2021, but an undated "Fair 2021.jpg" may be.
            dated = (start <= times) & (times < end) | self._holding(text, r"(?=[^\0]*/)")
            return dated if dated.any() else self._holding(text)
        return self._holding(text)

    def _holding(self, text: str, ahead: str = "") -> Bools:
        found = np.zeros(len(self._files), bool)
        if text and "\0" not in text:
            paths, ends = self._text
            # The text comes first in the pattern, so that it is looked for as a plain string.
            before = f"(?<!{_continuing(text[0])}.{{{len(text)}}})"
            pattern = f"{re.escape(text)}{before}(?!{_continuing(text[-1])}){ahead}"
            starts = [match.start() for match in re.finditer(pattern, paths, re.DOTALL)]
            found[ends.searchsorted(starts)] = True
        return found

    @cached_property
    def _text(self) -> tuple[str, Ints]:
        paths = [folded(file) for file in self._files]
        return "\0".join(paths), np.cumsum([len(path) + 1 for path in paths]) - 1


def _continuing(sign: str) -> str:
    """What would make `sign` the middle of a word or number. Chinese and Japanese have no gaps."""
    if sign.isdigit():
        return r"\d"
    spaced = sign.isalpha() and unicodedata.east_asian_width(sign) != "W"
    return r"[^\W\d_]" if spaced else r"[^\s\S]"
