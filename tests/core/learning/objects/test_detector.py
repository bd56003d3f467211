"""The detector on made-up tokens, which say how much of each patch a thing of each word covers."""

from dataclasses import replace

import numpy as np
import pytest

from patchword_core.extraction.workers import OneThread
from patchword_core.learning.objects import fitting, proposer
from patchword_core.learning.objects.boxes import Grids, around, suppress
from patchword_core.learning.objects.detector import Found
from patchword_core.learning.objects.fitting import Photo, fit_detector
from patchword_core.learning.objects.lookalikes import comparable_grid, lookalikes
from patchword_core.learning.objects.proposer import Proposer
from patchword_core.learning.objects.scoring import Matches, score
from patchword_core.learning.objects.truth import with_likely_background
from patchword_core.learning.objects.views import MASK_SIDE, UNKNOWN, Crop, Truth, view_of
from patchword_core.outlines.geometry.areas import ious
from patchword_core.progress import Progress

SIDE = 16
LOOKS = np.random.default_rng(0).standard_normal((4, 24))
LEFT_HALF = np.broadcast_to(np.arange(MASK_SIDE) < MASK_SIDE // 2, (MASK_SIDE, MASK_SIDE))


def truth_for(words, boxes, finished=True):
    """Word 1 has a mask, which is the left half of its box."""
    words = np.array(words, int)
    masks = np.where((words == 1)[:, None, None], LEFT_HALF, True)
    boxes = np.reshape(boxes, (-1, 4))
    return Truth(words, boxes, masks, words == 1, np.full((1, 1), finished), finished)


def scene(seed, words=2):
    rng = np.random.default_rng(seed)
    spots = rng.permutation(np.argwhere(np.ones((3, 3))))[:6]
    boxes = around(3 + 5 * spots + rng.uniform(-0.5, 0.5, (6, 2)), rng.uniform(2.5, 3.5, (6, 2)))
    names = np.arange(6) % words
    patches = around(np.argwhere(np.ones((SIDE, SIDE)))[:, ::-1] + 0.5, np.ones(2))
    ends = np.minimum(patches[:, None, 2:], boxes[:, 2:])
    cover = (ends - np.maximum(patches[:, None, :2], boxes[:, :2])).clip(0).prod(axis=2)
    tokens = cover @ LOOKS[names] + np.outer(1 - cover.sum(axis=1), LOOKS[-1])
    tokens += rng.normal(0, 0.1, tokens.shape)
    return tokens.reshape(SIDE, SIDE, -1).astype(np.float32), truth_for(names, boxes / SIDE)


def photo(seed, words=2, is_new=True):
    tokens, truth = scene(seed, words)
    return Photo(seed, seed, seed, truth, tokens, [view_of(tokens, truth, Crop(), is_new)])


def fit(photos, words, earlier):
    return fit_detector(photos, words, earlier, 0, Progress(), OneThread().held)


def f1_of(detector, words=2, numbers=(0, 1, 2)):
    scenes = [scene(seed, words) for seed in range(100, 104)]
    return score(
        [
            Matches.of(detector.find(tokens), replace(truth, words=np.take(numbers, truth.words)))
            for tokens, truth in scenes
        ]
    ).f1


@pytest.fixture(scope="module")
def fitted():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "STEPS", 0.25)
        return fit(list(map(photo, range(6))), np.arange(2), None)


def test_a_detector_finds_separates_and_names_objects(fitted):
    assert f1_of(fitted.detector) > 0.9
    assert len(fitted.held_out) == 6
    assert score(fitted.held_out, fitted.detector.calibration.threshold).f1 > 0.8


def test_only_a_word_that_was_taught_a_mask_gets_one(fitted):
    found = fitted.detector.find(scene(100)[0])
    assert found.masks[found.words == 0].all()
    assert (found.masks[found.words == 1] == LEFT_HALF).mean() > 0.8


