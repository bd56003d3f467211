"""Every image's vector as one matrix on disk, so that ranking a whole archive is one product."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.errors import PatchwordError
from patchword_core.files import make_folder, sync_file, sync_folder
from patchword_core.store.database import Connection, Database, select_among

NO_ROW = -1
# The kinds that describe the likeliest animal in a frame, and not the frame, begin with this.
OF_ANIMALS = "animal:"
_NUMBER = np.dtype("<f4")


def matrix_sizes(db: Connection) -> dict[str, int]:
    """How many vectors there are of each kind."""
    rows = "SELECT coalesce(max(row) + 1, 0) FROM vectors WHERE matrix = matrices.id"
    return dict(db.execute(f"SELECT kind, ({rows}) FROM matrices ORDER BY id").fetchall())


class Vectors:
    """Unit vectors of one kind: a file of float32 rows, and the catalog's list of whose each is.

    Rows are appended under the catalog's write lock, and reach the disk before they are listed.
    """

    def __init__(self, catalog: Database, folder: Path, kind: str) -> None:
        self._catalog, self._kind = catalog, kind
        self._path = folder / f"{hashlib.sha256(kind.encode()).hexdigest()[:24]}.f32"

    def add(self, vectors: Mapping[int, Floats]) -> None:
        """Store vectors by photo. An image that has one already keeps it."""
        if not vectors:
            return
        width = len(next(iter(vectors.values())))
        with self._catalog.writing() as db:
            db.execute("INSERT OR IGNORE INTO matrices VALUES (NULL, ?, ?)", (self._kind, width))
            (matrix,) = db.execute(
                "SELECT id FROM matrices WHERE kind = ?", (self._kind,)
            ).fetchone()
            # The file may have been deleted.
            lost = matrix, self._rows_on_disk(width)
            db.execute("DELETE FROM vectors WHERE matrix = ? AND row >= ?", lost)
            query = (
                "SELECT image, id FROM photos WHERE id IN ({}) AND NOT EXISTS "
                f"(SELECT 1 FROM vectors WHERE matrix = {matrix:d} AND image = photos.image)"
            )
            new = dict(sorted(map(tuple, select_among(db, query, [*vectors]))))
            if new:
                query = "SELECT coalesce(max(row) + 1, 0) FROM vectors WHERE matrix = ?"
                (first,) = db.execute(query, (matrix,)).fetchone()
                self._write(first, np.array([vectors[photo] for photo in new.values()], _NUMBER))
                rows = [(matrix, row, image) for row, image in enumerate(new, first)]
                db.executemany("INSERT INTO vectors VALUES (?, ?, ?)", rows)

    def load(self, images: Ints) -> tuple[Floats, Ints]:
        """The whole matrix, mapped from disk, and each image's row in it or NO_ROW."""
        with self._catalog.reading() as db:
            query = "SELECT id, width FROM matrices WHERE kind = ?"
            matrix, width = db.execute(query, (self._kind,)).fetchone() or (0, 1)
            query = "SELECT image FROM vectors WHERE matrix = ? AND row < ? ORDER BY row"
            listed = db.execute(query, (matrix, self._rows_on_disk(width)))
            owners = np.fromiter((image for (image,) in listed), np.int64)
        rows = np.full(max(owners.max(initial=0), images.max(initial=0)) + 1, NO_ROW)
        rows[owners] = np.arange(len(owners))
        if not len(owners):
            return np.empty((0, width), _NUMBER), rows[images]
        return np.memmap(self._path, _NUMBER, "r", shape=(len(owners), width)), rows[images]

    def _rows_on_disk(self, width: int) -> int:
        size = self._path.stat().st_size if self._path.exists() else 0
        return size // (width * _NUMBER.itemsize)

    def _write(self, first_row: int, rows: Floats) -> None:
        try:
            make_folder(self._path.parent)
            self._path.touch()
            with self._path.open("r+b") as stream:
                stream.seek(first_row * rows[0].nbytes)
                stream.write(rows.tobytes())
                sync_file(stream)
            if not first_row:
                sync_folder(self._path.parent)
        except OSError as error:
            raise PatchwordError(f"Could not write {self._path}: {error.strerror}.") from error
