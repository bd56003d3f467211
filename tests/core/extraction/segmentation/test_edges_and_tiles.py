import numpy as np
import pytest
from PIL import Image

from patchword_core.extraction.features.patches import tiled_tokens
from patchword_core.extraction.segmentation.edges import along_edges
from patchword_core.extraction.segmentation.pieces import divided, joined
from patchword_core.outlines.geometry.outline import resized
from support.specks import draw_specks


def test_a_coarse_border_moves_onto_the_photos_edge():
    photo, mask = draw_specks(1, (1200, 900))
    coarse = resized(mask, (45, 60))
    blocky = (resized(coarse, mask.shape) != mask).sum()
    assert (along_edges(coarse, np.asarray(photo)) != mask).sum() < blocky / 10


def test_tiles_cover_a_frame_exactly_and_fade_into_each_other():
    pixels = np.random.default_rng(0).integers(0, 200, (70, 131, 3)).astype(np.uint8)
    sizes = []

    def backbone(tile, rows, columns):
        sizes.append(max(rows, columns))
        # The last channel differs from tile to tile, as context makes real tokens do.
        grid = np.asarray(Image.fromarray(tile).resize((columns, rows)), np.float32)
        return np.zeros(4), np.dstack([grid, np.full((rows, columns), len(sizes) % 2)])

    _, grid = tiled_tokens(backbone, pixels, 70, 131)
    assert grid[..., :3] == pytest.approx(pixels, abs=0.5)
    assert max(sizes) <= 34
    assert max(abs(np.diff(grid[..., 3], axis=axis)).max() for axis in (0, 1)) < 0.2


def test_things_apart_are_segments_apart_and_touching_ones_join():
    classes, cut = np.zeros((40, 40), int), np.zeros((40, 40), int)
    classes[2:8, 2:8] = classes[20:30, 11:21] = 1
    cut[:, 20:] = 1
    classes[21:30, 20] = 0
    segments = divided(classes, cut)
    # The ground is split along the cut, and the one cell of a thing beyond it is not.
    assert segments.max() + 1 == 4
    names = classes.ravel()[np.unique(segments, return_index=True)[1]]
    assert len(set(joined(segments, names))) == 3
