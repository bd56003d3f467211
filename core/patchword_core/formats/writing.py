"""What the writers of all export formats share: a photo's results, its polygons and its copy."""

import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL import ExifTags, Image, PngImagePlugin

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.formats.guesses import Guesses
from patchword_core.images.exif_tags import read_exif
from patchword_core.images.formats import suffix_of
from patchword_core.images.inspection import check_whole, inspect_photo
from patchword_core.images.loading import load_image
from patchword_core.images.opening import open_photo, plain_failures
from patchword_core.images.stripping import stripped
from patchword_core.outlines.geometry.outline import Area
from patchword_core.records import Segment

_AS_THEY_ARE = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}
_LOSSLESS = (".tif", ".tiff", ".bmp", ".gif")
_QUALITY = 95
_XMP_TURN = re.compile(rb"(tiff:Orientation\s*(?:=\s*[\"']|>\s*))\d")
# Corners lie inside the mask's outermost pixels, beyond their centres. A reader then finds the
# same pixels, whether it tests their centres or, as OpenCV does, fills from corner to corner.
_LEVEL = 0.7
# In pixels: enough to drop only the points on straight lines.
_EXACT = 0.01
# Simplifying may move about this share of the area.
_SLACK = 0.005
_NEIGHBOURS = np.ones((3, 3), bool)


class ExportedWord(NamedTuple):
    """A photo's word. `share` is the part of the photo that it names, or None with no segments."""

    word: str
    score: float
    state: str
    share: float | None


class ExportedShape(NamedTuple):
    """An object, a crowd or a connected region. One that `is_box` fills its box."""

    word: str
    score: float
    source: Literal["user", "caption", "model"]
    area: Area
    is_box: bool = False
    is_crowd: bool = False

    @property
    def is_guess(self) -> bool:
        return self.source == "model"


@dataclass(frozen=True, eq=False)
class ExportedPhoto:
    """A photo's words, segments and objects, with the user's decisions applied.

    `names`, `scores` and `areas` are those of its segments. A format gets `scores` and the
    `segments` themselves only if it shows them. `map_at` takes (rows, columns) and a value for each
    segment, and gives the map of those.

    `objects` include the crowds, and may overlap. `stuff` holds the ids of the segments that are
    none of those. `guessed` are the segments that only a model has named. A photo `is_settled` if
    the user has said that it shows nothing else, and `is_finished` if all is outlined too.
    """

    file: str
    width: int
    height: int
    words: Sequence[ExportedWord]
    segments: tuple[Segment, ...]
    map_at: Callable[[tuple[int, int], Ints], Ints]
    objects: tuple[ExportedShape, ...] = ()
    names: Sequence[str | None] = ()
    scores: Sequence[float] = ()
    areas: Sequence[float] = ()
    stuff: Collection[int] = ()
    guessed: Collection[int] = ()
    is_settled: bool = True
    is_finished: bool = False
    captured: float | None = None

    @property
    def region_words(self) -> list[str]:
        """The words of the segments and the objects, each once."""
        return list(dict.fromkeys(filter(None, (*self.names, *(one.word for one in self.objects)))))

    @property
    def accepted(self) -> list[str]:
        return [each.word for each in self.words if each.state == "accepted"]

    def regions(self, shape: tuple[int, int] | None = None) -> Iterator[ExportedShape]:
        """Each connected piece of stuff on a grid of (rows, columns), by default the pixels'."""
        from scipy import ndimage

        groups: dict[tuple[str, bool], list[int]] = {}
        numbers = np.zeros(len(self.names), int)
        for at in sorted(self.stuff):
            if (word := self.names[at]) is not None:
                groups.setdefault(key := (word, at in self.guessed), []).append(at)
                numbers[at] = list(groups).index(key) + 1
        if not groups:
            return
        found = self.map_at(shape := shape or (self.height, self.width), numbers)
        windows = ndimage.find_objects(found, len(groups))
        for number, ((word, is_guess), window) in enumerate(zip(groups, windows, strict=True), 1):
            if window is None:
                continue
            score = self._score(groups[word, is_guess])
            inside, (top, left) = found[window] == number, (window[0].start, window[1].start)
            parts, count = ndimage.label(inside, _NEIGHBOURS)
            boxes = ndimage.find_objects(parts, count) if count > 1 else [np.s_[0:, 0:]]
            for part, (down, across) in enumerate(boxes, 1):
                corner = top + down.start, left + across.start
                area = Area.of(parts[down, across] == part, shape, corner)
                yield ExportedShape(word, score, "model" if is_guess else "user", area)

    def _score(self, ids: list[int]) -> float:
        """The mean score of some segments, by area."""
        if not self.scores:
            return 1.0
        weights = [self.areas[at] for at in ids]
        return fmean([self.scores[at] for at in ids], weights if any(weights) else None)


class LabelData(NamedTuple):
    """The contents of one photo's label file, and its guesses if it cannot mark them itself."""

    data: bytes
    guesses: Guesses | None = None


def json_bytes(record: object) -> bytes:
    """A record as JSON in ASCII, since pycocotools and others use the locale's encoding."""
    return json.dumps(record).encode()


def image_suffix(file: str) -> str:
    """The suffix of a photo's copy, which is a JPEG or a PNG."""
    if (suffix := suffix_of(file)) in _AS_THEY_ARE:
        return file[-len(suffix) :]
    return ".png" if suffix in _LOSSLESS else ".jpg"


