import random

import numpy as np
import pytest
from PySide6.QtCore import Qt

from patchword.gui.library.filter import Filter, Result
from patchword.gui.library.listing import Selection, TileModel


def stacked(rng):
    """A result, and the frames of each of its tiles."""
    groups = [tuple(f"{n}-{f}" for f in range(rng.randint(1, 3))) for n in range(12)]
    stacks = {group[0]: group for group in groups if len(group) > 1}
    return Result(Filter(), [group[0] for group in groups], stacks=stacks), groups


@pytest.mark.parametrize("seed", range(10))
def test_stacks_open_and_fold_in_place_and_are_counted_whole(seed):
    rng = random.Random(seed)
    result, groups = stacked(rng)
    photos = [frame for group in groups for frame in group]
    for frames in ({*rng.sample(photos, 4)}, {*rng.sample(photos, 4)}, set()):
        result = result.with_opened(frames)
        assert result.files == [f for g in groups for f in (g if frames & {*g} else g[:1])]
        assert result.frames(result.files) == photos
        for group in groups:
            assert result.toggled(group[0]) == result.with_opened({*result.opened} ^ {*group})
        spans = [range(7, 9), range(1, 4)]
        chosen = result.frames(result.at(spans))
        assert result.count_at(spans) == len(chosen)
        rest = result.without(spans)
        assert rest.frames(rest.files) == [photo for photo in photos if photo not in chosen]
        assert rest.photo_count == len(photos) - len(chosen)


def test_only_tiles_that_are_still_listed_lead():
    result = Result(Filter(), [*"abcde"])
    assert result.led_by([*"db"]).files == [*"dbace"]
    assert result.led_by([*"dxb"]).files == [*"dbace"]


def test_rows_follow_the_files_and_tell_screen_readers_their_names(qapp):
    model = TileModel(qapp)
    for files in ("abc", "de", "fg", "hijk", ""):
        model.set_files([*files])
        rows = map(model.index, range(model.rowCount()))
        assert [row.data(Qt.ItemDataRole.AccessibleTextRole) for row in rows] == [*files]


def test_a_selection_knows_its_runs(qapp):
    model = TileModel(qapp)
    model.set_files([*"abcdef"])
    selection = Selection(model, model)
    selection.select_rows(np.array([1, 1, 0, 1, 0, 1], bool))
    assert selection.spans == [range(2), range(3, 4), range(5, 6)]
    selection.reset()
    assert selection.spans == []
