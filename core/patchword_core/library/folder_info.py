"""Every photo's `PhotoInfo` by row, packed, and kept in the cache for the files that stand."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np

from patchword_core.arrays import Arrays, Floats, Ints
from patchword_core.folder.captions.file_cache import reader_version
from patchword_core.folder.captions.folder_state import FolderState
from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.folder.captions.written_words import FileKeyword, written_state
from patchword_core.formats.reading.findings import Origin
from patchword_core.images.formats import PHOTO_SUFFIXES, suffix_of
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores

if TYPE_CHECKING:
    from patchword_core.folder.captions.updating import Basis

_NO_ROW = -1


class FolderInfo:
    """The photos' infos as arrays by row. A row's words stay JSON until they are asked for.

    `words` are all that the captions and keywords spell. A row's entry in `checksums` changes
    with whatever in its info bears on its words. It `is_complete` unless some file is still to be
    read, such as one that was locked or is only online.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays, self.is_complete = arrays, False
        self.captured: Floats = arrays["captured"]
        self.times: Floats = arrays["times"]
        self.positions: Floats = arrays["positions"]
        self.stars: Ints = arrays["stars"]
        self.checksums: Ints = arrays["checksums"]
        self._uses, problems, self.with_shapes = _from_json(arrays["about"])
        self.words: set[str] = set(self._uses)
        self.problems: dict[int, str] = dict(problems)

    @classmethod
    def of(cls, files: Sequence[str], infos: Mapping[str, PhotoInfo]) -> Self:
        blank = cls(_blank_arrays(len(files)))
        return blank.rearranged(files, np.arange(len(files)), infos) if infos else blank

    def rearranged(
        self, files: Sequence[str], sources: Ints, infos: Mapping[str, PhotoInfo]
    ) -> Self:
        """The infos of `files`: from `infos`, or else from the row in `sources`, or else blank."""
        new = {row: infos[file] for row, file in enumerate(files) if file in infos}
        stays = sources != _NO_ROW
        stays[list(new)] = False
        arrays, places = _blank_arrays(len(files)), np.full(len(self.captured), _NO_ROW)
        places[sources[stays]] = np.flatnonzero(stays)
        for name in ("sizes", "spans", "captured", "times", "positions", "stars", "checksums"):
            arrays[name][stays] = self.arrays[name][sources[stays]]
        leaving = np.flatnonzero((places == _NO_ROW) & (self.arrays["spans"][:, 1] > 0))
        uses = Counter(self._uses) - _uses(self.at(leaving)) + _uses(new.values())
        problems = {int(places[row]): why for row, why in self.problems.items()}
        with_shapes = set(places[self.with_shapes].tolist())

        old_text, texts = self.arrays["text"].tobytes(), [b""] * len(files)
        worded = np.flatnonzero(arrays["spans"][:, 1])
        for row, start, end in zip(
            worded.tolist(), *arrays["spans"][worded].T.tolist(), strict=True
        ):
            texts[row] = old_text[start:end]
        for row, one in new.items():
            arrays["sizes"][row], arrays["captured"][row] = one.size or 0, one.captured or np.nan
            arrays["times"][row] = one.time or np.nan
            arrays["positions"][row], arrays["stars"][row] = one.position or np.nan, one.stars
            if one.caption or one.empty:
                digest = hashlib.sha256(ascii((one.caption, one.empty)).encode()).digest()
                arrays["checksums"][row] = int.from_bytes(digest[:8], signed=True)
            if any(parts := (one.caption, *one[4:-2])):
                texts[row] = json.dumps(parts, separators=(",", ":")).encode()
            if one.problem:
                problems[row] = one.problem
            if one.shape_files:
                with_shapes.add(row)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        ends = lengths.cumsum() * (lengths > 0)
        problems.pop(_NO_ROW, None)
        with_shapes.discard(_NO_ROW)
        arrays["spans"] = np.stack([ends - lengths, ends], axis=1)
        arrays["text"] = _array(b"".join(texts))
        arrays["about"] = _to_json([uses, sorted(problems.items()), sorted(with_shapes)])
        return type(self)(arrays)

    def at(self, rows: Sequence[int] | Ints) -> list[PhotoInfo]:
        """Some rows' infos, without their positions and stars, which only the arrays give out."""
        columns = (self.arrays[name][rows].tolist() for name in ("sizes", "spans", "captured"))
        return list(map(self._info, np.asarray(rows).tolist(), *columns))

    def _info(self, row: int, size: list[int], span: list[int], captured: float) -> PhotoInfo:
        own = (size[0], size[1]) if size[0] else None, self.problems.get(row)
        time = None if captured != captured else captured
        if not span[1]:
            return PhotoInfo((), *own, time)
        caption, empty, keywords, *lists, origin = _from_json(self.arrays["text"][slice(*span)])
        shapes, written, partial = map(tuple, lists)
        keywords, origin = (
            tuple(map(FileKeyword._make, keywords)),
            origin and Origin.from_json(origin),
        )
        return PhotoInfo(
            tuple(caption), *own, time, empty, keywords, shapes, written, partial, origin
        )


