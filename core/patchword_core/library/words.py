"""The one way from captions, renames, decisions and predictions to a photo's words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.library.naming import NamedLexicon, Naming, Source
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.predictions import adjusted
from patchword_core.store.catalog import results
from patchword_core.store.catalog.decisions import Decision, decisions_of, marked_done, marked_empty
from patchword_core.store.catalog.outlines import finished_among
from patchword_core.store.catalog.words import removals_of
from patchword_core.store.database import Connection
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key


class ReviewedWord(NamedTuple):
    """One of a photo's words as the user sees it. `decided` ones were accepted in Patchword.

    A suggested event or place has a `reason`, in a word or two.
    """

    word: str
    score: float
    state: Literal["accepted", "suggested"]
    source: Source
    in_caption: bool = False
    decided: bool = False
    reason: str = ""


class Settled(NamedTuple):
    """A word, by its name, that a caption or a decision has settled for a photo."""

    word: str
    accepted: bool
    in_caption: bool
    decided: bool
    by_user: bool = False


class PhotoRecord(NamedTuple):
    """What captions and the user say of one photo, in words and before any renames.

    `given_again` has the keys of the caption's words that came to it after their removal. A `blank`
    caption says that the photo shows nothing, and so did the user at the step `emptied`.
    """

    caption: tuple[str, ...] = ()
    decisions: tuple[Decision, ...] = ()
    given_again: frozenset[str] = frozenset()
    blank: bool = False
    emptied: float | None = None

    def settled(self, renames: Renames) -> dict[str, Settled]:
        """The settled words by the keys of their names. A decision outweighs a caption.

        Of words that are merged, any one gives the photo their name: a photo that is no "cow" may
        still be captioned "cattle". Rejecting the name rejects each word behind it.
        """
        decided = [one for one in self.decisions if not renames.is_removed(one.word, one.made)]
        rejected = {word_key(one.word) for one in decided if not one.accepted}
        settled: dict[str, Settled] = {}
        for word in self.caption:
            name, key = renames.name(word), word_key(word)
            stands = not renames.is_removed(word) or key in self.given_again
            if stands and (word_key(name) not in settled or key not in rejected):
                settled[word_key(name)] = Settled(name, key not in rejected, True, False)
        for word, accepted, _, how, _ in decided:
            name = renames.name(word)
            before = settled.get(word_key(name), Settled(name, False, False, False))
            if accepted or not before.accepted:
                settled[word_key(name)] = before._replace(
                    accepted=accepted, decided=True, by_user=how != "file"
                )
        return settled

    def is_empty(self, renames: Renames) -> bool:
        """Whether the photo is said to show nothing, and has not been given a word since."""
        is_said = self.blank or self.emptied is not None
        return is_said and not depicted(self.settled(renames), renames)


NO_RECORD = PhotoRecord()


class LessonExample(NamedTuple):
    """A decision as something to learn from. `predicted` is 0 where it was not shortlisted.

    It was not `seen` if the word came from a file, or was accepted without a look at the photo.
    """

    accepted: bool
    made: float
    predicted: float = 0.0
    seen: bool = True


_NO_EXAMPLES: Mapping[str, LessonExample] = MappingProxyType({})


class LessonScores(NamedTuple):
    """One photo's scores for the words that have lessons. `columns` goes by key.

    A word whose threshold is NaN is not suggested.
    """

    names: tuple[str, ...]
    columns: Mapping[str, int]
    scores: Floats
    thresholds: Floats


_NO_LESSON_SCORES = LessonScores((), {}, np.zeros(0, np.float32), np.zeros(0, np.float32))


class PhotoWords(NamedTuple):
    """What is settled for one photo, by key, and what its prediction could still suggest.

    `scores` is the whole lexicon's, where settled words have changed the predicted ones. An
    `empty` photo is known to show nothing, until it is given a word. The user is `done` with one
    that wants no more suggestions, or is outlined all over. `examples` go by name, and `taught`
    overrules the prediction. `offered` are events and places.
    """

    settled: Mapping[str, Settled]
    lexicon: NamedLexicon | None = None
    shortlist: results.Shortlist = results.NO_SHORTLIST
    scores: Floats | None = None
    empty: bool = False
    done: bool = False
    examples: Mapping[str, LessonExample] = _NO_EXAMPLES
    taught: LessonScores = _NO_LESSON_SCORES
    offered: tuple[ReviewedWord, ...] = ()

    @property
    def accepted(self) -> list[ReviewedWord]:
        return [
            ReviewedWord(
                word, 1.0, "accepted", "user" if by_user else "caption", in_caption, decided
            )
            for _, (word, accepted, in_caption, decided, by_user) in sorted(self.settled.items())
            if accepted
        ]

    def shown(self, generosity: float) -> tuple[ReviewedWord, ...]:
        """Accepted words by name, then the suggestions, best first."""
        suggested = []
        if self.lexicon:
            names, thresholds = self.lexicon.named.words, self.lexicon.thresholds_at(generosity)
            suggested = [
                ReviewedWord(names[word], score, "suggested", self.lexicon.source(word))
                for word, score in self.shortlist.scores().items()
                if score >= thresholds[word] and word_key(names[word]) not in self.taught.columns
            ]
        names, _, scores, thresholds = self.taught
        if names and not (self.empty or self.done):
            suggested += [
                ReviewedWord(names[column], float(scores[column]), "suggested", "model")
                for column in np.flatnonzero(scores >= adjusted(thresholds, generosity))
            ]
        suggested = [
            one for one in (*suggested, *self.offered) if word_key(one.word) not in self.settled
        ]
        return (*self.accepted, *sorted(suggested, key=lambda one: -one.score))

    def is_predicted(self, name: str) -> bool:
        """Whether the photo's model has the word, and may offer it."""
        lexicon = self.lexicon
        return bool(lexicon and word_key(name) in lexicon.positions and name not in lexicon.hidden)

    def score(self, name: str) -> float:
        """A word's score, or 0 if the model lacks it."""
        if (taught := self.taught_score(key := word_key(name))) is not None:
            return taught
        if not (self.lexicon and self.is_predicted(name)) or self.scores is None:
            return 0.0
        return float(self.scores[self.lexicon.positions[key]].max())

    def taught_scores(self) -> dict[str, float]:
        """The lessons' scores for the words that are still open."""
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
            lowest = adjusted(self.taught.thresholds, generosity)[self.taught.columns[key]]
            return None if np.isnan(lowest) else float(lowest)
        if self.lexicon and self.is_predicted(word):
            return float(self.lexicon.thresholds_at(generosity)[self.lexicon.positions[key]].min())
        return None

    @property
    def barred(self) -> set[str]:
        """The names that no segment may have: the rejected, and those that are never offered."""
        barred = set(self.lexicon.hidden if self.lexicon else ())
        for one in self.settled.values():
            (barred.discard if one.accepted else barred.add)(one.word)
        return barred

    @property
    def rejected(self) -> tuple[str, ...]:
        return tuple([one.word for _, one in sorted(self.settled.items()) if not one.accepted])


