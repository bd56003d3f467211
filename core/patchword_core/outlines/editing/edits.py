"""What the editor's tools do to a photo's outlines. Each edit is one `Change`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import binary_dilation, binary_erosion, find_objects

from patchword_core.arrays import Floats, Ints
from patchword_core.errors import PatchwordError
from patchword_core.images.loading import load_image
from patchword_core.library import Change, Library, PhotoObject, PhotoView
from patchword_core.library.objects import same_things
from patchword_core.library.outlining import segment_outline
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.editing.sharpening import sharpened
from patchword_core.outlines.geometry import areas
from patchword_core.outlines.geometry.outline import FINISHED, Area, Outline, OutlineKind
from patchword_core.outlines.geometry.upsampling import upsample_labels
from patchword_core.vocabulary.spelling import word_key

if TYPE_CHECKING:
    from patchword_core.outlines.editing.clicks import EncodedView


# A suggested region of which a new outline takes this much was a rough guess at the same object.
_SAME_OBJECT = 0.5
# From these IoUs a new outline is an earlier one drawn again: masks of one word, and any others.
_REDRAWN_MASK, _REDRAWN = 0.5, 0.75
# From this IoU a new box corrects the proposal of its word that it overlaps most.
CORRECTED = 0.3
# What a stroke leaves of another outline is a sliver if none of it is this many pixels deep.
_SLIVER = 2
# The kinds of outline that say a photo is finished.
_MARKS = ("rest", "others")


class Editing:
    """The edits to one photo, as it stands in the catalog. A word of None is the background.

    Points are (x, y) in pixels of the upright photo, whose `shape` is (rows, columns). Region ids
    are those of a joined view.
    """

    def __init__(self, library: Library, file: str) -> None:
        library.identify(file)
        self._library, self._view = library, library.photo(file).joined
        if self._view.problem or not (self._view.width and self._view.height):
            raise PatchwordError(f"{file} cannot be read, so it cannot be outlined.")
        self.shape = self._view.height, self._view.width
        self._own = [each for each in self._view.drawn if each.kind not in _MARKS]

    def add_object(self, word: str | None, area: Area) -> Change:
        """Add an outline, in place of an earlier one or a rougher guess at the same object."""
        denials = []
        # A word's region may span several of its objects, which must stay on offer.
        is_detected = word in self._view.detected_words
        for region in () if is_detected else self._suggested(area).get(word or "", ()):
            guess = Area.of(self._view.segment_map == region)
            taken = np.count_nonzero(area.mask(guess.shape) & guess.mask())
            if taken >= _SAME_OBJECT * areas.size(guess):
                denials.append(Outline(word, guess, "segment", denied=True))
        new = Outline(word, area)
        return self._change([*denials, new], self._redrawn(new))

    def add_box(self, word: str | None, box: Box, proposed: Sequence[PhotoObject] = ()) -> Change:
        """Add a box, in place of an earlier one or of a loose one among the `proposed`."""
        new = Outline(word, areas.box_area(*box, self.shape), "box" if word else "drawn")
        alike = [one for one in proposed if word_key(one.word) == word_key(word or "")]
        boxes = np.array([one.box for one in alike])
        ious = areas.box_ious(boxes, np.array(new.area.box_on(self.shape))).ravel()
        is_loose = CORRECTED <= ious.max(initial=0) < areas.SAME_OBJECT
        denials = [_denial(alike[ious.argmax()])] if is_loose else []
        return self._change([*denials, new], self._redrawn(new))

    def accept_objects(self, objects: Sequence[PhotoObject]) -> Change:
        """Make some proposed objects the user's."""
        return self._change(_accepted(objects, None))

    def accept_all(
        self,
        objects: Sequence[PhotoObject],
        shapes: Mapping[PhotoObject, Area] | None = None,
        view_for: Callable[[Box], "EncodedView"] | None = None,
    ) -> Change:
        """Accept some objects, and the model's regions of other words.

        With a `view_for` their boxes, the regions are sharpened into one outline a thing.
        """
        view, add = self._view, _accepted(objects, shapes)
        covered = view.detected_words | {one.word for one in objects}
        guesses = {
            each.id: each.word
            for each in view.segments
            if each.word and each.word not in covered and each.id not in view.renamed
        }
        found = _region_areas(self._library, view, list(guesses))
        things = list(zip(guesses.values(), found, strict=True))
        if view_for is not None:
            drawn = [self._at_full_size(each) for each in self._own if not each.denied]
            by_word = {word: [area for its, area in things if its == word] for word, _ in things}
            things = sharpened(by_word, drawn, view_for)
        for region, word in guesses.items():
            add.append(replace(segment_outline(view, region), word=word, denied=True))
        return self._change([*add, *(Outline(word, area) for word, area in things)])

    def reject_objects(self, objects: Sequence[PhotoObject]) -> Change:
        """Delete the user's objects and deny the model's. No guess shows in their place."""
        return self._replace(objects, [])

    def rename_object(self, thing: PhotoObject, word: str) -> Change:
        return self._replace([thing], [replace(_outline(thing), word=word)])

    def reshape_object(self, thing: PhotoObject, area: Area, is_box: bool = False) -> Change:
        if not area:
            raise PatchwordError("An object must cover some of its photo.")
        kind: OutlineKind = "box" if is_box else "drawn"
        return self._replace([thing], [replace(_outline(thing), area=area, kind=kind)])

    def _replace(self, objects: Sequence[PhotoObject], new: Sequence[Outline]) -> Change:
        """Put outlines in the objects' place, and deny the guesses that would show there again."""
        own, guesses = [one.outline for one in objects if one.outline], self._view.guesses
        showing = set(self._view.objects)
        hidden = [one for one in guesses if one not in showing]
        wrong = [one for one in objects if one.is_guess]
        wrong += compress(hidden, same_things(hidden, own))
        wrong = list(compress(wrong, ~same_things(wrong, new)))
        return self._change([*map(_denial, wrong), *new], own)

    def _redrawn(self, new: Outline) -> list[Outline]:
        """The user's object that a new outline goes over, if any. It would be left as a sliver."""
        own = [each for each in self._own if each.is_object]
        boxes = np.array([each.area.box_on(self.shape) for each in own])
        ious = areas.box_ious(boxes, np.array(new.area.box_on(self.shape))).ravel()
        if not (new.word and ious.any()):
            return []
        old, iou, least = own[ious.argmax()], ious.max(), _REDRAWN
        if "box" not in (old.kind, new.kind):
            iou = areas.iou(self._at_full_size(old), new.area)
            least = _REDRAWN_MASK if word_key(old.word or "") == word_key(new.word) else least
        return [old] if iou >= least else []

    def add_polygon(self, word: str | None, corners: Floats) -> Change:
        return self.add_object(word, areas.polygon_area([corners], self.shape))

    def paint(self, word: str | None, points: Floats, radius: float, apart: bool) -> Change:
        stroke = areas.stroke_area(points, radius, self.shape)
        return self._extend(word, stroke, areas.stroke_area(points[:1], 0, self.shape), apart)

    def fill(self, word: str | None, seen: PhotoView, segment: int, apart: bool) -> Change:
        if segment in seen.outlines and seen.outlines[segment].kind != "rest":
            return self.name_regions(word, seen, [segment])
        (area,) = _region_areas(self._library, seen, [segment])
        return self._extend(word, area, area, apart)

    def erase(self, points: Floats, radius: float) -> Change:
        """Take their word from the pixels under a stroke, whether the user or the model gave it."""
        stroke, view = areas.stroke_area(points, radius, self.shape), self._view
        add, remove = self._cut(stroke, [each for each in self._own if not each.denied])
        if view.kind == "trained" and not view.finished:
            erased = [(each.word, self._at_full_size(each)) for each in remove if each.word]
            for word, regions in self._suggested(stroke).items():
                # A cell more, because its border at full size strays from the map's.
                guess = binary_dilation(np.isin(view.segment_map, regions), np.ones((3, 3)))
                erased.append((word, Area.of(guess).on(self.shape)))
            add += [Outline(w, areas.intersection(a, stroke), denied=True) for w, a in erased]
        return self._change(add, remove)

    def name_regions(
        self, word: str | None, seen: PhotoView, regions: Sequence[int], merge: bool = False
    ) -> Change:
        """Give regions a word. With `merge`, they become one object."""
        own = [seen.outlines[region] for region in regions if _is_object(seen, region)]
        others = [region for region in regions if not _is_object(seen, region)]
        found = _region_areas(self._library, seen, regions if merge else others)
        if merge:
            return self._change([Outline(word, areas.union(found))], own)
        renamed = [replace(each, word=word, denied=False) for each in own]
        return self._change([*renamed, *(Outline(word, area) for area in found)], own)

    def remove_regions(self, seen: PhotoView, regions: Collection[int]) -> Change:
        """Delete the user's outlines among the regions, and deny the model's."""
        own = [seen.outlines[region] for region in regions if region in seen.renamed]
        guesses = [r for r in regions if r not in seen.renamed and seen.segments[r].word]
        denials = [
            replace(segment_outline(seen, region), word=seen.segments[region].word, denied=True)
            for region in guesses
        ]
        return self._change(denials, [each for each in own if each.kind != "rest"])

    def finish(
        self,
        objects: Sequence[PhotoObject] = (),
        shapes: Mapping[PhotoObject, Area] | None = None,
    ) -> Change:
        """Accept some proposed objects, and make all that then has no outline background."""
        view = self._view
        coarse = [n for n in view.renamed if view.outlines[n].kind == "segment"]
        kept = [
            Outline(view.segments[region].word, area)
            for region, area in zip(coarse, _region_areas(self._library, view, coarse), strict=True)
        ]
        kept += [each for each in _accepted(objects, shapes) if not each.denied]
        denials = [each for each in self._own if each.denied]
        # A denial may lie on top of an outline, whose pixels there must not come back.
        trimmed, hidden = list[Outline](), list[Outline]()
        for number, outline in enumerate(self._own):
            above = [each for each in self._own[number + 1 :] if each.denied and each.kind != "box"]
            if above and not outline.denied and outline.kind != "segment":
                left, was = self._cut(areas.union(list(map(self._at_full_size, above))), [outline])
                trimmed, hidden = trimmed + left, hidden + was
        gone = [*denials, *hidden, *(view.outlines[region] for region in coarse)]
        return self._change([*trimmed, *kept, FINISHED], gone)

    def reopen(self) -> Change:
        return self._change([], [each for each in self._view.drawn if each.kind in _MARKS])

    def _extend(self, word: str | None, area: Area, start: Area, apart: bool) -> Change:
        """Add an area to the object of its word that it starts on or touches, unless `apart`."""
        alike = [
            (outline, self._at_full_size(outline))
            for outline in reversed(self._own)
            if not (apart or outline.denied or outline.kind == "box")
            and word_key(outline.word or "") == word_key(word or "")
        ]
        joined = next(
            (pair for part in (start, area) for pair in alike if areas.touches(part, pair[1])), None
        )
        # Objects may overlap, so paint must be taken from the one that it covers.
        under = [each for each in self._own if each.kind == "drawn" and not apart]
        if joined is None:
            add, remove = self._painted_over(area, under)
            return self._change([*add, Outline(word, area)], remove)
        outline, whole = joined
        add, remove = self._painted_over(area, [each for each in under if each != outline])
        grown = replace(outline, area=areas.union([whole, area]), kind="drawn")
        return self._change([grown, *add], [outline, *remove])

    def _painted_over(
        self, area: Area, outlines: Sequence[Outline]
    ) -> tuple[list[Outline], list[Outline]]:
        """Like `_cut`, but no sliver is left of an outline that is mostly covered."""
        left, cut = self._cut(area, outlines)
        kept = [
            rest
            for rest, was in zip(left, cut, strict=True)
            if 2 * areas.size(rest.area) > areas.size(self._at_full_size(was))
            or binary_erosion(rest.area.window(self.shape)[1], iterations=_SLIVER).any()
        ]
        return kept, cut

    def _cut(self, area: Area, outlines: Sequence[Outline]) -> tuple[list[Outline], list[Outline]]:
        """What is left of the outlines that `area` cuts into, and those outlines."""
        left, cut = [], []
        for outline in outlines:
            whole = self._at_full_size(outline)
            if areas.intersection(whole, area):
                left.append(replace(outline, area=areas.without(whole, [area]), kind="drawn"))
                cut.append(outline)
        return left, cut

    def _suggested(self, area: Area) -> dict[str, list[int]]:
        """The model's regions under an area, by word."""
        view, found = self._view, dict[str, list[int]]()
        if view.segments:
            window, inside = area.cells(view.segment_map.shape)
            for region in np.unique(view.segment_map[window][inside]).tolist():
                if (word := view.segments[region].word) and region not in view.renamed:
                    found.setdefault(word, []).append(region)
        return found

    def _at_full_size(self, outline: Outline) -> Area:
        area, (rows, columns) = outline.area, self.shape
        if outline.kind == "segment":
            smooth = Area.of(upsample_labels(area.mask().view(np.uint8), columns, rows) > 0)
            above = [each.area.on(self.shape) for each in self._own if each.kind != "segment"]
            return areas.without(smooth, above)
        return area.on(self.shape)

    def _change(self, add: Sequence[Outline], remove: Sequence[Outline] = ()) -> Change:
        file = self._view.file
        return self._library.change_outlines({file: add}, {file: remove})


