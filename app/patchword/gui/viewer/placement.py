"""Where names stand, so that they stay in view and never overlap."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSizeF

from patchword_core.arrays import Floats

_GAP = 3.0


def place_name(
    size: QSizeF, anchors: Floats, view: QRectF, taken: Sequence[QRectF]
) -> QRectF | None:
    """The box on the first anchor in view that is clear of the taken boxes, if there is one."""
    if size.width() > view.width() or size.height() > view.height():
        return None
    low, high = np.array([view.left(), view.top()]), np.array([view.right(), view.bottom()])
    half = np.array([size.width(), size.height()]) / 2
    in_view = anchors[((anchors >= low) & (anchors <= high)).all(axis=1)]
    centres = np.clip(in_view, low + half, high - half)
    for box in taken:
        reach = half + np.array([box.width(), box.height()]) / 2 + _GAP
        distance = np.abs(centres - (box.center().x(), box.center().y()))
        centres = centres[(distance >= reach).any(axis=1)]
    if not len(centres):
        return None
    left, top = (centres[0] - half).tolist()
    return QRectF(left, top, size.width(), size.height())
