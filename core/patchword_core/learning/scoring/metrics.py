"""The field's measures for words and for pixels. Truth is 1, 0, or UNKNOWN and then left out."""

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.records import Scores

UNKNOWN = -1


def tallies(truth: Ints, chosen: Bools) -> tuple[Bools, Bools, Bools]:
    """Which cells are hits, guesses and examples."""
    return chosen & (truth == 1), chosen & (truth != UNKNOWN), truth == 1


def precision_and_recall(truth: Ints, chosen: Bools, weights: Floats) -> tuple[Floats, Floats]:
    """Each word's precision and recall. A word that is never chosen has precision 0."""
    hits, guesses, examples = (_total(cells, weights) for cells in tallies(truth, chosen))
    return share(hits, guesses), share(hits, examples)


def share(part: Floats, whole: Floats) -> Floats:
    """The ratio part / whole, or 0 where whole is 0."""
    return np.asarray(part / np.maximum(whole, 1e-9))


def harmonic_mean(first: Floats, second: Floats) -> Floats:
    return np.asarray(2 * first * second / np.maximum(first + second, 1e-12))


def weight_from(scores: Floats, weights: Floats, thresholds: Floats) -> Floats:
    """The total weight of the scores that reach each threshold."""
    order = np.argsort(scores)
    above = np.r_[np.cumsum(weights[order][::-1], dtype=np.float64)[::-1], 0]
    return np.asarray(above[scores[order].searchsorted(thresholds)])


def average_precisions(truth: Ints, scores: Floats, weights: Floats) -> Floats:
    """For each word, the mean precision at its true photos. Tied photos share one rank."""
    result = np.zeros(truth.shape[1])
    for word, (column, score) in enumerate(zip(truth.T, scores.T, strict=True)):
        if (true := column == 1).any():
            hits, guesses = (
                weight_from(score[among], weights[among], score[true])
                for among in (true, column != UNKNOWN)
            )
            result[word] = np.average(hits / guesses, weights=weights[true])
    return result


def word_scores(
    truth: Ints, chosen: Bools, scores: Floats, weights: Floats | None = None
) -> Scores:
    """The standard measures, with means over the words that occur. `weights` are the photos'."""
    weights = np.ones(len(truth)) if weights is None else weights
    occurs, known = (truth == 1).any(axis=0), truth != UNKNOWN
    precision, recall = (each[occurs] for each in precision_and_recall(truth, chosen, weights))
    hits = _total(chosen & (truth == 1), weights).sum()
    mistakes = _total((chosen != (truth == 1)) & known, weights).sum()
    return Scores(
        precision=float(precision.mean()),
        recall=float(recall.mean()),
        f1=float(harmonic_mean(precision.mean(), recall.mean())),
        n_plus=int((recall > 0).sum()),
        mean_average_precision=float(average_precisions(truth, scores, weights)[occurs].mean()),
        macro_f1=float(harmonic_mean(precision, recall).mean()),
        micro_f1=float(share(2 * hits, 2 * hits + mistakes)),
        hamming_loss=float(mistakes / _total(known, weights).sum()),
    )


def _total(cells: Bools, weights: Floats) -> Floats:
    return np.asarray(np.einsum("i,ij->j", weights, cells, dtype=np.float64))


def top_n(scores: Floats, counts: Ints) -> Bools:
    """Each photo's `counts[photo]` best words."""
    order = np.argsort(-scores, axis=1, kind="stable")
    chosen = np.empty(scores.shape, bool)
    np.put_along_axis(chosen, order, np.arange(scores.shape[1]) < counts[:, None], axis=1)
    return chosen


def top_n_scores(present: Bools, scores: Floats) -> Floats:
    """MLBoost's score for each photo with n > 0 words: the share of them among its best n."""
    counts = present.sum(axis=1)
    hits = (top_n(scores, counts) & present).sum(axis=1)
    return np.asarray(hits[counts > 0] / counts[counts > 0])


def calibration_error(right: Bools, probabilities: Floats) -> float:
    """Expected calibration error over bins a tenth wide, for scores of a tenth and above."""
    shown = probabilities >= 0.1
    bins = np.minimum((probabilities[shown] * 10).astype(int), 9)
    gaps = np.bincount(bins, probabilities[shown] - right[shown])
    return float(np.abs(gaps).sum() / max(shown.sum(), 1))


def pixel_scores(confusion: Ints) -> tuple[float, float]:
    """Pixel accuracy and mean class accuracy.

    Rows are true classes. Columns are the same classes, then any other prediction.
    """
    right, true = np.diag(confusion), confusion.sum(axis=1)
    return float(right.sum() / true.sum()), float(np.mean(right[true > 0] / true[true > 0]))
