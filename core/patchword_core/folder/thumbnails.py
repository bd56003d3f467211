"""Pixels for the window: cached thumbnails, and photos at the size of a screen."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from patchword_core.arrays import Pixels
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.folder.recogniser import Recogniser
from patchword_core.folder.signatures import signature_of_image
from patchword_core.images.loading import LoadedImage, load_image
from patchword_core.store.stores import Stores

THUMBNAIL_SIDE = 320
_JPEG_QUALITY = 85


class Thumbnails:
    """One folder's thumbnails. Several threads may share it."""

    def __init__(self, stores: Stores, folder: Path) -> None:
        self._recogniser = Recogniser(stores.catalog, folder)
        self._cache = stores.cache

    def get(self, file: str) -> Pixels:
        try:
            return self._through_the_cache(file)
        except UnreadableFile:
            raise
        except PatchwordError:
            # A full disk should not keep anyone from looking at their photos.
            return load_image(self._recogniser.folder / file, THUMBNAIL_SIDE).pixels

    def _through_the_cache(self, file: str) -> Pixels:
        observation = self._recogniser.observe(file)
        if cached := self._cache.get("thumbnails", f"{observation.digest}:{THUMBNAIL_SIDE}"):
            with suppress(OSError):
                return np.asarray(Image.open(io.BytesIO(cached), formats=["JPEG"]))
        with self._recogniser.noting_problem(file):
            image = load_image(self._recogniser.folder / file, THUMBNAIL_SIDE)
        observation = self._recogniser.enrol(
            observation, signature_of_image(image, THUMBNAIL_SIDE), image.captured
        )
        encoded = io.BytesIO()
        Image.fromarray(image.pixels).save(encoded, "JPEG", quality=_JPEG_QUALITY)
        self._cache.put("thumbnails", f"{observation.digest}:{THUMBNAIL_SIDE}", encoded.getvalue())
        return image.pixels


def display_image(path: Path, max_side: int) -> LoadedImage:
    return load_image(path, max_side)
