"""Pixels for the window: cached thumbnails, and photos at the size of a screen."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from patchword_core.arrays import Pixels
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.folder.recogniser import Observation, Recogniser
from patchword_core.folder.signatures import signature_of_image
from patchword_core.images.clips import open_clip
from patchword_core.images.formats import decoding_version
from patchword_core.images.formats import is_clip as is_clip
from patchword_core.images.loading import LoadedImage, load_image
from patchword_core.store.catalog import results
from patchword_core.store.stores import Stores

THUMBNAIL_SIDE = 320
_JPEG_QUALITY = 85


class Thumbnails:
    """One folder's thumbnails. Several threads may share it."""

    def __init__(self, stores: Stores, folder: Path) -> None:
        self._recogniser = Recogniser(stores.catalog, folder)
        self._cache = stores.cache

    def get(self, file: str) -> Pixels:
        """The file's thumbnail. A clip's is its best frame, once a model has chosen one."""
        try:
            return self._through_the_cache(file)
        except UnreadableFile:
            raise
        except PatchwordError:
            # A full disk should not keep anyone from looking at their photos.
            return load_image(self._recogniser.folder / file, THUMBNAIL_SIDE).pixels

    def _through_the_cache(self, file: str) -> Pixels:
        observation = self._recogniser.observe(file)
        frame_time = self.best_frame(file)
        if cached := self._cache.get("thumbnails", _key(observation, frame_time)):
            with suppress(OSError):
                return np.asarray(Image.open(io.BytesIO(cached), formats=["JPEG"]))
        with self._recogniser.noting_problem(file):
            image = load_image(self._recogniser.folder / file, THUMBNAIL_SIDE, frame_time)
        observation = self._recogniser.enrol(
            observation, signature_of_image(image, THUMBNAIL_SIDE), image.captured
        )
        encoded = io.BytesIO()
        Image.fromarray(image.pixels).save(encoded, "JPEG", quality=_JPEG_QUALITY)
        self._cache.put("thumbnails", _key(observation, frame_time), encoded.getvalue())
        return image.pixels

    def best_frame(self, file: str) -> float | None:
        """The time of the frame that a clip's thumbnail shows. None until it is annotated."""
        if not is_clip(file):
            return None
        with self._recogniser.catalog.reading() as db:
            (record,) = self._recogniser.records(db, [file])
            stored = results.load(db, record.photo) if record and record.is_read else None
        return stored.unpack().frame_time if stored else None


def _key(observation: Observation, frame_time: float | None) -> str:
    key = f"{observation.digest}:{THUMBNAIL_SIDE}"
    version = decoding_version(observation.file)
    return f"{key}:{version}:{frame_time}" if version or frame_time is not None else key


def display_image(path: Path, max_side: int, frame_time: float | None = None) -> LoadedImage:
    return load_image(path, max_side, frame_time)


def frame_times(path: Path) -> list[float]:
    """The times of a clip's sampled frames, or none for a still. Raises `UnreadableFile`."""
    if not is_clip(path.name):
        return []
    with open_clip(path) as clip:
        return clip.sample_times()
