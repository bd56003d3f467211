import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from skimage.measure import grid_points_in_poly

from patchword_core.outlines.geometry.outline import (
    Area,
    Outline,
    filled_polygon,
    outline_map,
    resized,
)

SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=12)


@given(arrays(bool, SHAPES), SHAPES)
def test_an_area_gives_its_mask_back_at_any_size(mask, shape):
    area = Area.of(mask)
    assert bool(area) == mask.any()
    assert (area.mask() == mask).all()
    assert (area.mask(shape) == resized(mask, shape)).all()


@given(st.integers(0, 10**6), st.integers(3, 9))
def test_a_polygon_fills_the_cells_whose_centres_it_holds(seed, corners):
    ring = np.random.default_rng(seed).uniform(-5, 25, (corners, 2))
    assert (filled_polygon(ring, (17, 21)) == grid_points_in_poly((17, 21), ring - 0.5)).all()


def test_later_outlines_lie_on_top_but_the_rest_lies_under_all():
    outlines = [
        Outline("fox", Area.of(np.array([[True, True, False]]))),
        Outline("hen", Area.of(np.array([[False, True, False]]))),
        Outline(None, Area.of(np.ones((1, 1), bool)), "rest"),
    ]
    assert outline_map(outlines, (1, 3)).tolist() == [[0, 1, 2]]
