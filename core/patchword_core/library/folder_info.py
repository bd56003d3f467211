"""A folder's headers by row, packed, and kept in the cache for as long as nothing changes."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from patchword_core.arrays import Arrays, Floats, Ints
from patchword_core.folder.captions.folder_state import FolderState, names_digest
from patchword_core.folder.captions.photo_info import PhotoInfo, read_photo_info
from patchword_core.folder.captions.written_words import FileKeyword, written_state
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores

_BLANK = PhotoInfo()


class FolderInfo:
    """Arrays by row. A row's text stays JSON until it is asked for.

    `words` are all that the captions and keywords spell. A row's entry in `fingerprints` changes
    with whatever in its header bears on its words.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.captured: Floats = arrays["captured"]
        self.fingerprints: Ints = arrays["fingerprints"]
        words, problems, self.with_shapes = json.loads(arrays["about"].tobytes())
        self.words: set[str] = set(words)
        self.problems: dict[int, str] = dict(problems)

    @classmethod
    def of(cls, files: Sequence[str], headers: Mapping[str, PhotoInfo]) -> Self:
        count, text, words, problems, with_shapes = len(files), bytearray(), set[str](), [], []
        sizes, spans = np.zeros((2, count, 2), np.int64)
        captured, fingerprints = np.full(count, np.nan), np.zeros(count, np.int64)
        for row, file in enumerate(files if headers else ()):
            one = headers.get(file, _BLANK)
            sizes[row], captured[row] = one.size or 0, one.captured or np.nan
            if one.caption or one.empty:
                digest = hashlib.sha256(ascii((one.caption, one.empty)).encode()).digest()
                fingerprints[row] = int.from_bytes(digest[:8], signed=True)
            if any(parts := (one.caption, one.empty, one.keywords, one.shape_files)):
                packed = json.dumps(parts, separators=(",", ":")).encode()
                spans[row] = len(text), len(text) + len(packed)
                text += packed
                words.update(one.caption, (keyword.word for keyword in one.keywords))
            problems += [(row, one.problem)] if one.problem else []
            with_shapes += [row] if one.shape_files else []
        about = json.dumps([sorted(words), problems, with_shapes]).encode()
        arrays = {
            "sizes": sizes,
            "spans": spans,
            "captured": captured,
            "fingerprints": fingerprints,
        }
        return cls(arrays | {"text": _array(text), "about": _array(about)})

    def at(self, rows: Sequence[int] | Ints) -> list[PhotoInfo]:
        columns = (self.arrays[name][rows].tolist() for name in ("sizes", "spans", "captured"))
        return list(map(self._header, np.asarray(rows).tolist(), *columns))

    def _header(self, row: int, size: list[int], span: list[int], captured: float) -> PhotoInfo:
        own = (size[0], size[1]) if size[0] else None, self.problems.get(row)
        time = None if captured != captured else captured
        if not span[1]:
            return PhotoInfo((), *own, time)
        caption, empty, keywords, shapes = json.loads(self.arrays["text"][slice(*span)].tobytes())
        keywords = tuple(map(FileKeyword._make, keywords))
        return PhotoInfo(tuple(caption), *own, time, empty, keywords, tuple(shapes))


class InfoSource:
    """Gives the headers of `files`, which hold `photos`, as the folder is in one state."""

    def __init__(
        self,
        stores: Stores,
        state: FolderState,
        files: Sequence[str],
        photos: Ints,
        options: CaptionOptions | None,
    ) -> None:
        self._stores, self._state, self._options = stores, state, options
        self._rows, self._key = names_digest(files) + photos.tobytes(), f"headers:{state.folder}"
        self._files = files

    def kept(self) -> FolderInfo | None:
        """Those in the cache, if nothing that they depend on has changed."""
        kept = self._stores.cache.spare_arrays("captions", self._key)
        if kept and kept["seal"].tobytes() == self._seal(json.loads(kept["renamed"].tobytes())):
            return FolderInfo(kept)
        return None

    def read(self, progress: Progress) -> FolderInfo:
        before, folder = self._seal([]), self._state.folder
        found, renamed = read_photo_info(
            self._stores, folder, self._options, progress, self._scanned
        )
        headers = FolderInfo.of(self._files, found)
        # Unless keywords were written meanwhile.
        if before == self._seal([]):
            extra = {"seal": self._seal(renamed), "renamed": json.dumps(renamed).encode()}
            arrays = headers.arrays | {name: _array(data) for name, data in extra.items()}
            self._stores.cache.put_spare_arrays("captions", self._key, arrays)
        return headers

    @cached_property
    def _scanned(self) -> str:
        return self._state.digest(self._options)

    def _seal(self, renamed: Sequence[str]) -> bytes:
        facts = self._scanned, written_state(self._stores, self._state.folder, renamed)
        return hashlib.sha256(self._rows + ascii(facts).encode()).digest()


def _array(data: bytes | bytearray) -> Any:
    return np.frombuffer(data, np.uint8)
