import pytest

from patchword_core.extraction.detail import patch_shape, scale_for
from patchword_core.learning.objects.truth import things_and_stuff, truth_of, without_specks
from patchword_core.outlines.geometry.areas import box_area
from patchword_core.outlines.geometry.outline import FINISHED, Outline, no_others


def outline(word, *corners, **options):
    return Outline(word, box_area(*corners, (200, 200)), **options)


def test_shapes_that_run_along_the_frame_are_stuff_and_boxes_never_are():
    cells = [outline("cell", x, y, x + 20, y + 20) for x in (0, 50, 90) for y in (40, 80, 120)]
    photo = [
        outline("sky", 0, 0, 200, 30),
        outline("bed", 0, 100, 200, 200, kind="box"),
        outline("weed", 50, 50, 90, 90, crowd=True),
        outline("lake", 50, 50, 90, 90, kind="segment"),
        *cells,
    ]
    assert things_and_stuff([photo]) == (["bed", "cell"], ["sky", "weed"])


def test_a_photo_is_finished_only_if_it_is_for_every_word():
    cow = outline("cow", 20, 40, 60, 100, kind="box")
    assert truth_of([cow], ["cow"]).boxes.tolist() == [pytest.approx([0.1, 0.2, 0.3, 0.5])]
    assert not truth_of([cow], ["cow"]).empty.any()
    assert truth_of([cow, no_others("cow")], ["cow"]).finished
    assert not truth_of([cow, no_others("cow")], ["cow", "dog"]).finished


def test_a_crowd_is_neither_an_object_nor_empty():
    truth = truth_of([outline("cow", 0, 0, 100, 200, crowd=True), FINISHED], ["cow"])
    assert (len(truth.words), truth.empty.mean()) == (0, 0.5)


def test_the_specks_of_a_mask_are_no_objects():
    specks = [outline("cow", x, 5, x + 2, 7) for x in range(10, 50, 10)]
    (truth,) = without_specks([truth_of([outline("cow", 50, 50, 110, 110), *specks], ["cow"])])
    assert len(truth.words) == 1


@pytest.mark.parametrize(
    ("patch", "side", "detail", "patches"),
    [
        (100, 1000, "normal", 16),
        (30, 1000, "fine", 32),
        (10, 1000, "tiles", 100),
        (2, 280, "fine", 32),
    ],
)
def test_the_scale_follows_the_objects(patch, side, detail, patches):
    scale = scale_for(patch / side, patch, side**2)
    assert scale.detail == detail
    assert patch_shape(scale.detail, side, side, scale.tile_patch) == (patches, patches)
