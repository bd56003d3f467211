"""Recording decisions and changes of words. Each step is one durable transaction, with an undo."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.naming import NamedLexicon, Naming
from patchword_core.library.words import ReviewedWord, depicted, read_records
from patchword_core.limits import MAX_INDIVIDUALS
from patchword_core.progress import Progress
from patchword_core.store.catalog import decisions, results
from patchword_core.store.catalog.collections import next_step
from patchword_core.store.catalog.decisions import (
    Decision,
    DoneEdit,
    Edits,
    EmptyEdit,
    How,
    WordEdit,
    individuals_in,
)
from patchword_core.store.catalog.outlines import put_outline
from patchword_core.store.catalog.photos import touch_files
from patchword_core.store.catalog.words import (
    ChoiceEdit,
    add_removals,
    applied_below,
    choice_edits,
    decided_words,
    edit_choices,
    note_applied_removals,
    note_synced_removals,
    removals_of,
    respell_if_unused,
)
from patchword_core.store.database import Connection, chunks
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.rewording import Rewording
from patchword_core.vocabulary.spelling import checked_word, word_key

# A decision on more photos than this is taken to be made without a look at each.
_MOST_IN_VIEW = 200


@dataclass(frozen=True, eq=False)
class Change:
    """One step of review, already saved. It is false if it changed nothing."""

    files: tuple[str, ...]
    edits: Edits = field(repr=False)
    choices: Sequence[ChoiceEdit] = ()

    def __bool__(self) -> bool:
        return bool(self.files or self.choices)


def decide(
    folder: FolderFiles,
    files: Sequence[str],
    accept: Sequence[str],
    reject: Sequence[str],
    clear: Sequence[str],
    how: How,
    individuals: int | None = None,
) -> Change:
    """Accept, reject and clear words by name. Accepting "all" also marks the photos as done."""
    if not 0 <= (individuals or 0) <= MAX_INDIVIDUALS:
        raise PatchwordError(f"A count can be at most {MAX_INDIVIDUALS:,}, and cannot be negative.")
    wanted: dict[str, tuple[str, bool | None]] = {}
    for words, accepted in ((accept, True), (reject, False), (clear, None)):
        for word in map(checked_word, words):
            if wanted.setdefault(word_key(word), (word, accepted))[1] != accepted:
                raise PatchwordError(f"“{word}” is given two different decisions. Choose one.")
    photos = photos_of(folder, files)
    with folder.catalog.writing(durable=True) as db:
        renames = folder.naming(db).renames_for(db, photos)
        edits = Edits(list(word_edits(db, renames, dict(wanted.values()), how, None, individuals)))
        done = decisions.marked_done(db, photos)
        if how == "all":
            edits.done += _done_edits(db, folder.naming(db), photos, done)
        else:
            # Taking a decision back opens the photo to suggestions again.
            cleared = {edit.photo for edit in edits.words if clear and edit.after is None}
            edits.done += [DoneEdit(photo, done[photo], None) for photo in cleared & done.keys()]
        decisions.apply(db, edits)
    return change_of(files, photos, edits)


def decide_words(
    folder: FolderFiles,
    accepted: Mapping[str, Sequence[str]],
    rejected: Mapping[str, Sequence[str]],
    how: How,
) -> Change:
    """Accept each word for some files and reject it for others, as one step."""
    files = list(dict.fromkeys(chain(*accepted.values(), *rejected.values())))
    photos, edits = photos_of(folder, files), Edits()
    numbers = dict(zip(files, photos, strict=True))
    with folder.catalog.writing(durable=True) as db:
        renames, step = folder.naming(db).renames_for(db, photos), next_step(db)
        for verdict, by_word in ((True, accepted), (False, rejected)):
            for word, some in by_word.items():
                own = {numbers[file]: renames[numbers[file]] for file in some}
                edits.words += word_edits(db, own, {checked_word(word): verdict}, how, step)
        decisions.apply(db, edits)
    return change_of(files, photos, edits)


def mark_empty(folder: FolderFiles, files: Sequence[str], empty: bool, how: How) -> Change:
    """Mark photos as empty, which rejects the words for what they were said to show, or unmark."""
    photos, edits = photos_of(folder, files), Edits()
    headers = dict(zip(photos, map(folder.header, files), strict=True))
    with folder.catalog.writing(durable=True) as db:
        naming, step = folder.naming(db), next_step(db)
        renames = naming.renames_for(db, photos)
        records = read_records(db, list(headers), list(headers.values()), naming)
        for photo, record in zip(headers, records, strict=True):
            its = renames[photo]
            if empty and (had := depicted(record.settled(its), its)):
                edits.words += word_edits(db, {photo: its}, dict.fromkeys(had, False), how, step)
            if empty != (record.emptied is not None):
                edits.empties.append(EmptyEdit(photo, record.emptied, step if empty else None))
        decisions.apply(db, edits)
    return change_of(files, photos, edits)


def give_species(
    folder: FolderFiles,
    wanted: Mapping[str, Sequence[str]],
    shown: Sequence[Sequence[ReviewedWord]],
) -> Change:
    """Give each file just these subjects, as one step. One that gets none is marked as empty.

    `shown` are the files' words now. A lone word takes over the number of a lone one it replaces.
    """
    photos, edits = photos_of(folder, list(wanted)), Edits()
    how: How = "single" if len(photos) == 1 else "bulk"
    with folder.catalog.writing(durable=True) as db:
        naming, step = folder.naming(db), next_step(db)
        renames, decided = naming.renames_for(db, photos), decisions.decisions_of(db, photos)
        emptied, worded = decisions.marked_empty(db, photos), []
        for photo, words, before in zip(photos, wanted.values(), shown, strict=True):
            its, keys = renames[photo], set(map(word_key, words))
            wrong = [
                one.word
                for one in before
                if its.suggests(one.word)
                and word_key(one.word) not in keys
                # The mark alone takes an empty photo's suggestions away, and is easier taken back.
                and (words or one.state == "accepted")
            ]
            counted = {
                word_key(its.name(one.word)): one
                for one in decided[photo].values()
                if one.individuals
            }
            is_swap = len(words) == len(counted) == 1 and counted.keys() <= set(
                map(word_key, wrong)
            )
            number = individuals_in(counted.values()) if is_swap else None
            verdicts = dict.fromkeys(wrong, False) | dict.fromkeys(map(checked_word, words), True)
            edits.words += word_edits(db, {photo: its}, verdicts, how, step, number)
            if words:
                worded.append(photo)
            if bool(words) == (photo in emptied):
                edits.empties.append(EmptyEdit(photo, emptied.get(photo), None if words else step))
        edits.done += _done_edits(db, naming, worded, decisions.marked_done(db, worded))
        decisions.apply(db, edits)
    return change_of(list(wanted), photos, edits)


def reword(
    folder: FolderFiles,
    table: WordTable,
    lexicon: NamedLexicon | None,
    change: Callable[[Rewording], object],
) -> Change:
    """Save all of a change of words, or nothing if it raises. `lexicon` is the latest run's."""
    with folder.catalog.writing(durable=True) as db:
        naming, place = folder.naming(db), folder.place(db)
        renames = lexicon.renames if lexicon else naming.renames
        decided = decided_words(db, place.collection)
        used = (*decided, *folder.headers.words, *(lexicon.originals if lexicon else ()))
        shown = [word for word in used if word_key(renames.name(word)) in table.numbers]
        # The names that only older models' predictions have.
        named = {word_key(renames.name(word)) for word in shown}
        shown += [renames.word(n) for n in table.spellings.values() if word_key(n) not in named]
        trained_with = lexicon.trained_with if lexicon else {}
        rewording = Rewording(naming.choices, shown, trained_with, next_step(db))
        change(rewording)
        edit_choices(db, edits := choice_edits(db, place, rewording.choices))
    return Change((), Edits(), edits)


