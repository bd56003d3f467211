"""What a folder's photos are known to show: their captions, and the user's decisions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from patchword_core.folder.captions.scan import Scan
from patchword_core.formats.reading.findings import Origin
from patchword_core.library import Library
from patchword_core.library.words import NO_RECORD, PhotoRecord
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.progress import Progress
from patchword_core.store.catalog.training_folders import Guesses
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import NO_RENAMES, Renames
from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True, slots=True)
class Example:
    """One photo to learn from: its `record` in the library, before any renames.

    A `complete` example lacks every word that it does not list; any other leaves them open.
    An `exhaustive` one was searched for every word, where a caption may leave some out.
    `renames` are its own folder's. `outlines` are the user's, and each of `outline_files` reads
    more from a file. It `stands_for` this many photos, if it is of a sample.
    """

    folder: Path
    file: str
    record: PhotoRecord = NO_RECORD
    outlines: tuple[Outline, ...] = ()
    complete: bool = True
    model_labelled: bool = False
    outline_files: tuple[Callable[[], list[Outline]], ...] = ()
    captured: float | None = None
    origin: Origin | None = None
    renames: Renames = field(default=NO_RENAMES, compare=False)
    stands_for: float = 1.0
    exhaustive: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        settled = self.record.settled(NO_RENAMES).values()
        return tuple(one.word for one in settled if one.accepted)

    @property
    def spellings(self) -> tuple[str, ...]:
        """Every word that its caption, decisions and outlines refer to."""
        decided = (one.word for one in self.record.decisions)
        return (*self.record.caption, *decided, *(one.word for one in self.outlines if one.word))

    @property
    def is_empty(self) -> bool:
        return self.record.is_empty(self.renames)

    @property
    def has_words_to_teach(self) -> bool:
        """Whether it has more than outlines of the background, denials and answers."""
        return bool(self.complete or self.record.caption or self.record.decisions)

    @property
    def may_leave_out(self) -> bool:
        """Whether its absences rest on nothing but the silence of a person's caption."""
        is_captioned = self.complete and bool(self.record.caption) and not self.model_labelled
        return is_captioned and not self.exhaustive and not self.is_empty

    @property
    def is_outlined(self) -> bool:
        return bool(self.outlines or self.outline_files)

    @property
    def is_only_bulk_reviewed(self) -> bool:
        """Whether all that is known of it was decided for many photos at a time."""
        has_more = self.complete or self.record.caption or self.is_outlined
        return not has_more and all(one.how != "single" for one in self.record.decisions)

    def every_outline(self) -> list[Outline]:
        """The files' outlines and then the user's. Raises `UnreadableFile`."""
        return [*(each for read in self.outline_files for each in read()), *self.outlines]

    def as_checked(self) -> "Example":
        """The example without the words accepted many at a time, and so perhaps unseen."""
        checked = (one for one in self.record.decisions if not one.accepted or one.how == "single")
        return replace(self, record=self.record._replace(decisions=tuple(checked)))


def read_examples(library: Library, scan: Scan, guesses: Guesses) -> list[Example]:
    """The scan's readable photos of which anything is known. A caption wins over guesses."""
    examples, renames = [], Renames.of(library.word_choices())
    spot_checked = cache(library.spot_checked)
    for file, header, record, outlines in library.records():
        if file not in scan.shots:
            continue
        # A word that was accepted and then written out says nothing of the words left open.
        accepted = {word_key(one.word) for one in record.decisions if one.accepted}
        caption = _without(record.caption, accepted.intersection(header.written))
        is_empty = record.is_empty(renames)
        guessed = () if caption or is_empty else tuple(guesses.get(file, ()))
        complete = bool(_without(caption, header.partial) or guessed or is_empty or record.blank)
        is_finished = any(one.kind == "rest" for one in outlines)
        searched = is_finished or (bool(record.decisions) and file in spot_checked())
        # Keywords beside a label file may speak of things that it has no class for.
        is_labelled = file in scan.shapes and len(scan.shots[file][0].by_source) <= 1
        if complete or caption or record.decisions or outlines:
            examples.append(
                Example(
                    library.folder,
                    file,
                    record._replace(caption=caption or guessed),
                    tuple(outlines),
                    complete=complete or (searched and bool(caption or accepted)),
                    model_labelled=bool(_without(guessed, (one.word for one in record.decisions))),
                    captured=header.captured,
                    origin=header.origin,
                    renames=renames,
                    exhaustive=searched or is_labelled,
                )
            )
    return examples


def read_guesses(stores: Stores, folder: Path, progress: Progress) -> Guesses:
    """The suggestions that await review, as the user sees them, but as words and not as names."""
    library, guesses = Library(stores, folder), {}
    known = zip(library.files, library.recognise(progress), strict=True)
    for view in library.views([file for file, photo in known if photo]):
        progress.checkpoint()
        if suggested := [one.word for one in view.words if one.state == "suggested"]:
            guesses[view.file] = list(map(view.renames.word, suggested))
    return guesses


def _without(words: Sequence[str], unwanted: Iterable[str]) -> tuple[str, ...]:
    keys = set(map(word_key, unwanted))
    return tuple(word for word in words if word_key(word) not in keys)
