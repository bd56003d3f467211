import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp
from sklearn.base import clone

from patchword_core import MLBoost
from patchword_core.learning.bags import Bags
from patchword_core.learning.segments import mlboost
from patchword_core.learning.segments.concepts import Emphasis, em_step, seed_concepts

WORDS = 6


def photos(count, seed, noise=0.4):
    """Bags of two to five blobs, their captions, and each blob's own word."""
    rng = np.random.default_rng(seed)
    looks = np.random.default_rng(0).normal(size=(WORDS, 10))
    shown = [rng.choice(rng.choice(WORDS, 3), rng.integers(2, 6)) for _ in range(count)]
    bags = [looks[words] + noise * rng.normal(size=(len(words), 10)) for words in shown]
    return bags, np.array([np.isin(range(WORDS), words) for words in shown], int), shown


@pytest.mark.parametrize("seed", range(4))
def test_plain_em_never_lowers_the_blob_likelihood(seed):
    X, Y, _ = photos(80, seed, noise=1)
    bags, plain = Bags.pack(X), Emphasis(np.ones(80), sparse.csr_array(Y.astype(np.float32)))
    concepts, likelihoods = seed_concepts(bags.blobs, np.arange(5) * 9, WORDS), []
    for _ in range(15):
        likelihoods.append(logsumexp(concepts.log_joint(bags.blobs).astype(float), axis=1).sum())
        concepts = em_step(concepts, bags, plain)
    assert np.diff(likelihoods).min() > -1e-2
    assert likelihoods[-1] > likelihoods[0] + 100
    assert concepts.words.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_one_round_worked_by_hand():
    truth = np.array([[1, 0, 0], [1, 1, 0]])
    hypothesis = np.array([[0.3, 0.5, 0.2], [0.6, 0.3, 0.1]])
    weights = np.ones((2, 3))

    # The photos have two wrong words and one.
    D, q = mlboost.distributions(weights, truth, count_missed=False)
    assert pytest.approx([2 / 3, 1 / 3]) == D
    assert q.tolist() == [[0, 0.5, 0.5], [0, 0, 1]]
    # ½ [⅔ (1 − 0.3 + 0.35) + ⅓ (1 − 0.45 + 0.1)] = 11/24, so β = 11/13.
    loss = mlboost.pseudoloss(hypothesis, truth, D, q)
    assert loss == pytest.approx(11 / 24)
    assert mlboost.round_weight(loss) == pytest.approx(np.log(13 / 11))
    # The first photo's best word is wrong and its true word missed; the second is all right.
    weights = mlboost.reweighted(weights, hypothesis, truth, speed=2)
    assert weights.tolist() == [[2, 2, 0.5], [0.5, 0.5, 0.5]]
    D, q = mlboost.distributions(weights, truth, count_missed=False)
    assert pytest.approx([5 / 6, 1 / 6]) == D
    assert q[0] == pytest.approx([0, 0.8, 0.2])
    D, _ = mlboost.distributions(weights, truth, count_missed=True)
    assert pytest.approx(np.array([1.25 + 2, 0.5 + 0.5]) / 4.25) == D


def test_the_rank_vote_halves_with_each_rank():
    assert mlboost.rank_votes(np.array([[0.1, 0.89, 0.01]]))[0] * 7 == pytest.approx([2, 4, 1])


@pytest.mark.parametrize("settings", [{}, {"vote": "rank"}, {"form": "paper"}, {"speed": 1}])
def test_segments_get_their_words_from_captions_alone(settings):
    X, Y, _ = photos(150, 1)
    unseen, captions, shown = photos(50, 2)
    model = clone(MLBoost(n_rounds=3, **settings)).fit(X, Y)
    distributions = np.vstack(model.predict_segments(unseen))
    assert distributions.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (distributions.argmax(axis=1) == np.concatenate(shown)).mean() > 0.9
    assert model.score(unseen, captions) > 0.85
    assert len(list(model.staged_predict_proba(unseen))) == 3


def test_the_default_does_not_collapse_under_harsh_reweighting():
    X, Y, _ = photos(100, 3, noise=3)
    published, default = (
        MLBoost(form=form, n_rounds=12, n_concepts=6, speed=5).fit(X, Y)
        for form in ("paper", "default")
    )
    assert published.round_weights_.min() < 0
    assert default.round_weights_.min() >= 0


def test_unknown_words_are_not_punished():
    truth = np.array([[1, -1, 0]])
    _, q = mlboost.distributions(np.ones((1, 3)), truth, count_missed=True)
    assert q.tolist() == [[0, 0, 1]]
    weights = mlboost.reweighted(np.ones((1, 3)), np.array([[0.3, 0.6, 0.1]]), truth, speed=2)
    assert weights.tolist() == [[0.5, 0.5, 0.5]]


@pytest.mark.parametrize("form", ["default", "paper"])
def test_identical_blobs_give_the_words_frequencies(form):
    Y = np.array([[1, 0]] * 6 + [[0, 1]] * 2)
    model = MLBoost(form=form, n_rounds=1).fit([np.ones((1, 3))] * 8, Y)
    (distribution,) = model.predict_segments([np.ones((1, 3))])[0]
    assert distribution.sum() == pytest.approx(1)
    assert distribution[0] > distribution[1]


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (MLBoost(n_rounds=0), [np.ones((2, 3))] * 2, "n_rounds"),
        (MLBoost(form="new"), [np.ones((2, 3))] * 2, "form"),
        (MLBoost(), [np.ones((2, 3)), np.ones((0, 3))], "at least one segment"),
        (MLBoost(), [np.ones((2, 3)), np.full((1, 3), np.nan)], "finite"),
        (MLBoost(), [np.ones((2, 3))] * 3, "3 samples"),
    ],
)
def test_bad_arguments_are_named(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, np.eye(2))
