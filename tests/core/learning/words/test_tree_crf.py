import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn import metrics as reference
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from patchword_core import TreeCRF
from patchword_core.learning.holdout import Holdout, enough_examples
from patchword_core.learning.scoring import metrics
from patchword_core.learning.words import calibration, kernel_ridge
from patchword_core.learning.words.calibration import choose_thresholds
from patchword_core.learning.words.logistic import fit_logistic
from patchword_core.progress import Progress


def labelled(count, seed):
    """Four labels that the features show, and a pair that mostly shares a hidden cause."""
    rng = np.random.default_rng(seed)
    X, hidden = rng.normal(size=(count, 6)), rng.normal(size=(count, 1))
    visible = X[:, :4] + 0.4 * rng.normal(size=(count, 4)) > [0, 0.5, 1, 1.5]
    pair = hidden + 0.3 * X[:, 4:5] + 0.3 * rng.normal(size=(count, 2)) > 0.7
    return X, np.hstack([visible, pair]).astype(int)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"form": "paper"},
        {"classifier": "logistic"},
        {"graph": "dense", "edge_measure": "mutual-information"},
        {"graph": "none"},
    ],
)
def test_it_is_a_scikit_learn_estimator(settings):
    X, Y = labelled(240, 0)
    pipeline = make_pipeline(StandardScaler(), clone(TreeCRF(**settings)))
    found = cross_validate(pipeline, X, Y[:, :4], cv=2, scoring=["f1_micro", "average_precision"])
    assert found["test_f1_micro"].min() > 0.6
    assert found["test_average_precision"].min() > 0.7


def test_two_labels_and_sparse_features():
    X, Y = labelled(120, 0)
    found = cross_validate(TreeCRF(), sparse.csr_array(X), Y[:, :2], cv=2, scoring="roc_auc")
    assert found["test_score"].min() > 0.8
    assert cross_val_predict(TreeCRF(), X, Y, cv=2, method="predict_proba").shape == Y.shape


def test_a_model_that_learned_nothing_chooses_next_to_nothing():
    X = np.random.default_rng(0).normal(size=(80, 20))
    assert TreeCRF().fit(X[:30], np.eye(5)[np.arange(30) % 5]).predict(X[30:]).mean() < 0.2


def test_probabilities_are_calibrated_and_a_fixed_word_moves_its_neighbour():
    model, (X, Y) = TreeCRF().fit(*labelled(500, 1)), labelled(2000, 2)
    assert [4, 5] in model.edges_.tolist()
    assert metrics.calibration_error(Y == 1, model.predict_proba(X)) < 0.04
    fixed = np.full(Y.shape, -1)
    fixed[:, 4] = Y[:, 4]
    informed = model.predict_proba(X, fixed)
    assert (informed[:, 4].round() == Y[:, 4]).all()
    before, after = (
        reference.log_loss(Y[:, 5], p[:, 5]) for p in (model.predict_proba(X), informed)
    )
    assert after < 0.75 * before


def test_labels_that_never_or_always_occur_and_features_that_never_vary():
    X, Y = labelled(40, 3)
    Y[:, 0], Y[:, 1] = 0, 1
    for features in (X, np.ones_like(X)):
        for form in ("default", "paper"):
            found = TreeCRF(form=form).fit(features, Y).predict_proba(features).mean(axis=0)
            assert found[0] < 0.2 and found[1] > 0.8


@pytest.mark.parametrize("size", [1, 3, 14])
@pytest.mark.parametrize("landmarks", [8, 30])
def test_held_out_scores_equal_refitting_without_the_group(monkeypatch, size, landmarks):
    monkeypatch.setattr(kernel_ridge, "tune", lambda *_: (0, 0.2, 0.5))
    monkeypatch.setattr(kernel_ridge, "MAX_LANDMARKS", landmarks)
    X, Y = labelled(30, 4)
    Y[20:, 1], Y[25:, 2] = -1, -1
    rng = np.random.default_rng(0)
    groups, weights = np.arange(30) // size, rng.choice(np.float32([0, 0.2, 1, 1]), 30)
    holdout = Holdout(np.arange(30), weights, sites=groups)
    fitted, (_, held_out) = kernel_ridge.fit_kernel_ridge(X, Y, holdout, rng, Progress())
    basis = fitted.landmarks + fitted.centre
    features, inner = (np.exp(-0.2 * cdist(rows, basis, "sqeuclidean")) for rows in (X, basis))

    def ridge(counts, column):
        counts = counts * (Y[:, column] >= 0)
        penalty = 0.5 * (inner + 0.01 * np.eye(len(basis)))
        gram = features.T * counts @ features + penalty
        return features @ np.linalg.solve(gram, features.T * counts @ Y[:, column])

    for column, row in ((1, 3), (1, 19), (2, 29), (0, 29)):
        assert fitted(X)[:, column] == pytest.approx(ridge(weights, column), abs=2e-3)
        own = groups == groups[row]
        without = ridge(weights * ~own, column)
        assert held_out[own, column] == pytest.approx(without[own], abs=2e-3)


