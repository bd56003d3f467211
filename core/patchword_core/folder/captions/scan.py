"""What training would read from a folder: its photos, their words, and the problems."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.folder.captions.file_cache import FileCache
from patchword_core.folder.captions.gathering import Gathering
from patchword_core.folder.listing import list_folder
from patchword_core.formats.reading.findings import CaptionSource, Findings, Origin
from patchword_core.formats.text.wording import common_spellings
from patchword_core.formats.xmp.embedded import (
    code_page_notes,
    code_page_sample,
    with_older_fields,
    xmp_keywords,
)
from patchword_core.formats.xmp.reading import Keywords, read_sidecar
from patchword_core.images.formats import is_clip
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.position import Position
from patchword_core.options import BySource, CaptionOptions
from patchword_core.outlines.geometry.outline import ShapeSource
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.remedies import Message, Remedy
from patchword_core.store.catalog.words import stored_decimals
from patchword_core.store.stores import Stores

_NO_CAPTIONS_ADVICE = (
    "Add a captions.csv with the columns file_name and keywords, put a .txt beside each photo, "
    "or save your photo program's keywords to the files (in Lightroom: Save Metadata to File)."
)
_DECODING_THREADS = 4
_BATCH = 16
# A year or a code, as pandas writes it in a column with gaps. A shorter one may be a name: "2.0".
_WHOLE_NUMBER = re.compile(r"[1-9]\d{3,}\.0")


@dataclass(frozen=True, slots=True)
class ScannedPhoto:
    """One file of a scan. No words means unknown.

    `problem` is about the pixels, and `caption_problem` about the words. `captured` is in seconds,
    and is a label file's time if the photo has none.
    `twin_of` is set on the RAW file of a RAW+JPEG pair, and names the JPEG. A `blank` photo is
    named in a caption file, and has no words there or anywhere else. It is `stated_empty` if that
    file's format means by this that it shows nothing.
    """

    file: str
    width: int | None
    height: int | None
    by_source: BySource = field(default_factory=dict)
    problem: str | None = None
    twin_of: str | None = None
    caption_problem: str | None = None
    captured: float | None = None
    blank: bool = False
    stated_empty: bool = False
    origin: Origin | None = None
    position: Position | None = None
    stars: int = 0

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(chain(*self.by_source.values())))


@dataclass(frozen=True)
class Scan:
    """A folder's photo files, with their words, and what there is to say of them.

    `unread` repeats the notes and problems about caption files that could not be used.
    """

    photos: tuple[ScannedPhoto, ...]
    sources: tuple[CaptionSource, ...]
    notes: tuple[str, ...]
    problems: tuple[Problem, ...]
    blank_is_empty: bool = False
    # What Patchword noted about the keywords in each photo and its sidecars.
    marks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    shapes: Mapping[str, Sequence[ShapeSource]] = field(default_factory=dict, compare=False)
    unread: tuple[str, ...] = ()

    @cached_property
    def all_shots(self) -> dict[str, list[ScannedPhoto]]:
        """The files of each photo: one, or a JPEG and then its RAW file, under the JPEG's name."""
        shots = {photo.file: [photo] for photo in self.photos if not photo.twin_of}
        for photo in self.photos:
            if photo.twin_of:
                shots[photo.twin_of].append(photo)
        return shots

    @cached_property
    def shots(self) -> dict[str, list[ScannedPhoto]]:
        """The readable ones of `all_shots`. A pair is readable if its JPEG is."""
        return {file: shot for file, shot in self.all_shots.items() if not shot[0].problem}

    @cached_property
    def captioned(self) -> dict[str, tuple[str, ...]]:
        """The words of the photos to learn from: readable, and a RAW+JPEG pair as one."""
        pooled = {
            file: tuple(dict.fromkeys(word for photo in photos for word in photo.words))
            for file, photos in self.shots.items()
        }
        return {file: words for file, words in pooled.items() if words}

    @cached_property
    def blank(self) -> list[str]:
        """The readable photos that are listed with no words, a RAW+JPEG pair as one."""
        return [
            file
            for file, photos in self.shots.items()
            if any(photo.blank for photo in photos)
            and not any(photo.words or photo.caption_problem for photo in photos)
        ]

    @cached_property
    def unexplained_blanks(self) -> list[str]:
        """The blank photos whose caption files leave open what a blank means."""
        return [
            file for file in self.blank if not any(one.stated_empty for one in self.shots[file])
        ]

    @cached_property
    def empty(self) -> list[str]:
        """The photos that are taken to show nothing."""
        unknown = set(() if self.blank_is_empty else self.unexplained_blanks)
        return [file for file in self.blank if file not in unknown]

    @property
    def blank_advice(self) -> tuple[str, ...]:
        unknown = len(self.blank) - len(self.empty)
        if not unknown or not self.captioned:
            return ()
        return (
            Message(
                f"Left out as unknown: {counted(unknown, 'photo')} listed with no "
                "words. If a blank means that nothing is there, ",
                Remedy.BLANK_IS_EMPTY,
                ".",
            ),
        )

    @property
    def no_captions_advice(self) -> str:
        """What to do when no photo has words. If labels could not be read, that is the advice."""
        if self.unread:
            return self.unread[0]
        if self.blank:
            return (
                f"There are only blanks, for {counted(len(self.blank), 'photo')}. Photos with "
                "words are needed beside them."
            )
        return _NO_CAPTIONS_ADVICE

    def word_counts(self) -> Counter[str]:
        return Counter(chain(*self.captioned.values()))


