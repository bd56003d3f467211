"""One colour for each word, which it keeps for good: in every folder, in light and in dark.

A new word takes a colour that is unlike those of its folder's commonest words. The choice is kept
in the window's settings under a checksum of the word, so that they spell out no word.
"""

import json
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor

from patchword.gui.state.settings import settings
from patchword_core.arrays import Floats
from patchword_core.predictions import Lexicon
from patchword_core.vocabulary.hierarchy import leaf
from patchword_core.vocabulary.spelling import word_key

_SETTING = "word_colours"
# A word keeps its own favourite colour while that is at least this far, as a share of the best
# distance still to be had, from the colours of its rivals.
_FAR_ENOUGH = 0.8
_DISTINCT = 0.12
# So many words are all rivals. Beyond that there are too few colours to go round.
_LEADERS = 30
_FEW = 6
# Green water and pink grass are slow to read, so these words favour their own lightness and hue.
_NATURAL = {
    "sky": (0.8, 220), "water": (0.56, 258), "sea": (0.58, 210), "cloud": (0.72, 305),
    "clouds": (0.72, 305), "grass": (0.75, 138), "tree": (0.56, 150), "trees": (0.56, 150),
    "sun": (0.82, 88), "sand": (0.64, 65), "sunset": (0.66, 15),
}  # fmt: skip

# Oklab, in which distance follows perceived difference: https://bottosson.github.io/posts/oklab/
_TO_CONES = np.array(
    [[1, 0.396338, 0.215804], [1, -0.105561, -0.063854], [1, -0.089484, -1.291486]]
)
_TO_LINEAR_RGB = np.array(
    [
        [4.076742, -3.307712, 0.230970],
        [-1.268438, 2.609757, -0.341319],
        [-0.004196, -0.703419, 1.707615],
    ]
)


def _candidates() -> tuple[Floats, list[int]]:
    """Displayable colours that are neither grey, nor lost on white, nor lost on black."""
    lightness, chroma, hue = np.meshgrid(
        [0.56, 0.64, 0.72, 0.80], [0.09, 0.13, 0.17], np.radians(np.arange(0, 360, 12))
    )
    lab = np.stack([lightness, chroma * np.cos(hue), chroma * np.sin(hue)], axis=-1).reshape(-1, 3)
    linear = (lab @ _TO_CONES.T) ** 3 @ _TO_LINEAR_RGB.T
    displayable = ((linear >= 0) & (linear <= 1)).all(axis=1)
    channels = np.round(255 * linear[displayable] ** (1 / 2.2)).astype(int)
    return lab[displayable], (channels @ [1 << 16, 1 << 8, 1]).tolist()


_LAB, _RGB = _candidates()
_DISTANCES = np.linalg.norm(_LAB[:, None] - _LAB[None], axis=-1)
# The colours by checksum, and those of the latest leaders. Jobs give colours, one at a time.
_given: dict[str, int] = {}
_leading: list[int] = []
_giving = threading.Lock()


def word_colour(word: str, lexicon: Lexicon | None = None) -> QColor:
    """The word's colour. If it has none yet, the words of `lexicon` are given theirs."""
    if lexicon is not None and _checksum(word) not in _given and word in lexicon.words:
        by_count = np.argsort(-lexicon.counts.astype(float), kind="stable")
        give_colours([lexicon.words[position] for position in by_count])
    colour = _given.get(_checksum(word))
    return QColor(_RGB[_apart_from(_leading, word) if colour is None else colour])


def give_colours(
    words: Sequence[str], former_names: Callable[[str], Iterable[str]] = lambda _: ()
) -> None:
    """Give a colour to each of some words, commonest first, that has none under any name."""
    with _giving:
        stored = settings()
        given: dict[str, int] = json.loads(str(stored.value(_SETTING, "{}")))
        known, words = len(given), list(dict.fromkeys(words))
        leaders = sorted(words[:_LEADERS], key=lambda word: word_key(leaf(word)) not in _NATURAL)
        rivals = [given[key] for key in map(_checksum, leaders) if key in given]
        for turn, word in enumerate([*leaders, *words[_LEADERS:]]):
            if (key := _checksum(word)) not in given:
                former = (given[old] for old in map(_checksum, former_names(word)) if old in given)
                nearest = rivals if turn < _LEADERS else rivals[:_FEW] + rivals[-_FEW:]
                given[key] = next(former, _apart_from(nearest, word))
                rivals.append(given[key])
        if len(given) > known:
            stored.setValue(_SETTING, json.dumps(given))
        _given.update(given)
        _leading[:] = rivals[:_LEADERS]


def hatchings(colours: Sequence[QColor]) -> list[int]:
    """For each word's colour, the least number that no earlier colour much like it has.

    A word keeps its colour in every photo, so two in one photo can be alike.
    """
    places = [_RGB.index(colour.rgb() & 0xFFFFFF) for colour in colours]
    numbers: list[int] = []
    for place in places:
        earlier = zip(places, numbers, strict=False)
        taken = {number for other, number in earlier if _DISTANCES[place, other] < _DISTINCT}
        numbers.append(min(set(range(len(taken) + 1)) - taken))
    return numbers


@lru_cache(maxsize=4096)
def _checksum(word: str) -> str:
    """That of the last level, so that a word keeps its colour under a new parent."""
    return str(zlib.crc32(word_key(leaf(word)).encode(errors="replace")))


def _favourite(word: str) -> int:
    if natural := _NATURAL.get(word_key(leaf(word))):
        lightness, hue = natural[0], np.radians(natural[1])
        wanted = np.array([lightness, 0.16 * np.cos(hue), 0.16 * np.sin(hue)])
        return int(np.linalg.norm(_LAB - wanted, axis=1).argmin())
    return int(_checksum(word)) % len(_RGB)


def _apart_from(rivals: list[int], word: str) -> int:
    """The colour nearest to the word's favourite that is far enough from these."""
    room = _DISTANCES[rivals].min(axis=0, initial=1.0)
    free = np.flatnonzero(room >= min(_FAR_ENOUGH * room.max(), _DISTINCT))
    return int(free[_DISTANCES[_favourite(word), free].argmin()])
