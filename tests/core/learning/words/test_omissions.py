"""Telling a word that captions leave out from one that is hard to see."""

import numpy as np
import pytest

from patchword_core import TreeCRF
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.scoring.metrics import UNKNOWN
from patchword_core.learning.words.calibration import choose_thresholds
from patchword_core.learning.words.fitting import WordExamples, fit_words
from patchword_core.learning.words.inference import marginals, node_potentials
from patchword_core.learning.words.omissions import Mention
from patchword_core.learning.words.pooling import Frames
from patchword_core.progress import Progress

PHOTOS, WORDS = 400, 8


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def there(rng):
    return rng.random((PHOTOS, WORDS)) < 0.3


def fitted(visible, named, rng, silence=Mention.SILENT, hints=None):
    """The fit and the chosen words, for photos with a segment for each `visible` word."""
    looks = np.eye(visible.shape[1], 24) * 4
    bags = list(visible[:, :, None] * looks + rng.normal(0, 0.3, (PHOTOS, *looks.shape)))
    vectors, truth = np.sum(bags, axis=1, dtype=np.float32), named.astype(np.int8)
    mentions = np.where(named, Mention.NAMED, silence)
    frames, empty = Frames.of(vectors, np.arange(PHOTOS)), np.zeros(PHOTOS, bool)
    examples = WordExamples(vectors, hints, truth, empty, frames, Holdout.of(truth), mentions, bags)
    found = fit_words(crf := TreeCRF(), Scaling.fit(vectors, False), examples, Progress())
    return found, found.held_out[0].scores >= crf.thresholds_


def thinned(there, rng):
    return there & (rng.random(there.shape) < np.r_[0.3, np.ones(WORDS - 1)])


def test_a_seldom_named_word_gets_its_rate_and_its_photos(there, rng):
    found, chosen = fitted(there, thinned(there, rng), rng)
    assert found.rates == pytest.approx([0.3] + [1] * (WORDS - 1), abs=0.1)
    assert (chosen == there)[:, 0].mean() > 0.9


def test_denials_are_not_taken_for_omissions(there, rng):
    assert fitted(there, thinned(there, rng), rng, Mention.CHECKED)[0].omissions is None


def test_a_word_that_is_often_hidden_is_not_left_out(there, rng):
    assert fitted(thinned(there, rng), there, rng)[0].omissions is None


def test_a_word_with_no_look_is_not_handed_out(there, rng):
    named = np.column_stack([thinned(there, rng), rng.random(PHOTOS) < 0.15])
    found, chosen = fitted(there, named, rng)
    assert found.rates[0] < 1 and found.rates[-1] == 1
    assert chosen[:, -1].mean() < 0.1


def test_classes_that_look_alike_are_not_left_out(rng):
    classes = rng.integers(WORDS, size=PHOTOS)
    one_hot = np.eye(WORDS, dtype=bool)
    assert fitted(one_hot[np.maximum(classes, 2)], one_hot[classes], rng)[0].omissions is None


def test_hints_show_that_small_things_go_unnamed(rng):
    there = rng.random((PHOTOS, WORDS)) < 0.2
    large = there & (rng.random(there.shape) < 0.5)
    hints = (5 * there + 1.5 * large + rng.normal(size=there.shape)).astype(np.float32)
    assert (fitted(large, large, rng, hints=hints)[0].rates < 1).all()
    assert fitted(large, there, rng, hints=hints)[0].omissions is None


def test_node_potentials_undo_marginals(rng):
    edges = np.array([[0, 1], [2, 1], [1, 3], [3, 4]])
    node, edge = rng.normal(0, 3, (50, 6)), rng.normal(0, 2, (50, 4))
    scores = marginals(edges, node, edge)
    assert marginals(edges, node_potentials(edges, scores, edge), edge) == pytest.approx(
        scores, abs=1e-5
    )


def test_acceptances_alone_do_not_move_thresholds(there, rng):
    scores = np.clip(0.3 + 0.3 * there + rng.normal(0, 0.2, there.shape), 0, 1)
    accepted = np.where(there & (np.arange(WORDS) == 0), 1, UNKNOWN)
    before = choose_thresholds(scores, there.astype(np.int8), np.ones(PHOTOS))
    truth = np.vstack([there, accepted, accepted])
    assert (choose_thresholds(np.tile(scores, (3, 1)), truth, np.ones(len(truth))) == before).all()
