"""Cover: the share of each photo, and of each subfolder, that each word names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from patchword_core.errors import UnreadableFile
from patchword_core.images.loading import surveyed_area
from patchword_core.library.library import Library
from patchword_core.library.view import PhotoView
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL
from patchword_core.region_quality import RegionQuality, WordRegions, verdict_on
from patchword_core.vocabulary.spelling import word_key

WHOLE_FOLDER = "."


class CoverRow(NamedTuple):
    """A photo's shares, or the mean of some `photos`'. A word that `shares` lacks has 0.

    It is `settled` if the user has named or outlined all of it.
    """

    name: str
    photos: int
    shares: Mapping[str, float]
    background: float
    settled: bool

    def values(self, words: Iterable[str]) -> list[float]:
        """Each word's share, then the background's, and last that of what has no name."""
        unnamed = max(0.0, 1 - self.background - sum(self.shares.values()))
        return [*map(self.shares.get, words, repeat(0.0)), self.background, unnamed]


@dataclass(frozen=True)
class Cover:
    """The cover of each photo and folder.

    `words` are those that can name a region. A folder's row includes its subfolders' photos.
    `measured` has the held-out figures of each word, and last of the background, that has any.
    `verdict` says how far to trust the shares that a model found, if there are any.
    """

    words: tuple[str, ...]
    photos: list[CoverRow]
    folders: list[CoverRow]
    measured: list[WordRegions | None]
    quality: RegionQuality
    verdict: str


def measure_cover(
    library: Library, views: Iterable[PhotoView], accepted_only: bool = False
) -> Cover:
    """The cover of the views' words.

    A photo with no regions is left out unless it is marked empty: its cover is unknown, not 0.
    """
    rows, qualities, guessed, spelled = [], set(), set(), library.spelling()
    for view in views:
        if view.problem is None and view.empty and not view.segment_map.size:
            rows.append(CoverRow(view.file, 1, {}, 1.0, True))
        elif view.problem is None and view.segment_map.size:
            shares, background = _shares(library, view, accepted_only and view.has_guesses)
            named = {spelled(word): share for word, share in shares.items()}
            settled = accepted_only or not view.has_guesses
            rows.append(CoverRow(view.file, 1, named, background, settled))
            qualities.add(view.region_quality)
            if view.kind == "trained" and not settled:
                guessed.add(view.region_quality)
    lexicon = library.lexicon()
    # One model's errors say nothing of photos that another annotated.
    qualities = guessed or qualities
    quality = next(iter(qualities)) if len(qualities) == 1 else RegionQuality()
    placeable = set(lexicon.words if lexicon else ()).difference(quality.unplaced)
    words = sorted({*map(spelled, placeable)}.union(*(row.shares for row in rows)), key=word_key)
    figures = {spelled(one.word): one for one in quality.words if one.cover_error is not None}
    measured = [figures.get(word) for word in (*words, spelled(BACKGROUND_LABEL))]
    return Cover(tuple(words), rows, _by_folder(rows), measured, quality, verdict_on(guessed))


def _shares(library: Library, view: PhotoView, own: bool) -> tuple[Mapping[str, float], float]:
    """Each word's share of what was surveyed, and the background's: with `own`, the user's alone.

    An orthomosaic's clear margin was not surveyed.
    """
    surveyed = None
    with suppress(UnreadableFile):
        surveyed = surveyed_area(library.path(view.file), view.segment_map.shape)
    if surveyed is None and not own:
        return view.shares, view.background_share
    areas = [segment.area for segment in view.segments]
    if surveyed is not None and surveyed.any():
        cells = view.segment_map[surveyed]
        areas = (np.bincount(cells, minlength=len(areas)) / len(cells)).tolist()
    if own:
        names = {segment: view.outlines[segment].word for segment in view.renamed}
    else:
        names = {one.id: one.word for one in view.segments if one.word or one.background}
    shares: defaultdict[str | None, float] = defaultdict(float)
    for segment, name in names.items():
        shares[name] += areas[segment]
    return {word: share for word, share in shares.items() if word}, shares[None]


def _by_folder(photos: Iterable[CoverRow]) -> list[CoverRow]:
    within = defaultdict(list)
    for photo in photos:
        for folder in PurePosixPath(photo.name).parents:
            within[folder].append(photo)
    return [_mean(str(folder), within[folder]) for folder in sorted(within)]


def _mean(name: str, photos: list[CoverRow]) -> CoverRow:
    shares: defaultdict[str, float] = defaultdict(float)
    for photo in photos:
        for word, share in photo.shares.items():
            shares[word] += share / len(photos)
    background = sum(photo.background for photo in photos) / len(photos)
    return CoverRow(
        name, len(photos), dict(shares), background, all(photo.settled for photo in photos)
    )
