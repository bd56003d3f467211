"""A conditional random field over labels, on the tree of their strongest co-occurrences.

The choice of pairs follows the tree-CRF paper, section 3.2.1.
"""

from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import xlogy
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.holdout import Holdout, enough_examples
from patchword_core.learning.partitions import renumbered
from patchword_core.learning.scoring.metrics import UNKNOWN
from patchword_core.learning.validation import (
    as_groups,
    as_states,
    as_truth,
    densified,
    require_choice,
)
from patchword_core.learning.words import logistic
from patchword_core.learning.words.calibration import (
    Coupling,
    Link,
    choose_thresholds,
    fit_coupling,
)
from patchword_core.learning.words.inference import marginals, most_likely
from patchword_core.learning.words.kernel_ridge import KernelRidge, fit_kernel_ridge
from patchword_core.progress import Progress

# Node and edge log-odds, shaped (samples, labels) and (samples, edges).
Potentials = tuple[Floats, Floats]
_ROWS = 1024
_FEWEST_SAMPLES = 3
_DENSE_SHARE = 0.3


class TreeCRF(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A multi-label classifier. `Y` has a column for each label: 1, 0, or -1 for unknown.

    form: "default" is calibrated on out-of-fold scores, and `predict` compares probabilities with
        thresholds that give rare labels a chance. "paper" takes barely regularised logistic
        regressions as potentials, and `predict` is max-product.
    classifier: what the default form calibrates: "kernel" ridge or "logistic" regressions.
    edge_measure: what weighs a pair of labels.
    graph: the maximum spanning "tree", the heaviest 30% of pairs ("dense"), or "none".
    """

    def __init__(
        self,
        *,
        form: Literal["default", "paper"] = "default",
        classifier: Literal["kernel", "logistic"] = "kernel",
        edge_measure: Literal["cooccurrence", "mutual-information"] = "cooccurrence",
        graph: Literal["tree", "dense", "none"] = "tree",
        random_state: int | None = 0,
    ) -> None:
        self.form = form
        self.classifier = classifier
        self.edge_measure = edge_measure
        self.graph = graph
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        Y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        progress: Progress | None = None,
    ) -> Self:
        """Fit. Samples with one value in `groups` are held out together in tuning and calibration.

        Those that also have the same labels share the weight of one sample. Where thousands of
        partly labelled samples say the same of a label, some of them stand for all.
        """
        features, truth = self._checked(X, Y)
        holdout = Holdout.of(truth, None if groups is None else as_groups(groups, len(truth)))
        rows, counts = enough_examples(truth, (truth == UNKNOWN).any(axis=1))
        if len(rows) < len(truth):
            features, truth = features[rows], truth[rows]
            holdout = Holdout(renumbered(holdout.groups[rows]), holdout.weights[rows] * counts)
        self._fit(features, truth, None, holdout, progress or Progress(), held_out=False)
        return self

    def predict_proba(self, X: ArrayLike, fixed: ArrayLike | None = None) -> Floats:
        """Each label's probability. `fixed`, shaped like `Y`, holds labels that are settled."""
        node, edge = self._potentials(X)
        return marginals(self.edges_, node, edge, _as_fixed(fixed, node))

    def predict(self, X: ArrayLike, fixed: ArrayLike | None = None) -> Ints:
        if self.form == "default":
            return (self.predict_proba(X, fixed) >= self.thresholds_).astype(np.int64)
        node, edge = self._potentials(X)
        return most_likely(self.edges_, node, edge, _as_fixed(fixed, node)).astype(np.int64)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = False
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags

    def _checked(self, X: ArrayLike, Y: ArrayLike) -> tuple[Floats, Ints]:
        require_choice("form", self.form, ("default", "paper"))
        require_choice("classifier", self.classifier, ("kernel", "logistic"))
        require_choice("edge_measure", self.edge_measure, ("cooccurrence", "mutual-information"))
        require_choice("graph", self.graph, ("tree", "dense", "none"))
        features = self._features(X, ensure_min_samples=_FEWEST_SAMPLES)
        return features, as_truth(Y, len(features))

    def _fit(
        self,
        features: Floats,
        truth: Ints,
        hints: Floats | None,
        holdout: Holdout,
        progress: Progress,
        held_out: bool,
    ) -> list[Potentials]:
        """Fit, and return held-out potentials, which the paper's form computes only if asked."""
        progress.stage("Learning words", 3)
        self.classes_ = np.tile([0, 1], (truth.shape[1], 1))
        self.edges_, self.strengths_ = self._graph(truth, holdout.weights)
        targets = np.hstack([truth, _pair_targets(truth, self.edges_)])
        hints = self._with_pairs(hints)
        self.scorer_: KernelRidge | logistic.Logistic
        self.calibration_: tuple[Link, Coupling] | None = None
        rng = np.random.default_rng(self.random_state)
        if self.form == "default" and self.classifier == "kernel":
            self.scorer_, scores = fit_kernel_ridge(features, targets, holdout, rng, progress)
        else:
            penalty = logistic.PAPER_PENALTY
            if self.form == "default":
                penalty = logistic.tune_penalty(features, targets, holdout, progress)
            examples = features, targets, holdout.weights
            self.scorer_ = logistic.fit_logistic(*examples, penalty, progress)
            scores = [
                logistic.out_of_fold(*examples, groups, penalty, progress)
                for groups in (holdout.partitions if held_out or self.form == "default" else ())
            ]
        progress.advance()
        if self.form == "paper":
            self.thresholds_ = np.full(truth.shape[1], 0.5)
            return [self._from_scores(each, hints) for each in scores]

        fair = targets[:, : truth.shape[1]] = holdout.fair(truth)
        link = Link.fit(scores[0], hints, targets, holdout.weights, rng)
        coupling = fit_coupling(
            self.edges_,
            lambda rows: link(scores[0][rows], _rows(hints, rows)),
            fair,
            holdout,
            rng,
            progress,
        )
        self.calibration_ = link, coupling
        progress.advance()
        found = [self._in_place(each, hints, progress) for each in scores]
        chances = probabilities(self.edges_, found[0], progress)
        self.thresholds_ = choose_thresholds(chances, fair, holdout.weights)
        progress.advance()
        return found

    def _features(self, X: ArrayLike, **checks: object) -> Floats:
        return densified(validate_data(self, X, dtype=np.float32, accept_sparse=True, **checks))

    def _graph(self, truth: Ints, row_weights: Floats) -> tuple[Ints, Floats]:
        counts = cooccurrence_counts(truth == 1, row_weights)
        if self.edge_measure == "cooccurrence":
            weights = normalized_cooccurrence(counts)
        else:
            weights = mutual_information(counts, float(row_weights.sum()))
        edges = ranked_pairs(weights, counts)
        if self.graph == "tree":
            edges = spanning_forest(edges, len(counts))
        else:
            edges = edges[: int(np.ceil(_DENSE_SHARE * len(edges))) if self.graph == "dense" else 0]
        return edges, weights[edges[:, 0], edges[:, 1]]

    def _with_pairs(self, hints: Floats | None) -> Floats | None:
        return None if hints is None else np.hstack([hints, hints[:, self.edges_].min(axis=2)])

    def _potentials(self, X: ArrayLike, hints: Floats | None = None) -> Potentials:
        check_is_fitted(self)
        features = self._features(X, reset=False)
        return self._from_scores(self.scorer_(features), self._with_pairs(hints))

    def _from_scores(self, scores: Floats, hints: Floats | None) -> Potentials:
        if self.calibration_ is None:
            return scores[:, : len(self.classes_)], scores[:, len(self.classes_) :]
        link, coupling = self.calibration_
        return coupling.potentials(self.edges_, link(scores, hints))

    def _in_place(self, scores: Floats, hints: Floats | None, progress: Progress) -> Potentials:
        """`_from_scores` in the scores' own memory."""
        node, edge = np.hsplit(scores, [len(self.classes_)])
        for rows in _slices(len(scores), progress):
            node[rows], edge[rows] = self._from_scores(scores[rows], _rows(hints, rows))
        return node, edge


# Functions and not methods, to keep them out of the estimator's public interface.
def fit_held_out(
    crf: TreeCRF, X: Floats, Y: Ints, hints: Floats | None, holdout: Holdout, progress: Progress
) -> list[Potentials]:
    """Fit `crf`. For each partition, the rows' potentials from classifiers without their part."""
    return crf._fit(*crf._checked(X, Y), hints, holdout, progress, held_out=True)


def probabilities(edges: Ints, potentials: Potentials, progress: Progress) -> Floats:
    """The marginals of very many rows."""
    node, edge = potentials
    result = np.empty(node.shape, np.float32)
    for rows in _slices(len(node), progress):
        result[rows] = marginals(edges, node[rows], edge[rows])
    return result


def potentials(crf: TreeCRF, X: Floats, hints: Floats | None) -> Potentials:
    """Node and edge log-odds, from which inference can be run again without the classifiers."""
    return crf._potentials(X, hints)


def cooccurrence_counts(present: Bools, weights: Floats) -> Floats:
    """How many photos have both of two words; the diagonal counts each word."""
    indicator = present * np.sqrt(weights, dtype=np.float32)[:, None]
    return np.asarray(indicator.T @ indicator, np.float64)


def normalized_cooccurrence(counts: Floats) -> Floats:
    """Each pair's count(i, j) / min(count(i), count(j))."""
    single = np.maximum(np.diag(counts), 1)
    return np.asarray(counts / np.minimum.outer(single, single))


def mutual_information(counts: Floats, photos: float) -> Floats:
    """Each pair's mutual information in nats, from the `cooccurrence_counts` of so many photos."""
    both, single = counts / photos, np.diag(counts) / photos
    first, second = single[:, None], single[None, :]
    cells = (
        (both, first * second),
        (first - both, first * (1 - second)),
        (second - both, (1 - first) * second),
        (1 - first - second + both, (1 - first) * (1 - second)),
    )
    total = np.zeros_like(both)
    for joint, independent in cells:
        share = np.maximum(joint, 0)
        total += xlogy(share, share / np.maximum(independent, 1e-300))
    return total


def ranked_pairs(weights: Floats, counts: Floats) -> Ints:
    """Pairs that ever co-occur, heaviest first. Ties go to the commoner pair, then the earlier."""
    first, second = np.nonzero(np.triu(counts, 1))
    order = np.lexsort((-counts[first, second], -weights[first, second].round(12)))
    return np.column_stack([first, second])[order]


def spanning_forest(pairs: Ints, words: int) -> Ints:
    """The maximum spanning tree of each component of the ranked `pairs`, in their order."""
    ends = tuple(pairs.T.astype(np.int32))
    ranks = sparse.coo_array((np.arange(1.0, len(pairs) + 1), ends), (words, words))
    return pairs[np.sort(minimum_spanning_tree(ranks).data).astype(np.intp) - 1]


def _slices(count: int, progress: Progress) -> Iterator[slice]:
    for first in range(0, count, _ROWS):
        progress.checkpoint()
        yield slice(first, first + _ROWS)


def _rows(hints: Floats | None, rows: Ints | slice) -> Floats | None:
    return None if hints is None else hints[rows]


def _pair_targets(truth: Ints, edges: Ints) -> Ints:
    first, second = truth[:, edges[:, 0]], truth[:, edges[:, 1]]
    unsure = (first == UNKNOWN) | (second == UNKNOWN)
    return np.where(unsure, np.int8(UNKNOWN), first * second)


def _as_fixed(fixed: ArrayLike | None, node: Floats) -> Ints | None:
    if fixed is None:
        return None
    states = as_states(fixed, "fixed")
    if states.shape != node.shape:
        raise ValueError(f"fixed must be shaped {node.shape}, not {states.shape}.")
    return states
