"""Which of a folder's photos stack, worked out once for each state of the folder."""

import hashlib
import threading

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.library.index.word_table import WordTable
from patchword_core.progress import Progress
from patchword_core.store.cache import Cache
from patchword_core.store.packing import pack

# A larger folder is gone through in order of time, this many photos at once, to bound the memory.
_BLOCK = 10_000
# Raise this when `find_stacks` changes.
_VERSION = 4


class Stacks:
    def __init__(self, cache: Cache, folder: FolderFiles) -> None:
        self._cache, self._folder = cache, folder
        self._lock = threading.Lock()
        self._found: tuple[FolderVectors, Floats, Ints] | None = None

    def labels(self, vectors: FolderVectors, table: WordTable, progress: Progress) -> Ints:
        """Each row's stack. Frames part where the user has settled them differently."""
        times = self._folder.capture_times()
        with self._lock:
            if not (self._found and self._found[0] is vectors and self._found[1] is times):
                self._found = vectors, times, self._by_similarity(vectors, times, progress)
            stacks = self._found[2]
        # The verdicts are hashes, so two sums agree only if both their parts do.
        return np.asarray(stacks + table.verdicts)

    def _by_similarity(self, vectors: FolderVectors, times: Floats, progress: Progress) -> Ints:
        files = self._folder.files
        names = "\0".join(files).encode(errors="surrogatepass")
        facts = names + self._folder.images.tobytes() + vectors.places.tobytes() + times.tobytes()
        key = f"stacks:{_VERSION}:{vectors.kind}:{hashlib.sha256(facts).hexdigest()}"
        if cached := self._cache.arrays(key):
            return cached["labels"]
        # SciPy is slow to load, and most folders are opened without stacks.
        from patchword_core.extraction.clues import read_clues
        from patchword_core.learning.scenes.stacking import find_stacks

        labels, described = np.arange(len(files)), np.flatnonzero(vectors.described)
        if len(described) < 2:
            return labels
        progress.stage("Finding stacks", len(described), "photos")
        described = described[np.argsort(times[described], kind="stable")]
        for block in np.array_split(described, -(-len(described) // _BLOCK)):
            rows = np.sort(block)
            photos = self._folder.photos[rows].tolist()
            clues = read_clues(
                self._folder.catalog, [files[r] for r in rows], photos, vectors.at(rows)
            )
            labels[rows] = rows[find_stacks(clues, progress)]
            progress.advance(len(rows))
        self._cache.put("features", key, pack({"labels": labels}))
        return labels
