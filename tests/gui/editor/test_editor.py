import json

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, Qt

from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from patchword_core.workflows import downloads
from support.drawing import RIGHT, SHIFT, Hand


def on_disk(user, file=None):
    """The photo's outlines as another process would find them."""
    view = open_library(Stores(), user.session.path).photo(file or user.session.listing.current)
    return [(each.word, each.area.mask()) for each in view.drawn if not each.denied]


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def type_word(user, word):
    user.press("T")
    user.type(word)
    user.press("Return")


def test_strokes_join_stay_apart_and_are_undone_one_by_one(hand, user):
    user.press("B")
    hand.drag((100, 100), (300, 100))
    assert not on_disk(user) and user.workspace.outline_panel.field.hasFocus()
    user.type("boat")
    user.press("Return")
    hand.drag((100, 100), (300, 100))
    hand.drag((300, 100), (300, 300))
    hand.drag((300, 300), (500, 300), held=SHIFT)
    hand.drag((900, 700))
    first, second, dab = (mask for _, mask in on_disk(user))
    radius = 12 / user.canvas.camera.scale
    assert first[100, 200] and first[200, 300] and second[300, 400] and not first[300, 400]
    assert dab.sum() == pytest.approx(np.pi * radius**2, rel=0.03)
    user.press("E")
    hand.drag((200, 50), (200, 150))
    assert not on_disk(user)[0][1][100, 200]
    user.press("Ctrl+Z")
    assert (on_disk(user)[0][1] == first).all()
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    ((_, left),) = on_disk(user)
    assert left[100, 200] and not left[200, 300]


def test_every_mode_has_a_cursor_and_zooms_with_the_wheel(hand, user, sam):
    cursors = set()
    for key in "CBEOFK":
        user.press("Ctrl+0", key)
        cursor = user.canvas.cursor()
        cursors.add((cursor.shape(), bytes(cursor.pixmap().toImage().constBits() or b"")))
        hand.zoom((600, 400), 2)
        assert user.canvas.camera.zoom > 1.5
    assert len(cursors) == 6
    user.press("Esc")
    assert user.workspace.editor.tool is None and user.workspace.page == "photo"


@pytest.mark.parametrize("tool", "VBKN")
def test_no_key_has_two_meanings(reviewer, tool):
    reviewer.press("Return", tool)
    Hand(reviewer).drag((120, 20))
    actions = [action for action in reviewer.window.actions() if action.isEnabled()]
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_shapes_in_files_show_as_the_users_own(hand, user, boats):
    shape = {"label": "boat", "points": [[200, 100], [500, 100], [500, 300], [200, 300]]}
    (boats / "0.json").write_text(json.dumps({"shapes": [shape]}))
    user.press("F5")
    assert [each.area.box for each in user.session.photo.view.drawn] == [(100, 200, 200, 300)]
    (elsewhere := boats.with_name("shapes")).mkdir()
    for name in ("1.json", "2.json"):
        (elsewhere / name).write_text(json.dumps({"shapes": [shape]}))
    user.workspace.editor.files.read(elsewhere / "1.json")
    user.settle()
    assert [word for word, _ in on_disk(user, "2.bmp")] == ["boat"]


def test_polygons_are_named_merged_and_finished(hand, user):
    user.press("O")
    for corner in [(200, 100), (500, 100), (900, 90)]:
        hand.drag(corner)
    user.press("Backspace")
    hand.drag((480, 280))
    hand.drag((480, 280), (500, 300))
    hand.drag((200, 300))
    type_word(user, "boat")
    for corner in [(600, 500), (900, 500), (900, 700), (600, 700)]:
        hand.drag(corner)
    user.press("Return")
    assert [(word, box_of(mask), mask.sum()) for word, mask in on_disk(user)] == [
        ("boat", [200, 100, 500, 300], 60_000),
        ("boat", [600, 500, 900, 700], 60_000),
    ]
    user.press("K")
    hand.drag((300, 200), (550, 400), (700, 600))
    user.press("J")
    assert [mask.sum() for _, mask in on_disk(user)] == [120_000]
    user.press("Ctrl+Return")
    assert user.session.listing.current == "1.bmp"
    user.press("Left")
    assert user.session.photo.view.finished
    assert user.session.photo.view.background_share == pytest.approx(0.875, abs=0.005)


def test_a_click_before_the_photo_is_encoded_shows_at_once_and_is_not_lost(hand, user, sam):
    user.press("B")
    type_word(user, "boat")
    sam.gate.clear()
    user.rattle("C")
    before = user.canvas.grab().toImage()
    hand.drag((300, 200), settle=False)
    assert user.canvas.grab().toImage() != before
    assert user.canvas.cursor().shape() == Qt.CursorShape.BusyCursor
    said = []
    user.session.said.connect(said.append)
    user.rattle("Return", "Right")
    assert "Still looking" in said[0]
    sam.gate.set()
    user.settle()
    ((word, mask),) = on_disk(user, "0.bmp")
    assert word == "boat" and box_of(mask) == pytest.approx([200, 100, 500, 300], abs=3)


