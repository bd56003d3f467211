"""Reading what a patch classifier learns from: prototypes of photos, and points of outlines."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from patchword_core.arrays import Arrays, Bools, Floats
from patchword_core.errors import UnreadableFile
from patchword_core.extraction.detail import patch_shape
from patchword_core.extraction.extracting import Extracted, extract
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.images.loading import upright_size
from patchword_core.learning.patches.locating import everywhere, photos_for_each_word
from patchword_core.learning.patches.points import (
    MOST_OUTLINED_PHOTOS,
    LabelledPoints,
    points_a_photo,
    sample_points,
)
from patchword_core.learning.patches.prototypes import PhotoPrototypes, Prototypes, pick_prototypes
from patchword_core.model.format import Learned, fingerprint
from patchword_core.options import Detail
from patchword_core.outlines.geometry.outline import Outline, resized
from patchword_core.predictions import BACKGROUND
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.stores import Stores
from patchword_core.training.examples import Example
from patchword_core.training.groups import group_examples
from patchword_core.vocabulary.spelling import word_key

MOST_PLACED_WORDS = 60
_SAMPLE_PHOTOS = 240
_PHOTOS_A_WORD = 30
# The sample's tokens are kept, so fewer photos are taken where each has very many.
_SAMPLE_PATCHES = 600_000
_FEWEST_SAMPLED = 12


def sample_of(photos: Sequence[Example], present: Bools, detail: Detail) -> list[int]:
    """The rows of some photos for each of the commonest words, and of some without the first.

    They are taken in an order that follows the files' sizes, so that names do not matter.
    """
    order = np.array(sorted(range(len(photos)), key=lambda row: _draw(photos[row])), np.intp)
    placed = present[order][:, ~everywhere(present)][:, :MOST_PLACED_WORDS]
    wanted = np.column_stack([placed, ~placed[:, :1].any(axis=1), ~placed.any(axis=1)])
    most = _SAMPLE_PHOTOS
    with suppress(UnreadableFile):
        width, height = upright_size(photos[order[0]].folder / photos[order[0]].file)
        rows, columns = patch_shape(detail, height, width)
        most = min(most, max(_FEWEST_SAMPLED, _SAMPLE_PATCHES // (rows * columns)))
    return sorted(order[photos_for_each_word(wanted, most, _PHOTOS_A_WORD)].tolist())


def at_most_enough(outlined: Sequence[Example]) -> list[Example]:
    """A limited number of the outlined photos: those that the user outlined, then a sample."""
    ranked = sorted(outlined, key=lambda photo: (not photo.outlines, _draw(photo)))
    return sorted(ranked[:MOST_OUTLINED_PHOTOS], key=lambda photo: (photo.folder, photo.file))


class Numbering:
    """The vocabulary, which grows by the words that only outlines have."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word_key(word): number for number, word in enumerate(words)}

    def __call__(self, word: str | None) -> int:
        if word is None:
            return BACKGROUND
        if self._numbers.setdefault(word_key(word), len(self.words)) == len(self.words):
            self.words.append(word)
        return self._numbers[word_key(word)]


@dataclass(frozen=True, eq=False)
class Sampled:
    """Prototypes, with the photos and the cells that they came from."""

    prototypes: Prototypes
    photos: list[Example]
    picks: list[PhotoPrototypes]


class Grid(NamedTuple):
    """The `tokens` of the photo in a `row` of those that were asked for."""

    row: int
    digest: str
    scene: int
    tokens: Floats


