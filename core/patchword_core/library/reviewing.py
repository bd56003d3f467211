"""Recording decisions: each step is one durable transaction that can be undone."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.naming import Naming
from patchword_core.library.words import read_words, subject
from patchword_core.progress import Progress
from patchword_core.store.catalog import decisions, results
from patchword_core.store.catalog.decisions import (
    Decision,
    DoneEdit,
    Edits,
    EmptyEdit,
    How,
    WordEdit,
)
from patchword_core.store.catalog.words import ChoiceEdit, respell_if_unused
from patchword_core.store.database import Connection, chunks
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.vocabulary.spelling import checked_word, word_key


@dataclass(frozen=True, eq=False)
class Change:
    """One step of review, already saved. It is false if it changed nothing.

    `choices` are the folder's word choices before and after, if it changed those, and `within`
    are its edits to those of subfolders.
    """

    files: tuple[str, ...]
    edits: Edits = field(repr=False)
    choices: tuple[WordChoices, WordChoices] | None = None
    within: Sequence[ChoiceEdit] = ()

    def __bool__(self) -> bool:
        return bool(self.files or self.choices or self.within)


def decide(
    folder: FolderFiles,
    files: Sequence[str],
    accept: Sequence[str],
    reject: Sequence[str],
    clear: Sequence[str],
    how: How,
) -> Change:
    """Accepting "all" also marks the photos as done, so that nothing more is suggested."""
    wanted: dict[str, tuple[str, bool | None]] = {}
    for words, accepted in ((accept, True), (reject, False), (clear, None)):
        for word in map(checked_word, words):
            if wanted.setdefault(word_key(word), (word, accepted))[1] != accepted:
                raise PatchwordError(f"“{word}” is given two different decisions. Choose one.")
    photos = photos_of(folder, files)
    with folder.catalog.writing(durable=True) as db:
        renames = folder.naming(db).renames_for(db, photos)
        edits = Edits(list(word_edits(db, renames, dict(wanted.values()), how)))
        done = decisions.marked_done(db, photos)
        if how == "all":
            edits.done += _done_edits(db, folder.naming(db), photos, done)
        else:
            # Taking a decision back opens the photo to suggestions again.
            cleared = {edit.photo for edit in edits.words if clear and edit.after is None}
            edits.done += [DoneEdit(photo, done[photo], None) for photo in cleared & done.keys()]
        decisions.apply(db, edits)
    return change_of(files, photos, edits)


def decide_page(
    folder: FolderFiles, word: str, accepted: Sequence[str], rejected: Sequence[str]
) -> Change:
    """Where copies of one photo are on both sides, it is accepted."""
    word, files, now = checked_word(word), [*accepted, *rejected], time.time()
    photos, edits = photos_of(folder, files), Edits()
    having = set(photos[: len(accepted)])
    with folder.catalog.writing(durable=True) as db:
        for verdict, some in ((True, having), (False, set(photos) - having)):
            renames = folder.naming(db).renames_for(db, sorted(some))
            edits.words += word_edits(db, renames, {word: verdict}, "bulk", now)
        decisions.apply(db, edits)
    return change_of(files, photos, edits)


def mark_empty(folder: FolderFiles, files: Sequence[str], empty: bool, how: How) -> Change:
    """Marking a photo as empty also rejects the words for what it was said to show."""
    photos, now, edits = photos_of(folder, files), time.time(), Edits()
    headers = dict(zip(photos, map(folder.header, files), strict=True))
    with folder.catalog.writing(durable=True) as db:
        naming, marked = folder.naming(db), decisions.marked_empty(db, photos)
        renames = naming.renames_for(db, photos)
        found = read_words(db, list(headers), list(headers.values()), naming)
        for photo, words in zip(headers, found, strict=True):
            if empty and (had := words.depicted(naming.renames)):
                wanted = dict.fromkeys(had, False)
                edits.words += word_edits(db, {photo: renames[photo]}, wanted, how)
            if empty != (photo in marked):
                edits.empties.append(EmptyEdit(photo, marked.get(photo), now if empty else None))
        decisions.apply(db, edits)
    return change_of(files, photos, edits)


def word_edits(
    db: Connection,
    renames: Mapping[int, Renames],
    wanted: Mapping[str, bool | None],
    how: How,
    now: float | None = None,
) -> Iterator[WordEdit]:
    """From decisions on names to decisions on words, for each photo of `renames`.

    Accepting a name accepts one of its words. Rejecting it rejects them all.
    """
    for name in (name for name, accepted in wanted.items() if accepted):
        respell_if_unused(db, name)
    current, now = decisions.decisions_of(db, list(renames)), now or time.time()
    for photo, its in renames.items():
        for name, accepted in wanted.items():
            words = {word_key(word): word for word in its.words(name)}
            before = {
                k: one for k, one in current[photo].items() if word_key(subject(one, its)) in words
            }
            chosen = [] if accepted is None else list(words)[: 1 if accepted else None]
            after = {key: Decision(words[key], bool(accepted), now, how) for key in chosen}
            standing = {k: d for k, d in before.items() if not its.is_removed(d.word, d.made)}
            if _outcomes(standing) != _outcomes(after):
                for key in before | after:
                    yield WordEdit(photo, key, current[photo].get(key), after.get(key))


def _done_edits(
    db: Connection, naming: Naming, photos: Sequence[int], done: Mapping[int, str]
) -> list[DoneEdit]:
    models = dict.fromkeys(photos, "") | {
        photo: naming.lexicon(db, lexicon).named.id
        for photo, (lexicon, _) in results.shortlists(db, photos).items()
    }
    return [DoneEdit(p, done.get(p), model) for p, model in models.items() if done.get(p) != model]


def _outcomes(decided: Mapping[str, Decision]) -> dict[str, bool]:
    return {key: decision.accepted for key, decision in decided.items()}


def photos_of(folder: FolderFiles, files: Sequence[str]) -> list[int]:
    folder.rows(files)
    photos = []
    found = (one for some in chunks(files) for one in folder.recogniser.known(some, Progress()))
    for file, known in zip(files, found, strict=True):
        try:
            photos.append(known or folder.recogniser.identify(file))
        except UnreadableFile as error:
            raise PatchwordError(f"{file} cannot be reviewed. {error}") from error
    return photos


def change_of(files: Sequence[str], photos: Sequence[int], edits: Edits) -> Change:
    edited = edits.photos()
    return Change(
        tuple(f for f, photo in zip(files, photos, strict=True) if photo in edited), edits
    )
