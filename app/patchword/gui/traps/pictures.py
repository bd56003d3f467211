"""The pictures on bursts' tiles: the animal's crop, and the current burst's frames in turn."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from patchword.gui.jobs.job import Job
from patchword.gui.state.folder import OpenFolder
from patchword.gui.traps.review import BurstReview
from patchword.gui.widgets.painting import to_image
from patchword_core.errors import UnreadableFile
from patchword_core.folder.thumbnails import display_image, frame_times, is_clip
from patchword_core.library.traps.bursts import Box, Burst, around
from patchword_core.progress import Progress

_SIDE, _ASPECT = 400, 4 / 3
# A crop is this much larger than its animals, and no less than this share of the frame's width.
_MARGIN, _NARROWEST = 1.5, 0.2
_FRAME_MS = 280
# The crop rests between two showings of the frames, for as long as this many of them.
_REST = 4


class _Crop(NamedTuple):
    file: str
    box: Box | None
    frame_time: float | None


class BurstPictures(QObject):
    """The crops of the tiles in view, and the reel that plays in the current tile.

    `brightness` is the exponent by which a survey's dark frames are lifted wherever they show.
    """

    arrived = Signal(object)
    brightened = Signal()

    def __init__(self, folder: OpenFolder, review: BurstReview) -> None:
        super().__init__(folder)
        self._folder, self._review = folder, review
        self._brightness, self._plays = 1.0, True
        self._wanted: list[str] = []
        self._crops: dict[_Crop, QImage] = {}
        self._reel_of: tuple[str, ...] = ()
        self._reel: list[QImage] = []
        self._beat = 0
        self._cropping, self._reeling = Job(self), Job(self)
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self.advance)
        review.changed.connect(self._follow)
        folder.switched.connect(partial(self.want, []))

    @property
    def brightness(self) -> float:
        return self._brightness if self._review.active else 1.0

    def set_brightness(self, brightness: float) -> None:
        self._brightness = brightness
        self.brightened.emit()

    def set_playing(self, plays: bool) -> None:
        self._plays = plays
        self._follow()
        self._announce()

    def want(self, tiles: list[str]) -> None:
        """Keep the pictures of these tiles only. With none, nothing plays."""
        if tiles != self._wanted:
            self._wanted = tiles
            self._follow()

    def playing(self, burst: Burst) -> int | None:
        """The position of the burst's frame that is on show, unless its crop is."""
        is_playing = self._reel and self._reel_of == burst.frames
        return self._beat if is_playing and self._beat >= 0 else None

    def image(self, burst: Burst) -> QImage:
        """What the burst's tile shows now. It is null where the thumbnail is to serve."""
        if (position := self.playing(burst)) is not None:
            return self._reel[position]
        return self._crops.get(_lead_crop(burst), QImage())

    def advance(self) -> None:
        self._beat = self._beat + 1 if self._beat + 1 < len(self._reel) else -_REST
        self._announce()

    def _announce(self) -> None:
        if current := self._review.current:
            self.arrived.emit(current.lead)

    def _follow(self) -> None:
        current, library = self._review.current, self._folder.library
        moves = current and (len(current.frames) > 1 or is_clip(current.lead))
        reel = current.frames if current and moves and self._plays and self._wanted else ()
        if reel != self._reel_of:
            self._reel_of = reel
            self._reeling.drop()
            self._play([])
            if reel and current and library:
                self._reeling.run(partial(_read_reel, library.folder, current), self._play)
        self._crop_next()

    def _play(self, reel: list[QImage]) -> None:
        self._reel, self._beat = reel, -_REST // 2
        if reel:
            self._timer.start()
        else:
            self._timer.stop()

    def _crop_next(self) -> None:
        bursts = filter(None, map(self._review.burst, self._wanted))
        wanted = [_lead_crop(burst) for burst in bursts if burst.lead in burst.boxes]
        self._crops = {crop: self._crops[crop] for crop in self._crops if crop.file in self._wanted}
        lacking = next((crop for crop in wanted if crop not in self._crops), None)
        if lacking and (library := self._folder.library):
            work = partial(_read_crop, library.folder, lacking)
            self._cropping.run_next(lambda _: work(), partial(self._keep, lacking))
        else:
            self._cropping.drop()

    def _keep(self, crop: _Crop, image: QImage) -> None:
        self._crops[crop] = image
        self.arrived.emit(crop.file)
        self._crop_next()


def _lead_crop(burst: Burst) -> _Crop:
    return _Crop(burst.lead, burst.boxes.get(burst.lead), burst.frame_time)


def _read_reel(folder: Path, burst: Burst, progress: Progress) -> list[QImage]:
    """The frames, cut to the animal's whole path. A clip's path is not known."""
    path = around(list(burst.boxes.values()))
    crops, reel = [_Crop(file, path, None) for file in burst.frames], []
    if is_clip(burst.lead):
        try:
            crops = [_Crop(burst.lead, None, time) for time in frame_times(folder / burst.lead)]
        except UnreadableFile:
            # Its thumbnail says why.
            return []
    for crop in crops:
        progress.checkpoint()
        reel.append(_read_crop(folder, crop))
    return reel


def _read_crop(folder: Path, crop: _Crop) -> QImage:
    """The part of a frame around a box, in a tile's shape. It is null if that cannot be read."""
    low, high = np.reshape(crop.box or (0, 0, 1, 1), (2, 2))
    share = min(max(_MARGIN * (high - low).max(), _NARROWEST), 1)
    try:
        pixels = display_image(folder / crop.file, round(_SIDE / share), crop.frame_time).pixels
    except UnreadableFile:
        return QImage()
    whole = np.array(pixels.shape[1::-1])
    width = max(*(_MARGIN * (high - low) * whole * (1, _ASPECT)), _NARROWEST * whole[0])
    size = np.clip((width, width / _ASPECT), 1, whole)
    start = np.clip((low + high) / 2 * whole - size / 2, 0, whole - size)
    (left, top), (right, bottom) = np.rint([start, start + size]).astype(int)
    return to_image(pixels[top:bottom, left:right])