def test_clicks_add_and_take_away_and_zooming_in_sharpens(hand, user, sam):
    user.press("C")
    assert len(sam.boxes) == 2, "this photo and the next are encoded ahead"
    hand.drag((300, 200))
    hand.drag((700, 600))
    hand.drag((300, 200), button=RIGHT)
    hand.drag((20, 20), (60, 60))
    user.press("Backspace")
    type_word(user, "boat")
    hand.drag((190, 90), (510, 310))
    user.press("1")
    hand.zoom((1007, 406), 9)
    hand.drag((1007, 406))
    type_word(user, "buoy")
    yellow, red, buoy = (box_of(mask) for _, mask in on_disk(user))
    assert yellow + red == pytest.approx([600, 500, 900, 700, 200, 100, 500, 300], abs=3)
    assert buoy == [1000, 400, 1014, 412]


def test_nothing_is_downloaded_unasked(hand, user, sam, monkeypatch):
    missing = [downloads.Download(156_000_000, (downloads.SAM,))]
    monkeypatch.setattr(downloads.Download, "fetch", lambda *_: missing.clear())
    notice = user.workspace.outline_panel.download.notice
    monkeypatch.setattr(notice, "_needed", lambda _: next(iter(missing), None))
    user.press("C")
    hand.drag((300, 200))
    assert missing and not sam.boxes
    assert "need the download" in user.advice.text
    user.click_button("Download 156 MB")
    assert "download" not in user.advice.text
    assert user.workspace.editor.clicks.answer is not None and not notice.isVisible()


def test_leaving_the_photo_in_mid_stroke_paints_on_neither(hand, user):
    user.press("B")
    type_word(user, "boat")
    hand.send(QEvent.Type.MouseButtonPress, (100, 100))
    user.press("Right")
    hand.send(QEvent.Type.MouseMove, (200, 100))
    hand.send(QEvent.Type.MouseButtonRelease, (200, 100))
    user.settle()
    assert not on_disk(user) and not on_disk(user, "0.bmp")


def test_a_command_in_mid_stroke_keeps_the_stroke_and_escape_drops_it(hand, user):
    user.press("Right", "Right", "B")
    type_word(user, "boat")
    for y, key in ((100, "Ctrl+Return"), (300, "Esc"), (500, "E")):
        hand.send(QEvent.Type.MouseButtonPress, (100, y))
        user.press(key)
        hand.send(QEvent.Type.MouseMove, (400, y))
        hand.send(QEvent.Type.MouseButtonRelease, (400, y))
    user.settle()
    painted = np.any([mask for word, mask in on_disk(user) if word], axis=0)
    assert painted[100::200, 100].tolist() == [True, False, True, False]
    assert not painted[:, 200:].any() and user.session.photo.view.finished


def test_a_polygon_waits_on_its_photo(hand, user):
    user.press("O")
    for corner in [(200, 100), (500, 100), (500, 300)]:
        hand.drag(corner)
    user.press("Right")
    assert not user.workspace.editor.tool.has_draft
    user.press("Left", "B", "O")
    hand.drag((200, 300))
    type_word(user, "boat")
    assert [box_of(mask) for _, mask in on_disk(user)] == [[200, 100, 500, 300]]


def test_the_word_in_hand_follows_a_rename(hand, user):
    user.press("B")
    type_word(user, "baot")
    hand.drag((100, 100))
    user.session.decisions.reword("Rename", lambda words: words.rename("baot", "boat"))
    user.settle()
    words = user.workspace.editor.words
    assert (words.label, words.labels) == ("boat", ["boat", "background"])


def test_a_photo_that_another_program_turns_is_outlined_as_it_is_seen(hand, user, sam, boats):
    def turn(file):
        Image.open(boats / file).transpose(Image.Transpose.ROTATE_90).save(boats / file)

    user.press("C")
    turn("1.bmp")
    user.press("Right")
    assert user.session.photo.view.width == 800
    hand.drag((200, 850))
    type_word(user, "boat")
    ((_, mask),) = on_disk(user)
    assert box_of(mask) == pytest.approx([100, 700, 300, 1000], abs=3)
    user.press("B")
    turn("1.bmp")
    hand.drag((600, 100))
    assert "has changed" in user.dismiss()


def test_the_model_learns_a_new_word_and_outlines_the_next_photo(reviewer, trained, tmp_path):
    user, hand = reviewer, Hand(reviewer)
    model = tmp_path / "coast.patchword"
    model.write_bytes(trained.model_path.read_bytes())
    user.drop(model)
    user.press("Return", "F")
    type_word(user, "heaven")
    for _ in range(3):
        hand.drag((120, 3))
        user.press("Shift+Return", "Ctrl+Return")
    assert user.session.model.path.name == "coast (2).patchword"
    assert model.read_bytes() == trained.model_path.read_bytes()
    view = user.session.photo.view
    assert not view.drawn and view.share("heaven") > 0.05
    user.press("I")
    assert user.session.listing.current != view.file and not user.session.photo.view.drawn
