"""The vectors of a folder's photos, from whichever extractor has looked at most of them."""

import mmap
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.library.folder_files import FolderFiles
from patchword_core.store.stores import Stores
from patchword_core.store.vectors import NO_ROW, matrix_sizes

_ROWS_AT_ONCE = 8192
# A whole number of pages on any system.
_MOST_BYTES_HELD = 160 * 2**20


@dataclass(frozen=True, eq=False)
class FolderVectors:
    """A mapped `matrix` of one `kind`, and each of the folder's rows' place in it, or NO_ROW."""

    kind: str | None
    matrix: Floats
    places: Ints

    @classmethod
    def none(cls, rows: int) -> "FolderVectors":
        return cls(None, np.zeros((0, 1), np.float32), np.full(rows, NO_ROW))

    @cached_property
    def described(self) -> Bools:
        return np.asarray(self.places != NO_ROW)

    def at(self, rows: Ints) -> Floats:
        vectors = np.asarray(self.matrix[self.places[rows]])
        self._let_go()
        return vectors

    def products(self, rows: Ints, directions: Floats) -> Floats:
        """Described rows' dot products (rows, K) with `directions` (K, D)."""
        result = np.empty((len(rows), len(directions)), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            places = self.places[rows[start : start + _ROWS_AT_ONCE]]
            first, end = places.min(), places.max() + 1
            # Photos that were described together lie together, and need no copying out.
            if end - first <= 2 * len(places):
                products = (self.matrix[first:end] @ directions.T)[places - first]
            else:
                products = self.matrix[places] @ directions.T
            result[start : start + _ROWS_AT_ONCE] = products
            self._let_go()
        return result

    def _let_go(self) -> None:
        """Leave the end of a large matrix to the system's file cache, which is slower to read."""
        mapping = self.matrix.base
        large = self.matrix.nbytes > _MOST_BYTES_HELD
        if large and isinstance(mapping, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            mapping.madvise(mmap.MADV_DONTNEED, _MOST_BYTES_HELD)


class VectorSource:
    """Loads the vectors again only when the catalog has more, or the folder's photos change."""

    def __init__(self, stores: Stores, folder: FolderFiles) -> None:
        self._stores, self._folder = stores, folder
        self._state: tuple[int, dict[str, int]] | None = None
        self._vectors = FolderVectors.none(len(folder.files))

    def current(self) -> FolderVectors:
        """The vectors now: the same object for as long as nothing has changed."""
        with self._folder.catalog.reading() as db:
            state = self._folder.edition, matrix_sizes(db)
        if state != self._state:
            images = self._folder.images
            kinds = [
                FolderVectors(kind, *self._stores.vectors(kind).load(images)) for kind in state[1]
            ]
            self._state = state
            self._vectors = max(
                [FolderVectors.none(len(images)), *(one for one in kinds if one.described.any())],
                key=lambda one: (int(one.described.sum()), one.matrix.shape[1]),
            )
        return self._vectors
