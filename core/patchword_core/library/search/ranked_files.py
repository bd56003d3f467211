"""A long list of files with their scores."""

from collections.abc import Iterator, Mapping

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.library.folder_files import FolderFiles


class RankedFiles(Mapping[str, float]):
    """Scores by file, with the `files` best first. A dict of a large archive is slow to fill."""

    def __init__(self, folder: FolderFiles, rows: Ints, scores: Floats) -> None:
        self._folder, self._scores = folder, np.full(len(folder.files), np.nan)
        self._scores[rows] = scores
        rows = np.sort(rows)
        self.files = folder.named(rows[np.argsort(-self._scores[rows], kind="stable")])

    def __getitem__(self, file: str) -> float:
        if file not in self._folder or np.isnan(
            score := self._scores[self._folder.rows([file])[0]]
        ):
            raise KeyError(file)
        return float(score)

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)
