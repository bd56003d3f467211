"""Teaching a model its objects, from the boxes, polygons and masks on its photos."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path

import numpy as np
from PIL import Image

from patchword_core.arrays import Floats, Ints
from patchword_core.errors import UnreadableFile
from patchword_core.extraction.backbones.dinov2 import Dinov2
from patchword_core.extraction.detail import PATCH, Scale, patch_shape
from patchword_core.extraction.workers import OneThread
from patchword_core.images.loading import load_image, upright_size
from patchword_core.learning.objects.detector import Detector
from patchword_core.learning.objects.fitting import Fitted, Photo, fit_detector
from patchword_core.learning.objects.scoring import score
from patchword_core.learning.objects.truth import (
    things_and_stuff,
    truth_of,
    with_likely_background,
    without_specks,
)
from patchword_core.learning.objects.views import Crop, Truth, crop_side, random_crops, view_of
from patchword_core.learning.patches.locating import photos_for_each_word
from patchword_core.model.format import Learned, fingerprint, identified
from patchword_core.object_quality import ObjectQuality, WordObjects
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.progress import Progress
from patchword_core.training.examples import Example
from patchword_core.training.patch_reading import Grid, Numbering, PatchReader
from patchword_core.training.recommendation import scale_of
from patchword_core.training.targets import Wording

# Every photo's tokens are in memory at once, so a large data set is sampled.
_MOST_PATCHES = 400_000
_FEWEST_SAMPLED = 6
_ALL_CROPS = 800
CROPS_A_PHOTO = 24
# Learning again takes fewer crops of a new photo. It rehearses a sample of the others, with so many
# patches in all and so many crops each, so that its time hardly grows with the data set.
_CROPS_AGAIN = 10
_REHEARSED_PATCHES, _REHEARSED_CROPS = 20_000, 2
# A crop may show the photo this much larger than its own grid does.
_ZOOM = 1.5


@dataclass(frozen=True, eq=False)
class Outlined:
    """Photos with the `truths` of their objects, whose numbers are places in `words`.

    `sizes` are the photos' widths and heights, and `stuff` the outlined words that are no objects.
    """

    words: Sequence[str]
    stuff: Sequence[str]
    photos: Sequence[Example]
    truths: Sequence[Truth]
    sizes: Sequence[tuple[int, int]]

    @classmethod
    def read(
        cls,
        photos: Sequence[Example],
        wording: Wording,
        progress: Progress,
        also: Sequence[str] = (),
    ) -> "Outlined | None":
        """The examples' objects, or None if there are none. The words in `also` are things too."""
        outlines: dict[int, list[Outline]] = {}
        for row, photo in enumerate(photos):
            progress.checkpoint()
            # Learning the regions reports the files that cannot be read.
            with suppress(UnreadableFile):
                outlines[row] = wording.outlines(photo, photo.every_outline())
        things, stuff = things_and_stuff(outlines.values())
        words, rows = sorted({*things, *also}), []
        for row, its in outlines.items() if things else ():
            photo, truth = photos[row], truth_of(its, words)
            if len(truth.words) or truth.finished:
                with suppress(UnreadableFile):
                    rows.append((photo, truth, upright_size(photo.folder / photo.file)))
        if not any(len(truth.words) for _, truth, _ in rows):
            return None
        kept, truths, sizes = zip(*rows, strict=True)
        return cls(words, sorted({*stuff} - {*also}), kept, without_specks(truths), sizes)

    @property
    def scale(self) -> Scale:
        """How closely the photos must be looked at for these objects."""
        return scale_of(self.truths, np.prod(self.sizes, axis=1))


def with_objects(
    learned: Learned,
    outlined: Outlined | None,
    reader: PatchReader,
    names: Sequence[str] = (),
    earlier: Detector | None = None,
) -> Learned:
    """`learned`, whose regions are fitted already, with a detector for any objects.

    `names` are what the outlines call the model's words, if they have been renamed. An `earlier`
    detector, whose words are numbered as in `learned`, saves most of the time.
    """
    if outlined is None:
        return learned
    if learned.extractor.features == "classic":
        reader.progress.note("Classic features learn outlined objects only as regions.")
        return learned
    own = (*learned.lexicon.words, *learned.regions.added_words)
    vocabulary = Numbering(names or own)
    words = np.array([vocabulary(word) for word in outlined.words])
    photos = _photos(outlined, words, reader, earlier)
    if not any(len(photo.truth.words) for photo in photos):
        return learned
    fitted = fit_detector(
        photos, words, earlier, learned.options.seed, reader.progress, OneThread().held
    )
    quality = replace(learned.regions.quality, objects=_quality(outlined, photos, fitted, reader))
    added = (*learned.regions.added_words, *vocabulary.words[len(own) :])
    regions = replace(learned.regions, quality=quality, added_words=added)
    return identified(replace(learned, regions=regions, detector=fitted.detector))


