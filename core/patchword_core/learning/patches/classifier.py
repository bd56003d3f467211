"""A classifier of patches, taught by outlines and answers, and elsewhere by captions."""

from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.patches.marks import Marks
from patchword_core.learning.patches.network import Network
from patchword_core.learning.patches.prototypes import Prototypes, updated_beliefs
from patchword_core.learning.patches.tokens import enlarged
from patchword_core.learning.vectors import unit
from patchword_core.predictions import BACKGROUND

# The class of all the words that have none of their own. MLBoost says which of them it is.
OTHER = -1
STEPS = 600
_MOST_KNOWN = 120
# With outlines on this many photos, what captions suggested for a word is no longer believed.
_ENOUGH_OUTLINES = 5
# Between this belief and 0, a specimen may be the word or not.
_UNDECIDED = -0.3
# Rare classes weigh a little more than their area. More than this, and small things swell.
_BALANCE = 0.25
_LEAST_AREA = 0.001
# Outlines on this many photos weigh as much as all that captions say of their class.
_HALF_TRUST = 0.7
_DEFERENCE = 0.5
_PARTLY = 0.25
_MOST_BACKGROUND_TRUST = 0.6
# Answers and denials, together and singly.
_ANSWERS_WEIGHT = 0.1
_MOST_ANSWER_WEIGHT = 1e-3


@dataclass(frozen=True, eq=False)
class PatchClassifier:
    """A network over tokens, whose outputs stand for `classes`: words, BACKGROUND and OTHER.

    MLBoost's distribution, to the power of `deference`, has a say in a segment's name too. With a
    `supposed_background`, the network has never seen OTHER, and takes it for background.
    """

    network: Network
    classes: Ints
    deference: float
    supposed_background: bool

    def probabilities(self, grid: Floats) -> Floats:
        """(2 × rows, 2 × columns, classes) for a grid of tokens."""
        return self.network.output(enlarged(self.network.hidden(unit(grid)), 2))


@dataclass(frozen=True, eq=False)
class PatchExamples:
    """What a patch classifier learns from. A model keeps it, to learn again without its photos.

    `placed` lists the words that get a class even with no outline, and `ubiquitous` those that
    captions cannot place. `background` says that captions leave much out.
    """

    specimens: Prototypes
    marks: Marks
    placed: Ints
    ubiquitous: Ints
    background: bool


