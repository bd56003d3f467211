"""The parts of photos that have been encoded lately, so that clicks on them answer at once."""

import os
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from patchword_core.folder.stamps import Stamp, stamp_of
from patchword_core.outlines.editing.prompts import Box
from patchword_core.places import Places

if TYPE_CHECKING:
    from patchword_core.outlines.editing.clicks import EncodedView

_KEPT = 6
# An encoding serves until it has this many times the area of what is in view.
_MOST_AREA = 2.5
# Context helps SAM, and a small move then needs no new encoding.
_MARGIN = 0.1
_LEAST_SIDE = 192


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    view: "EncodedView | None" = None
    stamp: Stamp | None = None


class EncodedViews:
    """A cache of encoded views, which any thread may use. A box of None is the whole photo."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._entries: OrderedDict[tuple[Path, Box | None], _Entry] = OrderedDict()
        self._listing, self._loading = threading.Lock(), threading.Lock()

    def box_for(self, path: Path, whole: Box, visible: Box) -> Box | None:
        """The part to work on while `visible` is in view: if possible, one that is encoded."""
        across = max(_MARGIN * visible.width, (_LEAST_SIDE - visible.width) / 2)
        down = max(_MARGIN * visible.height, (_LEAST_SIDE - visible.height) / 2)
        left, top, right, bottom = visible
        wanted = Box(left - across, top - down, right + across, bottom + down).within(whole)
        with self._listing:
            known = [box for of, box in reversed(self._entries) if of == path and box]
        most = _MOST_AREA * visible.width * visible.height
        most = max(most, 1.01 * wanted.width * wanted.height)
        fitting = (b for b in (whole, *known) if b.holds(visible) and b.width * b.height <= most)
        box = next(fitting, wanted)
        return None if box == whole else box

    def is_ready(self, path: Path, box: Box | None) -> bool:
        with self._listing:
            return self._entries.get((path, box), _Entry()).view is not None

    def get(self, path: Path, box: Box | None) -> "EncodedView":
        """The encoded view, made now or by the thread that is at it. Downloads SAM if needed."""
        # Slow to import, and the window makes this object as it starts.
        from patchword_core.outlines.editing.clicks import encode_file, load_sam

        with self._listing:
            entry = self._entries[path, box] = self._entries.pop((path, box), _Entry())
            while len(self._entries) > _KEPT:
                self._entries.popitem(last=False)
        with entry.lock:
            # Another program may have turned or retouched the photo.
            stamp = stamp_of(os.fsencode(path))
            if entry.view is None or entry.stamp != stamp:
                with self._loading:
                    sam = load_sam(self._places, spare_cores=1)
                entry.view, entry.stamp = encode_file(sam, path, box), stamp
            return entry.view