def full_size_map(library: Library, view: PhotoView, values: Ints) -> Ints:
    """Each segment's value at every pixel. The photo is read if the borders follow its edges."""
    assert view.width and view.height
    pixels = None
    if view.follows_edges and not view.finished:
        pixels = load_image(library.path(view.file), max(view.width, view.height)).pixels
    return view.map_at((view.height, view.width), values, pixels)


def _outline(thing: PhotoObject) -> Outline:
    return thing.outline or Outline(thing.word, thing.area, "box" if thing.is_box else "drawn")


def _accepted(
    objects: Sequence[PhotoObject], shapes: Mapping[PhotoObject, Area] | None
) -> list[Outline]:
    """The outlines that the guesses among some objects become."""
    outlines = []
    for one in (each for each in objects if each.is_guess):
        if shape := (shapes or {}).get(one):
            outlines.append(Outline(one.word, shape))
            # A shape that strays from its guess would leave the guess on offer.
            outlines += [] if same_things([one], outlines[-1:])[0] else [_denial(one)]
        else:
            outlines.append(_outline(one))
    return outlines


def _denial(guess: PhotoObject) -> Outline:
    area = areas.box_area(*Box.sized(*guess.box), guess.frame)
    return Outline(guess.word, area, "box", denied=True)


def _is_object(view: PhotoView, region: int) -> bool:
    return region in view.outlines and view.outlines[region].kind != "rest"


def _region_areas(library: Library, view: PhotoView, segments: Sequence[int]) -> list[Area]:
    """The area that shows of each segment, at full size. A small one may come out empty."""
    if not segments:
        return []
    values = np.zeros(len(view.segments), int)
    values[list(segments)] = np.arange(len(segments)) + 1
    numbers = full_size_map(library, view, values)
    windows = (found or np.s_[0:0, 0:0] for found in find_objects(numbers, len(segments)))
    return [
        Area.of(numbers[rows, columns] == number, numbers.shape, (rows.start, columns.start))
        for number, (rows, columns) in enumerate(windows, 1)
    ]
