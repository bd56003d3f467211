"""Which of a folder's photos stack, worked out once for each state of the folder."""

import hashlib
import threading
from collections import Counter

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.traps.bursts import find_bursts
from patchword_core.progress import Progress
from patchword_core.store.cache import Cache
from patchword_core.store.packing import pack

# A larger folder is gone through in order of time, this many photos at once, to bound the memory.
_BLOCK = 10_000
# Raise this when `find_stacks` or `find_groups` changes.
_VERSION = 5


class Stacks:
    def __init__(self, cache: Cache, folder: FolderFiles) -> None:
        self._cache, self._folder = cache, folder
        self._lock = threading.Lock()
        self._found: tuple[FolderVectors, Floats, bool, Ints] | None = None

    def labels(
        self, vectors: FolderVectors, table: WordTable, whole_bursts: bool, progress: Progress
    ) -> Ints:
        """Each row's stack. Frames that are settled differently part, except in `whole_bursts`."""
        times = self._folder.capture_times()
        with self._lock:
            kept = self._found
            if not (kept and kept[0] is vectors and kept[1] is times and kept[2] == whole_bursts):
                stacks = self._find(vectors, times, whole_bursts, progress)
                kept = self._found = vectors, times, whole_bursts, stacks
        # The verdicts are hashes, so two sums agree only if both their parts do.
        return kept[3] if whole_bursts else np.asarray(kept[3] + table.verdicts)

    def _find(
        self, vectors: FolderVectors, times: Floats, whole_bursts: bool, progress: Progress
    ) -> Ints:
        if not whole_bursts:
            return self._by_similarity(vectors, vectors.described, times, False, progress)
        from patchword_core.learning.scenes.stacking import MOST_FRAMES

        # A trap's clock tells its bursts apart better than their looks, and needs no model.
        undated = vectors.described & np.isnan(times)
        alike = self._by_similarity(vectors, undated, times, True, progress)
        return find_bursts(self._folder, alike, MOST_FRAMES)

    def _by_similarity(
        self, vectors: FolderVectors, among: Bools, times: Floats, whole: bool, progress: Progress
    ) -> Ints:
        files = self._folder.files
        names = "\0".join(files).encode(errors="surrogatepass")
        facts = names + self._folder.images.tobytes() + vectors.places.tobytes() + times.tobytes()
        key = f"stacks:{_VERSION}:{whole}:{vectors.kind}:{hashlib.sha256(facts).hexdigest()}"
        if cached := self._cache.arrays(key):
            return cached["labels"]
        # SciPy is slow to load, and most folders are opened without stacks.
        from patchword_core.extraction.clues import read_clues
        from patchword_core.learning.scenes.grouping import find_groups
        from patchword_core.learning.scenes.stacking import MOST_FRAMES, find_stacks

        labels, described = np.arange(len(files)), np.flatnonzero(among)
        if len(described) < 2:
            return labels
        progress.stage("Finding stacks", len(described), "photos")
        sizes = Counter(file.rpartition("/")[0] for file in files)
        described = described[np.argsort(times[described], kind="stable")]
        for block in np.array_split(described, -(-len(described) // _BLOCK)):
            rows = np.sort(block)
            photos = self._folder.photos[rows].tolist()
            clues = read_clues(
                self._folder.catalog, [files[r] for r in rows], photos, vectors.at(rows)
            )
            if whole:
                # A small subfolder is a burst that someone has filed, though its looks may vary.
                grouping = find_groups(clues, progress)
                is_filed = [sizes[files[row].rpartition("/")[0]] <= MOST_FRAMES for row in rows]
                labels[rows] = rows[np.where(is_filed, grouping.groups, grouping.bursts)]
            else:
                labels[rows] = rows[find_stacks(clues, progress)]
            progress.advance(len(rows))
        self._cache.put("features", key, pack({"labels": labels}))
        return labels
