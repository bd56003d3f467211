"""From a model's rough regions to exact outlines, by putting each to SAM as a box."""

from typing import TYPE_CHECKING

from patchword_core.library import PhotoView
from patchword_core.outlines import Area
from patchword_core.segmentation import areas
from patchword_core.workflows.outlining.prompts import Box

if TYPE_CHECKING:
    from patchword_core.workflows.outlining.clicks import EncodedView

_MOST_REGIONS = 60
# Below this IoU, SAM has outlined something other than the region.
_AGREEMENT = 0.4


def sharpened(view: PhotoView, encoded: "EncodedView") -> dict[int, Area]:
    """By region, for the named ones that lie within what was encoded and that SAM agrees with."""
    found = {}
    guesses = [each for each in view.segments if each.word and each.id not in view.renamed]
    for region in sorted(guesses, key=lambda each: -each.area)[:_MOST_REGIONS]:
        left, top, width, height = region.box
        if encoded.box.holds(box := Box(left, top, left + width, top + height)):
            offer, rough = encoded.outline([box]), Area.of(view.segment_map == region.id)
            if areas.iou(offer.area(rough.shape), rough) >= _AGREEMENT:
                found[region.id] = offer.area()
    return found
