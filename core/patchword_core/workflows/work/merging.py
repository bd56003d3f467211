"""Joining somebody's work with the work that is here. Where they disagree, one side is kept."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.library.words import PhotoRecord
from patchword_core.outlines.geometry.outline import Area, Outline, shape_key
from patchword_core.outlines.label_files import deleted_shapes
from patchword_core.records import Problem
from patchword_core.store.catalog import decisions
from patchword_core.store.catalog.collections import Place
from patchword_core.store.catalog.decisions import (
    Decision,
    DoneEdit,
    Edits,
    EmptyEdit,
    OutlineEdit,
    WordEdit,
)
from patchword_core.store.catalog.outline_files import outline_files_of
from patchword_core.store.catalog.outlines import outlines_of
from patchword_core.store.catalog.words import ChoiceEdit, stored_choices
from patchword_core.store.database import Connection
from patchword_core.vocabulary.renames import Renames, WordChoice, WordChoices
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.work.work_file import PhotoWork

_GRID = (256, 256)
# Neighbours share an edge. Outlines that share more of the smaller one are of the same thing.
_SAME_THING = 0.25
_SUBFOLDER_CONFLICT = "It is changed in one way here, and in another in the file."


class Merge:
    """Collects the edits and the conflicts. With `overwrite`, the file's side wins those.

    `found` has each photo's file and work. `others` are the rest of the folder's photos.
    `unread_shapes` are the deleted shapes of label files that are still to be read here.
    """

    def __init__(
        self,
        db: Connection,
        found: Mapping[int, tuple[str, PhotoWork[Outline]]],
        others: Iterable[int],
        *,
        overwrite: bool,
    ) -> None:
        self._found, self._overwrite = found, overwrite
        photos = list(found)
        self._decided = decisions.decisions_of(db, list({*photos, *others}))
        self._outlines = outlines_of(db, photos)
        self._outline_files = outline_files_of(db, photos)
        self._empty = decisions.marked_empty(db, photos)
        self._done = decisions.marked_done(db, photos)
        self.edits = Edits()
        self.unread_shapes: dict[int, frozenset[str]] = {}
        self.conflicts: list[Problem] = []

    def choices(self, ours: WordChoices, theirs: WordChoices) -> WordChoices:
        here, taken = ours.by_word(), []
        accepted = self._accepted_only_here(self._decided) if theirs.removed else {}
        for key, choice in theirs.by_word().items():
            own = here.get(key, WordChoice(choice.word))
            joined = WordChoice(
                own.word,
                choice.name or own.name,
                choice.left_out or own.left_out,
                own.removed or choice.removed,
                choice.never_suggested or own.never_suggested,
                choice.kind or own.kind,
                own.judged or choice.judged,
            )
            subject = f"“{choice.word}”"
            if own.name not in (None, joined.name) and not self.wins(
                subject, f"It is called “{own.name}” here, and “{choice.name}” in the file."
            ):
                joined = joined._replace(name=own.name)
            if own.kind not in (None, joined.kind) and not self.wins(
                subject, f"Its kind is “{own.kind}” here, and “{choice.kind}” in the file."
            ):
                joined = joined._replace(kind=own.kind)
            if own.removed is None and not self._may_remove(subject, choice, accepted):
                joined = joined._replace(removed=None)
            taken.append(joined)
        return self._with_removals_settled(ours.changed(taken), theirs)

    def subfolder_choices(
        self,
        db: Connection,
        place: Place,
        top: WordChoices,
        theirs: Sequence[WordChoice],
        photos: Iterable[int],
    ) -> Iterator[ChoiceEdit]:
        """The edits that give a subfolder, which has `photos`, its own choices from the file."""
        stored, above = stored_choices(db, place), top.by_word()
        accepted = self._accepted_only_here(photos) if any(one.removed for one in theirs) else {}
        for choice in theirs:
            key = word_key(choice.word)
            subject = f"“{choice.word}” in {os.fsdecode(place.subfolder[:-1])}"
            ours = stored.get(key) or above.get(key) or WordChoice(choice.word)
            # Two removals agree, whatever their steps.
            choice = choice._replace(removed=choice.removed and (ours.removed or choice.removed))
            if not choice.changes(ours):
                continue
            is_allowed = key not in stored or self.wins(subject, _SUBFOLDER_CONFLICT)
            if is_allowed and (ours.removed or self._may_remove(subject, choice, accepted)):
                yield ChoiceEdit(place, choice.word, stored.get(key), choice)

    def photos(self, renames: Renames) -> None:
        for photo, (file, work) in self._found.items():
            ours = list(self._decided[photo].values())
            theirs = self._with_emptiness_settled(photo, file, work, ours, renames)
            self._words(photo, file, ours, theirs, renames)
            self._merge_outlines(photo, file, work)
            if work.done is not None and photo not in self._done:
                self.edits.done.append(DoneEdit(photo, None, work.done))

    def wins(self, subject: str, conflict: str) -> bool:
        """Note a conflict, and tell whether the file's side is taken."""
        self.conflicts.append(Problem(subject, conflict))
        return self._overwrite

    def _may_remove(self, subject: str, choice: WordChoice, accepted: Mapping[str, float]) -> bool:
        """Whether to take a removal. It is a conflict if it hides what was `accepted` only here."""
        hides = (choice.removed or -1) >= accepted.get(word_key(choice.word), math.inf)
        return not hides or self.wins(subject, "It is accepted here, and removed in the file.")

    def _accepted_only_here(self, photos: Iterable[int]) -> dict[str, float]:
        """By key, when each word was first accepted for a photo that lacks it in the file."""
        first: dict[str, float] = {}
        for photo in photos:
            decided = self._decided.get(photo, {})
            theirs = self._found[photo][1].decisions if photo in self._found else ()
            for key in decided.keys() - {word_key(one.word) for one in theirs if one.accepted}:
                if decided[key].accepted:
                    first[key] = min(decided[key].made, first.get(key, decided[key].made))
        return first

    def _with_removals_settled(self, choices: WordChoices, theirs: WordChoices) -> WordChoices:
        """The choices, less any removal made only here that yields to what the file accepted."""
        here, there = Renames.of(choices), Renames.of(theirs)
        hidden = {
            word_key(one.word)
            for _, work in self._found.values()
            for one in work.decisions
            if one.accepted
            and here.is_removed(one.word, one.made)
            and not there.is_removed(one.word, one.made)
        }
        return choices.changed(
            choice._replace(removed=None)
            for key, choice in choices.by_word().items()
            if key in hidden
            and self.wins(f"“{choice.word}”", "It is removed here, and accepted in the file.")
        )

    def _with_emptiness_settled(
        self,
        photo: int,
        file: str,
        work: PhotoWork[Outline],
        ours: list[Decision],
        renames: Renames,
    ) -> Sequence[Decision]:
        """The file's decisions that are still to be merged. A word outweighs a mark as empty."""

        def depicts(one: Decision) -> bool:
            return one.accepted and renames.suggests(renames.name(one.word))

        has_words, has_theirs = (any(map(depicts, side)) for side in (ours, work.decisions))
        if photo in self._empty and has_theirs and not has_words:
            if not self.wins(file, "It shows nothing here, and has words in the file."):
                return [one for one in work.decisions if not depicts(one)]
        elif work.empty is not None and has_words and not has_theirs:
            if not self.wins(file, "It has words here, and shows nothing in the file."):
                return ()
            for one in list(filter(depicts, ours)):
                self.edits.words.append(WordEdit(photo, word_key(one.word), one, None))
                ours.remove(one)
        if work.empty is not None and photo not in self._empty:
            self.edits.empties.append(EmptyEdit(photo, None, work.empty))
        return work.decisions

    def _words(
        self,
        photo: int,
        file: str,
        ours: Sequence[Decision],
        theirs: Sequence[Decision],
        renames: Renames,
    ) -> None:
        """Merge decisions name by name, since the sides may have decided on different words."""
        here = _by_name(ours, renames)
        for name, new in _by_name(theirs, renames).items():
            own, other = (
                PhotoRecord((), tuple(side)).settled(renames).get(name)
                for side in (here[name], new)
            )
            if own and other and own.accepted == other.accepted:
                if not self._takes_count(file, own.word, here[name], new):
                    continue
            elif own and other:
                verdicts = ("accepted", "rejected") if own.accepted else ("rejected", "accepted")
                conflict = "“{}” is {} here, and {} in the file.".format(own.word, *verdicts)
                if not self.wins(file, conflict):
                    continue
            elif here[name] and other is None:
                continue
            before, after = (
                {word_key(one.word): one for one in side} for side in (here[name], new)
            )
            stored = {word_key(one.word): one for one in ours}
            self.edits.words += [
                WordEdit(photo, key, stored.get(key), after.get(key)) for key in before | after
            ]

    def _takes_count(
        self, file: str, word: str, ours: Sequence[Decision], theirs: Sequence[Decision]
    ) -> bool:
        """Whether to take the file's number of individuals, where the sides agree on the word."""
        here, there = map(decisions.individuals_in, (ours, theirs))
        if there in (0, here):
            return False
        conflict = f"“{word}” is counted as {here:,} here, and {there:,} in the file."
        return not here or self.wins(file, conflict)

    def _merge_outlines(self, photo: int, file: str, work: PhotoWork[Outline]) -> None:
        records, ours = self._outline_files[photo], self._outlines[photo]
        deleted_here = deleted_shapes(records, ours)
        ours = self._without_deleted_shapes(photo, set(work.deleted_shapes))
        here, there = set(map(_substance, ours)), set(map(_substance, work.outlines))
        only_here = _Rivals([one for one in ours if _substance(one) not in there])
        for outline in (one for one in work.outlines if _substance(one) not in here):
            rivals = only_here.of(outline)
            if rivals or (deleted_here and shape_key(outline) in deleted_here):
                what = f"“{outline.word}”" if outline.word else "the background"
                fault = "overlaps one that is here" if rivals else "was deleted here"
                if not self.wins(file, f"The file's outline of {what} {fault}."):
                    continue
                self.edits.outlines += [OutlineEdit(photo, one, None) for one in rivals]
                only_here.discard(rivals)
            self.edits.outlines.append(OutlineEdit(photo, None, outline))

    def _without_deleted_shapes(self, photo: int, deleted: set[str]) -> list[Outline]:
        """The outlines here, less the label files' shapes that the other side deleted."""
        ours = self._outlines[photo]
        read = {key for record in self._outline_files[photo] for key in record.shapes or ()}
        if deleted - read:
            self.unread_shapes[photo] = frozenset(deleted)
        gone = deleted & read
        going = {one.id: one for one in ours if gone and shape_key(one) in gone}
        self.edits.outlines += [OutlineEdit(photo, one, None) for one in going.values()]
        return [one for one in ours if one.id not in going]