@dataclass
class PatchReader:
    """Reads photos' tokens, and keeps them in the cache.

    `scenes` gives photos' groups by fingerprint. If it lacks any, groups are found afresh.
    """

    stores: Stores
    extractor: FeatureExtractor
    workers: int | None
    progress: Progress
    scenes: Mapping[int, int] = field(default_factory=dict)
    problems: list[tuple[Path, Problem]] = field(default_factory=list)

    def prototypes(
        self, learned: Learned, photos: Sequence[Example], present: Bools
    ) -> Sampled | None:
        """The photos' prototypes, or None if none can be read. `present` is (photos, words)."""
        found = {}
        for row, item, features, grid in self._read(photos, "Looking closely at a sample"):
            picked, blobs = pick_prototypes(grid), learned.blob_scaling(features["blobs"])
            names = learned.namer.name_within(blobs, present[row, : len(learned.lexicon.words)])
            segments = resized(features["segment_map"], picked.shape)[tuple(picked.cells.T)]
            found[_fingerprint(item)] = row, picked, names[segments], item
        if not found:
            return None
        rows, picks, all_names, items = zip(*(found[key] for key in sorted(found)), strict=True)
        kept = [photos[row] for row in rows]
        prototypes = Prototypes.of(
            picks,
            np.concatenate(all_names),
            present[list(rows)],
            np.array(sorted(found), np.int64),
            np.array(self._scenes(kept, items), np.int64),
        )
        return Sampled(prototypes, kept, list(picks))

    def points(
        self,
        photos: Sequence[Example],
        outlines_of: Callable[[Example], list[Outline]],
        numbering: Numbering,
        others: int = 0,
    ) -> list[LabelledPoints]:
        """The points of each photo that has any. The limit is shared with so many `others`."""
        count, found = points_a_photo(len(photos) + others), {}
        for row, item, _, grid in self._read(photos, "Reading outlines"):
            try:
                points = sample_points(
                    grid, outlines_of(photos[row]), numbering, _fingerprint(item), count
                )
            except UnreadableFile as error:
                self.problems.append((photos[row].folder, Problem(item.file, str(error))))
                continue
            if len(points):
                found[_fingerprint(item)] = photos[row], item, points
        if not found:
            return []
        kept, items, parts = zip(*found.values(), strict=True)
        return [
            replace(points, scenes=np.full(len(points), scene, np.int64))
            for points, scene in zip(parts, self._scenes(kept, items), strict=True)
        ]

    def grids(self, photos: Sequence[Example], stage: str = "Reading objects") -> list[Grid]:
        """The readable photos' grids, with each picture once, in the order of their digests."""
        read = self._read(photos, stage)
        found = {str(item.digest): (row, item, grid) for row, item, _, grid in read}
        if not found:
            return []
        digests = sorted(found)
        rows, items, grids = zip(*(found[digest] for digest in digests), strict=True)
        scenes = self._scenes([photos[row] for row in rows], items)
        return list(map(Grid, rows, digests, scenes, grids))

    def _read(
        self, photos: Sequence[Example], stage: str
    ) -> Iterator[tuple[int, Extracted, Arrays, Floats]]:
        """Each readable photo's row, and its extraction, features and grid of tokens."""
        for folder, group in groupby(range(len(photos)), lambda row: photos[row].folder):
            rows = list(group)
            stream = extract(
                self.stores,
                folder,
                [photos[row].file for row in rows],
                self.extractor,
                workers=self.workers,
                progress=self.progress,
                stage=stage,
                with_patches=True,
            )
            with closing(stream):
                for row, item in zip(rows, stream, strict=True):
                    if item.features is not None and item.patches is not None:
                        light = replace(
                            item, patches=None, features={"vector": item.features["vector"]}
                        )
                        yield row, light, item.features, item.patches

    def _scenes(self, photos: Sequence[Example], items: Sequence[Extracted]) -> list[int]:
        """Each photo's scene, as the lowest fingerprint in it."""
        fingerprints = list(map(_fingerprint, items))
        if all(each in self.scenes for each in fingerprints):
            return [self.scenes[each] for each in fingerprints]
        groups = group_examples(
            self.stores.catalog,
            photos,
            [item.photo or 0 for item in items],
            np.array([self.extractor.unit_vector(item.features or {}) for item in items]),
            np.zeros((len(photos), 0), bool),
            (),
            "auto",
            self.progress.silent(),
        ).groups
        lowest = scenes_by_fingerprint(fingerprints, groups.tolist())
        return [self.scenes.get(lowest[each], lowest[each]) for each in fingerprints]


def scenes_by_fingerprint(fingerprints: Sequence[int], groups: Sequence[int]) -> dict[int, int]:
    lowest: dict[int, int] = {}
    pairs = sorted(zip(fingerprints, groups, strict=True))
    return {each: lowest.setdefault(group, each) for each, group in pairs}


def _fingerprint(item: Extracted) -> int:
    return fingerprint(str(item.digest))


def _draw(photo: Example) -> bytes:
    with suppress(OSError):
        return sha256(str((photo.folder / photo.file).stat().st_size).encode()).digest()
    return b"\xff"