class PatchFitter:
    """Fits classifiers to the examples, or to all but some photos of them."""

    def __init__(self, examples: PatchExamples, seed: int) -> None:
        self._examples, self._seed = examples, seed
        specimens, marks = examples.specimens, examples.marks
        self._words = np.union1d(marks.words[marks.words >= 0], examples.placed).astype(np.intp)
        self.classes = np.concatenate([self._words, [OTHER, BACKGROUND]])
        self._priors = specimens.beliefs(self._words, examples.ubiquitous, examples.background)
        self._may_show = specimens.may_show(self._words)
        self._rows = unit(np.vstack([specimens.tokens, marks.tokens]))
        self._mark_looks = specimens.signature_of(marks.tokens)
        unclassed = np.setdiff1d(np.arange(specimens.present.shape[1]), self._words)
        self._has_other = specimens.may_show(unclassed).any(axis=1)
        self._is_other = np.isin(specimens.names, unclassed)
        self._photo_of = np.unique(marks.photos, return_inverse=True)[1]
        self._covered = np.bincount(self._photo_of, marks.shares)

    def fit(self, without: Ints | None = None, steps: int = STEPS) -> PatchClassifier:
        """`without` holds the fingerprints of photos to leave out."""
        specimens, marks = self._examples.specimens, self._examples.marks
        left_out = np.zeros(0, np.int64) if without is None else without
        used = ~np.isin(marks.photos, left_out)
        allowed = self._allowed(self._beliefs(used))
        shares = specimens.shares * ~np.isin(specimens.photos, left_out)[specimens.looks.owners]
        stated = (marks.words[:, None] == self.classes) != marks.denied[:, None]
        # A denial leaves open only the classes that something else gives a meaning to.
        stated[marks.denied] &= allowed.any(axis=0) | stated[~marks.denied].any(axis=0)
        stated[~stated.any(axis=1), -1] = True
        weights = np.concatenate(self._weights(shares, allowed, used)) + 1e-12
        network = Network.fit(self._rows, np.vstack([allowed, stated]), weights, steps, self._seed)
        doubt = max(0.0, 1 - float(marks.shares[used].sum()) / _ENOUGH_OUTLINES)
        background = self._examples.background
        return PatchClassifier(
            network, self.classes, 0 if background else _DEFERENCE * doubt, background
        )

    def _photos_with(self, marks: Bools) -> float:
        """How many photos these marks are on. One that is partly outlined counts for less."""
        return float(self._covered[np.unique(self._photo_of[marks])].clip(_PARTLY, 1).sum())

    def _beliefs(self, used: Bools) -> Floats:
        """What the captions suggest for each specimen, corrected by the marks that are like it."""
        marks, looks = self._examples.marks, self._examples.specimens.looks.blobs
        beliefs = self._priors.copy()
        for column, word in enumerate(self._words.tolist()):
            own, rows = used & (marks.words == word), self._may_show[:, column]
            shows = own & ~marks.denied
            trust = self._photos_with(shows & ~marks.answered) / _ENOUGH_OUTLINES
            prior = beliefs[rows, column]
            prior -= min(trust, 1) * np.maximum(prior - _UNDECIDED / 2, 0)
            # Another word's marks tell most where they could be taken for this one.
            rivals = np.flatnonzero(used & ~own & ~marks.denied)
            likely = np.vstack([looks[rows][prior > _UNDECIDED], self._mark_looks[shows]])
            likeness = self._mark_looks[rivals] @ likely.sum(axis=0)
            nearest = rivals[np.argsort(-likeness, kind="stable")[: 10 * _MOST_KNOWN]]
            parts = np.flatnonzero(shows), np.flatnonzero(own & marks.denied), nearest
            known = np.concatenate([part[:: 1 + len(part) // _MOST_KNOWN] for part in parts])
            belief = updated_beliefs(looks[rows], prior, self._mark_looks[known], shows[known])[0]
            if not (shows & marks.answered).any():
                # Outlines teach the word themselves, and need only that nothing contradicts them.
                belief = np.minimum(belief, np.maximum(prior, _UNDECIDED / 2))
            beliefs[rows, column] = belief
        return beliefs

    def _allowed(self, beliefs: Floats) -> Bools:
        """(specimens, classes): one word where it is believed, and else all in question."""
        allowed = np.zeros((len(beliefs), len(self.classes)), bool)
        allowed[:, :-2] = beliefs > _UNDECIDED
        if self._examples.background:
            allowed[:, -1] = True
        else:
            allowed[:, -2] = self._is_other | (self._has_other & ~allowed.any(axis=1))
            unexplained = ~allowed.any(axis=1)
            refuted = (self._priors > 0) & (beliefs <= _UNDECIDED)
            allowed[unexplained, :-2] = (self._may_show & ~refuted)[unexplained]
            allowed[unexplained, -1] = BACKGROUND in self._examples.marks.words
            # What is none of its caption's words is background, though nobody has said so.
            allowed[~allowed.any(axis=1), -1] = True
        if (believed := (beliefs > 0).any(axis=1)).any():
            allowed[believed] = np.arange(len(self.classes)) == beliefs[believed].argmax(1)[:, None]
        return allowed

    def _weights(self, shares: Floats, allowed: Bools, used: Bools) -> tuple[Floats, Floats]:
        """For the specimens and the marks. A class weighs by its area, however it is known.

        Outlines take over their class's weight as they grow in number, and add none. Otherwise
        outlining only the things, and not the ground, would make them swell.
        """
        marks, count = self._examples.marks, len(self.classes)
        # An undecided specimen counts with the last class that it allows.
        of_specimen = count - 1 - allowed[:, ::-1].argmax(axis=1)
        supposed = np.bincount(of_specimen, shares, count)
        outlined = used & ~marks.answered & ~marks.denied
        of_mark = (marks.words[:, None] == self.classes).argmax(axis=1)
        marked = np.bincount(of_mark, marks.shares * outlined, count)
        photos = np.array([self._photos_with(outlined & (of_mark == one)) for one in range(count)])
        whole = np.bincount(
            np.unique((self._photo_of * count + of_mark)[outlined]) % count, None, count
        )
        trust = np.where(supposed > 0, photos / (photos + _HALF_TRUST), photos > 0)
        if self._examples.background:
            # The captioned photos show many more kinds of background than a few outlined ones.
            trust[-1] = min(trust[-1], _MOST_BACKGROUND_TRUST)
        frequency = np.append(self._may_show.mean(axis=0), [1, 1])
        area, seen = supposed / (shares.sum() + 1e-9), frequency * marked / np.maximum(whole, 1)
        # Outlines that leave much of their photos open can only show that there is more.
        covered = np.bincount(
            of_mark, marks.shares * outlined * self._covered[self._photo_of], count
        )
        area += trust * (seen - area) * np.where(seen > area, 1, covered / (marked + 1e-12))
        mass = np.where(photos > 0, np.maximum(area, _LEAST_AREA), area) ** (1 - _BALANCE)
        mass /= mass.sum()
        for_marks = marks.shares * outlined * (trust * mass / (marked + 1e-12))[of_mark]
        if (others := used & ~outlined).any():
            for_marks[others] = min(_ANSWERS_WEIGHT / others.sum(), _MOST_ANSWER_WEIGHT)
        return shares * ((1 - trust) * mass / (supposed + 1e-12))[of_specimen], for_marks
