"""The list of label formats, and the reading of a folder's files with them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.formats.camtrap_dp import CamtrapDp
from patchword_core.formats.coco import Coco
from patchword_core.formats.coralnet import CoralNet
from patchword_core.formats.cvat import Cvat
from patchword_core.formats.detections import Detections
from patchword_core.formats.exiftool_output import ExifToolListing
from patchword_core.formats.exported_text import ExportedText
from patchword_core.formats.label_studio import LabelStudio
from patchword_core.formats.labelme import Labelme
from patchword_core.formats.omeka import Omeka
from patchword_core.formats.reading.findings import Origin
from patchword_core.formats.reading.label_file import LabelFile, refusing_faults
from patchword_core.formats.reading.names import Matches
from patchword_core.formats.reading.reader import (
    Entry,
    PassedOver,
    Reader,
    Reading,
    upright,
    words_among,
)
from patchword_core.formats.tables.boxes import BoxTable
from patchword_core.formats.tables.layout import none_in_folder
from patchword_core.formats.takeout import Takeout
from patchword_core.formats.text.wording import Caption, to_words
from patchword_core.formats.tropy import Tropy
from patchword_core.formats.voc import PascalVoc
from patchword_core.formats.yolo import Yolo
from patchword_core.images.formats import suffix_of
from patchword_core.limits import check_objects
from patchword_core.phrasing import counted
from patchword_core.vocabulary.spelling import cleaned

# The first that recognises a file takes it. COCO is last, since it looks beyond a file's start.
READERS: tuple[type[Reader], ...] = (
    ExportedText, Yolo, PascalVoc, Cvat, Labelme, Detections, LabelStudio, CamtrapDp, CoralNet,
    Takeout, ExifToolListing, Tropy, Omeka, BoxTable, Coco,
)  # fmt: skip
_HOLDS_GUESSES = "It is an export with unreviewed suggestions, which were left out."
_SUFFIXES = frozenset(suffix for reader in READERS for suffix in reader.suffixes)


def read_known_files(reading: Reading, *, are_named: bool = False) -> Reading:
    """Read the folder's label files. Returns `reading` with only the files that no reader knew."""
    by_reader = [_ReaderResults(reader(reading)) for reader in READERS]
    names = [name for name in reading.listing.others if suffix_of(name) in _SUFFIXES]
    if names:
        reading.progress.stage("Reading label files", len(names))
    known = set()
    for name in names:
        file = LabelFile(reading.folder / name, name, reading.options, are_named)
        if results := _results_for(file, by_reader, reading):
            known.add(name)
            if are_named or results.reader.is_wanted(file):
                results.try_to_read(file)
        reading.progress.advance()
    for results in by_reader:
        results.finish()
    others = [name for name in reading.listing.others if name not in known]
    return replace(reading, listing=replace(reading.listing, others=others))


def read_known_file(path: Path, name: str, reading: Reading) -> bool:
    """Read a file that the user named, and return whether a reader knew its format."""
    reading = replace(reading, listing=replace(reading.listing, others=[name]))
    file = LabelFile(path, name, reading.options, is_named=True)
    results = _results_for(file, [_ReaderResults(reader(reading)) for reader in READERS], reading)
    if results:
        results.read(file)
        if results.unmatched.missing and not results.words:
            raise UnreadableFile(none_in_folder(results.unmatched.missing))
        results.finish()
    return results is not None


def _results_for(
    file: LabelFile, by_reader: Sequence["_ReaderResults"], reading: Reading
) -> "_ReaderResults | None":
    suffix = suffix_of(file.name)
    try:
        fitting = (one for one in by_reader if suffix in one.reader.suffixes)
        return next((one for one in fitting if one.reader.recognises(file)), None)
    # Whoever tries the file next reports the fault, if it lasts.
    except UnreadableFile as error:
        reading.findings.note_if_locked(file.name, error)
    except (OSError, MemoryError):
        reading.findings.locked.add(file.name)
    return None


