"""One colour for each word, the same on every screen and in light and dark."""

import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
from PySide6.QtGui import QColor

from patchword_core.arrays import Floats, Ints
from patchword_core.predictions import Lexicon
from patchword_core.vocabulary.spelling import word_key

# A word keeps its own favourite colour while that is at least this far, as a share of the best
# distance still to be had, from the colours of its rivals.
_FAR_ENOUGH = 0.8
_DISTINCT = 0.12
_LEADERS = 20
# Up to this many words are all rivals. Beyond that there are too few colours to go round.
_ALL_APART = 30
_FEW = 4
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


def word_colour(word: str, lexicon: Lexicon | None = None) -> QColor:
    """The word's colour. The commonest words of `lexicon` get the easiest to tell apart."""
    key = word_key(word)
    assigned = _assign(lexicon) if lexicon is not None else {}
    if key in assigned:
        return QColor(_RGB[assigned[key]])
    return QColor(_RGB[_apart_from(list(islice(assigned.values(), _LEADERS)), key)])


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


def _favourite(key: str) -> int:
    if key in _NATURAL:
        lightness, hue = _NATURAL[key][0], np.radians(_NATURAL[key][1])
        natural = np.array([lightness, 0.16 * np.cos(hue), 0.16 * np.sin(hue)])
        return int(np.linalg.norm(_LAB - natural, axis=1).argmin())
    return zlib.crc32(key.encode(errors="replace")) % len(_RGB)


def _apart_from(rivals: list[int], key: str) -> int:
    """The colour nearest to the word's favourite that is far enough from these."""
    room = _DISTANCES[rivals].min(axis=0, initial=1.0)
    free = np.flatnonzero(room >= min(_FAR_ENOUGH * room.max(), _DISTINCT))
    return int(free[_DISTANCES[_favourite(key), free].argmin()])


@lru_cache(maxsize=8)
def _assign(lexicon: Lexicon) -> dict[str, int]:
    """Each word's colour, commonest first. Words that outlines added move no other's colour."""
    keys = list(map(word_key, lexicon.words))
    counts = lexicon.counts[: _words_from_captions(lexicon)]
    by_count = np.argsort(-counts.astype(float), kind="stable").tolist()
    # The leaders choose in a fixed order, so that a change in their counts moves no colour.
    leaders = sorted(by_count[:_LEADERS], key=lambda word: (keys[word] not in _NATURAL, keys[word]))
    order = leaders + by_count[_LEADERS:]
    linked: list[list[int]] = [[] for _ in keys]
    colours: dict[int, int] = {}
    for turn, (word, partners) in enumerate(_with_earlier_partners(order, lexicon.edges)):
        rivals = order[:turn]
        if turn >= _ALL_APART:
            # The words likeliest to share a photo with it, and its neighbours in a list by count.
            cousins = [cousin for partner in partners for cousin in linked[partner][:_FEW]]
            rivals = [*by_count[:_FEW], *partners, *cousins[:_FEW], *order[turn - _FEW : turn]]
        colours[word] = _apart_from([colours[rival] for rival in rivals], keys[word])
        for partner in partners:
            linked[partner].append(word)
            linked[word].append(partner)
    return {keys[word]: colour for word, colour in colours.items()}


def _words_from_captions(lexicon: Lexicon) -> int:
    """The number of words from captions. The rest have a count of one and are not in the tree."""
    if lexicon.kind == "suggested":
        return len(lexicon.words)
    return int(np.append(lexicon.edges, np.flatnonzero(lexicon.counts > 1)).max(initial=0)) + 1


def _with_earlier_partners(order: list[int], edges: Ints) -> Iterator[tuple[int, list[int]]]:
    """Each word in turn, with the first few words that the label tree joins it to."""
    turns = np.argsort(order)
    partners: list[list[int]] = [[] for _ in order]
    for earlier, later in np.sort(turns[edges], axis=1).tolist():
        if len(partners[later]) < _FEW:
            partners[later].append(order[earlier])
    return zip(order, partners, strict=True)
