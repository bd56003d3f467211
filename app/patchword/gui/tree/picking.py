"""What lies under the pointer."""

import numpy as np
from PySide6.QtCore import QPointF

from patchword.gui.tree.drawing import Drawing, Placement

# One word, or the two ends of a link.
Hit = tuple[int, ...]
_DOT_SLACK = 2.0
_LINK_SLACK = 4.0


def pick(drawing: Drawing, placement: Placement, position: QPointF) -> Hit | None:
    """Names lie over dots, and dots over links."""
    point = np.array([position.x(), position.y()])
    in_name = ((point >= placement.corners) & (point <= placement.corners + placement.sizes)).all(
        axis=1
    )
    if in_name.any():
        return (int(in_name.argmax()),)
    from_dots = np.linalg.norm(placement.centres - point, axis=1)
    in_dot = from_dots <= placement.radii + _DOT_SLACK
    if in_dot.any():
        return (int(np.where(in_dot, from_dots, np.inf).argmin()),)
    starts = placement.centres[drawing.links[:, 0]]
    spans = placement.centres[drawing.links[:, 1]] - starts
    along = np.clip(((point - starts) * spans).sum(axis=1) / (spans**2).sum(axis=1), 0, 1)
    from_links = np.linalg.norm(starts + along[:, None] * spans - point, axis=1)
    from_links -= drawing.widths * placement.text_scale / 2
    if from_links.min(initial=np.inf) <= _LINK_SLACK:
        return tuple(drawing.links[from_links.argmin()].tolist())
    return None
