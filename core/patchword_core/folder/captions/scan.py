"""What training would read from a folder: its photos, their words, and the problems."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.folder.captions.beside import read_sidecar
from patchword_core.folder.captions.file_cache import FileCache
from patchword_core.folder.captions.gathering import Gathering
from patchword_core.folder.listing import list_folder, raw_twins
from patchword_core.formats.reading.findings import CaptionSource, Findings, Origin
from patchword_core.formats.text.wording import common_spellings
from patchword_core.formats.xmp.embedded import with_older_fields, xmp_keywords
from patchword_core.formats.xmp.reading import Keywords
from patchword_core.images.inspection import inspect_photo
from patchword_core.options import BySource, CaptionOptions
from patchword_core.outlines.geometry.outline import ShapeSource
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.remedies import Message, Remedy
from patchword_core.store.stores import Stores

_NO_CAPTIONS_ADVICE = (
    "Add a captions.csv with the columns file_name and keywords, put a .txt beside each photo, "
    "or save your photo program's keywords to the files (in Lightroom: Save Metadata to File)."
)
_DECODING_THREADS = 4
_BATCH = 16


@dataclass(frozen=True, slots=True)
class ScannedPhoto:
    """One file of a scan. No words means unknown.

    `problem` is about the pixels, and `caption_problem` about the words. `captured` is in seconds.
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

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(chain(*self.by_source.values())))


@dataclass(frozen=True)
class Scan:
    """`unread` repeats the notes and problems about caption files that could not be used."""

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
    def shots(self) -> dict[str, list[ScannedPhoto]]:
        """The readable photos by file, with a RAW file under its JPEG."""
        shots = {photo.file: [photo] for photo in self.photos if not photo.problem}
        for photo in self.photos:
            if photo.file in shots and photo.twin_of in shots:
                shots[photo.twin_of] += shots.pop(photo.file)
        return shots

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
        """Those whose caption files leave open what a blank means."""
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
        """Someone whose labels could not be read is not told to make some."""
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


_Opened = tuple[ScannedPhoto, Keywords]


def scan_folder(
    stores: Stores,
    folder: Path,
    options: CaptionOptions | None = None,
    progress: Progress | None = None,
    *,
    check_pixels: bool = True,
    only_changed: bool = False,
) -> Scan:
    """Without `check_pixels`, a photo whose header is sound passes even if it is cut short.

    With `only_changed`, a photo or sidecar whose stamp stands is taken as an earlier scan read it.
    """
    progress = progress or Progress()
    progress.stage("Looking for photos")
    listing = list_folder(folder, progress)
    if not listing.photos:
        hint = "Patchword reads JPEG, PNG, TIFF, WebP, AVIF, BMP, GIF, HEIC and camera RAW files."
        cause = next(iter(listing.passed_over), hint)
        raise PatchwordError(f"There are no photos in {folder}. {cause}")
    gathering = Gathering(folder, listing, options or CaptionOptions(), progress)
    photos, embedded = [], {}
    with FileCache(stores.cache, folder, trusted=only_changed) as before:
        gathering.read_files(partial(_open_sidecar, before))
        progress.stage("Reading photos", len(listing.photos), "photos")
        # Headers are parsed in Python, where more threads only get in each other's way.
        threads = _DECODING_THREADS if check_pixels else 1
        open_one = partial(_open, folder, before, check_pixels)
        for photo, keywords in _open_all(open_one, listing.photos, threads, progress):
            photos.append(photo)
            if keywords != Keywords():
                embedded[photo.file] = keywords
    gathering.add_embedded(embedded)

    findings = gathering.findings
    passed_over = findings.passed_over_notes()
    faults = [
        Problem(photo.file, reason)
        for photo in photos
        if (reason := photo.problem or photo.caption_problem)
    ]
    return Scan(
        photos=_with_words(photos, findings),
        sources=tuple(findings.sources),
        notes=(*findings.notes, *passed_over),
        problems=(*listing.problems, *faults, *findings.problems),
        blank_is_empty=bool(options and options.blank_is_empty),
        marks=gathering.marks(embedded),
        shapes=findings.shapes,
        unread=(*(Message(f"{p.file}: ", p.reason) for p in findings.problems), *passed_over),
    )


def _open_all(
    open_one: Callable[[str], _Opened], files: Sequence[str], threads: int, progress: Progress
) -> Iterator[_Opened]:
    def open_batch(start: int) -> list[_Opened]:
        opened = []
        for file in files[start : start + _BATCH]:
            progress.checkpoint()
            opened.append(open_one(file))
        return opened

    pool = ThreadPoolExecutor(threads)
    try:
        for batch in pool.map(open_batch, range(0, len(files), _BATCH)):
            yield from batch
            progress.advance(len(batch))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _open(folder: Path, before: FileCache, check_pixels: bool, file: str) -> _Opened:
    path = folder / file
    try:
        width, height, captured, caption_problem, *lists = before.recall(
            path, partial(_inspect, path, check_pixels)
        )
    except UnreadableFile as error:
        return ScannedPhoto(file, None, None, problem=str(error)), Keywords()
    photo = ScannedPhoto(file, width, height, caption_problem=caption_problem, captured=captured)
    return photo, _keywords(lists)


def _open_sidecar(before: FileCache, path: Path) -> Keywords:
    return _keywords(before.recall(path, lambda: _lists(read_sidecar(path))))


def _inspect(path: Path, check_pixels: bool) -> list[Any]:
    seen, problem = inspect_photo(path, check_pixels), None
    try:
        xmp = xmp_keywords(seen.metadata)
    except UnreadableFile as error:
        xmp, problem = Keywords(), f"Its XMP keywords cannot be read. {error}"
    lists = _lists(with_older_fields(xmp, seen.metadata))
    return [seen.width, seen.height, seen.metadata.captured, problem, *lists]


def _lists(keywords: Keywords) -> list[Any]:
    return [list(values) for values in vars(keywords).values()]


def _keywords(lists: list[Any]) -> Keywords:
    return Keywords(*map(tuple, lists))


def _with_words(photos: Sequence[ScannedPhoto], findings: Findings) -> tuple[ScannedPhoto, ...]:
    shown = common_spellings(
        word for found in findings.words.values() for words in found.values() for word in words
    )
    twins = raw_twins([photo.file for photo in photos])
    described = {*findings.words, *twins, *findings.spoiled, *findings.listed, *findings.origins}

    def spelled(by_source: BySource) -> BySource:
        return {
            kind: tuple(dict.fromkeys(shown[word] for word in words if word in shown))
            for kind, words in by_source.items()
        }

    return tuple(
        replace(
            photo,
            by_source=spelled(findings.words.get(photo.file, {})),
            twin_of=twins.get(photo.file),
            caption_problem=photo.caption_problem or findings.spoiled.get(photo.file),
            blank=photo.file in findings.listed and photo.file not in findings.words,
            stated_empty=photo.file in findings.empty,
            origin=findings.origins.get(photo.file),
        )
        if photo.file in described
        else photo
        for photo in photos
    )
