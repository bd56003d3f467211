import numpy as np
import pytest
from skimage import data, measure

from patchword_core.extraction.segmentation.pieces import shared_borders
from patchword_core.extraction.segmentation.superpixels import skimage_slic, slic, to_lab


@pytest.mark.parametrize("shape", [(1, 1), (1, 256), (256, 3), (16, 16), (97, 131), (192, 256)])
@pytest.mark.parametrize("levels", [1, 256], ids=["flat", "noise"])
@pytest.mark.parametrize("count", [78, 582])
def test_superpixels_are_connected_numbered_without_gaps_and_not_too_many(shape, levels, count):
    pixels = np.random.default_rng(0).integers(0, levels, (*shape, 3), np.uint8)
    labels = slic(to_lab(pixels), count)
    assert labels.shape == shape
    assert np.unique(labels).tolist() == list(range(labels.max() + 1))
    assert measure.label(labels, background=-1, connectivity=1).max() == labels.max() + 1
    assert labels.max() <= 4 * count


@pytest.mark.parametrize("photo", [data.astronaut, data.chelsea])
def test_superpixels_are_as_even_in_colour_as_scikit_images(photo):
    lab = to_lab(photo()[::2, ::2])

    def scatter(labels):
        parts = (lab[labels == index] for index in np.unique(labels))
        return sum(part.var(axis=0).sum() * len(part) for part in parts)

    ours, theirs = slic(lab, 198), skimage_slic(lab, 198)
    assert ours.max() == pytest.approx(198, rel=0.2)
    assert scatter(ours) < 1.05 * scatter(theirs)


def test_a_border_does_not_wrap_round_to_the_next_row():
    labels = np.array([[0, 1, 2], [0, 1, 1]])
    assert shared_borders(labels).tolist() == [[0, 2, 0], [2, 0, 2], [0, 2, 0]]