class _ReaderResults:
    """All that one reader found, gathered so that a thousand files make one source and one note."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self._reading, self._findings = reader, reader.reading, reader.reading.findings
        self.unmatched = Matches()
        self._files: list[str] = []
        self._silent: list[str] = []
        self._unmatched_files: list[str] = []
        self._doubts: list[tuple[str, str]] = []
        self._guessing: list[tuple[str, str]] = []
        self.words: defaultdict[str, list[str]] = defaultdict(list)
        self._lists: defaultdict[str, list[Caption]] = defaultdict(list)
        self._sentences: list[Caption] = []
        self._descriptions: list[Caption] = []

    def try_to_read(self, file: LabelFile) -> None:
        try:
            self.read(file)
        except PassedOver as error:
            self._findings.pass_over(file.name, error)
        except UnreadableFile as error:
            self._findings.fail(file.name, error, self.reader.photos_beside(file))

    def read(self, file: LabelFile) -> None:
        file.limit = self.reader.limit
        with refusing_faults(self.reader.name):
            entries = list(self.reader.read(file))
        check_objects(max((len(entry.words) for entry in entries if entry.shapes), default=0))
        if any(entry.is_partial for entry in entries):
            self._guessing.append((file.name, _HOLDS_GUESSES))
        for photo, entry in self._matched(entries, file):
            self._take(photo, entry, file)
        (self._files if any(map(_says_something, entries)) else self._silent).append(file.name)
        if file.doubt:
            self._doubts.append((file.name, file.doubt))

    def _matched(self, entries: list[Entry], file: LabelFile) -> Iterator[tuple[str, Entry]]:
        yield from ((photo, entry) for entry in entries for photo in entry.photos)
        named = [entry for entry in entries if not entry.photos and entry.names]
        names = list(self._best_names(named, file.base))
        matches, told = self._reading.names.match(names, file.base), set()
        for name, entry in zip(names, named, strict=True):
            if name in matches.photos:
                yield matches.photos[name], entry
            elif _says_something(entry):
                told.add(name)
        self.unmatched.missing += filter(told.__contains__, matches.missing)
        self.unmatched.ambiguous += filter(told.__contains__, matches.ambiguous)
        if told:
            self._unmatched_files.append(file.name)

    def _best_names(self, entries: list[Entry], base: str) -> Iterable[str]:
        """The name to find each entry's photo by. A vaguer one serves if no other entry has it."""
        distinct = {tuple(entry.names) for entry in entries}
        uses = Counter(name for names in distinct for name in set(names))
        find = self._reading.names.candidates
        for entry in entries:
            first, *others = entry.names
            usable = (first, *(name for name in others if uses[name] == 1))
            sure = next((name for name in usable if len(find(name, base)) == 1), None)
            yield sure or next((name for name in usable if find(name, base)), first)

    def _take(self, photo: str, entry: Entry, file: LabelFile) -> None:
        labels = list(filter(None, map(cleaned, entry.words)))
        self.words[photo] += words_among(labels) if entry.shapes else labels
        if entry.is_partial:
            self._findings.partial.add(photo)
        for heading, text in (entry.lists or {}).items():
            self._lists[heading].append((photo, text))
        self._sentences += ((photo, text) for text in entry.sentences)
        if entry.description:
            self._descriptions.append((photo, entry.description))
        if entry.blank != "unknown":
            self._findings.listed.add(photo)
        if entry.blank == "empty":
            self._findings.empty.add(photo)
        if entry.shapes:
            path = self._reading.folder / photo
            self._findings.outline(photo, upright(entry.shapes, path, self.reader.ignores_turns))
        counts = tuple(entry.counts.items()) if entry.counts else ()
        origin = Origin(entry.site, entry.event, entry.deployment or entry.site, entry.time, counts)
        self._findings.place(photo, origin, file.name)

    def finish(self) -> None:
        reader, words = self.reader, self.words
        if len(self._files) == 1:
            label = f"{self._files[0]} ({reader.name})"
        else:
            label = counted(len(self._files), f"{reader.name} file")
        for captions in self._lists.values():
            for photo, more in to_words(captions, "keywords", self._reading, label)[0].items():
                words[photo] += more
        if self._sentences:
            described, style = to_words(self._sentences, "sentences", self._reading, label)
            self._findings.add(reader.kind, f"{label}, captions as {style}", described)
        prose = [(photo, text) for photo, text in self._descriptions if not words[photo]]
        if reader.kind in ("sidecars", "descriptions"):
            self._findings.descriptions[f"descriptions in {label}"] = prose
        elif prose:
            words |= to_words(prose, "description", self._reading, label)[0]
        self._findings.add(reader.kind, label, words)
        for file in () if self._files or self._guessing else self._silent:
            self._findings.pass_over(file, f"No {reader.name} file here gives a photo any words.")
        if self._unmatched_files:
            first, *more = self._unmatched_files
            subject = f"It and {counted(len(more), 'more file')} have" if more else "It has"
            self.unmatched.report(first, self._findings, subject)
        self._findings.note_alike(self._doubts)
        self._findings.note_alike(self._guessing)


def _says_something(entry: Entry) -> bool:
    said = entry.words or entry.lists or entry.sentences or entry.description
    return bool((said or entry.blank == "empty") and (entry.names or entry.photos))
