"""What a folder's photos are known to show: their captions, and the user's decisions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from patchword_core.folder.captions.scan import Scan
from patchword_core.folder.captions.written_words import WrittenWords, read_written_words
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats.reading.findings import Origin
from patchword_core.library import Library
from patchword_core.library.words import settle
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.progress import Progress
from patchword_core.store.catalog.decisions import Decision, decisions_of, marked_empty
from patchword_core.store.catalog.outlines import outlines_of
from patchword_core.store.catalog.training_folders import Guesses
from patchword_core.store.catalog.words import word_choices
from patchword_core.store.settings import folder_keys
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import NO_RENAMES, Renames
from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True, slots=True)
class Example:
    """One photo to learn from, before any renames.

    A `complete` example lacks every word that it does not list; any other leaves them open. A
    `blank` one has a caption that says it shows nothing, and the user said so of a `marked` one.
    `outlines` are the user's, and each of `outline_files` reads more from a file.
    """

    folder: Path
    file: str
    caption: tuple[str, ...]
    decisions: tuple[Decision, ...] = ()
    outlines: tuple[Outline, ...] = ()
    complete: bool = True
    model_labelled: bool = False
    blank: bool = False
    marked: bool = False
    outline_files: tuple[Callable[[], list[Outline]], ...] = ()
    captured: float | None = None
    origin: Origin | None = None

    @property
    def words(self) -> tuple[str, ...]:
        settled = settle(self.caption, self.decisions, NO_RENAMES).values()
        return tuple(one.word for one in settled if one.accepted)

    @property
    def is_empty(self) -> bool:
        return (self.blank or self.marked) and not self.words

    @property
    def has_words_to_teach(self) -> bool:
        """Otherwise it has only outlines of the background, denials or answers."""
        return bool(self.complete or self.caption or self.decisions)

    @property
    def is_outlined(self) -> bool:
        return bool(self.outlines or self.outline_files)

    def every_outline(self) -> list[Outline]:
        """The files' and then the user's. Raises `UnreadableFile`."""
        return [*(each for read in self.outline_files for each in read()), *self.outlines]

    def as_checked(self) -> "Example":
        """Without the words that were accepted many at a time, and so perhaps unseen."""
        checked = (one for one in self.decisions if not one.accepted or one.how == "single")
        return replace(self, decisions=tuple(checked))


def read_examples(
    stores: Stores, folder: Path, scan: Scan, guesses: Guesses, progress: Progress
) -> list[Example]:
    """A caption wins over guesses. A RAW+JPEG pair is one example."""
    captions = _captions(stores, folder, scan, progress)
    photos = _known_photos(stores, folder, scan, progress)
    with stores.catalog.reading() as db:
        numbers = list(set(photos.values()))
        decisions, outlines = decisions_of(db, numbers), outlines_of(db, numbers)
        marks = marked_empty(db, numbers)
        renames = Renames.of(word_choices(db, folder_keys(folder)))
    examples, empty = [], set(scan.empty)
    for file, shot in scan.shots.items():
        numbers = [photos[one.file] for one in shot if one.file in photos]
        decided = tuple(one for photo in numbers for one in decisions.get(photo, {}).values())
        caption, written = captions.get(file, ((), WrittenWords()))
        if is_marked := any(photo in marks for photo in numbers):
            # An empty photo keeps the words that are never suggested, and those are not learned.
            caption = tuple(word for word in caption if renames.suggests(renames.name(word)))
            decided = tuple(one for one in decided if renames.suggests(renames.name(one.word)))
        # A word that was accepted and then written out says nothing of the words left open.
        accepted = {word_key(decision.word) for decision in decided if decision.accepted}
        caption = _without(caption, written.words & accepted)
        marked = is_marked and not accepted
        guessed = () if caption or marked or file in empty else tuple(guesses.get(file, ()))
        partial = (written.stands_for.get(key, key) for key in written.partial)
        complete = bool(_without(caption, partial) or guessed or marked or file in empty)
        if complete or caption or decided or any(photo in outlines for photo in numbers):
            examples.append(
                Example(
                    folder,
                    file,
                    caption or guessed,
                    decided,
                    tuple(each for photo in numbers for each in outlines.get(photo, ())),
                    complete=complete,
                    blank=file in empty,
                    marked=marked,
                    captured=shot[0].captured,
                    origin=shot[0].origin,
                    model_labelled=bool(_without(guessed, (one.word for one in decided))),
                )
            )
    return examples


def read_guesses(stores: Stores, folder: Path, scan: Scan, progress: Progress) -> Guesses:
    """The suggestions that await review, as the user sees them, but as words and not as names."""
    library, guesses = Library(stores, folder), {}
    for view in library.views(list(_known_photos(stores, folder, scan, progress))):
        progress.checkpoint()
        if suggested := [one.word for one in view.words if one.state == "suggested"]:
            guesses[view.file] = list(map(view.renames.word, suggested))
    return guesses


def read_captions(
    stores: Stores, folder: Path, scan: Scan, progress: Progress
) -> dict[str, tuple[str, ...]]:
    """The scan's captions, less the unreviewed suggestions that Patchword itself wrote."""
    captions = _captions(stores, folder, scan, progress).items()
    return {file: words for file, (words, _) in captions if words}


def _known_photos(stores: Stores, folder: Path, scan: Scan, progress: Progress) -> dict[str, int]:
    files = [photo.file for photo in scan.photos]
    known = Recogniser(stores.catalog, folder).recognise(files, progress)
    return {file: photo for file, photo in zip(files, known, strict=True) if photo}


def _captions(
    stores: Stores, folder: Path, scan: Scan, progress: Progress
) -> dict[str, tuple[tuple[str, ...], WrittenWords]]:
    """Each captioned photo's own words, and what Patchword wrote out."""
    by_file = {photo.file: photo.by_source for photo in scan.photos if photo.by_source}
    found, captions = read_written_words(stores, folder, by_file, scan.marks, progress), {}
    for file in scan.captioned:
        files = [photo.file for photo in scan.shots[file] if photo.by_source]
        # A RAW+JPEG pair may share its sidecar.
        shared = WrittenWords()
        for one in files:
            shared.add(found[one].words, found[one].guesses)
            shared.partial.update(found[one].partial)
            shared.stands_for.update(found[one].stands_for)
        words = (
            replace(shared, exports=found[one].exports).without_guesses(by_file[one])
            for one in files
        )
        captions[file] = tuple(dict.fromkeys(chain(*words))), shared
    return captions


def _without(words: Sequence[str], unwanted: Iterable[str]) -> tuple[str, ...]:
    keys = set(map(word_key, unwanted))
    return tuple(word for word in words if word_key(word) not in keys)
