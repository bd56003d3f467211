"""A model's figures on a set of photos, beside the word-frequency baseline."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.partitions import membership, renumbered
from patchword_core.learning.scoring import metrics
from patchword_core.learning.scoring.ranges import f1_range, ratio_range
from patchword_core.predictions import Lexicon, probably_empty
from patchword_core.records import FEWEST_SCENES, EmptyQuality, Quality, WordQuality


@dataclass(frozen=True, eq=False)
class GroundTruth:
    """N photos' `truth` (N, words), which of them show nothing, and their groups and weights."""

    truth: Ints
    empty: Bools
    groups: Ints
    weights: Floats

    def take(self, rows: Ints | Bools) -> "GroundTruth":
        return GroundTruth(
            self.truth[rows], self.empty[rows], self.groups[rows], self.weights[rows]
        )


def measure(
    lexicon: Lexicon,
    ground_truth: GroundTruth,
    scores: Floats,
    presence: Floats,
    words_a_photo: float,
) -> Quality:
    """The quality of `scores`, beside a baseline that gives the `words_a_photo` commonest words."""
    truth, weights, chosen = ground_truth.truth, ground_truth.weights, lexicon.choose(scores)
    commonest = metrics.top_n(lexicon.counts[None] * 1.0, np.array([max(1, round(words_a_photo))]))
    guessed = np.broadcast_to(commonest, truth.shape)
    columns = np.column_stack(
        [
            *metrics.precision_and_recall(truth, chosen, weights),
            metrics.average_precisions(truth, scores, weights),
            *metrics.precision_and_recall(truth, guessed, weights),
        ]
    )
    by_group = membership(renumbered(ground_truth.groups)) * weights.astype(np.float32)
    hits, guesses, examples = (by_group @ cells for cells in metrics.tallies(truth, chosen))

    def of_word(n: int) -> WordQuality:
        scenes = int(np.count_nonzero(examples[:, n]))
        return replace(
            WordQuality(lexicon.words[n], int((truth[:, n] == 1).sum()), *columns[n].tolist()),
            scenes=scenes,
            measurable=scenes >= FEWEST_SCENES,
            precision_range=ratio_range(hits[:, n], guesses[:, n]),
            recall_range=ratio_range(hits[:, n], examples[:, n]),
        )

    own = metrics.word_scores(truth, chosen, scores, weights)
    level = np.broadcast_to(np.float32(0), truth.shape)
    return Quality(
        photos=len(truth),
        model=own,
        baseline=metrics.word_scores(truth, guessed, level, weights),
        words=tuple(map(of_word, range(len(lexicon.words)))),
        scenes=len(hits),
        f1_range=f1_range(own.f1, hits, guesses, examples),
        empty=_of_empty(ground_truth, np.asarray(chosen.any(axis=1)), presence),
    )


def with_naming_rates(
    quality: Quality, rates: Mapping[str, float], lower_bounds: tuple[str, ...]
) -> Quality:
    """The quality with how often captions name the words that they leave out."""
    words = (replace(word, naming_rate=rates.get(word.word, 1.0)) for word in quality.words)
    return replace(quality, words=tuple(words), lower_bounds=lower_bounds)


def _of_empty(ground_truth: GroundTruth, worded: Bools, presence: Floats) -> EmptyQuality | None:
    """Figures on empty photos. They are unweighted, since somebody has to look at each one."""
    empty, listed = ground_truth.empty, probably_empty(presence) & ~worded
    if not empty.any():
        return None
    return EmptyQuality(
        photos=int(empty.sum()),
        given_a_word=float(worded[empty].mean()),
        found=float(listed[empty].mean()),
        mistaken=float(listed[~empty].mean()),
    )
