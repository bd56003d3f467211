"""Made-up photos, written straight into the catalog."""

import os

from patchword_core.folder.stamps import Stamp, stamp_of
from patchword_core.store.catalog import images, photos
from patchword_core.store.catalog.collections import add_collection, folder_bytes, place_of


def add_photo(db, folder, file, digest, signature):
    """A photo that counts as read, whatever its file holds and whether or not there is one."""
    place = place_of(db, folder_bytes(folder)) or add_collection(db, folder_bytes(folder))
    stamp = stamp_of(folder / file) or Stamp(len(file), 1, 0, 1)
    photo, image = (
        photos.add_photo(db, place, os.fsencode(file), stamp),
        images.add_image(db, digest, signature),
    )
    images.add_content(db, digest, stamp.size, image)
    images.set_image(db, photo, image)
    return photo
