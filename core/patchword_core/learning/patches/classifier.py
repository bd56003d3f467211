"""A classifier of patches, taught by outlines and answers, and elsewhere by captions."""

from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.patches.points import LabelledPoints
from patchword_core.learning.patches.prototypes import Prototypes, updated_beliefs
from patchword_core.learning.patches.tokens import enlarged
from patchword_core.learning.vectors import unit
from patchword_core.predictions import BACKGROUND

_HIDDEN = 128
_BATCH = 256
_RATE = 4e-3
_WARM_UP = 20
_DECAY = 0.05
_DROPOUT = 0.3
# The class of all the words that have none of their own. MLBoost says which of them it is.
OTHER = -1
STEPS = 600
_MOST_KNOWN = 120
# With outlines on this many photos, what captions suggested for a word is no longer believed.
_ENOUGH_OUTLINES = 5
# Between this belief and 0, a prototype may be the word or not.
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
class Network:
    """A network with one hidden layer, for rows whose class is known only to be one of a set.

    P(class | row) = softmax(max(row @ first + first_bias, 0) @ second + second_bias).
    """

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    @classmethod
    def fit(cls, rows: Floats, allowed: Bools, weights: Floats, steps: int, seed: int) -> "Network":
        """Minimise −Σ weight · log P(an allowed class | row) with AdamW.

        `rows` is (N, D), `allowed` (N, classes) and `weights` (N).
        """
        rng, width = np.random.default_rng(seed), rows.shape[1]
        sample = rows[:: max(1, len(rows) // 2000)]
        centre, spread = sample.mean(axis=0), sample.std(axis=0).mean() + np.float32(1e-6)
        network = cls(
            rng.standard_normal((width, _HIDDEN), np.float32) * 0.5 * width**-0.5,
            np.zeros(_HIDDEN, np.float32),
            np.zeros((_HIDDEN, allowed.shape[1]), np.float32),
            np.zeros(allowed.shape[1], np.float32),
        )
        parameters = network.first, network.first_bias, network.second, network.second_bias
        moments = [(np.zeros_like(each), np.zeros_like(each)) for each in parameters]
        # Windows on one table of dropped inputs cost far less than fresh random numbers.
        kept = (rng.random((8 * _BATCH, width), np.float32) >= _DROPOUT) / (spread * (1 - _DROPOUT))
        batches = rng.choice(len(rows), (steps, _BATCH), p=weights / weights.sum())
        for step, batch in enumerate(batches, 1):
            inputs = (rows[batch] - centre) * kept[rng.integers(7 * _BATCH) :][:_BATCH]
            rate = _RATE * min(1, step / _WARM_UP) * (1 - step / (steps + 1))
            gradients = network._gradients(inputs, allowed[batch])
            for values, gradient, (mean, square) in zip(
                parameters, gradients, moments, strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                values *= 1 - rate * _DECAY
                values -= rate * (1 - 0.99**step) ** 0.5 * mean / (np.sqrt(square) + 1e-8)
        first = network.first / spread
        return cls(first, network.first_bias - centre @ first, network.second, network.second_bias)

    def __call__(self, rows: Floats) -> Floats:
        return self.output(self.hidden(rows))

    def hidden(self, rows: Floats) -> Floats:
        """The hidden layer's input. Being linear in `rows`, it may be interpolated instead."""
        return np.asarray(rows @ self.first + self.first_bias)

    def output(self, hidden: Floats) -> Floats:
        logits = np.maximum(hidden, 0) @ self.second + self.second_bias
        odds = np.exp(np.maximum(logits - logits.max(axis=-1, keepdims=True), -30))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def _gradients(self, inputs: Floats, allowed: Bools) -> tuple[Floats, ...]:
        hidden = np.maximum(self.hidden(inputs), 0)
        believed = self.output(hidden)
        wanted = believed * allowed
        errors = (believed - wanted / wanted.sum(axis=1, keepdims=True)) / len(inputs)
        back = (errors @ self.second.T) * (hidden > 0)
        return inputs.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)


@dataclass(frozen=True, eq=False)
class PatchClassifier:
    """A network over tokens, whose outputs stand for `classes`: words, BACKGROUND and OTHER.

    MLBoost's distribution, to the power of `deference`, has a say in a segment's name too. For
    `small_things`, the network has never seen OTHER, and takes it for background.
    """

    network: Network
    classes: Ints
    deference: float
    small_things: bool

    def probabilities(self, grid: Floats) -> Floats:
        """The class probabilities for a grid of tokens, shaped (2 × rows, 2 × columns, classes)."""
        return self.network.output(enlarged(self.network.hidden(unit(grid)), 2))


@dataclass(frozen=True, eq=False)
class PatchExamples:
    """What a patch classifier learns from. A model keeps it, to learn again without its photos.

    `placed` lists the words that get a class even with no outline, and `ubiquitous` those that
    captions cannot place. `small_things` is as in `RegionModel`.
    """

    prototypes: Prototypes
    points: LabelledPoints
    placed: Ints
    ubiquitous: Ints
    small_things: bool


class PatchFitter:
    """Fits patch classifiers to the examples, or to all but some photos of them."""

    def __init__(self, examples: PatchExamples, seed: int) -> None:
        self._examples, self._seed = examples, seed
        prototypes, points = examples.prototypes, examples.points
        self._words = np.union1d(points.words[points.words >= 0], examples.placed).astype(np.intp)
        self.classes = np.concatenate([self._words, [OTHER, BACKGROUND]])
        self._priors = prototypes.beliefs(self._words, examples.ubiquitous, examples.small_things)
        self._may_show = prototypes.may_show(self._words)
        self._rows = unit(np.vstack([prototypes.tokens, points.tokens]))
        self._point_embeddings = prototypes.embed(points.tokens)
        unclassed = np.setdiff1d(np.arange(prototypes.present.shape[1]), self._words)
        self._has_other = prototypes.may_show(unclassed).any(axis=1)
        self._is_other = np.isin(prototypes.names, unclassed)
        self._photo_of = np.unique(points.photos, return_inverse=True)[1]
        self._covered = np.bincount(self._photo_of, points.shares)

    def fit(self, without: Ints | None = None, steps: int = STEPS) -> PatchClassifier:
        """Fit a classifier. `without` holds the fingerprints of photos to leave out."""
        prototypes, points = self._examples.prototypes, self._examples.points
        left_out = np.zeros(0, np.int64) if without is None else without
        used = ~np.isin(points.photos, left_out)
        allowed = self._allowed(self._beliefs(used))
        shares = (
            prototypes.shares * ~np.isin(prototypes.photos, left_out)[prototypes.embeddings.owners]
        )
        stated = (points.words[:, None] == self.classes) != points.denied[:, None]
        # A denial leaves open only the classes that something else gives a meaning to.
        stated[points.denied] &= allowed.any(axis=0) | stated[~points.denied].any(axis=0)
        stated[~stated.any(axis=1), -1] = True
        weights = np.concatenate(self._weights(shares, allowed, used)) + 1e-12
        network = Network.fit(self._rows, np.vstack([allowed, stated]), weights, steps, self._seed)
        doubt = max(0.0, 1 - float(points.shares[used].sum()) / _ENOUGH_OUTLINES)
        small = self._examples.small_things
        return PatchClassifier(network, self.classes, 0 if small else _DEFERENCE * doubt, small)

    def _photos_with(self, points: Bools) -> float:
        """How many photos these points are on. One that is partly outlined counts for less."""
        return float(self._covered[np.unique(self._photo_of[points])].clip(_PARTLY, 1).sum())

    def _beliefs(self, used: Bools) -> Floats:
        """What the captions suggest for each prototype, corrected by the points like it."""
        points, embeddings = self._examples.points, self._examples.prototypes.embeddings.blobs
        beliefs = self._priors.copy()
        for column, word in enumerate(self._words.tolist()):
            own, rows = used & (points.words == word), self._may_show[:, column]
            shows = own & ~points.denied
            trust = self._photos_with(shows & ~points.answered) / _ENOUGH_OUTLINES
            prior = beliefs[rows, column]
            prior -= min(trust, 1) * np.maximum(prior - _UNDECIDED / 2, 0)
            # Another word's points tell most where they could be taken for this one.
            rivals = np.flatnonzero(used & ~own & ~points.denied)
            likely = np.vstack(
                [embeddings[rows][prior > _UNDECIDED], self._point_embeddings[shows]]
            )
            likeness = self._point_embeddings[rivals] @ likely.sum(axis=0)
            nearest = rivals[np.argsort(-likeness, kind="stable")[: 10 * _MOST_KNOWN]]
            parts = np.flatnonzero(shows), np.flatnonzero(own & points.denied), nearest
            known = np.concatenate([part[:: 1 + len(part) // _MOST_KNOWN] for part in parts])
            belief = updated_beliefs(
                embeddings[rows], prior, self._point_embeddings[known], shows[known]
            )[0]
            if not (shows & points.answered).any():
                # Outlines teach the word themselves, and need only that nothing contradicts them.
                belief = np.minimum(belief, np.maximum(prior, _UNDECIDED / 2))
            beliefs[rows, column] = belief
        return beliefs

    def _allowed(self, beliefs: Floats) -> Bools:
        """Each prototype's allowed classes: one word if it is believed, else all in question."""
        allowed = np.zeros((len(beliefs), len(self.classes)), bool)
        allowed[:, :-2] = beliefs > _UNDECIDED
        if self._examples.small_things:
            allowed[:, -1] = True
        else:
            allowed[:, -2] = self._is_other | (self._has_other & ~allowed.any(axis=1))
            # MLBoost's background is left to MLBoost, unless outlines show the network its like.
            allowed[self._examples.prototypes.names == BACKGROUND, -2:] = True
            unexplained = ~allowed.any(axis=1)
            refuted = (self._priors > 0) & (beliefs <= _UNDECIDED)
            allowed[unexplained, :-2] = (self._may_show & ~refuted)[unexplained]
            allowed[unexplained, -1] = BACKGROUND in self._examples.points.words
            # What is none of its caption's words is background, though nobody has said so.
            allowed[~allowed.any(axis=1), -1] = True
        if (believed := (beliefs > 0).any(axis=1)).any():
            allowed[believed] = np.arange(len(self.classes)) == beliefs[believed].argmax(1)[:, None]
        return allowed

    def _weights(self, shares: Floats, allowed: Bools, used: Bools) -> tuple[Floats, Floats]:
        """The prototypes' and points' weights. A class weighs by its area, however it is known.

        Outlines take over their class's weight as they grow in number, and add none. Otherwise
        outlining only the things, and not the ground, would make them swell.
        """
        points, count = self._examples.points, len(self.classes)
        # An undecided prototype counts with the last class that it allows.
        of_prototype = count - 1 - allowed[:, ::-1].argmax(axis=1)
        supposed = np.bincount(of_prototype, shares, count)
        outlined = used & ~points.answered & ~points.denied
        of_point = (points.words[:, None] == self.classes).argmax(axis=1)
        outlined_area = np.bincount(of_point, points.shares * outlined, count)
        photos = np.array([self._photos_with(outlined & (of_point == one)) for one in range(count)])
        whole = np.bincount(
            np.unique((self._photo_of * count + of_point)[outlined]) % count, None, count
        )
        trust = np.where(supposed > 0, photos / (photos + _HALF_TRUST), photos > 0)
        if self._examples.small_things:
            # The captioned photos show many more kinds of background than a few outlined ones.
            trust[-1] = min(trust[-1], _MOST_BACKGROUND_TRUST)
        frequency = np.append(self._may_show.mean(axis=0), [1, 1])
        area = supposed / (shares.sum() + 1e-9)
        seen = frequency * outlined_area / np.maximum(whole, 1)
        # Outlines that leave much of their photos open can only show that there is more.
        covered = np.bincount(
            of_point, points.shares * outlined * self._covered[self._photo_of], count
        )
        area += trust * (seen - area) * np.where(seen > area, 1, covered / (outlined_area + 1e-12))
        mass = np.where(photos > 0, np.maximum(area, _LEAST_AREA), area) ** (1 - _BALANCE)
        mass /= mass.sum()
        for_points = points.shares * outlined * (trust * mass / (outlined_area + 1e-12))[of_point]
        if (others := used & ~outlined).any():
            for_points[others] = min(_ANSWERS_WEIGHT / others.sum(), _MOST_ANSWER_WEIGHT)
        return shares * ((1 - trust) * mass / (supposed + 1e-12))[of_prototype], for_points
