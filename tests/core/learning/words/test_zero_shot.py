from collections import defaultdict

import numpy as np
import pytest

from patchword_core.learning.words.zero_shot import THRESHOLD, ZeroShot, probability

WIDTH = 512


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class Space:
    """Like SigLIP's: texts crowd round one point, photos round another, and meanings are small."""

    def __init__(self):
        self.random = np.random.default_rng(0)
        self.text_centre, self.photo_centre, *unused = np.eye(WIDTH)
        self.meanings = defaultdict(unused.pop)

    def texts(self, words):
        return unit(np.array([self.text_centre + 0.48 * self.meanings[word] for word in words]))

    def photo(self, *words, corner=()):
        views = np.tile(self.photo_centre + sum(0.25 * self.meanings[w] for w in words), (10, 1))
        views[9] += sum(0.25 * self.meanings[word] for word in corner)
        return unit(views + self.random.normal(0, 0.005, views.shape))

    def scores(self, words, photos):
        rule = ZeroShot.of(words, range(100, 400), self.texts)
        return probability(rule.log_odds(np.array(photos)))


@pytest.fixture
def space():
    return Space()


def test_a_mixed_folder_gets_each_photos_own_words(space):
    scores = space.scores([0, 1, 2], [space.photo(0), space.photo(1, 2), space.photo(7)])
    assert (scores >= THRESHOLD).astype(int).tolist() == [[1, 0, 0], [0, 1, 1], [0, 0, 0]]


def test_a_photo_scores_the_same_alone_and_among_others_of_its_subject(space):
    photos = [space.photo(0) for _ in range(30)]
    together = space.scores([0, 1], photos)
    assert (together >= THRESHOLD).sum(axis=0).tolist() == [30, 0]
    assert space.scores([0, 1], photos[:1])[0] == pytest.approx(together[0])


def test_a_single_word_can_be_refused(space):
    assert space.scores([0], [space.photo(5)]).item() < THRESHOLD / 10


def test_something_in_one_corner_counts(space):
    plain, with_corner = space.scores([1], [space.photo(0), space.photo(0, corner=[1])])[:, 0]
    assert with_corner > 10 * plain


def test_a_backdrop_word_needs_less_evidence_but_only_outdoors(space):
    settings = [("outdoors", "a landscape"), ("indoors", "a room", "a meal")]
    photos = [space.photo(*setting, corner=["grass", "fox"]) for setting in settings]
    chosen = space.scores(["grass", "fox"], photos) >= THRESHOLD
    assert chosen.tolist() == [[True, False], [False, False]]


def test_a_word_for_people_needs_less_evidence_but_only_where_someone_is(space):
    photos = [space.photo(subject, corner=["body", "fox"]) for subject in ("a person", "a meal")]
    chosen = space.scores(["body", "fox"], photos) >= THRESHOLD
    assert chosen.tolist() == [[True, False], [False, False]]


def test_a_long_list_lowers_the_scores_but_a_short_one_does_not_raise_them(space):
    photos = [space.photo(0)]
    one, forty, ninety = (space.scores(range(count), photos)[0, 0] for count in (1, 40, 90))
    assert one == pytest.approx(forty)
    assert ninety < forty


def test_extreme_log_odds_do_not_overflow():
    with np.errstate(over="raise"):
        assert probability(np.array([-1e4, 0, 1e4])).tolist() == [0, 0.5, 1]
