import numpy as np
import pytest
from PIL import Image
from skimage import color, data, measure

from patchword_core import PatchwordError, segment
from patchword_core.extraction.features.classic import (
    CLASSIC_BLOCKS,
    classic_features,
    gabor_texture,
    gist,
    shape_features,
)
from patchword_core.extraction.segmentation.normalized_cut import normalized_cut
from patchword_core.extraction.segmentation.pieces import grid_means
from patchword_core.extraction.segmentation.pipeline import (
    cut_segments,
    full_size_segments,
    textured_segments,
)
from patchword_core.extraction.segmentation.superpixels import to_lab


@pytest.mark.parametrize("count", [1, 4, 10, 30])
def test_the_count_is_kept_and_every_run_agrees(count):
    labels = segment(data.chelsea(), count)
    assert labels.shape == data.chelsea().shape[:2]
    assert np.unique(labels).tolist() == list(range(count))
    assert (labels == segment(data.chelsea(), count)).all()


@pytest.mark.parametrize("method", ["ncut", "skimage"])
def test_cuts_follow_colour_borders(method):
    quarters = np.kron([[0, 1], [2, 3]], np.ones((40, 50), int))
    colours = np.array([[200, 30, 30], [30, 180, 30], [30, 30, 200], [230, 230, 90]], np.uint8)
    labels = segment(colours[quarters], 4, method=method)
    purest = sum(np.bincount(quarters[labels == index]).max() for index in np.unique(labels))
    assert purest / labels.size > 0.98


def test_a_border_between_two_pixels_of_the_halved_photo_is_placed_exactly():
    sides = np.add.outer(np.arange(191) // 9, np.arange(255)) > 130
    colours = np.array([[200, 30, 30], [30, 30, 200]], np.uint8)
    labels = cut_segments(colours[sides.astype(int)], 2)
    assert labels.shape == sides.shape
    assert min((labels == sides).sum(), (labels != sides).sum()) < 25


def test_a_patterned_thing_is_cut_from_a_ground_of_its_mean_colour():
    y, x = np.indices((192, 256))
    thing = np.hypot(y - 70, x - 80) < 40
    grey = 90 + y // 3 + thing * np.where(x // 2 % 2, 30, -30)
    pixels = grey.astype(np.uint8)[..., None].repeat(3, axis=2)

    def best_iou(labels):
        return max(((labels == n) & thing).sum() / ((labels == n) | thing).sum() for n in range(4))

    assert best_iou(textured_segments(pixels, 4, gabor_texture(pixels))) > 0.7
    assert best_iou(full_size_segments(pixels, 4)) < 0.5


def test_the_cheapest_cut_comes_first():
    weights = np.diag([1, 0.1, 1, 0.001, 1], 1)
    two, three = (normalized_cut(weights + weights.T, count) for count in (2, 3))
    assert np.flatnonzero(np.diff(two)).tolist() == [3]
    assert np.flatnonzero(np.diff(three)).tolist() == [1, 3]


@pytest.mark.parametrize("count", [0, 65])
def test_a_count_out_of_range_is_refused(count):
    with pytest.raises(PatchwordError, match="from 1 to 64"):
        segment(data.camera(), count)


def test_lab_equals_scikit_images():
    pixels = np.random.default_rng(0).integers(0, 256, (20, 20, 3), np.uint8)
    assert to_lab(pixels) == pytest.approx(color.rgb2lab(pixels), abs=0.01)


def test_grid_means_equal_enlarging_and_averaging():
    rng = np.random.default_rng(0)
    grid, labels = rng.random((3, 4, 1), np.float32), rng.integers(0, 3, (30, 44))
    enlarged = np.asarray(Image.fromarray(grid[..., 0]).resize((44, 30), Image.Resampling.BILINEAR))
    expected = [enlarged[labels == index].mean() for index in range(3)]
    assert grid_means(labels, grid)[:, 0] == pytest.approx(expected, abs=1e-4)


def test_the_shape_of_a_square_in_a_frame():
    labels = np.pad(np.ones((10, 10), int), ((0, 10), (15, 15)))
    frame, square = shape_features(labels)
    inertia = np.trace(measure.inertia_tensor((labels == 1) * 1.0)) / 100
    assert square == pytest.approx([(1 / 8) ** 0.5, 0.25, 0.5, 1, 1, inertia**0.5], abs=1e-4)
    assert frame[4] == pytest.approx(7 / 8)


def test_texture_tells_stripes_apart_where_colour_cannot():
    stripes = np.tile(np.arange(96) // 3 % 2 * 200, (96, 1)).astype(np.uint8)
    pixels = np.hstack([stripes, stripes.T])[..., None].repeat(3, axis=2)
    halves = np.kron([[0, 1]], np.ones((96, 96), int))
    (upright, level), vector = classic_features(pixels, gabor_texture(pixels), halves)
    assert upright[:8] == pytest.approx(level[:8], abs=1e-3)
    assert upright[8:24].argmax() % 4 == 0 and level[8:24].argmax() % 4 == 2
    assert len(vector) == sum(size for size, _ in CLASSIC_BLOCKS)


def test_gist_says_where_the_texture_is():
    pixels = np.full((128, 128, 3), 120, np.uint8)
    pixels[:32, 96:] = data.brick()[:32, :32, None]
    assert gist(pixels).reshape(32, 16).sum(axis=0).argmax() == 3
