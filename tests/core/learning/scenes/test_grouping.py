import numpy as np
import pytest

from patchword_core.learning.holdout import Holdout
from patchword_core.learning.partitions import renumbered
from patchword_core.learning.scenes import grouping
from patchword_core.learning.scenes.grouping import Clues, find_groups, find_runs, nearest
from patchword_core.learning.scoring.ranges import f1_range, ratio_range
from patchword_core.learning.vectors import unit
from patchword_core.learning.words.pooling import NO_MOTION, Frames, Pooling
from patchword_core.progress import Progress


def clues_of(scenes, apart, same_layout=False, times=None, numbered=False, shared=0.0):
    """Photos of one scene lie about `apart` from each other. `shared` makes all scenes alike."""
    rng, count = np.random.default_rng(0), len(scenes)
    centres = unit(unit(rng.normal(size=(scenes.max() + 1, 200))) + shared * unit(np.ones(200)))
    noise = (apart / (1 - apart)) ** 0.5 * unit(rng.normal(size=(count, 200)))
    miniatures = rng.integers(0, 256, (count, 12, 12, 3), np.uint8)
    return Clues(
        unit(centres[scenes] + noise).astype(np.float32),
        miniatures[scenes] if same_layout else miniatures,
        np.full(count, np.nan) if times is None else np.array(times, float),
        np.arange(count) * (not numbered),
        np.arange(count),
    )


def groups_of(clues, folders=None):
    return find_groups(clues, Progress(), folders).groups.tolist()


def test_copies_and_long_bursts_are_found_by_looks_alone():
    scenes = np.random.default_rng(0).permutation(np.r_[np.arange(30).repeat(5), [30] * 60, 31:70])
    found = find_groups(clues_of(scenes, 0.05, same_layout=True), Progress())
    assert found.bursts.tolist() == found.groups.tolist() == renumbered(scenes).tolist()


def test_crops_are_found_though_their_layouts_differ():
    scenes = np.arange(24).repeat(5)
    assert groups_of(clues_of(scenes, 0.08)) == scenes.tolist()


def test_a_crowd_of_look_alikes_is_no_group():
    scenes = np.arange(200)
    assert groups_of(clues_of(scenes, 0, numbered=True, shared=4)) == scenes.tolist()


@pytest.mark.parametrize("count", [1, 2, 40])
def test_a_folder_that_is_one_burst_is_one_group(count):
    assert groups_of(clues_of(np.zeros(count, int), 0.03, same_layout=True)) == [0] * count


def test_numbers_times_and_folders_each_join_what_looks_alone_do_not():
    scenes = np.arange(8).repeat(12)
    assert len(set(groups_of(clues_of(scenes, 0.12)))) > 80
    assert groups_of(clues_of(scenes, 0.12, numbered=True)) == scenes.tolist()
    assert groups_of(clues_of(scenes, 0.3, times=np.arange(96) * 300)) == scenes.tolist()
    assert groups_of(clues_of(scenes, 0.3), folders=scenes) == scenes.tolist()


def test_unlike_photos_stay_apart_whatever_their_numbers_times_and_folders():
    scenes = np.arange(60)
    clues = clues_of(scenes, 0, times=np.zeros(60), numbered=True)
    assert groups_of(clues, folders=scenes // 10) == scenes.tolist()


def test_a_fixed_camera_has_one_group_and_a_burst_for_each_visit():
    times = [0, 1, 2, 9000, 9001, 50_000]
    clues = clues_of(np.zeros(6, int), 0.03, same_layout=True, times=times, numbered=True)
    found = find_groups(clues, Progress())
    assert found.groups.tolist() == [0] * 6
    assert found.bursts.tolist() == find_runs(clues).tolist() == [0, 0, 0, 1, 1, 2]


def test_an_animal_that_fills_a_fixed_cameras_frame_stays_in_its_run():
    clues = clues_of(np.zeros(4, int), 0.3, same_layout=True, numbered=True)
    assert (find_runs(clues).max(), find_runs(clues, fixed=True).max()) == (3, 0)


def test_a_run_has_a_greatest_length():
    runs = find_runs(clues_of(np.r_[[0] * 120, 1], 0.03, numbered=True))
    assert np.bincount(runs).tolist() == [50, 50, 20, 1]


def test_the_hashed_search_finds_close_neighbours(monkeypatch):
    vectors = clues_of(np.arange(2400) % 1200, 0.04).vectors
    monkeypatch.setattr(grouping, "_EXACT", 0)
    others, _ = nearest(vectors, 4, Progress())
    assert (others[:, 0] == (np.arange(2400) + 1200) % 2400).mean() > 0.99
    assert all(len({row, *found}) == 5 for row, found in enumerate(others.tolist()))


def test_a_burst_is_thinned_and_set_aside_whole():
    groups = np.r_[[0] * 50, np.arange(1, 21).repeat(2)]
    holdout = Holdout.of(np.ones((90, 1), np.int8), groups)
    assert np.bincount(groups[holdout.thinned(2)]).tolist() == [2] * 21
    aside = holdout.set_aside(np.ones(90, bool), 300, np.random.default_rng(0))
    assert len(set(groups[aside])) == 5 and not set(groups[aside]) & set(groups[~aside])


def test_a_clear_frame_names_a_blurred_one_and_an_empty_frame_has_no_say():
    frames = Frames.of(clues_of(np.zeros(4, int), 0.05).vectors, np.array([7, 7, 7, 8]))
    node, presence = np.array([[4.0], [-1], [-9], [-1]]), np.array([1.0, 1, 0, 1])
    (pooled, _), after = Pooling(0.8, NO_MOTION)((node, node[:, :0]), presence, frames)
    assert pooled[[0, 1, 3], 0] == pytest.approx([2, 1, -1], abs=1e-3)
    assert after.tolist() == presence.tolist()
    assert frames.in_company.tolist() == [True, True, True, False]


def test_ranges_count_scenes_and_not_photos():
    # Wilson's interval for 8 of 10.
    expected = pytest.approx((0.490, 0.943), abs=1e-3)
    hits = np.r_[np.ones(8), 0, 0]
    assert ratio_range(hits, np.ones(10)) == ratio_range(50 * hits, np.full(10, 50)) == expected
    assert f1_range(1.0, *np.ones((3, 6, 1), np.float32))[0] < 0.7
