"""The one way from captions, renames, decisions and predictions to a photo's words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.library.naming import NamedLexicon, Naming
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.predictions import adjusted
from patchword_core.store.catalog import results
from patchword_core.store.catalog.decisions import Decision, decisions_of, marked_done, marked_empty
from patchword_core.store.catalog.outlines import finished_among
from patchword_core.store.database import Connection
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True, slots=True)
class ReviewedWord:
    """One of a photo's words as the user sees it. `decided` ones were accepted in Patchword."""

    word: str
    score: float
    state: Literal["accepted", "suggested"]
    in_caption: bool = False
    decided: bool = False


class Settled(NamedTuple):
    """A word, by its name, that a caption or a decision has settled for a photo."""

    word: str
    accepted: bool
    in_caption: bool
    decided: bool


class LessonExample(NamedTuple):
    """A decision as something to learn from. `predicted` is 0 where it was not shortlisted."""

    accepted: bool
    made: float
    predicted: float = 0.0


class Taught(NamedTuple):
    """One photo's scores for the words that have lessons. `columns` goes by key.

    A word whose threshold is NaN is not suggested.
    """

    names: tuple[str, ...]
    columns: Mapping[str, int]
    scores: Floats
    thresholds: Floats


_UNTAUGHT = Taught((), {}, np.zeros(0, np.float32), np.zeros(0, np.float32))


class PhotoWords(NamedTuple):
    """What is settled for one photo, by key, and what its prediction could still suggest.

    `scores` is the whole lexicon's, where settled words have changed the predicted ones. An
    `empty` photo is known to show nothing, until it is given a word. The user is `done` with one
    that wants no more suggestions, or is outlined all over. `examples` go by name, and `taught`
    overrules the prediction.
    """

    settled: Mapping[str, Settled]
    lexicon: NamedLexicon | None = None
    shortlist: results.Shortlist = results.NO_SHORTLIST
    scores: Floats | None = None
    empty: bool = False
    done: bool = False
    examples: Mapping[str, LessonExample] = MappingProxyType({})
    taught: Taught = _UNTAUGHT

    def shown(self, generosity: float) -> tuple[ReviewedWord, ...]:
        """Accepted words by name, then the suggestions, best first."""
        words = [
            ReviewedWord(word, 1.0, "accepted", in_caption, decided)
            for _, (word, accepted, in_caption, decided) in sorted(self.settled.items())
            if accepted
        ]
        suggested = []
        if self.lexicon:
            names, bars = self.lexicon.named.words, self.lexicon.thresholds_at(generosity)
            suggested = [
                (names[word], score)
                for word, score in np.frombuffer(self.shortlist.entries, results.ENTRY).tolist()
                if score >= bars[word] and word_key(names[word]) not in self.taught.columns
            ]
        names, _, scores, thresholds = self.taught
        if names and not (self.empty or self.done):
            suggested += [
                (names[column], float(scores[column]))
                for column in np.flatnonzero(scores >= adjusted(thresholds, generosity))
                if word_key(names[column]) not in self.settled
            ]
        suggested.sort(key=lambda pair: -pair[1])
        return (*words, *(ReviewedWord(word, score, "suggested") for word, score in suggested))

    def taught_scores(self) -> dict[str, float]:
        """Those of the words that are still open."""
        scores = zip(self.taught.names, map(self.taught_score, self.taught.columns), strict=True)
        return {name: score for name, score in scores if score is not None}

    def taught_score(self, key: str) -> float | None:
        if self.empty or key in self.settled or key not in self.taught.columns:
            return None
        return float(self.taught.scores[self.taught.columns[key]])

    def threshold(self, word: str, generosity: float) -> float | None:
        """The score from which the word is suggested, or None if it is not at any."""
        key = word_key(word)
        if key in self.taught.columns:
            bar = adjusted(self.taught.thresholds, generosity)[self.taught.columns[key]]
            return None if np.isnan(bar) else float(bar)
        if self.lexicon and key in self.lexicon.positions and word not in self.lexicon.hidden:
            return float(self.lexicon.thresholds_at(generosity)[self.lexicon.positions[key]].min())
        return None

    def depicted(self, renames: Renames) -> list[str]:
        """The accepted words, less those that are never suggested, such as a photographer's name.

        `renames` are the folder's, for a photo that no model has annotated.
        """
        suggests = (self.lexicon.renames if self.lexicon else renames).suggests
        return [one.word for one in self.settled.values() if one.accepted and suggests(one.word)]

    @property
    def barred(self) -> set[str]:
        """The names that no segment may have: the rejected, and those that are never offered."""
        accepted = {one.word for one in self.settled.values() if one.accepted}
        return {*self.rejected, *(self.lexicon.hidden - accepted if self.lexicon else ())}

    @property
    def rejected(self) -> tuple[str, ...]:
        return tuple(one.word for _, one in sorted(self.settled.items()) if not one.accepted)