def upright_image(path: Path, longer_side: int, keep_metadata: bool) -> bytes:
    """A copy that any training script reads as Patchword does. Raises `UnreadableFile`.

    It has the file's own coded pixels if those are plain and need no turning.
    """
    wanted = _AS_THEY_ARE[image_suffix(path.name).lower()]
    with open_photo(path) as photo:
        image = photo.header
        if image and photo.turn is None and image.format == wanted and image.mode in ("L", "RGB"):
            photo.stream.seek(0)
            copy = photo.stream.read() if keep_metadata else stripped(photo)
            # A damaged photo must not take the place of its good copy.
            check_whole(image, photo.stream)
            return copy
        metadata = _upright_metadata(path, image, wanted) if keep_metadata else {}
    return encoded_anew(path, longer_side, wanted, quality=_QUALITY, **metadata)


def encoded_anew(path: Path, longer_side: int, format: str, **options: Any) -> bytes:
    pixels, encoded = load_image(path, longer_side).pixels, io.BytesIO()
    with plain_failures():
        Image.fromarray(pixels).save(encoded, format, **options)
    return encoded.getvalue()


def _upright_metadata(path: Path, image: Image.Image | None, format: str) -> dict[str, Any]:
    """Pillow's options for giving a photo's EXIF and XMP to a copy that needs no more turning."""
    options: dict[str, Any] = {}
    # A TIFF's tags describe how its own pixels are stored.
    if image and image.format != "TIFF" and (exif := read_exif(image)):
        exif[ExifTags.Base.Orientation] = 1
        options["exif"] = exif
    for packet in inspect_photo(path, check_pixels=False).metadata.xmp[:1]:
        options["xmp"] = _XMP_TURN.sub(rb"\g<1>1", packet)
        if format == "PNG":
            options["pnginfo"] = PngImagePlugin.PngInfo()
            options["pnginfo"].add_itxt("XML:com.adobe.xmp", options["xmp"])
    return options


def corners_of(area: Area, is_box: bool, tolerance: float = _EXACT) -> Floats:
    """An area as (x, y) corners on its grid: a box's four, a polygon's own, or its traced edge."""
    if is_box:
        x, y, width, height = area.box_on(area.shape)
        return np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]], float)
    corners = np.array(area.corners, float).reshape(-1, 2)
    # Readers refuse a corner past the photo's edge, and moving it would change the shape.
    if len(corners) and (corners >= 0).all() and (corners <= area.shape[::-1]).all():
        return corners
    return np.asarray(polygon(area.window(area.shape)[1], tolerance) + area.box[1::-1])


def polygon(inside: Bools, least_tolerance: float = _EXACT) -> Floats:
    """A mask as one polygon, for the formats that know neither holes nor objects in parts.

    Corners are (x, y), with (0, 0) at the top left pixel's outer corner. Holes and further parts
    are reached along cuts of no width. `inside` is not empty.
    """
    from skimage.measure import find_contours

    padded = np.zeros((inside.shape[0] + 2, inside.shape[1] + 2))
    padded[1:-1, 1:-1] = inside
    contours = find_contours(padded, _LEVEL, fully_connected="high")
    thickness = np.count_nonzero(inside) / sum(map(len, contours))
    tolerance = max(least_tolerance, _SLACK * thickness)
    whole, *others = sorted(
        (_ring(each, tolerance) for each in contours), key=ring_area, reverse=True
    )
    for ring in others:
        whole = _cut_to(whole, ring)
    return whole


def ring_area(ring: Floats) -> float:
    (x, y), before = ring.T, np.arange(-1, len(ring) - 1)
    return float(abs(x @ y[before] - y @ x[before])) / 2


def _ring(contour: Floats, tolerance: float) -> Floats:
    bends = abs(contour[2:] - 2 * contour[1:-1] + contour[:-2]).sum(axis=1) > _EXACT
    corners = contour[np.concatenate([[True], bends, [True]])]
    simple = _simplified(corners, tolerance) if tolerance > 1 - _LEVEL else corners
    return np.asarray((simple if len(simple) > 3 else corners)[:-1, ::-1] - 0.5)


def _simplified(line: Floats, tolerance: float) -> Floats:
    """The line simplified by Douglas and Peucker's method, several times as fast as skimage's."""
    points, kept = line[:, 0] + 1j * line[:, 1], [0, len(line) - 1]
    spans = [(0, len(line) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        between, chord = points[first + 1 : last] - points[first], points[last] - points[first]
        if chord:
            between -= chord * np.minimum(np.maximum((between / chord).real, 0), 1)
        gaps = abs(between)
        if gaps[furthest := int(gaps.argmax())] > tolerance:
            kept.append(middle := first + 1 + furthest)
            spans += (first, middle), (middle, last)
    return line[sorted(kept)]


def _cut_to(whole: Floats, ring: Floats) -> Floats:
    """The polygon with a detour: over to the ring where the two are close, around it and back."""
    enter = 0
    for _ in range(2):
        leave = np.square(whole - ring[enter]).sum(axis=1).argmin()
        enter = np.square(ring - whole[leave]).sum(axis=1).argmin()
    return np.vstack([whole[: leave + 1], ring[enter:], ring[: enter + 1], whole[leave:]])
