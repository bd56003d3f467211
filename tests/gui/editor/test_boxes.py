from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from patchword_core.library import PhotoObject
from patchword_core.outlines.editing import similar
from patchword_core.outlines.editing.offers import Offers
from patchword_core.outlines.editing.prompts import Box
from support.drawing import RIGHT, Hand
from support.painted import ObjectModel, annotate

RED, YELLOW = (200, 100, 300, 200), (600, 500, 300, 200)
ALIKE = [Box(600, 500, 900, 700), Box(20, 500, 320, 700), Box(800, 20, 1100, 220)]


def objects(user):
    return [(one.word, *np.round(one.box)) for one in user.session.photo.view.objects]


def name(user, word):
    user.press("T")
    user.type(word)
    user.press("Return")


@pytest.fixture
def rejections(monkeypatch):
    """Has three lookalikes found, two of them likely. Holds the last rejected boxes."""
    seen = []

    class Finder:
        def __init__(self, *_):
            pass

        def find(self, examples, rejected):
            seen[:] = rejected
            return similar.Lookalikes(tuple(ALIKE), (0.9, 0.8, 0.3), 0.5)

    monkeypatch.setattr(similar, "SimilarObjects", Finder)
    monkeypatch.setattr("patchword.gui.editor.panel.needed_for_training", lambda *_, **__: None)
    return seen


@pytest.fixture
def boxed(hand, user):
    user.press("N")
    hand.drag((500, 300), (200, 100))
    user.type("boat")
    user.press("Return")
    return hand


def test_a_box_is_drawn_adjusted_renamed_and_removed(boxed, user):
    assert objects(user) == [("boat", *RED)] and user.session.photo.view.objects[0].is_box
    boxed.drag((300, 200))
    boxed.drag((500, 300), (550, 320))
    boxed.drag((200, 200), (180, 250))
    assert objects(user) == [("boat", 180, 100, 370, 220)]
    boxed.drag((300, 200), (310, 240))
    name(user, "ship")
    assert objects(user) == [("ship", 190, 140, 370, 220)]
    boxed.drag((300, 200), button=RIGHT)
    assert objects(user) == []
    user.press(*["Ctrl+Z"] * 5)
    assert objects(user) == [("boat", *RED)]


def test_a_polygon_is_picked_from_the_list_and_its_corner_moved(hand, user):
    user.press("O")
    for corner in [(200, 100), (500, 100), (500, 300)]:
        hand.drag(corner)
    name(user, "sail")
    user.click_row(user.workspace.outline_panel.objects, 0)
    hand.drag((500, 300), (400, 400))
    (sail,) = user.session.photo.view.objects
    assert sail.corners.round().tolist() == [[200, 100], [500, 100], [400, 400]]


def test_number_keys_keep_their_words_even_after_a_restart(boxed, user):
    name(user, "anchor")
    boxed.drag((600, 500), (900, 700))
    user.restart()
    user.press("Return", "Right", "N")
    for key, y in (("1", 100), ("2", 300), ("1", 500)):
        user.press(key)
        Hand(user).drag((100, y), (200, y + 100))
    assert [each[0] for each in objects(user)] == ["boat", "anchor", "boat"]


def test_one_box_offers_the_rest_and_finishing_keeps_those_left(rejections, boxed, user):
    panel, edited = user.workspace.outline_panel, user.workspace.editor.objects
    assert panel.state.text() == "1 object, 2 proposed" and len(objects(user)) == 1
    panel.alike_slider.setValue(3)
    user.settle()
    boxed.drag((100, 600), button=RIGHT)
    assert rejections == [ALIKE[1]] and len(edited.proposed) == 2
    user.press("Shift+Return")
    assert len(objects(user)) == 3 and not edited.proposed
    user.press("Ctrl+Z", "Ctrl+Return")
    assert not edited.shown
    user.press("Left")
    assert objects(user) == [("boat", *RED), ("boat", *YELLOW), ("boat", 800, 20, 300, 200)]
    assert user.session.photo.view.finished


def test_a_photo_opens_with_doubtful_objects_and_a_box_corrects_one(rejections, boxed, user):
    editor = user.workspace.editor
    some = [PhotoObject("boat", 0.3, box, (800, 1200)) for box in (RED, (500, 500, 300, 200))]
    some = [replace(one, mask=np.ones((1, 1), bool)) for one in some]
    editor.learning.offers["1.bmp"] = {"boat": Offers(some, 2, doubtful=some)}
    user.press("Right")
    assert editor.objects.proposed == some
    boxed.drag((650, 500), (900, 700))
    user.press("Ctrl+Return", "Left")
    assert objects(user) == [("boat", 650, 500, 250, 200), ("boat", *RED)]


@pytest.mark.parametrize(("tool", "box"), [("N", (190, 90, 330, 230)), ("C", RED)])
def test_proposed_boxes_get_masks_only_when_clicks_are_in_hand(user, boats, sam, tool, box):
    Image.open(boats / "0.bmp").save(boats / "0.png")
    for path in boats.glob("*.bmp"):
        path.unlink()
    annotate(boats, ObjectModel(("boat", 0.9, (190, 90, 330, 230))))
    user.drop(boats, "data-set")
    user.press("Return", tool, "Ctrl+Return")
    (one,) = user.session.photo.view.objects
    assert one.box == pytest.approx(box, abs=3) and one.is_box == (tool == "N")
    assert not one.is_guess and bool(sam.boxes) == (tool == "C")