def read_records(
    db: Connection, photos: Sequence[int], headers: Sequence[PhotoInfo], naming: Naming
) -> list[PhotoRecord]:
    decisions, emptied = decisions_of(db, photos), marked_empty(db, photos)
    met, removal = removals_of(db, photos if naming.applied else ()), naming.renames.removal
    records = []
    for photo, header in zip(photos, headers, strict=True):
        steps = (
            ((word, removal(word)) for word in header.caption) if naming.applied and photo else ()
        )
        again = (word for word, step in steps if step in naming.applied and step not in met[photo])
        decided = tuple(decisions[photo].values()) if photo in decisions else ()
        records.append(
            PhotoRecord(
                header.caption,
                decided,
                frozenset(map(word_key, again)),
                header.empty,
                emptied.get(photo),
            )
        )
    return records


def read_words(
    db: Connection, photos: Sequence[int], headers: Sequence[PhotoInfo], naming: Naming
) -> list[PhotoWords]:
    """Each photo's words. Many are read at once, because the CRF then takes hardly longer.

    Whatever this reads from the catalog must also be in `index/state.py`.
    """
    shortlists, records = results.shortlists(db, photos), read_records(db, photos, headers, naming)
    done, finished = marked_done(db, photos), finished_among(db, photos)
    # Photos that were decided together have equal records.
    settle, to_rescore = cache(partial(_settle, naming)), defaultdict(list)
    found: list[PhotoWords] = []
    for photo, record in zip(photos, records, strict=True):
        key, shortlist = shortlists.get(photo, ((), results.NO_SHORTLIST))
        lexicon = naming.lexicon(db, key) if key else None
        settled, empty, decided = settle(record, lexicon)
        examples = _examples(decided, record.emptied if empty else None, lexicon, shortlist)
        is_done = photo in finished or (
            photo in done and (lexicon.covers(done[photo]) if lexicon else not done[photo])
        )
        if lexicon and settled and (held := _held(settled, examples, lexicon)):
            to_rescore[lexicon].append((len(found), held))
        elif lexicon:
            shortlist = lexicon.once_each(shortlist)
        found.append(PhotoWords(settled, lexicon, shortlist, None, empty, is_done, examples))

    for lexicon, those in to_rescore.items():
        numbers, all_held = zip(*those, strict=True)
        arrays = results.word_arrays(db, [photos[number] for number in numbers])
        rescored = lexicon.scores_given([arrays[photos[number]] for number in numbers], all_held)
        for number, scores, held in zip(numbers, rescored, all_held, strict=True):
            unsettled = scores.copy()
            unsettled[list(held)] = -1
            shortlist = results.shortlist(unsettled, lexicon.named, found[number].shortlist)
            found[number] = found[number]._replace(
                shortlist=lexicon.once_each(shortlist), scores=scores
            )
    return [_silenced(words) if words.empty or words.done else words for words in found]


