"""Images: the pictures that photos hold, known by their files' bytes and by their pixels.

A photo that is edited in place holds one image after another. These are its *versions*.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from patchword_core.store.database import Connection, select_among

_Array = TypeVar("_Array", bound=NDArray[Any])


class Signature(NamedTuple):
    """An image's upright size, and a perceptual signature of its pixels when decoded at `side`."""

    width: int
    height: int
    side: int
    checksum: bytes
    miniature: bytes
    detail: bytes | None


class Turn(int):
    """A rotation: 0 to 3 quarter turns to the left, or 4 to 7 for the same after a mirroring."""

    def __call__(self, array: _Array) -> _Array:
        turned: _Array = np.rot90(array[:, ::-1] if self > 3 else array, self % 4)  # type: ignore[assignment]
        return turned

    @property
    def back(self) -> "Turn":
        return self if self > 3 else Turn(-self % 4)

    def then(self, other: "Turn") -> "Turn":
        quarters = other - self if other > 3 else other + self
        return Turn(quarters % 4 + 4 * ((self > 3) != (other > 3)))


TURNS = tuple(map(Turn, range(8)))
NO_TURN = TURNS[0]
_OF_PHOTO = "(SELECT image FROM photos WHERE photos.id = ?)"


def has_size(db: Connection, size: int) -> bool:
    """Whether any file that has been read had this size."""
    return db.execute("SELECT 1 FROM contents WHERE size = ?", (size,)).fetchone() is not None


def image_with(db: Connection, digest: str) -> int | None:
    """The image in a file with this SHA-256, if such a file has been read."""
    row = db.execute("SELECT image FROM contents WHERE digest = ?", (digest,)).fetchone()
    return row[0] if row else None


def add_content(db: Connection, digest: str, size: int, image: int) -> None:
    db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", (digest, size, image))


def contents_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, dict[str, int]]:
    """For each photo, the sizes of the files that have held its image, by their digests."""
    found: defaultdict[int, dict[str, int]] = defaultdict(dict)
    query = "SELECT id, digest, contents.size FROM photos JOIN contents USING (image)"
    for photo, digest, size in select_among(db, query + " WHERE id IN ({})", photos):
        found[photo][digest] = size
    return found


def add_image(db: Connection, digest: str, signature: Signature) -> int:
    query = "INSERT INTO images VALUES (NULL, ?, ?, ?, ?, ?, ?)"
    image = db.execute(query, (digest, *signature[:-1])).lastrowid or 0
    db.execute("REPLACE INTO details VALUES (?, ?)", (image, signature.detail))
    return image


def renew_signature(db: Connection, photo: int, signature: Signature) -> None:
    query = f"UPDATE images SET side = ?, checksum = ?, miniature = ? WHERE id = {_OF_PHOTO}"
    db.execute(query, (*signature[2:-1], photo))
    db.execute(f"REPLACE INTO details VALUES ({_OF_PHOTO}, ?)", (photo, signature.detail))


def digest_of(db: Connection, photo: int) -> str:
    """The digest of the first file that held the photo's image. The cache is keyed by it."""
    query = f"SELECT digest FROM images WHERE id = {_OF_PHOTO}"
    return str(db.execute(query, (photo,)).fetchone()[0])


def first_digest(db: Connection, digest: str) -> str | None:
    """The digest by which the image in a file with this digest goes, if it is known."""
    query = "SELECT digest FROM images WHERE id = ?"
    return next((first for (first,) in db.execute(query, (image_with(db, digest),))), None)


def digests_held(db: Connection, photos: Sequence[int]) -> set[str]:
    """The digests of the images that the photos hold now or have held."""
    query = "SELECT digest FROM versions JOIN images ON images.id = image WHERE photo IN ({})"
    return {digest for (digest,) in select_among(db, query, photos)}


def signature_of(db: Connection, photo: int) -> Signature:
    """The signature of the image that a photo holds now."""
    query = (
        "SELECT width, height, side, checksum, miniature, detail "
        f"FROM images LEFT JOIN details ON details.image = id WHERE id = {_OF_PHOTO}"
    )
    return Signature._make(db.execute(query, (photo,)).fetchone())


def capture_times(db: Connection, photos: Sequence[int]) -> dict[int, float]:
    """Seconds since 1970 by the camera's clock, for the photos that have a time."""
    query = "SELECT id, captured FROM photos JOIN capture_times USING (image) WHERE id IN ({})"
    return {row[0]: row[1] for row in select_among(db, query, photos)}


def capture_time_of_image(db: Connection, image: int | None) -> float | None:
    row = db.execute("SELECT captured FROM capture_times WHERE image = ?", (image,)).fetchone()
    return row[0] if row else None


def set_capture_times(db: Connection, times: Mapping[int, float]) -> None:
    db.executemany(f"REPLACE INTO capture_times VALUES ({_OF_PHOTO}, ?)", times.items())


def has_held(db: Connection, photo: int, image: int | None) -> bool:
    """Whether the image is one of the photo's versions."""
    query = "SELECT 1 FROM versions WHERE photo = ? AND image = ?"
    return db.execute(query, (photo, image)).fetchone() is not None


def set_image(db: Connection, photo: int, image: int, turn: Turn | None = None) -> None:
    """Make the image the photo's present version.

    `turn` leads to it from the version before. With None its frame is another, as after a crop.
    """
    query = f"SELECT frame, turn FROM versions WHERE photo = ? AND image = {_OF_PHOTO}"
    before = db.execute(query, (photo, photo)).fetchone()
    framing = (image, 0) if turn is None else (before[0], int(Turn(before[1]).then(turn)))
    db.execute("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?)", (photo, image, *framing))
    db.execute("UPDATE photos SET image = ? WHERE id = ?", (image, photo))
