import numpy as np
import pytest

from patchword_core.learning.scenes.grouping import Clues
from patchword_core.learning.scenes.stacking import MOST_FRAMES, find_stacks
from patchword_core.learning.vectors import unit
from patchword_core.progress import Progress

RNG = np.random.default_rng(0)
SCENE, LOOK = RNG.integers(40, 200, (12, 12, 3)), unit(RNG.normal(size=200))


def frame(distance, animal_at=None, shift=0):
    miniature = np.roll(SCENE, shift, axis=1)
    if animal_at is not None:
        miniature[5:7, animal_at : animal_at + 2] = 250
    return unit(LOOK + np.sqrt(distance) * unit(RNG.normal(size=200))), miniature


def stacks_of(frames, seconds=1):
    """Followed by unrelated photos."""
    others = [(unit(RNG.normal(size=200)), RNG.integers(0, 256, (12, 12, 3))) for _ in range(60)]
    vectors, miniatures = map(np.array, zip(*frames, *others, strict=True))
    rows = np.arange(len(vectors))
    times = np.where(rows < len(frames), seconds * rows, 1e4 * rows)
    clues = Clues(vectors.astype("f4"), miniatures.astype("u1"), times, 0 * rows, rows)
    stacks = find_stacks(clues, Progress()).tolist()
    assert len(set(stacks[len(frames) :]) - set(stacks[: len(frames)])) == len(others)
    return stacks[: len(frames)]


@pytest.mark.parametrize("distance", [0.05, 0.015], ids=["large animal", "small animal"])
def test_the_empty_frames_of_a_burst_stack_apart(distance):
    walking = [frame(distance, column) for column in (1, 4, 7)]
    assert stacks_of([*walking, frame(0.003), frame(0.003)]) == [0, 0, 0, 1, 1]


def test_one_empty_frame_stands_alone():
    grazing = [frame(0.015, 4) for _ in range(4)]
    assert stacks_of([*grazing[:2], frame(0.15), *grazing[2:]]) == [0, 0, 1, 0, 0]


def test_copies_and_a_crop_are_one_stack():
    assert stacks_of([frame(0.001), frame(0.001), frame(0.08, shift=1)]) == [0, 0, 0]


def test_look_alikes_with_other_layouts_stack_only_if_taken_together():
    frames = [frame(0.05), frame(0.05, shift=5)]
    assert (stacks_of(frames, np.nan), stacks_of(frames)) == ([0, 1], [0, 0])


def test_a_long_burst_is_cut_in_order():
    stacks = stacks_of([frame(0.003) for _ in range(MOST_FRAMES + 2)])
    assert stacks == [0] * (MOST_FRAMES // 2 + 1) + [1] * (MOST_FRAMES // 2 + 1)