def test_a_frame_that_is_read_in_bands_gives_the_same_objects(fitted, monkeypatch):
    tokens = np.vstack([scene(seed)[0] for seed in range(100, 104)])
    whole = fitted.detector.find(tokens)
    monkeypatch.setattr(proposer, "_BAND_PATCHES", 10 * SIDE)
    assert fitted.detector.find(tokens).boxes == pytest.approx(whole.boxes, abs=1e-4)


def test_learning_again_keeps_the_folds_and_takes_on_a_new_word(fitted, monkeypatch):
    monkeypatch.setattr(fitting, "STEPS", 0.25)
    photos = [photo(seed, is_new=False) for seed in range(6)]
    photos += [photo(seed, words=3) for seed in (6, 7, 8)]
    again = fit(photos, np.array([0, 1, 7]), fitted.detector).detector
    assert (again.taught.folds[:6] == fitted.detector.taught.folds).all()
    assert f1_of(again, words=3, numbers=(0, 1, 7)) > 0.8


def test_one_more_photo_is_learned_by_two_members_and_all_photos_still_measure_them(fitted):
    photos = [photo(0, is_new=False), *(replace(photo(seed), views=[]) for seed in range(1, 6))]
    again, held_out = fit([*photos, photo(6)], np.arange(2), fitted.detector)
    pairs = zip(again.members, fitted.detector.members, strict=True)
    unchanged = [np.array_equal(new.proposer.stem, old.proposer.stem) for new, old in pairs]
    assert np.flatnonzero(unchanged).tolist() == [again.taught.folds[-1]]
    assert len(held_out) == 7


