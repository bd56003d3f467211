"""Working out each photo's `PhotoInfo`, and after a change only that of the photos it bears on.

A photo's info comes from its own files and sidecars, and from its entry in the caption files:
tables, label files and text files. Those are matched and judged as a whole, so they are gone
through again if one changes or a photo comes or goes. The photos whose entry or own files differ
are then scanned as if they were the whole folder.

That would go wrong for a photo that is `linked` to others, or if a change tips the balance between
two spellings. Then every photo is gathered again. The result is always that of a fresh scan.
"""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from patchword_core.folder.captions.beside import namesakes
from patchword_core.folder.captions.file_cache import FileCache
from patchword_core.folder.captions.gathering import Gathering
from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.folder.captions.scan import Scan, ScannedPhoto, finish_scan
from patchword_core.folder.captions.written_words import WrittenSearch, WrittenWords
from patchword_core.folder.listing import FolderContents
from patchword_core.formats.reading.findings import Findings, Origin
from patchword_core.images.formats import PHOTO_SUFFIXES, suffix_of
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import ShapeSource
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import cleaned, word_key

# An update opens its photos, where a whole gathering takes the unchanged ones from the cache.
_MOST_UPDATED = 1000


@dataclass(frozen=True)
class Basis:
    """What an update needs to know of the last gathering. Values by file are JSON.

    `entries` are what the caption files say of each file, `spellings` its words as its sources
    spell them, and `counts` how often each spelling occurs. `locked` files are to be read again.
    `renamed` are the keys of the keywords that stand for another word, by their marks.
    `detector_files` are the folder's files of suggestions.
    """

    entries: dict[str, str] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)
    linked: Sequence[str] = ()
    locked: Sequence[str] = ()
    renamed: Sequence[str] = ()
    detector_files: Sequence[str] = ()


class Gathered(NamedTuple):
    infos: dict[str, PhotoInfo]
    basis: Basis


class InfoReader:
    """Reads the infos of the photos in `listing`."""

    def __init__(
        self,
        stores: Stores,
        folder: Path,
        listing: FolderContents,
        options: CaptionOptions,
        progress: Progress,
    ) -> None:
        self._stores, self._folder, self._listing = stores, folder, listing
        self._options, self._progress = options, progress
        self._whole: Gathering | None = None

    def read_all(self) -> Gathered:
        gathering = self._caption_files()
        with FileCache(self._stores.cache, self._folder, "photos", self._options) as cache:
            return self._finish(gathering, cache, Basis(_entries(gathering.findings)))

    def update(self, old: Basis, changed: set[str], *, photos_differ: bool) -> Gathered | None:
        """The infos of the photos that the `changed` files bear on, or None to read all.

        `photos_differ` says that a photo has come or gone.
        """
        # A sidecar that the user has named, or that lies in a folder so named, is no photo's own.
        named = self._options.file
        if len(changed) > _MOST_UPDATED or (named and (old.locked or suffix_of(named) == ".xmp")):
            return None
        entries = old.entries
        if photos_differ or any(suffix_of(n) not in {".xmp", *PHOTO_SUFFIXES} for n in changed):
            entries = _entries(self._caption_files().findings)
            changed = changed | {file for file, _ in entries.items() ^ old.entries.items()}
        photos = namesakes(self._listing.photos, changed)
        files = changed.union(photos)
        if len(photos) > _MOST_UPDATED or not files.isdisjoint(old.linked):
            return None

        counts = Counter(old.counts)
        counts -= Counter(w for file in files for w in json.loads(old.spellings.get(file, "[]")))
        spellings = {file: words for file, words in old.spellings.items() if file not in files}
        listing = FolderContents(photos, namesakes(self._listing.others, photos))
        gathering = Gathering(self._folder, listing, self._options, self._progress)
        _restore(gathering.findings, {file: entries[file] for file in photos if file in entries})
        uncached = FileCache(None, self._folder, "photos", self._options)
        rest = Basis(
            entries, spellings, counts, renamed=old.renamed, detector_files=old.detector_files
        )
        infos, new = self._finish(gathering, uncached, rest)
        # A short description is read in the language of the others.
        if old.linked and any("descriptions" in own for own in gathering.findings.words.values()):
            return None
        if files.isdisjoint(new.linked) and _spellings_stand(old, new, files):
            return Gathered(infos, replace(new, linked=old.linked))
        return None

    def _caption_files(self) -> Gathering:
        """The whole folder's gathering, with its caption files read."""
        if self._whole is None:
            self._whole = Gathering(self._folder, self._listing, self._options, self._progress)
            with FileCache(self._stores.cache, self._folder, "texts", self._options) as cache:
                self._whole.read_caption_files(cache)
        return self._whole

    def _finish(self, gathering: Gathering, cache: FileCache, rest: Basis) -> Gathered:
        """Scan the gathering's photos. `rest` has the spellings of the folder's other photos."""
        scan = finish_scan(self._stores, gathering, cache, spellings_elsewhere=Counter(rest.counts))
        captions = {photo.file: photo.by_source for photo in scan.photos if photo.by_source}
        listing = gathering.reading.listing
        search = WrittenSearch(self._stores, self._folder, captions, self._progress, listing)
        written, empty = search.run(scan.marks), set(scan.empty)
        infos = {
            file: self._info(scan, shot, written, file in empty)
            for file, shot in scan.all_shots.items()
        }
        words = {file: [*chain(*own.values())] for file, own in gathering.findings.words.items()}
        locked = search.locked.union(
            gathering.findings.locked, (self._whole or gathering).findings.locked
        )
        renamed = {
            *rest.renamed,
            *(key for one in written.values() for key in one.marked_as_renamed),
        }
        detectors = self._whole.findings.detector_files if self._whole else rest.detector_files
        basis = Basis(
            rest.entries,
            rest.spellings | {file: json.dumps(own) for file, own in words.items()},
            Counter(rest.counts) + Counter(chain(*words.values())),
            *map(sorted, (gathering.linked | search.linked, locked, renamed, detectors)),
        )
        return Gathered(infos, basis)

    def _info(
        self, scan: Scan, shot: list[ScannedPhoto], written: Mapping[str, WrittenWords], empty: bool
    ) -> PhotoInfo:
        first, *twin = shot
        info = PhotoInfo(
            size=(first.width, first.height) if first.width and first.height else None,
            problem=first.problem,
            captured=first.captured,
            empty=empty,
            shape_files=tuple(self._name(each.path) for each in scan.shapes.get(first.file, ())),
            origin=first.origin or next((one.origin for one in twin), None),
            position=first.position or next((one.position for one in twin), None),
            # Managers rate one file of a pair, and leave the other at 0.
            stars=max((one.stars for one in shot if one.stars), default=0),
        )
        if not any(one.by_source for one in shot):
            return info
        # The files of a pair get the same keywords, so what is known of one holds for both.
        own = [written.get(one.file) or WrittenWords() for one in shot]
        pooled = WrittenWords.pooled(own) if twin else own[0]
        words = (
            replace(pooled, exports=its.exports).without_guesses(one.by_source)
            for one, its in zip(shot, own, strict=True)
        )
        caption = tuple(dict.fromkeys(chain(*words)))
        partial = {word_key(pooled.stands_for.get(key, key)) for key in pooled.partial}
        return info._replace(
            caption=caption,
            keywords=tuple(
                dict.fromkeys(k for one in shot for k in pooled.keywords(one.by_source))
            ),
            written=tuple(sorted(pooled.words)),
            partial=tuple(word for word in caption if word_key(word) in partial),
        )

    def _name(self, path: Path) -> str:
        is_inside = path.is_relative_to(self._folder)
        return os.fspath(path.relative_to(self._folder) if is_inside else path.absolute())