def apply_removals(folder: FolderFiles, opened: Callable[[str], FolderFiles]) -> None:
    """Record which captions each new removal has met, so that it spares those that come later.

    `opened` gives a subfolder with the captions that it has when it is opened by itself.
    """
    with folder.catalog.reading() as db:
        naming, place = folder.naming(db), folder.place(db)
        removed = naming.choices.removed.items()
        steps = {word_key(word): step for word, step in removed if step not in naming.applied}
        applied = {step: applied_below(db, place, step) for step in steps.values()}
    spelled = {w: steps[word_key(w)] for w in folder.headers.words if word_key(w) in steps}
    met, gained = defaultdict(list), []
    for rows in chunks(range(len(folder.files)) if spelled else ()):
        for row, header in zip(rows, folder.headers.at(list(rows)), strict=True):
            file, photo = folder.files[row], int(folder.photos[row])
            for word in (word for word in header.caption if word in spelled and photo):
                below = (one for one in applied[spelled[word]] if file.startswith(one))
                # A subfolder that has applied the removal did not see the tables above it.
                if (sub := next(below, None)) and _has_word(opened(sub), file[len(sub) :], word):
                    gained.append(photo)
                else:
                    met[spelled[word]].append(photo)
    with folder.catalog.writing(durable=True) as db:
        for step, photos in met.items():
            add_removals(db, step, photos)
        touch_files(db, gained)
        # A caption that could not be read just now may have the word too.
        if folder.headers.is_complete:
            note_applied_removals(db, folder.place(db), steps.values())