def _sample(outlined: Outlined, rows: Ints, patches: int, reader: PatchReader) -> Ints:
    """The first of some rows, with about so many patches in all. Words take turns."""
    each = np.mean([prod(reader.extractor.patch_shape(h, w)) for w, h in outlined.sizes])
    most = max(_FEWEST_SAMPLED, int(patches / each))
    shown = np.zeros((len(rows), len(outlined.words)), bool)
    for its, row in zip(shown, rows, strict=True):
        its[outlined.truths[row].words] = True
    wanted = np.column_stack([shown, ~shown.any(axis=1)])
    # There may be more words than turns, so they go in the order in which the rows show them.
    wanted = wanted[:, np.argsort(wanted.argmax(axis=0), kind="stable")]
    return np.sort(rows[photos_for_each_word(wanted, most, most)])


def _photos(
    outlined: Outlined, words: Ints, reader: PatchReader, earlier: Detector | None
) -> list[Photo]:
    """As many readable photos as fit in memory, beginning with the user's latest.

    Those that are new or rehearsed have a view of all of the photo, and views of crops.
    """
    checksums = np.array([truth.checksum(words) for truth in outlined.truths])
    latest = [max((one.id for one in photo.outlines), default=0) for photo in outlined.photos]
    rows = _sample(outlined, np.lexsort((checksums, np.negative(latest))), _MOST_PATCHES, reader)
    if not (grids := reader.grids([outlined.photos[row] for row in rows])):
        return []
    rows = rows[[grid.row for grid in grids]]
    truths = [outlined.truths[row] for row in rows]
    if any(len(truth.words) for truth in truths):
        truths = with_likely_background(truths, [grid.tokens for grid in grids])

    numbers = np.array([fingerprint(grid.digest) for grid in grids])
    count, rng = min(CROPS_A_PHOTO, _ALL_CROPS // len(grids)), np.random.default_rng(checksums)
    new, rehearsed = rows, rows[:0]
    if earlier:
        count, order = min(count, _CROPS_AGAIN), rng.permutation(len(rows))
        known = np.isin(numbers + checksums[rows], earlier.taught.photos + earlier.taught.checksums)
        # With nothing new, a photo may have been withdrawn, and going on helps to forget it.
        new = rows[order[:1] if known.all() else ~known]
        rehearsed = _sample(outlined, rows[order], _REHEARSED_PATCHES, reader)

    backbone, photos = reader.extractor.backbone(reader.stores.places, reader.progress), []
    reader.progress.stage("Looking at the objects from all sides", len(grids), "photos")
    for row, number, grid, truth in zip(rows, numbers.tolist(), grids, truths, strict=True):
        views, example = [], outlined.photos[row]
        with suppress(UnreadableFile):
            if (is_new := row in new) or row in rehearsed:
                crops = random_crops(truth, grid.tokens.shape[:2], count, number)
                if not is_new:
                    crops = [crops[at] for at in rng.permutation(count)[:_REHEARSED_CROPS]]
                tokens = _crop_tokens(reader, backbone, example.folder / example.file, grid, crops)
                pairs = zip([grid.tokens, *tokens], [Crop(), *crops], strict=True)
                views = [view_of(each, truth, crop, is_new) for each, crop in pairs]
            photos.append(Photo(number, checksums[row], grid.scene, truth, grid.tokens, views))
        reader.progress.advance()
    return photos


def _crop_tokens(
    reader: PatchReader, backbone: Dinov2, path: Path, grid: Grid, crops: Sequence[Crop]
) -> list[Floats]:
    """Each crop's grid, through the cache. `grid` is the photo's own."""
    cache, shape, photo, grids = reader.stores.cache, grid.tokens.shape[:2], None, []
    side, pixels = crop_side(shape), int(_ZOOM * PATCH * max(shape))
    for crop in crops:
        reader.progress.checkpoint()
        key = f"{grid.digest}:{reader.extractor.patches_key}:{side}:{crop}"
        if (kept := cache.spare_arrays("patches", key)) is None:
            photo = photo or Image.fromarray(load_image(path, pixels).pixels)
            _, tokens = backbone.grid_tokens(crop.pixels(photo, side * PATCH), side, side)
            kept = {"tokens": tokens.astype(np.float16)}
            cache.put_spare_arrays("patches", key, kept)
        grids.append(kept["tokens"])
    return grids


def _quality(
    outlined: Outlined, photos: Sequence[Photo], fitted: Fitted, reader: PatchReader
) -> ObjectQuality:
    threshold, words = fitted.detector.calibration.threshold, []
    for number, word in enumerate(outlined.words):
        shown = [photo.truth for photo in photos if number in photo.truth.words]
        words.append(
            WordObjects(
                word,
                objects=sum(int(np.sum(truth.words == number)) for truth in shown),
                photos=len(shown),
                finished=sum(truth.finished for truth in shown),
                scores=score([one.among(np.array([number])) for one in fitted.held_out], threshold),
            )
        )
    width, height = outlined.sizes[0]
    detail, side = outlined.scale
    wanted = prod(patch_shape(detail, height, width, side))
    return ObjectQuality(
        photos=len(photos),
        finished=len(fitted.held_out),
        scores=score(fitted.held_out, threshold),
        words=tuple(sorted(words, key=lambda word: -word.objects)),
        stuff=tuple(outlined.stuff),
        too_small=wanted > 2 * prod(reader.extractor.patch_shape(height, width)),
        only_boxes=not (outlined.stuff or fitted.detector.taught.shaped.any()),
    )
