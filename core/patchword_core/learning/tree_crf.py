"""A conditional random field over labels, on the tree of their strongest co-occurrences."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from patchword_core.arrays import Floats, Ints
from patchword_core.learning import label_tree, logistic
from patchword_core.learning.calibration import Coupling, Link, fit_coupling
from patchword_core.learning.inference import marginals, most_likely
from patchword_core.learning.kernel_ridge import KernelRidge, fit_kernel_ridge
from patchword_core.learning.metrics import UNKNOWN
from patchword_core.learning.thresholds import choose_thresholds
from patchword_core.learning.validation import as_states, as_truth, densified, require_choice
from patchword_core.progress import Progress

_ROWS = 1024
_FEWEST_SAMPLES = 3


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

    def fit(self, X: ArrayLike, Y: ArrayLike, *, progress: Progress | None = None) -> Self:
        self._fit(X, Y, None, progress or Progress(), held_out=False)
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
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags

    def _fit(
        self, X: ArrayLike, Y: ArrayLike, hints: Floats | None, progress: Progress, held_out: bool
    ) -> Floats:
        """Returns out-of-fold probabilities, which the paper's form computes only if asked."""
        require_choice("form", self.form, ("default", "paper"))
        require_choice("classifier", self.classifier, ("kernel", "logistic"))
        require_choice("edge_measure", self.edge_measure, ("cooccurrence", "mutual-information"))
        require_choice("graph", self.graph, ("tree", "dense", "none"))
        features = self._features(X, ensure_min_samples=_FEWEST_SAMPLES)
        truth = as_truth(Y, len(features))
        progress.stage("Learning words", 3)
        self.classes_ = np.tile([0, 1], (truth.shape[1], 1))
        self.edges_, self.strengths_ = self._graph(truth)
        targets = np.hstack([truth, _pair_targets(truth, self.edges_)])
        hints = self._with_pairs(hints)
        self.scorer_: KernelRidge | logistic.Logistic
        self.calibration_: tuple[Link, Coupling] | None = None
        rng = np.random.default_rng(self.random_state)
        if self.form == "paper":
            self.scorer_ = logistic.fit_logistic(
                features, targets, logistic.PAPER_PENALTY, progress
            )
            self.thresholds_ = np.full(truth.shape[1], 0.5)
            if not held_out:
                return np.empty((0, truth.shape[1]))
            scores = logistic.out_of_fold(features, targets, logistic.PAPER_PENALTY, progress)
            return self._probabilities(scores, hints, progress)

        if self.classifier == "kernel":
            self.scorer_, scores = fit_kernel_ridge(features, targets, rng, progress)
        else:
            self.scorer_, scores = logistic.fit_tuned_logistic(features, targets, progress)
        progress.advance()
        link = Link.fit(scores, hints, targets, rng)
        coupling = fit_coupling(
            self.edges_, lambda rows: link(scores[rows], _rows(hints, rows)), truth, rng, progress
        )
        self.calibration_ = link, coupling
        progress.advance()
        probabilities = self._probabilities(scores, hints, progress)
        self.thresholds_ = choose_thresholds(probabilities, truth)
        progress.advance()
        return probabilities

    def _features(self, X: ArrayLike, **checks: object) -> Floats:
        return densified(validate_data(self, X, dtype=np.float32, accept_sparse=True, **checks))

    def _graph(self, truth: Ints) -> tuple[Ints, Floats]:
        counts = label_tree.cooccurrence_counts(truth == 1)
        if self.edge_measure == "cooccurrence":
            weights = label_tree.normalized_cooccurrence(counts)
        else:
            weights = label_tree.mutual_information(counts, len(truth))
        pairs = label_tree.ranked_pairs(weights, counts)
        if self.graph == "tree":
            edges = label_tree.spanning_forest(pairs, len(counts))
        else:
            edges = label_tree.dense_graph(pairs) if self.graph == "dense" else pairs[:0]
        return edges, weights[edges[:, 0], edges[:, 1]]

    def _with_pairs(self, hints: Floats | None) -> Floats | None:
        return None if hints is None else np.hstack([hints, hints[:, self.edges_].min(axis=2)])

    def _potentials(self, X: ArrayLike, hints: Floats | None = None) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        features = self._features(X, reset=False)
        return self._from_scores(self.scorer_(features), self._with_pairs(hints))

    def _from_scores(self, scores: Floats, hints: Floats | None) -> tuple[Floats, Floats]:
        if self.calibration_ is None:
            return scores[:, : len(self.classes_)], scores[:, len(self.classes_) :]
        link, coupling = self.calibration_
        return coupling.potentials(self.edges_, link(scores, hints))

    def _probabilities(self, scores: Floats, hints: Floats | None, progress: Progress) -> Floats:
        result = np.empty((len(scores), len(self.classes_)), np.float32)
        for first in range(0, len(scores), _ROWS):
            progress.checkpoint()
            rows = slice(first, first + _ROWS)
            result[rows] = marginals(
                self.edges_, *self._from_scores(scores[rows], _rows(hints, rows))
            )
        return result


# Functions and not methods, to keep them out of the estimator's public interface.
def fit_held_out(
    crf: TreeCRF, X: Floats, Y: Ints, hints: Floats | None, progress: Progress
) -> Floats:
    """Fit `crf`, and return each row's probabilities from classifiers that did not see it."""
    return crf._fit(X, Y, hints, progress, held_out=True)


def potentials(crf: TreeCRF, X: Floats, hints: Floats | None) -> tuple[Floats, Floats]:
    """Node and edge log-odds, from which inference can be run again without the classifiers."""
    return crf._potentials(X, hints)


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
