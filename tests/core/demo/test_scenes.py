import csv

import numpy as np
import pytest
from PIL import Image

from patchword_core.demo import WORDS, draw_scene, write_scenes


def test_a_seed_always_gives_the_same_scene():
    assert np.array_equal(draw_scene(5).pixels, draw_scene(5).pixels)
    assert not np.array_equal(draw_scene(5).pixels, draw_scene(6).pixels)


@pytest.mark.parametrize("size", [(480, 360), (90, 160), (300, 100), (8, 8)])
def test_every_pixel_has_a_word_at_any_size(size):
    for seed in range(4):
        scene = draw_scene(seed, size)
        assert scene.pixels.shape == (size[1], size[0], 3)
        assert scene.mask.shape == (size[1], size[0])
        assert scene.mask.min() >= 1
        assert set(scene.words) <= {WORDS[value - 1] for value in np.unique(scene.mask)}


def test_captions_alone_can_tell_every_word_from_every_other():
    captions = [set(draw_scene(seed, (80, 60)).words) for seed in range(160)]
    for word in WORDS:
        having = [caption for caption in captions if word in caption]
        assert 10 <= len(having) <= 130, word
        assert set.intersection(*having) == {word}


def test_a_written_folder_has_photos_captions_and_masks(tmp_path):
    names = write_scenes(tmp_path / "photos", [3, 4], captions=True, masks=tmp_path / "masks")
    with (tmp_path / "photos/captions.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["file_name"] for row in rows] == names
    assert tuple(rows[0]["keywords"].split("; ")) == draw_scene(3).words
    with Image.open(tmp_path / "masks" / f"{names[1]}.png") as mask:
        assert np.array_equal(mask, draw_scene(4).mask)
    assert tuple((tmp_path / "masks/labels.txt").read_text().splitlines()) == WORDS