class _Seen(NamedTuple):
    """What opening a photo has shown. The cache holds the fields up to `keywords`, in order."""

    width: int | None = None
    height: int | None = None
    captured: float | None = None
    position: Sequence[float] | None = None
    stars: int = 0
    caption_problem: str | None = None
    code_page_sample: str | None = None
    has_more_pages: bool = False
    keywords: Keywords | None = None
    problem: str | None = None


_FACTS = _Seen._fields.index("keywords")


def scan_folder(
    stores: Stores,
    folder: Path,
    options: CaptionOptions | None = None,
    progress: Progress | None = None,
    *,
    check_pixels: bool = True,
    only_changed: bool = False,
) -> Scan:
    """Read a folder's photos and all their captions.

    Without `check_pixels`, a photo whose header is sound passes even if it is cut short. With
    `only_changed`, a photo or sidecar that has not changed is taken as an earlier scan read it.
    """
    progress = progress or Progress()
    progress.stage("Looking for photos")
    listing = list_folder(folder, progress)
    if not listing.photos:
        hint = (
            "Patchword reads JPEG, PNG, TIFF, WebP, AVIF, BMP, GIF, HEIC, JPEG 2000 and camera RAW "
            "files, and MP4, MOV and AVI clips."
        )
        cause = next(iter(listing.passed_over), hint)
        raise PatchwordError(f"There are no photos in {folder}. {cause}")
    options = options or CaptionOptions()
    gathering = Gathering(folder, listing, options, progress)
    # The notes on text files are not kept with their remedies, so these are always read.
    with FileCache(stores.cache, folder, "texts", options, trusted=False) as texts:
        gathering.read_caption_files(texts)
    with FileCache(stores.cache, folder, "photos", options, trusted=only_changed) as cache:
        return finish_scan(stores, gathering, cache, check_pixels=check_pixels, advise=True)


def finish_scan(
    stores: Stores,
    gathering: Gathering,
    cache: FileCache,
    *,
    check_pixels: bool = False,
    advise: bool = False,
    spellings_elsewhere: Counter[str] | None = None,
) -> Scan:
    """Read the sidecars and the photos, once the caption files have been read.

    `advise` looks into the files that nothing has read. If only some of a folder's photos are
    listed, `spellings_elsewhere` counts the words of the rest, which help to choose a spelling.
    """
    reading, findings = gathering.reading, gathering.findings
    listing, progress = reading.listing, reading.progress
    gathering.read_sidecars(partial(_open_sidecar, cache))
    if advise:
        gathering.name_unread_files()
    progress.stage("Reading photos", len(listing.photos), "photos")
    # Headers are parsed in Python, where more threads only get in each other's way.
    threads = _DECODING_THREADS if check_pixels else 1
    open_one = partial(_open, gathering, cache, check_pixels)
    seen = dict(_open_all(open_one, listing.photos, threads, progress))
    embedded = {file: one.keywords for file, one in seen.items() if one.keywords}
    gathering.add_embedded(embedded)
    _restore_whole_numbers(stores, reading.folder, findings)

    spellings = Counter(
        word for found in findings.words.values() for word in chain(*found.values())
    )
    shown = common_spellings(spellings + (spellings_elsewhere or Counter()))
    passed_over = findings.passed_over_notes()
    faults = [
        Problem(file, reason)
        for file, one in seen.items()
        if (reason := one.problem or one.caption_problem)
    ]
    return Scan(
        photos=tuple(_scanned(file, one, gathering, shown) for file, one in seen.items()),
        sources=tuple(findings.sources),
        notes=(*findings.notes, *_photo_notes(seen, gathering), *passed_over),
        problems=(*listing.problems, *faults, *findings.problems),
        blank_is_empty=reading.options.blank_is_empty,
        marks=gathering.marks(embedded),
        # A shape does not say which of a clip's frames it is on.
        shapes={file: shapes for file, shapes in findings.shapes.items() if not is_clip(file)},
        unread=(*(Message(f"{p.file}: ", p.reason) for p in findings.problems), *passed_over),
    )


