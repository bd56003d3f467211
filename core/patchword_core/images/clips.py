"""Clips: sampling a video's frames with FFmpeg, one frame in memory at a time.

A frame is known by its time, in seconds from the clip's start.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image

from patchword_core.arrays import Pixels
from patchword_core.errors import UnreadableFile
from patchword_core.images.clip_headers import clip_time
from patchword_core.images.colour import unusual_coding
from patchword_core.images.opening import MAX_PIXELS, Transposition, check_size, open_photo_file
from patchword_core.images.position import iso_position

if TYPE_CHECKING:
    from av import Packet, VideoFrame
    from av.container import InputContainer

MAX_CLIP_MINUTES = 10
# 8K is 35 megapixels.
MAX_FRAME_PIXELS = 36_000_000
_FRAMES = 12
_LONGEST_GAP_SECONDS = 10
_MINIATURE = (64, 48)
# FFmpeg goes by a file's contents, and some of its other formats name files or hosts to open.
_OPTIONS = {"format_whitelist": "mov,avi", "max_pixels": str(MAX_PIXELS)}
# By the signs of a, b, c and d in the display matrix, which takes (x, y) to (ax + cy, bx + dy).
_TURNS = {
    (-1, 0, 0, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (-1, 0, 0, -1): Image.Transpose.ROTATE_180,
    (1, 0, 0, -1): Image.Transpose.FLIP_TOP_BOTTOM,
    (0, 1, 1, 0): Image.Transpose.TRANSPOSE,
    (0, 1, -1, 0): Image.Transpose.ROTATE_270,
    (0, -1, -1, 0): Image.Transpose.TRANSVERSE,
    (0, -1, 1, 0): Image.Transpose.ROTATE_90,
}
_APPLE_LOCATION = "com.apple.quicktime.location.ISO6709"
_TRUNCATED = "The clip is truncated: its data ends early."


class Frame(NamedTuple):
    """One decoded frame. `size` has square pixels, and `turn` makes it upright."""

    time: float
    size: tuple[int, int]
    turn: Transposition
    decoded: "VideoFrame"

    def picture(self, size: tuple[int, int]) -> Image.Image:
        frame = self.decoded
        small = frame.reformat(*size, "rgb24", interpolation="BICUBIC", threads=1)
        image = Image.fromarray(small.to_ndarray())
        image.info["coding"] = unusual_coding(frame.color_primaries, frame.color_trc)
        return image

    def miniature(self) -> Pixels:
        small = self.decoded.reformat(*_MINIATURE, "gray", interpolation="AREA", threads=1)
        return np.array(small.to_ndarray(), np.uint8)


class Clip:
    """An open clip that is within the limits. Inside, times are ticks of the video's clock."""

    def __init__(self, container: "InputContainer", name: str) -> None:
        if not container.streams.video:
            raise UnreadableFile("The clip has no picture.")
        video = container.streams.video[0]
        self._container, self._video = container, video
        if (codec := video.codec_context) is None:
            raise UnreadableFile("The clip's codec is not one that FFmpeg reads.")
        check_size((codec.width, codec.height), MAX_FRAME_PIXELS)
        codec.thread_count, codec.options = 1, {"max_pixels": str(MAX_FRAME_PIXELS)}
        self._seconds_a_tick = float(video.time_base or 1)
        self._start = self._wanted = video.start_time or 0
        self._is_avi = container.format.name == "avi"
        # FFmpeg shortens an AVI's duration to fit what is left of the file.
        self._ticks = video.frames if self._is_avi else video.duration or 0
        # A camera whose battery fails never writes the length.
        if not self._ticks:
            raise UnreadableFile("The clip is damaged: it does not say how long it is.")
        self.seconds = self._ticks * self._seconds_a_tick
        if self.seconds > 60 * MAX_CLIP_MINUTES:
            raise UnreadableFile(
                f"The clip is too long: {math.ceil(self.seconds / 60):,} minutes is over the "
                f"limit of {MAX_CLIP_MINUTES}. Cut it into shorter ones."
            )
        tags = container.metadata
        self.captured = clip_time(tags, name)
        self.position = iso_position(tags.get(_APPLE_LOCATION) or tags.get("location", ""))

    def check_whole(self) -> None:
        """Raise unless the clip's packets go on to its stated end. None of them is decoded."""
        end = self._start + self._ticks
        self._container.seek(end, stream=self._video)
        packets = (one for one in self._container.demux(self._video) if one.size)
        times = [self._tick_of(one) + (one.duration or 0) for one in packets]
        # Cameras miscount by a few frames.
        if not times or end - max(times) > self._ticks * (0.05 + 2 / (self._video.frames or 100)):
            raise UnreadableFile(_TRUNCATED)

    def sample_times(self) -> list[float]:
        """The times to sample: evenly spread, and moved back to a keyframe where one is near.

        Any other frame costs the decoding of all those since its keyframe.
        """
        self.check_whole()
        count = max(_FRAMES, math.ceil(self.seconds / _LONGEST_GAP_SECONDS))
        count = min(count, self._video.frames or count)
        even = [self._start + self._ticks * number // count for number in range(count)]
        ticks = even[:1]
        for earlier, wanted in pairwise(even):
            keyframe = self._keyframe_before(wanted)
            ticks.append(keyframe if earlier < keyframe <= wanted else wanted)
        return [(tick - self._start) * self._seconds_a_tick for tick in ticks]

    def frames(self, times: Sequence[float]) -> Iterator[Frame]:
        """The first frame at or after each of the rising `times`, and none of them twice."""
        ticks = [self._start + round(time / self._seconds_a_tick) for time in times]
        keyframes = list(map(self._keyframe_before, ticks))
        decoding, reached = None, -math.inf
        for tick, keyframe in zip(ticks, keyframes, strict=True):
            if tick <= reached:
                continue
            self._wanted = tick
            if decoding is None or keyframe > reached:
                decoding = self._decode_from(tick)
            for reached, frame in decoding:
                if reached >= tick:
                    yield self._frame(reached, frame)
                    break
        if reached == -math.inf:
            raise UnreadableFile("The clip is damaged: none of its frames can be decoded.")

    def frame(self, time: float) -> Frame:
        for frame in self.frames([time]):
            return frame
        raise UnreadableFile(_TRUNCATED)

    def _tick_of(self, packet: "Packet[Any]") -> int:
        """When a packet's frame is shown. An AVI only numbers its packets."""
        return (packet.dts if self._is_avi else packet.pts) or 0

    def _keyframe_before(self, tick: int) -> int:
        self._container.seek(tick, stream=self._video)
        return self._tick_of(next(self._container.demux(self._video)))

    def _decode_from(self, tick: int) -> Iterator[tuple[int, "VideoFrame"]]:
        """Each frame with its tick, from the keyframe before `tick` on."""
        self._container.seek(tick, stream=self._video)
        numbers: deque[int] = deque()
        for packet in self._container.demux(self._video):
            numbers.append(self._tick_of(packet))
            # On the way to a frame, only those that others refer to need be decoded.
            is_early = not self._is_avi and packet.size and numbers[-1] < self._wanted
            self._video.codec_context.skip_frame = "NONREF" if is_early else "DEFAULT"
            for frame in self._video.decode(packet):
                yield (numbers.popleft() if self._is_avi else frame.pts or 0), frame

    def _frame(self, tick: int, frame: "VideoFrame") -> Frame:
        turn, matrix = None, frame.side_data.get("DISPLAYMATRIX")
        if matrix is not None:
            signs = np.sign(np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]])
            turn = _TURNS.get(tuple(signs.tolist()))
        size = round(frame.width * (self._video.sample_aspect_ratio or 1)) or 1, frame.height
        check_size(size, MAX_FRAME_PIXELS)
        return Frame((tick - self._start) * self._seconds_a_tick, size, turn, frame)


@contextmanager
def open_clip(path: Path) -> Iterator[Clip]:
    """Open a clip. Any failure while it is open is `UnreadableFile`."""
    import av

    # From version 19, PyAV itself bears with tags that are not UTF-8, and has no such argument.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
    with open_photo_file(path) as stream:
        try:
            with av.open(stream, "r", options=_OPTIONS, **lenient) as container:
                yield Clip(container, path.name)
        except av.FFmpegError as error:
            raise UnreadableFile(
                "The clip is damaged, or is not an MP4, MOV or AVI that FFmpeg reads."
            ) from error


def liveliest(miniatures: Sequence[Pixels]) -> int:
    """The position of the frame that differs most from the frames' median.

    Before a fixed camera, that is where the visitor is largest. A change of exposure does not
    count, and nor does a frame that is nearly blank, as in a fade.
    """
    frames = np.array(miniatures, np.float32).reshape(len(miniatures), -1)
    contrast = frames.std(axis=1, keepdims=True) + 1
    frames = (frames - frames.mean(axis=1, keepdims=True)) / contrast
    movement = np.square(frames - np.median(frames, axis=0)).mean(axis=1)
    return int(np.argmax(movement * (contrast[:, 0] > np.median(contrast) / 2)))