def _entries(findings: Findings) -> dict[str, str]:
    """What the caption files say of each file, as JSON, in the order in which they say it."""
    described = defaultdict(list)
    for source, captions in enumerate(findings.descriptions.values()):
        for file, text in captions:
            described[file].append((source, text))
    flags = (findings.listed, findings.empty, findings.spoiled, findings.partial)
    files = chain(findings.words, described, findings.origins, findings.shapes, *flags)
    return {
        file: json.dumps(
            [
                findings.words.get(file),
                described.get(file, ()),
                findings.origins.get(file),
                [os.fspath(each.path) for each in findings.shapes.get(file, ())],
                *(file in flagged for flagged in flags),
            ]
        )
        for file in dict.fromkeys(files)
    }


def _restore(findings: Findings, entries: Mapping[str, str]) -> None:
    """Put entries back into the findings, as far as a photo's info depends on them."""
    described = []
    for file, entry in entries.items():
        words, descriptions, origin, shapes, listed, empty, spoiled, partial = json.loads(entry)
        described += [(source, file, text) for source, text in descriptions]
        if words is not None:
            findings.words[file] = words
        if origin:
            findings.origins[file] = Origin.from_json(origin)
        findings.shapes[file] = [ShapeSource(Path(path), lambda *_: []) for path in shapes]
        findings.listed.update([file] * listed)
        findings.empty.update([file] * empty)
        findings.partial.update([file] * partial)
        findings.spoiled |= dict.fromkeys([file] * spoiled, "Its caption file cannot be read.")
    for source, file, text in sorted(described, key=lambda one: one[0]):
        findings.descriptions.setdefault(str(source), []).append((file, text))


def _spellings_stand(old: Basis, new: Basis, files: set[str]) -> bool:
    """Whether each word is sure to be shown as a fresh scan would, after a change to `files`."""
    before, after = _commonest(old.counts), _commonest(new.counts)
    lists = (json.loads(basis.spellings.get(file, "[]")) for basis in (old, new) for file in files)
    for key in {word_key(cleaned(word)) for word in chain(*lists)} & after.keys():
        if len(after[key]) > 1 or before.get(key, after[key]) != after[key]:
            return False
    # Among spellings that are equally common the first is shown, so their order must stand.
    orders = [[file for file in basis.entries if file not in files] for basis in (old, new)]
    return orders[0] == orders[1] or all(len(tied) == 1 for tied in after.values())


def _commonest(counts: Mapping[str, int]) -> dict[str, set[str]]:
    """The commonest spelling of each word, or those that tie, by the word's key."""
    most: dict[str, int] = {}
    commonest = defaultdict(set)
    for word, count in Counter(counts).most_common():
        if most.setdefault(key := word_key(cleaned(word)), count) == count:
            commonest[key].add(word)
    return commonest