def depicted(settled: Mapping[str, Settled], renames: Renames) -> list[str]:
    """The accepted words, less those that are never suggested, such as a photographer's name."""
    return [one.word for one in settled.values() if one.accepted and renames.suggests(one.word)]


def standing(
    outlines: Iterable[Outline], settled: Mapping[str, Settled], renames: Renames
) -> list[Outline]:
    """The outlines that hold, by name. One of a word that the photo lacks waits until it has it.

    An answer waits only if its word is rejected, and so does a file's shape that is not stored yet.
    A denial always holds.
    """
    held = []
    for outline in outlines:
        if outline.word is None:
            held.append(outline)
            continue
        name = renames.name(outline.word)
        if renames.is_removed(outline.word, outline.made):
            continue
        stands_alone = outline.kind == "answer" or not outline.id
        its = settled.get(word_key(name), Settled(name, stands_alone, False, False))
        if its.accepted or outline.denied:
            held.append(replace(outline, word=its.word))
    return held


def _settle(
    naming: Naming, record: PhotoRecord, lexicon: NamedLexicon | None
) -> tuple[dict[str, Settled], bool, dict[str, Decision]]:
    """A record's settled words, whether it is empty, and each name's latest decision."""
    renames = lexicon.renames if lexicon else naming.renames
    settled, decided = record.settled(renames), {}
    if lexicon:
        for key in settled.keys() & lexicon.positions.keys():
            settled[key] = settled[key]._replace(word=lexicon.spelling(key))
    for decision in sorted(record.decisions, key=lambda decision: decision.made):
        if (one := settled.get(word_key(renames.name(decision.word)))) and one.decided:
            decided[one.word] = decision._replace(accepted=one.accepted)
    return settled, record.is_empty(renames), decided


def _examples(
    decided: Mapping[str, Decision],
    emptied: float | None,
    lexicon: NamedLexicon | None,
    shortlist: results.Shortlist,
) -> Mapping[str, LessonExample]:
    """What a photo teaches, by name. Finding nothing in it rejects what was suggested."""
    if not (decided or emptied):
        return _NO_EXAMPLES
    examples, scores = {}, shortlist.scores()
    if lexicon and emptied:
        for word in sorted(scores, key=scores.__getitem__):
            if scores[word] >= lexicon.thresholds_at(0.0)[word]:
                name = lexicon.spelling(word_key(lexicon.named.words[word]))
                examples[name] = LessonExample(False, emptied, scores[word])
    for name, (_, accepted, made, how, _) in decided.items():
        positions = lexicon.positions.get(word_key(name), ()) if lexicon else ()
        score = max([0.0, *(scores.get(position, 0.0) for position in positions)])
        examples[name] = LessonExample(accepted, made, score, how not in ("unseen", "file"))
    return examples


def _held(
    settled: Mapping[str, Settled], examples: Mapping[str, LessonExample], lexicon: NamedLexicon
) -> dict[int, bool]:
    """The positions that a photo's settled words hold fixed in the label tree.

    The model's own guess, accepted unseen, is no news to it, and must not make it surer of others.
    """
    held = {}
    for key, one in settled.items():
        said = examples.get(one.word)
        is_guess = said and said.accepted and said.predicted and not said.seen
        if not (is_guess and one.by_user and not one.in_caption):
            held.update(dict.fromkeys(lexicon.positions.get(key, ()), one.accepted))
    return held


def _silenced(words: PhotoWords) -> PhotoWords:
    """The words of a photo that takes no suggestions."""
    if words.empty and words.lexicon:
        words = words._replace(scores=np.zeros(len(words.lexicon.named.words), np.float32))
    return words._replace(shortlist=words.shortlist._replace(doubt=0.0, entries=b""))
