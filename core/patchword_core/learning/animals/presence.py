"""Which of a frame's candidates are animals, and whether it shows one at all.

A candidate is judged by its look and, in a burst, by how much more it has moved than the frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.animals.finder import (
    CROPPED,
    SURROUNDINGS,
    Candidates,
    covered,
    smoothed,
)
from patchword_core.learning.animals.movement import movement, textures
from patchword_core.learning.objects.detector import log_odds
from patchword_core.learning.partitions import by_size
from patchword_core.learning.words.calibration import rising_logistic

_LEAST_MOVEMENT = 0.02
_FEWEST_FRAMES = 10
# An animal among the empty frames is lost, where an empty frame among the others costs a glance.
_MISS_COST = 3.0


class Sighted(NamedTuple):
    """A frame's `presence`, its candidates' `chances` of being animals, and the `best` crop."""

    presence: float
    chances: Floats
    best: int

    @property
    def animals(self) -> Ints:
        """The candidates that are animals if anything is there, best first."""
        order = np.argsort(-self.chances, kind="stable")
        return np.asarray(order[(self.chances[order] >= 0.5) | (order == self.best)])


@dataclass(frozen=True, eq=False)
class Judge:
    """Logistic regressions on (1, look, movement): `of_candidate`, and `of_frame` after it.

    Each is (2, 3), with a row for a frame on its own and one for a frame in a burst.
    """

    of_candidate: Floats
    of_frame: Floats

    def __call__(self, frames: Sequence[Candidates], runs: Ints) -> list[Sighted]:
        return [self._judged(one) for one in _evidence(frames, runs)]

    def _judged(self, evidence: "_Evidence") -> Sighted:
        row = int(evidence.in_burst)
        odds = evidence.terms @ self.of_candidate[row]
        presence = expit(self.of_frame[row] @ (1, odds.max(), evidence.whole))
        return Sighted(float(presence), expit(odds), int(odds[:CROPPED].argmax()))


def fit_judge(
    frames: Sequence[Candidates], runs: Ints, shown: Bools, empty: Bools, weights: Floats
) -> Judge:
    """Fit to held-out candidates of frames that are `shown` to have an animal, or to be `empty`.

    With too few empty frames, each of the others stands in for one, less its likeliest animal.
    """
    evidence = _evidence(frames, runs)
    in_burst = np.array([one.in_burst for one in evidence])
    alone = _fit(evidence, shown, empty, weights, np.array([1, 1, 0]))
    if (shown & in_burst).sum() < _FEWEST_FRAMES:
        return Judge(*np.stack([alone, alone], axis=1))
    together = _fit(evidence, shown & in_burst, empty & in_burst, weights, np.ones(3))
    return Judge(*np.stack([alone, together], axis=1))


class _Evidence(NamedTuple):
    """The candidates' `terms` (N, 3), and the strongest movement of anything like an animal.

    That is taken in the `whole` frame, and `beside` each cropped candidate.
    """

    in_burst: bool
    terms: Floats
    whole: float
    beside: Floats

    @classmethod
    def of(cls, frame: Candidates, moved: Floats | None) -> "_Evidence":
        look, in_burst = frame.look_map, moved is not None
        moved = np.zeros_like(look) if moved is None else moved
        within = [covered(box, look.shape) * (look**2 + 1e-9) for box in frame.boxes]
        own = np.array([np.average(moved, weights=cells) for cells in within])
        both = smoothed(moved * look)
        apart = [~covered(box, look.shape, SURROUNDINGS) for box in frame.boxes[:CROPPED]]
        beside = np.array([both[cells].max(initial=0) for cells in apart])

        def relative(amount: Floats) -> Floats:
            return np.log((amount + _LEAST_MOVEMENT) / (np.median(moved) + _LEAST_MOVEMENT))

        terms = np.column_stack([np.ones(len(own)), log_odds(frame.looks), relative(own)])
        return cls(in_burst, terms, float(relative(both.max())), relative(beside))


def _evidence(frames: Sequence[Candidates], runs: Ints) -> list[_Evidence]:
    found: dict[int, _Evidence] = {}
    for rows in (run for alike in by_size(runs) for run in alike.tolist()):
        greys = np.array([frames[row].grey for row in rows])
        maps = list(movement(textures(greys))) if len(rows) > 1 else [None]
        found |= {row: _Evidence.of(frames[row], one) for row, one in zip(rows, maps, strict=True)}
    return [found[row] for row in range(len(frames))]


def _fit(
    evidence: Sequence[_Evidence], shown: Bools, empty: Bools, weights: Floats, used: Floats
) -> Floats:
    """The weights (2, 3) of a candidate's terms and of a frame's. `used` is 0 for any to ignore."""

    def regression(examples: list[tuple[Floats, bool, float]]) -> Floats:
        terms, outcomes, counts = map(np.array, zip(*examples, strict=True))
        return rising_logistic(terms * used, outcomes, counts, 1)

    rows = np.flatnonzero(shown | empty).tolist()
    likeliest = {row: int(evidence[row].terms[:CROPPED].sum(axis=1).argmax()) for row in rows}
    of_candidate = regression(
        [
            (terms, shown[row] and number == likeliest[row], weights[row])
            for row in rows
            for number, terms in enumerate(evidence[row].terms[:CROPPED])
        ]
    )
    examples, needs_stand_ins = [], empty.sum() < _FEWEST_FRAMES
    for row in rows:
        one, weight = evidence[row], weights[row] * (_MISS_COST if shown[row] else 1)
        odds = one.terms @ of_candidate
        examples.append((np.array([1, odds.max(), one.whole]), shown[row], weight))
        if needs_stand_ins and shown[row] and len(odds) > 1:
            rest = np.delete(odds, likeliest[row]).max(), one.beside[likeliest[row]]
            examples.append((np.array([1, *rest]), False, weights[row]))
    return np.array([of_candidate, regression(examples)])