class InfoSource:
    """Gives the infos of `files`, which hold `photos`, as the folder is in one state.

    The cache has one entry for a folder: the infos, the version of every file that they were read
    from, and a seal for all else that they depend on.
    """

    def __init__(
        self,
        stores: Stores,
        state: FolderState,
        files: Sequence[str],
        photos: Ints,
        options: CaptionOptions | None,
    ) -> None:
        self._stores, self._state, self._options = stores, state, options or CaptionOptions()
        self._files, self._key = list(files), f"infos:{reader_version()}:{state.folder}"
        # Which photo a file holds matters only for finding what Patchword wrote.
        has_written = stores.journal.writes() or stores.ledger.count_companions()
        self._versions = state.versions.copy()
        if has_written:
            rows = _rows_of(state.contents.shots, self._files)
            self._versions[: len(rows)] ^= np.append(photos, 0)[rows]
        self._names = _array("\0".join([*state.files, ""]).encode(errors="surrogatepass"))
        self._surroundings = state.surroundings(self._options)
        saved = stores.cache.spare_arrays("captions", self._key)
        # These parts of the saved basis are needed even when nothing has changed.
        lists: list[list[str]] = _from_json(saved["lists"]) if saved else [[], [], []]
        self._locked, self._renamed, self.detector_files = lists
        is_sealed = saved and saved["seal"].tobytes() == self._seal(self._renamed)
        self._saved = saved if is_sealed else None

    def kept(self) -> FolderInfo | None:
        """The infos in the cache, if nothing has changed and no read is to be tried again."""
        saved = self._saved
        if not saved or self._locked or not np.array_equal(saved["names"], self._names):
            return None
        is_current = np.array_equal(saved["versions"], self._versions)
        return self._of_files(FolderInfo(saved), ()) if is_current else None

    def read(self, progress: Progress) -> FolderInfo:
        """The infos as they are now. Only the photos that a change bears on are read."""
        # The readers are slow to import, and an unchanged folder needs none.
        from patchword_core.folder.captions.updating import Basis, InfoReader

        state, before, shots = self._state, self._seal([]), self._state.contents.shots
        reader = InfoReader(self._stores, state.folder, state.contents, self._options, progress)
        update = None
        if saved := self._saved:
            entries, spellings = msgspec.msgpack.decode(saved["by_photo"].data)
            counts, linked = _from_json(saved["basis"])
            old = Basis(
                entries, spellings, counts, linked, self._locked, self._renamed, self.detector_files
            )
            names = saved["names"].tobytes().decode(errors="surrogatepass").split("\0")[:-1]
            rows = _rows_of(state.files, names)
            differ = (rows == _NO_ROW) | (np.append(saved["versions"], 0)[rows] != self._versions)
            gone = [names[row] for row in np.setdiff1d(np.arange(len(names)), rows, True)]
            added = [state.files[row] for row in np.flatnonzero(rows == _NO_ROW)]
            changed = {*gone, *old.locked, *(state.files[row] for row in np.flatnonzero(differ))}
            photos_differ = any(suffix_of(file) in PHOTO_SUFFIXES for file in (*gone, *added))
            if update := reader.update(old, changed, photos_differ=photos_differ):
                # The photos come first among the names, and only they have rows.
                sources = np.where(rows < len(saved["captured"]), rows, _NO_ROW)[: len(shots)]
                info = FolderInfo(saved).rearranged(shots, sources, update.infos)
        if update is None:
            update = reader.read_all()
            info = FolderInfo.of(shots, update.infos)
        self.detector_files = list(update.basis.detector_files)
        # Unless keywords were written meanwhile.
        if before == self._seal([]):
            self._save(info, update.basis)
        return self._of_files(info, update.basis.locked)

    def _of_files(self, info: FolderInfo, locked: Sequence[str]) -> FolderInfo:
        """The infos by the rows of `files`, which may have been listed before the state was."""
        if self._files != (shots := self._state.contents.shots):
            info = info.rearranged(self._files, _rows_of(self._files, shots), {})
        info.is_complete = not (locked or self._state.contents.online)
        return info

    def _save(self, info: FolderInfo, basis: "Basis") -> None:
        arrays = info.arrays | {
            "names": self._names,
            "versions": self._versions,
            "seal": _array(self._seal(basis.renamed)),
            "lists": _to_json([basis.locked, basis.renamed, basis.detector_files]),
            "basis": _to_json([basis.counts, basis.linked]),
            "by_photo": _array(msgspec.msgpack.encode([basis.entries, basis.spellings])),
        }
        self._stores.cache.put_spare_arrays("captions", self._key, arrays)

    def _seal(self, renamed: Sequence[str]) -> bytes:
        facts = self._surroundings, written_state(self._stores, self._state.folder, renamed)
        return hashlib.sha256(ascii(facts).encode()).digest()


def _blank_arrays(count: int) -> Arrays:
    """Empty infos. `spans` are each row's start and end in `text`, or zeros if it has none."""
    return {
        "sizes": np.zeros((count, 2), np.int64),
        "spans": np.zeros((count, 2), np.int64),
        "captured": np.full(count, np.nan),
        "times": np.full(count, np.nan),
        "positions": np.full((count, 2), np.nan),
        "stars": np.zeros(count, np.int8),
        "checksums": np.zeros(count, np.int64),
        "text": _array(b""),
        "about": _to_json([{}, [], []]),
    }


def _uses(infos: Iterable[PhotoInfo]) -> Counter[str]:
    """How often each word is in a caption or behind a keyword."""
    return Counter(w for one in infos for w in (*one.caption, *(k.word for k in one.keywords)))


def _rows_of(files: list[str], among: list[str]) -> Ints:
    if files == among:
        return np.arange(len(files))
    rows = dict(zip(among, range(len(among)), strict=True))
    return np.fromiter(map(rows.get, files, repeat(_NO_ROW)), np.int64, len(files))


def _array(data: bytes) -> Any:
    return np.frombuffer(data, np.uint8)


def _to_json(value: object) -> Any:
    return _array(json.dumps(value).encode())


def _from_json(array: Any) -> Any:
    return json.loads(array.tobytes())