class _Rivals:
    """Some stored outlines, among which those of the same thing as another are quickly found."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        self._outlines, self._discarded = outlines, set[int]()
        self._corners = np.array([_corners(one.area) for one in outlines]).reshape(-1, 2, 2)

    def of(self, other: Outline) -> list[Outline]:
        start, end = _corners(other.area)
        meeting = ((self._corners[:, 0] < end) & (start < self._corners[:, 1])).all(axis=1)
        near = (self._outlines[at] for at in np.flatnonzero(meeting).tolist())
        return [one for one in near if one.id not in self._discarded and _are_rivals(one, other)]

    def discard(self, outlines: Iterable[Outline]) -> None:
        self._discarded.update(one.id for one in outlines)


def _corners(area: Area) -> Floats:
    """The box's top left and bottom right, each as (y, x) from 0 to 1 across the photo."""
    top, left, rows, columns = area.box
    return np.divide([[top, left], [top + rows, left + columns]], area.shape, dtype=float)


def _by_name(decided: Iterable[Decision], renames: Renames) -> defaultdict[str, list[Decision]]:
    found = defaultdict(list)
    for one in decided:
        found[word_key(renames.name(one.word))].append(one)
    return found


def _substance(outline: Outline) -> Outline:
    return replace(outline, word=outline.word and word_key(outline.word), id=0, made=0.0)


def _are_rivals(first: Outline, second: Outline) -> bool:
    kinds = {first.kind, second.kind}
    if kinds == {"answer"}:
        return first.area == second.area and _substance(first).word == _substance(second).word
    if kinds & {"answer", "rest", "others"}:
        return False
    one, other = first.area.mask(_GRID), second.area.mask(_GRID)
    shared = (one & other).sum()
    return first.area == second.area or bool(shared > _SAME_THING * min(one.sum(), other.sum()))