@pytest.mark.parametrize("classifier", ["kernel", "logistic"])
def test_copies_in_one_group_do_not_vouch_for_each_other(classifier):
    rng = np.random.default_rng(0)
    groups = np.arange(24).repeat(5)
    X = rng.normal(size=(24, 60))[groups] + rng.normal(0, 0.02, (120, 60))
    Y = np.eye(2, dtype=int)[groups % 2]
    leaky, honest = (
        TreeCRF(classifier=classifier).fit(X, Y, groups=given).predict_proba(X)[Y == 1].mean()
        for given in (None, [f"burst {group}" for group in groups])
    )
    assert leaky > 0.9 and honest < 0.8


def test_a_long_burst_weighs_as_one_photo():
    (X, Y), (new, _) = labelled(150, 6), labelled(200, 7)
    rows = np.r_[np.arange(150), [0] * 49]
    plain = TreeCRF().fit(X, Y).predict_proba(new)
    grouped, ungrouped = (
        abs(TreeCRF().fit(X[rows], Y[rows], groups).predict_proba(new) - plain).mean()
        for groups in (rows, None)
    )
    assert grouped < ungrouped / 2


def test_one_group_or_one_for_each_label_still_gives_a_model():
    X, Y = labelled(200, 8)
    Y = np.column_stack([Y[:, 0], 1 - Y[:, 0]])
    for groups in (np.zeros(200), Y[:, 0]):
        assert (TreeCRF().fit(X, Y, groups).predict(X) == Y).mean() > 0.8
    with pytest.raises(ValueError, match="one value for each of the 200"):
        TreeCRF().fit(X, Y, groups=[1, 2])


def test_the_joint_logistic_regressions_equal_scikit_learns():
    X, Y = labelled(200, 5)
    Y[:50, 0], counts = -1, np.resize(np.float32([1, 0.3]), 200)
    odds = fit_logistic(X, Y, counts, 2.0, Progress())(X)
    for column, rows in ((0, slice(50, None)), (3, slice(None))):
        expected = LogisticRegression(C=0.5, tol=1e-8).fit(X[rows], Y[rows, column], counts[rows])
        assert odds[:, column] == pytest.approx(expected.decision_function(X), abs=0.1)


@pytest.mark.parametrize("edges", [[[0, 1], [1, 2]], [[0, 1], [1, 2], [0, 2]]])
def test_the_couplings_gradient_is_that_of_its_loss(edges, monkeypatch):
    rng, seen = np.random.default_rng(0), []
    real = calibration.minimize
    monkeypatch.setattr(
        calibration, "minimize", lambda f, x, **k: seen.append(f) or real(f, x, **k)
    )
    scores, truth = rng.normal(size=(20, 3 + len(edges))), rng.integers(0, 2, (20, 3))
    holdout = Holdout.of(truth)
    calibration.fit_coupling(np.array(edges), scores.__getitem__, truth, holdout, rng, Progress())
    point = rng.normal(size=5 + len(edges))
    assert seen[0](point)[1] == pytest.approx(
        approx_fprime(point, lambda x: seen[0](x)[0]), abs=1e-3
    )


def test_rare_words_get_lower_thresholds():
    rng = np.random.default_rng(0)
    chances = rng.beta([2] * 3 + [0.05] * 20, 3, (3000, 23))
    thresholds = choose_thresholds(
        chances, (rng.random(chances.shape) < chances).astype(int), np.ones(3000)
    )
    assert thresholds[3:].max() < thresholds[:3].min()


def test_labels_that_are_no_indicator_matrix_are_refused():
    with pytest.raises(ValueError, match="column for each label"):
        TreeCRF().fit(np.eye(4), np.eye(4) * 2)


def test_memory_is_linear_in_the_partly_labelled_rows(monkeypatch):
    monkeypatch.setattr(kernel_ridge, "MAX_LANDMARKS", 100)
    X, Y = labelled(4100, 9)
    Y[100:, 1:] = -1
    tracemalloc.start()
    try:
        model = TreeCRF().fit(X, Y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # One square matrix of those rows would take 64 MB.
    assert peak < 20e6
    new, truth = labelled(500, 10)
    assert reference.roc_auc_score(truth[:, 0], model.predict_proba(new)[:, 0]) > 0.94


def test_a_sample_of_many_like_rows_keeps_the_rare_ones_and_stands_for_the_rest(monkeypatch):
    monkeypatch.setattr("patchword_core.learning.holdout.ENOUGH_EXAMPLES", 50)
    truth = np.full((1000, 2), -1)
    truth[:, 0], truth[:20, 1], truth[500:510, 0], truth[700:705, 1] = 1, 0, 0, 1
    rows, counts = enough_examples(truth, np.arange(1000) >= 20)
    assert {*range(20), *range(500, 510), *range(700, 705)} < set(rows.tolist())
    assert len(rows) == 85 and counts.sum() == pytest.approx(1000, rel=0.02)
    X, Y = labelled(3000, 11)
    Y[100:, :3] = Y[100:, 4:] = -1
    found = TreeCRF().fit(X, Y).predict_proba(X)[:, 3]
    assert found.mean() == pytest.approx(Y[:, 3].mean(), abs=0.03)