def _photo_notes(seen: Mapping[str, _Seen], gathering: Gathering) -> Iterator[str]:
    if not gathering.reading.options.encoding:
        samples = {file: one.code_page_sample for file, one in seen.items() if one.code_page_sample}
        yield from code_page_notes(samples, gathering.code_page)
    if paged := [file for file, one in seen.items() if one.has_more_pages]:
        yield (
            f"Passed over: the further pages of {counted(len(paged), 'TIFF')}, such as {paged[0]}. "
            "Only the first page is seen."
        )


def _restore_whole_numbers(stores: Stores, folder: Path, findings: Findings) -> None:
    """Read a table's `1950.0` as `1950`, unless something else refers to it as it is spelled."""
    photos = [
        photo
        for photo, by_source in findings.words.items()
        if any(map(_WHOLE_NUMBER.fullmatch, by_source.get("tables", ())))
        and photo not in findings.shapes
    ]
    if not photos:
        return
    with stores.catalog.reading() as db:
        stored = stored_decimals(db, folder)
    for by_source in map(findings.words.__getitem__, photos):
        kept = stored.union(*(words for kind, words in by_source.items() if kind != "tables"))
        by_source["tables"] = [
            word.removesuffix(".0") if _WHOLE_NUMBER.fullmatch(word) and word not in kept else word
            for word in by_source["tables"]
        ]


def _open_all(
    open_one: Callable[[str], _Seen], files: Sequence[str], threads: int, progress: Progress
) -> Iterator[tuple[str, _Seen]]:
    def open_batch(start: int) -> list[tuple[str, _Seen]]:
        opened = []
        for file in files[start : start + _BATCH]:
            progress.checkpoint()
            opened.append((file, open_one(file)))
        return opened

    pool = ThreadPoolExecutor(threads)
    try:
        for batch in pool.map(open_batch, range(0, len(files), _BATCH)):
            yield from batch
            progress.advance(len(batch))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _open(gathering: Gathering, cache: FileCache, check_pixels: bool, file: str) -> _Seen:
    path = gathering.reading.folder / file
    try:
        held = cache.recall(path, partial(_inspect, path, check_pixels, gathering.code_page))
    except UnreadableFile as error:
        gathering.findings.note_if_locked(file, error)
        return _Seen(problem=str(error))
    facts, lists = held[:_FACTS], held[_FACTS:]
    return _Seen._make([*facts, _keywords(lists) if any(lists) else None, None])


def _open_sidecar(cache: FileCache, path: Path) -> Keywords:
    return _keywords(cache.recall(path, lambda: _lists(read_sidecar(path))))


def _inspect(path: Path, check_pixels: bool, code_page: str) -> list[Any]:
    seen, problem = inspect_photo(path, check_pixels), None
    try:
        xmp = xmp_keywords(seen.metadata)
    except UnreadableFile as error:
        xmp, problem = Keywords(), f"Its XMP keywords cannot be read. {error}"
    found = with_older_fields(xmp, seen.metadata, code_page)
    # Copies of what XMP holds are dropped, and need no check.
    older = {*found.flat, *found.descriptions}.difference(xmp.flat, xmp.descriptions)
    sample = None if "".join(older).isascii() else code_page_sample(seen.metadata, code_page)
    taken = seen.metadata.captured, seen.metadata.position, seen.metadata.stars
    return [seen.width, seen.height, *taken, problem, sample, seen.has_more_pages, *_lists(found)]


def _lists(keywords: Keywords) -> list[Any]:
    return [list(values) for values in vars(keywords).values()]


def _keywords(lists: list[Any]) -> Keywords:
    return Keywords(*map(tuple, lists))


def _scanned(
    file: str, seen: _Seen, gathering: Gathering, shown: Mapping[str, str]
) -> ScannedPhoto:
    """A photo with all that its sources say. `shown` gives each word's usual spelling."""
    findings = gathering.findings
    by_source = {
        kind: tuple(dict.fromkeys(shown[word] for word in words if word in shown))
        for kind, words in findings.words.get(file, {}).items()
    }
    # A photo manager writes the user's position and stars there, after the camera wrote its own.
    sidecar, origin = gathering.sidecars.get(file), findings.origins.get(file)
    position = (sidecar and sidecar.position) or seen.position
    return ScannedPhoto(
        file,
        seen.width,
        seen.height,
        by_source,
        seen.problem,
        twin_of=gathering.reading.listing.twins.get(file),
        caption_problem=seen.caption_problem or findings.spoiled.get(file),
        captured=(seen.captured or origin.time) if origin else seen.captured,
        blank=file in findings.listed and not by_source,
        stated_empty=file in findings.empty,
        origin=origin,
        position=(position[0], position[1]) if position else None,
        stars=sidecar.stars[0] if sidecar and sidecar.stars else seen.stars,
    )
