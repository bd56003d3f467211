"""From a model's rough regions to exact outlines, by putting each to SAM as a box."""

from typing import TYPE_CHECKING

from patchword_core.library import PhotoView
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.geometry import areas
from patchword_core.outlines.geometry.outline import Area
from patchword_core.records import Segment

if TYPE_CHECKING:
    from patchword_core.outlines.editing.clicks import EncodedView

_MOST_REGIONS = 60
# Below this IoU, SAM has outlined something other than the region.
_AGREEMENT = 0.4


def sharpened(view: PhotoView, encoded: "EncodedView") -> dict[int, Area]:
    """By region, for the named ones that lie within what was encoded and that SAM agrees with."""
    found = {}
    guesses = [each for each in view.segments if each.word and each.id not in view.renamed]
    in_view = [each for each in guesses if encoded.box.holds(_box(each))]
    for region in sorted(in_view, key=lambda each: -each.area)[:_MOST_REGIONS]:
        offer, rough = encoded.outline([_box(region)]), Area.of(view.segment_map == region.id)
        if areas.iou(offer.area(rough.shape), rough) >= _AGREEMENT:
            found[region.id] = offer.area()
    return found


def _box(region: Segment) -> Box:
    left, top, width, height = region.box
    return Box(left, top, left + width, top + height)
