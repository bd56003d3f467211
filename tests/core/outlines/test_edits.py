from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from patchword_core.outlines.editing.clicks import encode_file
from patchword_core.outlines.editing.edits import Editing, full_size_map
from patchword_core.outlines.editing.sharpening import sharpened
from patchword_core.outlines.geometry import areas
from patchword_core.outlines.geometry.outline import Area
from support.colour_sam import ColourSam
from support.painted import BLACK, GREEN, RED, annotate, paint

FILE = "a.png"


@pytest.fixture
def library(tmp_path):
    """The model finds a fox at about (300, 200, 600, 400), in grass."""
    paint(tmp_path / "photos" / FILE, GREEN, RED, box=(300, 200, 600, 400), size=(1200, 800))
    return annotate(tmp_path / "photos")


def words(library):
    view = library.photo(FILE)
    names = np.array([each.word or "" for each in view.segments])
    return names[full_size_map(library, view, np.arange(len(names)))]


def box(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


masks = arrays(bool, (7, 9))


@given(masks, masks)
def test_areas_combine_as_their_masks_do(a, b):
    first, second = Area.of(a), Area.of(b)
    assert areas.union([first, second]) == Area.of(a | b)
    assert np.array_equal(areas.without(first, [second]).mask(), a & ~b)
    assert np.array_equal(areas.intersection(first, second).mask(), a & b)
    gaps = np.abs(np.argwhere(a)[:, None] - np.argwhere(b)).max(axis=2)
    assert areas.touches(first, second) == bool((gaps <= 1).any())


def test_a_stroke_is_all_within_reach_of_its_line_and_may_leave_the_photo():
    points = np.array([(-50.0, 100), (350, 100)])
    expected = np.zeros((200, 300), bool)
    expected[90:110] = True
    assert np.array_equal(areas.stroke_area(points, 10, (200, 300)).mask(), expected)
    assert not areas.stroke_area(points - 500, 10, (200, 300))


@pytest.mark.parametrize(
    "corners", [(303, 207, 593, 391), (296, 199, 604, 421), (330, 230, 570, 400)]
)
def test_an_outline_replaces_the_models_guess_at_the_same_thing(library, corners):
    Editing(library, FILE).add_polygon("fox", box(*corners))
    expected = np.zeros((800, 1200), bool)
    expected[corners[1] : corners[3], corners[0] : corners[2]] = True
    assert np.array_equal(words(library) == "fox", expected)


def test_a_small_outline_leaves_the_region_around_it(library):
    Editing(library, FILE).add_polygon("grass", box(10, 10, 40, 40))
    assert words(library)[700, 700] == "grass"


def test_the_eraser_rubs_out_the_models_region_and_undo_brings_it_back(library):
    before = words(library)
    change = Editing(library, FILE).erase(np.array([(450.0, 100), (450, 300)]), 20)
    assert (words(library)[100:300, 431:469] == "").all() and words(library)[350, 450] == "fox"
    library.undo(change)
    assert np.array_equal(words(library), before)


@pytest.mark.parametrize("keep", [False, True])
def test_finishing_keeps_the_models_regions_only_if_asked(library, keep):
    Editing(library, FILE).add_polygon("boat", box(10, 10, 40, 40))
    shown = words(library)
    if keep:
        Editing(library, FILE).accept_all([])
    Editing(library, FILE).finish()
    assert np.array_equal(words(library), shown if keep else np.where(shown == "boat", shown, ""))
    Editing(library, FILE).reopen()
    assert not library.photo(FILE).finished and words(library)[700, 700] == "grass"


def test_sharpening_turns_the_models_regions_into_exact_outlines(tmp_path):
    paint(tmp_path / "p" / FILE, BLACK, RED, box=(313, 212, 590, 405), size=(1200, 800))
    library, truth = annotate(tmp_path / "p"), np.zeros((800, 1200), bool)
    truth[212:405, 313:590] = True
    before = ((words(library) == "fox") != truth).sum()
    encoded = encode_file(ColourSam(), library.path(FILE), None)
    Editing(library, FILE).accept_all([], view_for=lambda _: encoded)
    assert ((words(library) == "fox") != truth).sum() < before / 3
    view = library.photo(FILE)
    assert [each.id in view.renamed for each in view.segments if each.word] == [True]


def test_naming_a_finished_photos_background_leaves_it_finished(library):
    Editing(library, FILE).add_polygon("fox", box(10, 10, 31, 31))
    Editing(library, FILE).finish()
    view = library.photo(FILE).joined
    library.rename_segment(view, int(view.segment_map[-1, -1]), "sand")
    assert set(words(library).ravel()) == {"fox", "sand"}
    library.decide([FILE], reject=["sand"])
    assert library.photo(FILE).finished and set(words(library).ravel()) == {"fox", ""}


def test_a_finished_photo_has_no_suggested_words_until_the_mark_is_taken_back(library):
    before = library.summaries([FILE])
    change = Editing(library, FILE).finish()
    assert before != [()] and library.summaries([FILE]) == [()]
    assert not library.search("grass").files and library.photo(FILE).reviewed
    library.undo(change)
    assert library.summaries([FILE]) == before


def test_sharpening_parts_things_that_touch_and_drops_specks():
    rows, columns = np.mgrid[:200, :300]
    discs = [np.hypot(rows - 100, columns - x) < 31 for x in (60, 120, 180)]
    region = Area.of(np.any(discs, axis=0) | (np.hypot(rows - 20, columns - 280) < 4))
    echo = SimpleNamespace(outline=lambda _: SimpleNamespace(area=lambda: region))
    things = sharpened({"tank": [region]}, [Area.of(discs[2])], lambda _: echo)
    sizes = [area.mask().sum() for _, area in things]
    assert sizes == pytest.approx([discs[0].sum()] * 2, rel=0.02)


def test_drawing_over_an_outline_leaves_no_sliver(library):
    def own():
        return [(one.word, one.box) for one in library.photo(FILE).objects]

    for corners in [(10, 10, 60, 60), (14, 12, 63, 60), (40, 40, 90, 90)]:
        Editing(library, FILE).add_polygon("boat", box(*corners))
    assert own() == [("boat", (14, 12, 49, 48)), ("boat", (40, 40, 50, 50))]
    Editing(library, FILE).paint("sand", np.array([(0.0, 60), (200, 60)]), 46, apart=False)
    assert [word for word, _ in own()] == ["sand"]
