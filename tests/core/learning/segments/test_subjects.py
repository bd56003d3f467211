import numpy as np
import pytest

from patchword_core.learning.holdout import Holdout
from patchword_core.learning.segments.mlboost import MLBoost
from patchword_core.learning.segments.naming import fit_namer
from patchword_core.learning.segments.subjects import find_subjects
from patchword_core.predictions import BACKGROUND
from patchword_core.progress import Progress

PHOTOS, WORDS, GROUNDS, SEGMENTS = 96, 6, 4, 10
SUBJECT = np.arange(SEGMENTS) < 4


class Photos:
    """Each has a subject's head, three segments of a trunk that all subjects share, and ground."""

    def __init__(self, seed=0):
        looks, rng = np.random.default_rng(0), np.random.default_rng(seed)
        heads, grounds = looks.normal(size=(WORDS, 48)), looks.normal(size=(GROUNDS, 48))
        self.words, self.grounds = np.arange(PHOTOS) % WORDS, rng.integers(GROUNDS, size=PHOTOS)
        self.blobs = rng.normal(0, 0.3, (PHOTOS, SEGMENTS, 48))
        self.blobs[:, SUBJECT] += looks.normal(size=48) + 0.55 * heads[self.words, None]
        self.blobs[:, 0] += heads[self.words]
        self.blobs[:, ~SUBJECT] += grounds[self.grounds, None]
        self.named = np.eye(WORDS, dtype=bool)[self.words]
        self.ground_named = np.eye(GROUNDS, dtype=bool)[self.grounds]

    def subjects(self, named, implied=False, background="auto", subject_area=0.4):
        areas = np.where(SUBJECT, subject_area / 4, (1 - subject_area) / 6)
        return find_subjects(
            list(self.blobs),
            [areas] * PHOTOS,
            [~SUBJECT / 6] * PHOTOS,
            named,
            np.zeros_like(named) | implied,
            (implied & ~named).any(axis=0),
            np.arange(PHOTOS),
            background,
            0,
        )

    def namer(self, named, background):
        truth, subjects = named.astype(np.int8), self.subjects(named, background=background)
        booster, holdout = MLBoost(n_rounds=2), Holdout.of(truth)
        return fit_namer(
            booster, self.blobs, truth, holdout, named + 1e-3, [], subjects, Progress()
        )


def claimed(subjects):
    return np.array([subjects.allowed(row)[:, :-1] for row in range(PHOTOS)])


def test_a_word_takes_its_whole_subject_and_none_of_the_ground():
    photos = Photos()
    subjects = photos.subjects(photos.named)
    found, true = claimed(subjects), photos.named[:, None] & SUBJECT[:, None]
    assert found[true].mean() > 0.95
    assert not found[~true].any()
    assert not photos.subjects(photos.named, background="yes", subject_area=0.9).are_small
    assert photos.subjects(photos.named, subject_area=0.08).are_small


@pytest.mark.parametrize("idle_words", [0, 20])
def test_captions_are_judged_by_the_words_that_can_be_seen(idle_words):
    photos = Photos()
    idle = np.random.default_rng(1).random((PHOTOS, idle_words)) < 0.1
    everything = np.hstack([photos.named, photos.ground_named, idle])
    assert photos.subjects(np.hstack([photos.named, idle]))
    assert not photos.subjects(everything)
    assert photos.subjects(everything, background="yes")
    assert not photos.subjects(photos.named, background="no")


def test_ground_that_is_named_now_and_then_is_not_background_elsewhere():
    photos = Photos()
    seldom = photos.ground_named & (np.random.default_rng(1).random((PHOTOS, 1)) < 0.25)
    shown = np.hstack([photos.named, photos.ground_named])
    found = claimed(photos.subjects(np.hstack([photos.named, seldom]), shown, "yes"))
    assert found[:, SUBJECT, :WORDS].any(axis=2).mean() > 0.95
    assert not found[:, SUBJECT, WORDS:].any()
    assert (found[:, ~SUBJECT, WORDS:] == photos.ground_named[:, None]).all()


def test_a_backdrop_that_looks_like_a_subject_is_not_the_ground_around_it():
    photos = Photos()
    # The first subject is a tree. It stands alone, or lies behind the others in place of ground.
    is_alone = photos.words == 0
    is_behind = ~is_alone & (photos.grounds < 2)
    photos.blobs[is_behind, 7:] = photos.blobs[is_alone, 1:4].mean(axis=0)
    shown = photos.named | (is_behind[:, None] & (np.arange(WORDS) == 0))
    named = shown.copy()
    named[is_behind & (np.arange(PHOTOS) % 4 > 0), 0] = False
    trees = claimed(photos.subjects(named, shown, "yes"))[is_alone, :, 0]
    assert trees[:, SUBJECT].mean() > 0.9 and trees[:, ~SUBJECT].mean() < 0.5


def test_a_part_is_what_its_whole_lacks_when_it_comes_alone():
    photos = Photos()
    has_part = (photos.words == 0) & (np.arange(PHOTOS) >= 3 * WORDS)
    photos.blobs[has_part, 1] += np.random.default_rng(2).normal(0, 0.7, 48)
    found = claimed(photos.subjects(np.column_stack([photos.named, has_part])))[has_part]
    assert (found[:, 1, [0, WORDS]] == [False, True]).all()
    assert (found[:, 0, [0, WORDS]] == [True, False]).all()


def test_new_photos_get_their_subject_on_a_background():
    photos, new = Photos(), Photos(seed=1)
    named = photos.namer(photos.named, "auto").name(new.blobs, new.named + 1e-3, 0.9 * new.named)
    expected = np.where(SUBJECT, new.words[:, None], BACKGROUND)
    assert np.mean([each.words for each in named] == expected) > 0.99
    assert (named[0].background[SUBJECT] < 0.1).all()
    assert (named[0].distributions[SUBJECT].argmax(axis=1) == new.words[0]).all()


@pytest.mark.parametrize("background", ["yes", "no"])
def test_each_given_word_gets_a_segment_in_which_it_comes_first(background):
    photos = Photos()
    given = np.array([[0.9, 0.4, 0.3, 0, 0, 0]])
    namer = photos.namer(photos.named, background)
    (named,) = namer.name(photos.blobs[:1], (given > 0) + 1e-3, given)
    assert set(named.words[named.words >= 0]) == {0, 1, 2}
    assert named.words[0] == 0
    assert (named.distributions.argmax(axis=1) == named.words)[named.words >= 0].all()