def test_a_scene_is_held_out_whole_unless_it_is_most_of_the_photos():
    photos = [replace(photo(seed), scene=min(seed // 2, 1)) for seed in range(9)]
    folds = fitting._folds(photos, 2, None)
    assert folds[0] == folds[1]
    assert np.bincount(folds).tolist() == [3, 3, 3]


def test_one_photo_is_learned_but_not_measured():
    detector, held_out = fit([photo(0)], np.arange(2), None)
    assert [member.knows.any() for member in detector.members] == [False, True, True]
    assert held_out == []
    assert np.isfinite(detector.find(scene(1)[0]).boxes).all()


def test_the_first_stage_has_the_gradients_of_its_loss():
    rng = np.random.default_rng(0)
    network = Proposer.random(24, rng)
    parts = {name: matrix.astype(float) for name, matrix in vars(network).items()}
    network = Proposer(**parts | {"head": rng.normal(0, 0.1, network.head.shape)})
    view = photo(0).views[0]
    tokens, targets = view.tokens[None].astype(float), view.targets
    # Only the mask has a target here, since its loss is the plain cross-entropy.
    mask = rng.integers(0, 2, targets.mask.shape)
    targets = targets._replace(
        heat=0 * targets.heat + UNKNOWN, shares=0 * targets.shares, mask=mask
    )
    network = replace(network, namer=np.zeros((len(network.head), 2)))

    def loss(changed):
        odds = (changed.features(tokens[0]) @ changed.head[:-1] + changed.head[-1])[..., -16:]
        return proposer._MASK_WEIGHT * (np.logaddexp(0, odds) - mask * odds).sum()

    stem, *layers, _, _ = network.gradients(tokens, type(targets)(*(one[None] for one in targets)))
    for name, gradient in (("stem", stem), ("layers", np.array(layers))):
        step = 1e-7 * rng.standard_normal(gradient.shape)
        change = loss(replace(network, **{name: getattr(network, name) + step})) - loss(network)
        assert change == pytest.approx((gradient * step).sum(), rel=1e-2)


def test_what_is_not_outlined_on_an_unfinished_photo_is_unknown_if_it_looks_like_an_object():
    tokens, whole = scene(0)
    (truth,) = with_likely_background(
        [truth_for(whole.words[:2], whole.boxes[:2], False)], [tokens]
    )
    view = view_of(tokens, truth, Crop())
    assert not view.is_known((whole.boxes[2:, :2] + whole.boxes[2:, 2:]) * SIDE / 2).any()
    assert (view.targets.heat == 0).mean() > 0.5


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("mirrored", [(True, False), (False, True)])
def test_a_crop_moves_boxes_as_it_moves_pixels(mirrored, transposed):
    image = np.zeros((100, 100), bool)
    image[30:40, 20:60] = True
    crop = Crop((0.1, 0.2, 0.9, 0.6), mirrored, transposed)
    rows, columns = crop.sampled(image, (80, 80)).nonzero()
    shown = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert 80 * crop.boxes(np.array([[0.2, 0.3, 0.6, 0.4]]))[0] == pytest.approx(shown)


def test_suppression_is_the_greedy_one():
    rng = np.random.default_rng(0)
    boxes, scores = around(rng.random((600, 2)), rng.uniform(0.05, 0.2, (600, 2))), rng.random(600)
    kept = []
    for row in np.argsort(-scores):
        if not (ious(boxes[[row]], boxes[kept]) > 0.4).any():
            kept.append(row)
    assert suppress(boxes, scores, 0.4).tolist() == kept


def test_aligned_values_follow_a_ramp_and_are_zero_outside():
    ramp = np.broadcast_to(np.arange(6.0)[:, None] + 0.5, (4, 6, 1))
    grids = Grids.of([np.ones((2, 2, 1)), ramp])
    values = grids.aligned(np.array([1, 1]), np.array([[1.0, 1, 5, 3], [4, 1, 8, 3]]), 2)
    assert values[:, 0, :, 0].tolist() == [[2, 4], [5, 0]]


def test_scores_count_a_duplicate_as_wrong_and_nothing_in_a_crowd():
    one, other, crowded = [0, 0, 0.2, 0.2], [0.2, 0.2, 0.4, 0.4], [0.7, 0.7, 0.9, 0.9]
    truth = replace(truth_for([0, 1], [one, other]), empty=np.array([[True, False]]))
    boxes = np.array([crowded, one, one])
    found = Found(np.zeros(3, int), np.array([0.9, 0.8, 0.7]), boxes, np.ones((3, 1, 1), bool))
    scores = score([Matches.of(found, truth)])
    assert (scores.precision, scores.recall, scores.count_error, scores.map50) == (0.5, 0.5, 1, 0.5)


def test_one_example_finds_the_others_of_its_kind():
    tokens, truth = scene(0)
    same = SIDE * truth.boxes[truth.words == 0]
    boxes, scores, cut = lookalikes(comparable_grid(tokens), same[:1], same[:0])
    assert (ious(boxes[scores >= cut], same[1:]) > 0.5).sum(axis=0).tolist() == [1, 1]
    assert np.sum(scores >= cut) == 2


def test_nothing_else_is_offered_once_all_of_a_kind_are_examples():
    tokens, truth = scene(0)
    tokens -= 0.35 * (tokens @ np.linalg.pinv(LOOKS))[..., [1]] * (LOOKS[1] - LOOKS[0])
    same = SIDE * truth.boxes[truth.words == 0]
    _, scores, cut = lookalikes(comparable_grid(tokens), same, same[:0])
    assert scores.max() < cut


def test_rejecting_a_lookalike_lowers_those_that_resemble_it():
    tokens, truth = scene(0)
    # The two words are made to look much alike.
    tokens -= 0.7 * (tokens @ np.linalg.pinv(LOOKS))[..., [1]] * (LOOKS[1] - LOOKS[0])
    grid = comparable_grid(tokens)
    same, other = (SIDE * truth.boxes[truth.words == word] for word in (0, 1))

    def margin(rejected):
        boxes, scores, _ = lookalikes(grid, same[:1], rejected)
        right, wrong = (scores[ious(boxes, one[1:]).argmax(axis=0)] for one in (same, other))
        return right.mean() / wrong.mean()

    assert margin(other[:1]) > 1.05 * margin(other[:0])