def note_synced(folder: FolderFiles) -> None:
    """Record the removed words that have left their photos' captions."""
    with folder.catalog.writing(durable=True) as db:
        # A subfolder does not see the tables above it.
        if folder.place(db).subfolder or not folder.headers.is_complete:
            return
        naming = folder.naming(db)
        for rows in map(list, chunks(range(len(folder.files)))):
            photos = folder.photos[rows].tolist()
            met = removals_of(db, photos)
            gone = [
                (photo, step)
                for photo, header in zip(photos, folder.headers.at(rows), strict=True)
                for step in met[photo].intersection(naming.applied)
                if step not in map(naming.renames.removal, header.caption)
            ]
            note_synced_removals(db, gone)


def replay(folder: FolderFiles, change: Change, *, backwards: bool) -> None:
    """Undo or redo any step. What has been decided or chosen in the meantime stands."""
    with folder.catalog.writing(durable=True) as db:
        decisions.apply(db, change.edits.reversed() if backwards else change.edits)
        edit_choices(
            db, [one.reversed() for one in change.choices[::-1]] if backwards else change.choices
        )


def take_over(
    folder: FolderFiles, files: Mapping[int, str], edits: Edits, choices: Sequence[ChoiceEdit]
) -> Change:
    """Save somebody's edits to the photos of `files`, and to the word choices, as one step."""
    with folder.catalog.writing(durable=True) as db:
        # The other computer's clock may be ahead, and what is done here next must still come later.
        steps = [edit.after.made for edit in edits.words if edit.after]
        steps += [edit.after.made for edit in edits.outlines if edit.after]
        steps += [edit.after.removed or 0 for edit in choices if edit.after]
        next_step(db, max(steps, default=0))
        edit_choices(db, choices)
        edits.outlines = [
            edit._replace(after=edit.after and put_outline(db, edit.photo, edit.after))
            for edit in edits.outlines
        ]
        decisions.apply(db, edits)
    return Change(tuple(files[photo] for photo in sorted(edits.photos())), edits, choices)


def word_edits(
    db: Connection,
    renames: Mapping[int, Renames],
    wanted: Mapping[str, bool | None],
    how: How,
    step: float | None = None,
    individuals: int | None = None,
) -> Iterator[WordEdit]:
    """The edits that carry out decisions on names, for each photo of `renames`.

    Accepting a name accepts one of its words. Rejecting it rejects them all. Given a number of
    `individuals`, the accepted names get that number, or lose theirs if it is 0.
    """
    for name in (name for name, accepted in wanted.items() if accepted):
        respell_if_unused(db, name)
    current, step = decisions.decisions_of(db, list(renames)), step or next_step(db)
    if how == "bulk" and len(renames) > _MOST_IN_VIEW:
        how = "unseen"

    # Most photos of a large selection are alike in both.
    @cache
    def edits_of(
        its: Renames, decided: tuple[tuple[str, Decision], ...]
    ) -> list[tuple[str, Decision | None, Decision | None]]:
        edits = []
        for name, accepted in wanted.items():
            words = {word_key(word): word for word in its.words(name)}
            before = {key: one for key, one in decided if key in words}
            chosen = [] if accepted is None else list(words)[: 1 if accepted else None]
            said = bool(accepted), step, how, individuals if accepted and individuals else None
            after = {key: Decision(words[key], *said) for key in chosen}
            standing = {k: d for k, d in before.items() if not its.is_removed(d.word, d.made)}
            is_recounted = accepted and individuals not in (None, individuals_in(standing.values()))
            if is_recounted or _outcomes(standing) != _outcomes(after):
                edits += [(key, before.get(key), after.get(key)) for key in before | after]
        return edits

    for photo, its in renames.items():
        for edit in edits_of(its, tuple(current[photo].items()) if photo in current else ()):
            yield WordEdit(photo, *edit)


def _done_edits(
    db: Connection, naming: Naming, photos: Sequence[int], done: Mapping[int, str]
) -> list[DoneEdit]:
    keys = results.lexicon_keys(db, photos).items()
    models = dict.fromkeys(photos, "") | {p: naming.lexicon(db, key).named.id for p, key in keys}
    return [DoneEdit(p, done.get(p), model) for p, model in models.items() if done.get(p) != model]


def _has_word(folder: FolderFiles, file: str, word: str) -> bool:
    return file in folder and word in folder.header(file).caption


def _outcomes(decided: Mapping[str, Decision]) -> dict[str, bool]:
    return {key: decision.accepted for key, decision in decided.items()}


def photos_of(folder: FolderFiles, files: Sequence[str]) -> list[int]:
    """The files' photos. Each file is looked at again, unless there are too many to be in view."""
    rows = folder.rows(files)
    if len(rows) > _MOST_IN_VIEW and folder.is_recognised:
        folder.catch_up()
        if folder.images[rows].all():
            return list(folder.photos[rows].tolist())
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
