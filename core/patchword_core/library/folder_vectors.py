"""The vectors of a folder's photos, from whichever extractor has looked at most of them."""

import mmap
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.library.folder_files import FolderFiles
from patchword_core.store.stores import Stores
from patchword_core.store.vectors import NO_ROW, OF_ANIMALS, matrix_sizes

_ROWS_AT_ONCE = 4096
# The system maps many pages around each row that is read.
_SCATTERED_AT_ONCE = 256
_MOST_BYTES_HELD = 100 * 2**20


@dataclass(frozen=True, eq=False)
class FolderVectors:
    """A mapped `matrix` of one `kind`, and each of the folder's rows' place in it, or NO_ROW.

    `of_animals` has the vectors of the frames' animals, where a model has looked for them.
    """

    kind: str | None
    matrix: Floats
    places: Ints
    of_animals: "FolderVectors | None" = None

    @classmethod
    def none(cls, rows: int) -> "FolderVectors":
        return cls(None, np.zeros((0, 1), np.float32), np.full(rows, NO_ROW))

    @property
    def of_subjects(self) -> "FolderVectors":
        """The vectors by which words are taught and sought. A fixed camera's own tell its place."""
        return self.of_animals or self

    @cached_property
    def described(self) -> Bools:
        return np.asarray(self.places != NO_ROW)

    def at(self, rows: Ints) -> Floats:
        vectors = np.empty((len(rows), self.matrix.shape[1]), np.float32)
        for start in range(0, len(rows), _SCATTERED_AT_ONCE):
            some = slice(start, start + _SCATTERED_AT_ONCE)
            vectors[some] = self.matrix[self.places[rows[some]]]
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
        """Leave a large matrix to the system's file cache, which is slower to read."""
        mapping = self.matrix.base
        large = self.matrix.nbytes > _MOST_BYTES_HELD
        if large and isinstance(mapping, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            mapping.madvise(mmap.MADV_DONTNEED)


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
            animals = [one for one in kinds if str(one.kind).startswith(OF_ANIMALS)]
            whole = _fullest([one for one in kinds if one not in animals], len(images))
            crops = _fullest(animals, len(images))
            is_survey = crops.kind and crops.described.sum() >= whole.described.sum()
            self._vectors = replace(whole, of_animals=crops) if is_survey else whole
        return self._vectors


def _fullest(kinds: list[FolderVectors], rows: int) -> FolderVectors:
    return max(
        [FolderVectors.none(rows), *(one for one in kinds if one.described.any())],
        key=lambda one: (int(one.described.sum()), one.matrix.shape[1]),
    )
