import numpy as np
import pytest

from patchword_core.learning.animals.finder import Finder
from patchword_core.learning.animals.movement import (
    has_fixed_cameras,
    movement,
    textures,
    views_of,
)
from patchword_core.learning.animals.naming import Naming, fit_whitening, logit_adjustment
from patchword_core.learning.animals.presence import Sighted
from patchword_core.learning.animals.teaching import (
    Frame,
    fit_finder,
    sample_of_views,
    with_movement,
)
from patchword_core.progress import Progress

FUR, NO_BOXES = 3 * np.eye(16)[0], np.zeros((0, 4))


def candidates(*places):
    grid = np.tile(np.eye(16)[1], (24, 24, 1))
    for place in places:
        grid[place] = FUR
    crops = []

    def backbone(pixels, rows, columns):
        crops.append(pixels)
        return FUR, grid

    return Finder(4 * FUR, -6.0).find(grid, np.zeros((240, 480, 3), np.uint8), backbone), crops


def test_each_of_a_herd_has_a_box_and_only_two_cost_a_crop():
    found, crops = candidates(np.s_[2:6, 2:8], np.s_[12:15, 12:15], np.s_[19:22, 2:5])
    expected = [[2, 2, 8, 6], [2, 19, 5, 22], [12, 12, 15, 15]]
    assert np.array(sorted(found.boxes.tolist())) * 24 == pytest.approx(np.array(expected), abs=0.3)
    assert len(crops) == len(found.vectors) == 2


def test_an_animal_behind_a_stem_is_one():
    found, _ = candidates(np.s_[8:14, 4:10], np.s_[8:14, 11:16])
    assert (found.looks > 0.5).sum() == 1
    assert found.boxes[0] * 24 == pytest.approx([4, 8, 16, 14], abs=0.3)


def test_a_change_of_exposure_is_no_movement():
    rng = np.random.default_rng(0)
    greys = (rng.integers(60, 160, (96, 96)) * np.array([1, 1.4, 0.8])[:, None, None]).astype("u1")
    greys[0, 40:48, 8:16] = rng.integers(60, 160, (8, 8))
    moved = movement(textures(greys))
    assert moved[0, 10:12, 2:4].min() > 0.3 and moved[1:].max() < 0.05


def test_cameras_are_fixed_only_if_one_part_of_a_view_changes():
    rng, views = np.random.default_rng(0), np.arange(40) // 4
    still = rng.integers(40, 200, (10, 12, 12, 3)).astype(np.uint8)[views]
    visited, by_hand = still.copy(), still.copy()
    for frame in range(40):
        visited[frame, 5, frame % 4] = 255
        by_hand[frame] = np.roll(still[frame], frame % 4, axis=1)
    assert has_fixed_cameras(visited, views)
    assert not has_fixed_cameras(still, views) and not has_fixed_cameras(by_hand, views)
    assert not has_fixed_cameras(visited, np.arange(40))


def test_single_shots_from_one_camera_are_one_view():
    views = views_of(np.array([0, 0, 1, 2, 3]), np.array([0, 0, 0, 0, 1]))
    assert views.tolist() == [0, 0, 1, 1, 2]


def test_a_sample_takes_boxed_frames_first_and_little_of_any_one_view():
    views, boxed = np.arange(10_000) // 100, np.arange(10_000) == 7777
    rows = sample_of_views(views, boxed, np.random.default_rng(0))
    assert (len(rows), rows[0], np.bincount(views[rows]).max()) == (1000, 7777, 16)


@pytest.mark.parametrize("moves", [True, False])
def test_an_animal_is_learned_from_its_movement_or_else_from_its_box(moves):
    rng, views, frames = np.random.default_rng(0), np.arange(24) // 4, []
    places = rng.normal(0, 0.5, (7, 12, 12, 16))
    for number, view in enumerate(views):
        tokens, left = places[view].copy(), 2 * (number % 4) * moves
        tokens[4:6, left : left + 2] = FUR + rng.normal(0, 0.5, 16)
        frames.append(Frame(tokens, False, NO_BOXES if moves else np.array([[0, 4, 2, 6]]) / 12))
    finder = fit_finder(with_movement(frames, views), rng, Progress())
    assert finder.look(FUR) > 0.8 and finder.look(places[6]).mean() < 0.2


def test_a_burst_is_read_as_one_vector_in_which_a_doubtful_crop_has_no_say():
    sighted = [Sighted(0.9, np.array([0, chance]), 1) for chance in (1, 1, 0, 1)]
    crops = [np.array([np.ones(4), vector]) for vector in np.eye(4)]
    read, _ = Naming(1, 0, 0, np.eye(4)).pooled(crops, None, sighted, np.array([0, 0, 0, 2]))
    assert read == pytest.approx(np.array([[0.707, 0.707, 0, 0]] * 3 + [[0, 0, 0, 1]]), abs=1e-3)


def test_both_crops_of_a_frame_count_by_their_chances():
    sighted = [Sighted(0.9, np.array([0.8, 0.6, 0.7]), 0)]
    read, _ = Naming(1, 0, 0, np.eye(2)).pooled([np.eye(2)], None, sighted, np.array([0]))
    assert read[0] == pytest.approx([0.8, 0.6], abs=1e-3)


def test_one_species_on_two_grounds_is_more_alike_than_two_on_one_ground():
    deer, fox, grass, snow = np.eye(64)[:4]
    crops = [np.array([deer + grass, grass]), np.array([fox + snow, snow])]
    whitening = fit_whitening(crops, [Sighted(0.9, np.array([1, 0]), 0)] * 2, np.ones(2))
    seen = np.array([deer + 1.5 * grass, deer + 1.5 * snow, fox + 1.5 * grass])
    first, same_species, same_ground = Naming(1, 0, 0, whitening).whitened(seen)
    assert seen[0] @ seen[1] < seen[0] @ seen[2]
    assert first @ same_species > first @ same_ground


def test_competing_words_give_one_and_a_doubtful_frame_none():
    node, edges, thresholds = np.array([[2.0, 1.9, -3]] * 2), np.zeros((0, 2), int), np.full(3, 0.1)

    def given(sharpness):
        potentials, presence = (node, node[:, :0]), np.array([0.99, 0.6])
        naming = Naming(0, sharpness, 0, np.eye(3))
        return naming.scores(edges, potentials, presence, thresholds) >= thresholds

    assert given(1).tolist() == [[True, False, False], [False] * 3]
    assert given(0).tolist() == [[True, True, False], [False] * 3]


def test_a_species_is_favoured_for_being_common_only_where_chance_cannot_explain_that():
    def lead(counts):
        """The log-odds of the first species over the last, of an animal that looks like both."""
        odds = np.log(counts)[None]
        naming = Naming(0, 1, logit_adjustment(np.array(counts, float)), np.eye(3))
        scores = naming.scores(np.zeros((0, 2), int), (odds, odds[:, :0]), np.ones(1), 1)[0]
        return scores[0] / scores[-1]

    assert lead([6, 4, 4, 3]) == pytest.approx(1)
    assert lead([600, 40, 4, 3]) > 150