def read_words(
    db: Connection, photos: Sequence[int], headers: Sequence[PhotoInfo], naming: Naming
) -> list[PhotoWords]:
    """Many at once, because the CRF takes hardly longer for many photos than for one.

    Whatever this reads from the catalog must also be in `catalog.fingerprints`.
    """
    shortlists, decisions = results.shortlists(db, photos), decisions_of(db, photos)
    found, to_rescore = [], defaultdict(list)
    for photo, header in zip(photos, headers, strict=True):
        caption, decided = header.caption, decisions.get(photo, {}).values()
        if photo not in shortlists:
            found.append(PhotoWords(settle(caption, decided, naming.renames)))
            continue
        lexicon = naming.lexicon(db, shortlists[photo][0])
        settled = settle(caption, decided, lexicon.renames)
        if known := [key for key in settled if key in lexicon.positions]:
            to_rescore[lexicon].append(len(found))
        for key in known:
            settled[key] = settled[key]._replace(word=lexicon.spelling(key))
        found.append(PhotoWords(settled, lexicon, lexicon.once_each(shortlists[photo][1])))
    for lexicon, numbers in to_rescore.items():
        arrays = results.word_arrays(db, [photos[number] for number in numbers])
        held = [
            lexicon.held({key: one.accepted for key, one in found[number].settled.items()})
            for number in numbers
        ]
        rescored = lexicon.scores_given([arrays[photos[number]] for number in numbers], held)
        for number, scores, fixed in zip(numbers, rescored, held, strict=True):
            unsettled = scores.copy()
            unsettled[list(fixed)] = -1
            shortlist = results.shortlist(unsettled, lexicon.named, found[number].shortlist)
            found[number] = found[number]._replace(
                shortlist=lexicon.once_each(shortlist), scores=scores
            )
    empty, done = marked_empty(db, photos), marked_done(db, photos)
    finished = finished_among(db, photos)
    for number, (photo, header, words) in enumerate(zip(photos, headers, found, strict=True)):
        if header.empty or photo in empty:
            words = _emptied(words, naming.renames)
        if photo in decisions or photo in empty:
            entries = shortlists[photo][1].entries if words.lexicon else b""
            decided = decisions.get(photo, {}).values()
            examples = _examples(words, entries, decided, naming.renames, empty.get(photo))
            words = words._replace(examples=examples)
        if photo in finished or done.get(photo) == (
            words.lexicon.named.id if words.lexicon else ""
        ):
            shortlist = words.shortlist._replace(doubt=0.0, entries=b"")
            words = words._replace(shortlist=shortlist, done=True)
        found[number] = words
    return found


def _examples(
    words: PhotoWords,
    entries: bytes,
    decisions: Iterable[Decision],
    renames: Renames,
    emptied: float | None,
) -> dict[str, LessonExample]:
    """`entries` are the prediction's own. Finding nothing there rejects what they suggested."""
    examples, predicted = {}, {}
    if lexicon := words.lexicon:
        renames = lexicon.renames
        for word, score in np.sort(np.frombuffer(entries, results.ENTRY), order="score").tolist():
            key = word_key(lexicon.named.words[word])
            predicted[key] = score
            if words.empty and emptied and score >= lexicon.thresholds_at(0.0)[word]:
                examples[lexicon.spelling(key)] = LessonExample(False, emptied, score)
    for decision in sorted(decisions, key=lambda decision: decision.made):
        key = word_key(renames.name(subject(decision, renames)))
        if (one := words.settled.get(key)) and one.decided:
            examples[one.word] = LessonExample(one.accepted, decision.made, predicted.get(key, 0.0))
    return examples


def _emptied(words: PhotoWords, renames: Renames) -> PhotoWords:
    if words.depicted(renames):
        return words
    scores = np.zeros(len(words.lexicon.named.words), np.float32) if words.lexicon else None
    shortlist = words.shortlist._replace(doubt=0.0, entries=b"")
    return words._replace(shortlist=shortlist, scores=scores, empty=True)


def settle(
    caption: Iterable[str], decisions: Iterable[Decision], renames: Renames
) -> dict[str, Settled]:
    """The settled words by the keys of their names. A decision outweighs a caption.

    Where words are merged, rejecting one of them takes only that one away: a photo that is no
    "cow" may still be captioned "cattle". Rejecting the name that they share takes all.
    """
    in_order = sorted(decisions, key=lambda decision: (decision.made, not decision.accepted))
    decided = [
        (word, decision.accepted)
        for decision in in_order
        if not renames.is_removed(word := subject(decision, renames), decision.made)
    ]
    rejected = {word_key(word) for word, accepted in decided if not accepted}
    settled: dict[str, Settled] = {}
    for word in filterfalse(renames.is_removed, caption):
        name = renames.name(word)
        if word_key(name) not in settled or word_key(word) not in rejected:
            settled[word_key(name)] = Settled(name, word_key(word) not in rejected, True, False)
    for word, accepted in decided:
        name = renames.name(word)
        before = settled.get(word_key(name), Settled(name, False, False, False))
        if accepted or not before.accepted or word_key(word) == word_key(name):
            settled[word_key(name)] = before._replace(accepted=accepted, decided=True)
    return settled


def standing(
    outlines: Iterable[Outline], settled: Mapping[str, Settled], renames: Renames
) -> list[Outline]:
    """The outlines that hold, by name. One of a word that the photo lacks waits until it has it.

    An answer waits only if its word is rejected, and a denial always holds.
    """
    held = []
    for outline in outlines:
        if outline.word is None:
            held.append(outline)
            continue
        name = renames.name(word := subject(outline, renames))
        if renames.is_removed(word, outline.made):
            continue
        its = settled.get(word_key(name), Settled(name, outline.kind == "answer", False, False))
        if its.accepted or outline.denied:
            held.append(replace(outline, word=its.word))
    return held


def subject(decision: Decision | Outline, renames: Renames) -> str:
    """The word decided on. Release 0.1.0, which recorded no time, stored the name shown."""
    word = decision.word or ""
    return word if decision.made else renames.word(word)
