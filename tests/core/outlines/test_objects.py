import numpy as np
import pytest

from patchword_core.library import PhotoObject, open_library
from patchword_core.outlines.editing.edits import Editing
from patchword_core.outlines.editing.offers import first_offers
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.geometry.areas import box_area, polygon_area
from patchword_core.outlines.geometry.outline import Outline, no_others
from patchword_core.store.stores import Stores
from support.cli import run
from support.painted import GREEN, RED, ObjectModel, annotate, paint

FRAME = 80, 120
FOUND = [
    ("fox", 0.9, (10, 10, 20, 20)),
    ("fox", 0.8, (24, 10, 20, 20)),
    ("boat", 0.7, (60, 30, 40, 40)),
]
TRIANGLE = np.array([(5.5, 50), (40, 52.25), (20, 75)])


@pytest.fixture
def library(tmp_path):
    folder = paint(tmp_path / "photos/a.png", GREEN, RED, box=(10, 10, 44, 30)).parent
    return annotate(folder, ObjectModel(*FOUND))


def seen(library):
    return [(one.word, one.source, one.box) for one in library.photo("a.png").objects]


def edit(library):
    return Editing(library, "a.png"), library.photo("a.png").objects


def test_a_box_replaces_the_loose_guess_under_it_and_no_other(library):
    editing, proposed = edit(library)
    editing.add_box("fox", Box(2, 10, 22, 30), proposed)
    editing, proposed = edit(library)
    editing.add_box("fox", Box(60, 45, 100, 80), proposed[1:])
    guesses = [(word, box) for word, source, box in seen(library) if source == "model"]
    assert guesses == [(word, box) for word, _, box in FOUND[1:]]


def test_doubtful_objects_are_offered_for_expected_words_and_not_on_a_guess(library):
    rows = [
        ("fox", 0.5, (10, 10, 20, 20)),
        ("boat", 0.45, (90, 0, 20, 20)),
        ("fox", 0.4, (0, 50, 20, 20)),
        ("fox", 0.2, (30, 50, 20, 20)),
    ]
    view, found = library.photo("a.png"), [PhotoObject(*row, FRAME) for row in rows]
    offers = first_offers(view, found, {"fox"})
    assert list(offers) == ["fox"] and offers["fox"].proposed(view) == [found[2]]
    assert offers["fox"].with_count(2).proposed(view) == found[2:]


def test_accepting_keeps_each_shape_and_is_one_step_of_undo(library):
    before = seen(library)
    assert before == [(word, "model", box) for word, _, box in FOUND]
    change = edit(library)[0].accept_objects(library.photo("a.png").objects)
    assert seen(library) == [(word, "user", box) for word, _, box in FOUND]
    assert [one.is_box for one in edit(library)[1]] == [False, False, True]
    library.undo(change)
    assert seen(library) == before


def test_accepting_a_word_accepts_no_object_and_rejecting_it_drops_them(library):
    library.decide(["a.png"], accept=["fox"], reject=["boat"])
    assert [each[:2] for each in seen(library)] == [("fox", "model")] * 2


def test_a_rejected_object_goes_and_its_neighbour_stays(library):
    editing, objects = edit(library)
    editing.reject_objects(objects[:1])
    assert [box for *_, box in seen(library)] == [FOUND[1][2], FOUND[2][2]]


def test_a_guess_gives_way_to_an_outline_and_does_not_come_back_with_its_removal(library):
    edit(library)[0].add_box("fox", Box(9, 9, 29, 31))
    assert [each[1] for each in seen(library)] == ["user", "model", "model"]
    editing, objects = edit(library)
    editing.reject_objects(objects[:1])
    assert [box for *_, box in seen(library)] == [FOUND[1][2], FOUND[2][2]]


def test_an_object_takes_another_word_or_shape(library):
    editing, objects = edit(library)
    editing.rename_object(objects[2], "raft")
    editing, objects = edit(library)
    editing.reshape_object(objects[1], box_area(0, 60, 10, 70, FRAME), is_box=True)
    assert seen(library) == [
        ("raft", "user", FOUND[2][2]),
        ("fox", "user", (0, 60, 10, 10)),
        ("fox", "model", FOUND[1][2]),
    ]


@pytest.mark.parametrize(
    "outline", [no_others("fox"), Outline("fox", box_area(0, 0, 50, 40, FRAME), crowd=True)]
)
def test_guesses_give_way_to_a_finished_word_and_to_a_crowd(library, outline):
    library.change_outlines({"a.png": [outline]})
    assert seen(library) == [("boat", "model", FOUND[2][2])]


@pytest.mark.parametrize("keep", [False, True])
def test_finishing_keeps_all_the_guesses_apart_or_none(library, keep):
    edit(library)[0].finish(library.photo("a.png").objects * keep)
    things = [each for each in seen(library) if each[0] != "grass"]
    assert things == [(word, "user", box) for word, _, box in FOUND] * keep


def test_a_photo_that_is_finished_for_a_word_is_listed_as_finished(library):
    library.change_outlines({"a.png": [no_others("fox")]})
    assert list(library.search("", "finished").files) == ["a.png"]
    assert library.finished_among(["a.png"]) == {"a.png"}
    assert not library.photo("a.png").done


def test_guesses_follow_a_rename(library):
    assert run("words", library.folder, "--rename", "fox", "vixen").code == 0
    assert [each[0] for each in seen(open_library(Stores(), library.folder))][:2] == ["vixen"] * 2


def test_corners_boxes_and_crowds_come_back_from_a_work_file(library, tmp_path, monkeypatch):
    crowd = Outline("gull", box_area(50, 0, 90.5, 20, FRAME), "box", crowd=True)
    library.change_outlines({"a.png": [Outline("owl", polygon_area([TRIANGLE], FRAME)), crowd]})
    assert run("save-work", library.folder, "-o", tmp_path / "w.patchwork").code == 0
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "elsewhere"))
    assert run("load-work", library.folder, tmp_path / "w.patchwork").code == 0
    view = open_library(Stores(), library.folder).photo("a.png")
    assert view.objects[0].corners.tolist() == TRIANGLE.tolist()
    gull = view.drawn[1]
    assert (gull.crowd, gull.kind, gull.area.box_on(FRAME)) == (True, "box", (50, 0, 40.5, 20))


def test_a_finished_word_is_no_rival_to_another_computers_objects(library, tmp_path, monkeypatch):
    library.change_outlines({"a.png": [no_others("fox")]})
    assert run("save-work", library.folder, "-o", tmp_path / "w.patchwork").code == 0
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "elsewhere"))
    Editing(open_library(Stores(), library.folder), "a.png").add_polygon("owl", TRIANGLE)
    assert run("load-work", library.folder, tmp_path / "w.patchwork").code == 0
    view = open_library(Stores(), library.folder).photo("a.png")
    assert view.finished_words == {"fox"} and len(view.objects) == 1


@pytest.mark.parametrize("turn", range(8))
def test_corners_turn_with_their_area(turn):
    turned = polygon_area([TRIANGLE + 0.13], FRAME).turned(turn)
    assert polygon_area([np.array(turned.corners)], turned.shape) == turned
