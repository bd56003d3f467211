"""Camera RAW files, through rawpy."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from PIL import Image

from patchword_core.errors import UnreadableFile
from patchword_core.images.formats import has_extra, install_advice
from patchword_core.images.opening import check_size
from patchword_core.images.orientation import Transposition

_LIBRAW_TURNS = {
    1: Image.Transpose.FLIP_LEFT_RIGHT,
    2: Image.Transpose.FLIP_TOP_BOTTOM,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.TRANSPOSE,
    5: Image.Transpose.ROTATE_90,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
}


class RawPhoto:
    """`size` and `picture` are as the sensor lay; `turn` makes them upright."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        sizes = raw.sizes
        self.turn: Transposition = _LIBRAW_TURNS.get(sizes.flip)
        self.size: tuple[int, int] = (sizes.width, sizes.height)
        check_size(self.size)

    def picture(self, max_side: int) -> Image.Image:
        """The camera's preview where it will do, as developing takes many times longer."""
        side = min(max_side, max(self.size))
        preview = self._preview()
        if preview is not None and max(preview.size) >= side:
            return preview
        half = 2 * side <= max(self.size)
        return Image.fromarray(
            self._raw.postprocess(half_size=half, use_camera_wb=True, user_flip=0)
        )

    def _preview(self) -> Image.Image | None:
        import rawpy

        try:
            data = self._raw.extract_thumb().data
            preview = (
                Image.open(io.BytesIO(data), formats=["JPEG"])
                if isinstance(data, bytes)
                else Image.fromarray(data)
            )
        except (rawpy.LibRawNonFatalError, OSError):
            return None
        # One of another shape is letterboxed, cropped or already turned.
        stretch = preview.width * self.size[1] / (preview.height * self.size[0])
        return preview if abs(stretch - 1) < 0.02 else None


@contextmanager
def open_raw(stream: BinaryIO) -> Iterator[RawPhoto]:
    if not has_extra("raw"):
        raise UnreadableFile(install_advice("raw"))
    import rawpy

    try:
        with rawpy.RawPy() as raw:
            # By name LibRaw reads only the parts that it needs, but takes only plain names.
            if (name := os.fspath(stream.name)).isascii():
                raw.open_file(name)
            else:
                raw.open_buffer(stream)
            yield RawPhoto(raw)
    except rawpy.LibRawError as error:
        raise UnreadableFile(
            "The RAW file is damaged, or comes from a camera that rawpy does not know."
        ) from error
