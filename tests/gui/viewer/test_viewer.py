from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, QRectF, QSizeF
from PySide6.QtTest import QTest

from patchword.gui.viewer.canvas import Camera
from patchword.gui.viewer.overlay import _place_name
from patchword.gui.viewer.segments import trace_segments
from patchword_core.demo import draw_scene
from support.window import LEFT, PLAIN

ORIENTATION, TURN_CLOCKWISE = 0x0112, 6


def test_a_click_on_a_zoomed_rotated_photo_picks_the_segment_under_it(user, trained, tmp_path):
    upright = draw_scene(1003).pixels
    exif = Image.Exif()
    exif[ORIENTATION] = TURN_CLOCKWISE
    Image.fromarray(np.rot90(upright)).save(tmp_path / "turned.jpg", exif=exif, quality=98)
    user.annotate(tmp_path, trained.model_path)
    user.press("Return")
    canvas, view = user.canvas, user.session.photo.view
    user.turn_wheel(canvas, canvas.rect().center() + QPoint(60, 30), 3)
    QTest.mousePress(canvas, LEFT, PLAIN, QPoint(300, 300))
    QTest.mouseMove(canvas, QPoint(340, 280))
    QTest.mouseRelease(canvas, LEFT, PLAIN, QPoint(340, 280))
    assert canvas.camera.zoom > 1.9
    assert user.session.photo.segment is None, "a drag is not a click"

    user.press("H")
    screen, frame = canvas.grab().toImage(), canvas.camera.frame
    user.press("H")
    picked, colour_errors = set(), []
    for x in range(20, canvas.width(), 90):
        for y in range(20, canvas.height(), 70):
            share = np.array(
                [(y - frame.top()) / frame.height(), (x - frame.left()) / frame.width()]
            )
            row, column = (share * upright.shape[:2]).astype(int)
            shown = screen.pixelColor(x, y).getRgb()[:3]
            colour_errors.append(np.abs(upright[row, column] - np.array(shown)).mean())
            row, column = (share * view.segment_map.shape).astype(int)
            around = view.segment_map[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
            if around.min() == around.max():
                user.click(canvas, QPoint(x, y))
                assert user.session.photo.segment == around.min()
                picked.add(user.session.photo.segment)
    assert np.median(colour_errors) < 10, "the screen shows the upright photo where the frame says"
    assert len(picked) >= 3


def test_a_click_shows_the_likely_words_and_typing_finds_the_others(reviewer):
    reviewer.press("Return")
    view = reviewer.session.photo.view
    reviewer.click_segment(1)
    panel = reviewer.inspector.segment
    assert panel.isVisible()
    *words, rest = [row for row in panel.bars.rows if row.word != "background"]
    likely, others = view.distribution(1)[: len(words)], view.distribution(1)[len(words) :]
    assert [(row.word, row.score) for row in words] == [(one.word, one.score) for one in likely]
    assert (rest.sums, rest.score) == (len(others), sum(one.score for one in others))
    assert others[0].score < 0.01
    panel.field.setText(others[-1].word)
    assert panel.bars.cursor_row.score == others[-1].score
    reviewer.click(reviewer.canvas, QPoint(2, 2))
    assert not panel.isVisible()


def test_hover_lights_a_region(reviewer):
    reviewer.press("Return")
    canvas = reviewer.canvas
    before = canvas.grab().toImage()
    x, y = canvas.overlay.segments.shapes[0].anchors[0]
    QTest.mouseMove(canvas, canvas.camera.transform.map(QPointF(x, y)).toPoint())
    reviewer.wait(lambda: canvas.hovered == 0)
    assert canvas.grab().toImage() != before


def test_tab_visits_every_region_and_escape_leaves_step_by_step(reviewer):
    reviewer.press("Return")
    photo, visited = reviewer.session.photo, []
    for _ in photo.view.segments:
        reviewer.press("Tab")
        visited.append(photo.segment)
    assert sorted(visited) == [segment.id for segment in photo.view.segments]
    reviewer.press("Shift+Tab")
    assert photo.segment == visited[-2]
    reviewer.press("Esc")
    assert (photo.segment, reviewer.workspace.page) == (None, "photo")
    reviewer.press("Esc")
    assert reviewer.workspace.page == "grid"


def test_choosing_a_word_shows_where_it_is(reviewer):
    view = reviewer.session.photo.view
    word = view.words[0].word
    reviewer.click_word(reviewer.inspector.words, word)
    overlay = reviewer.canvas.overlay
    assert (reviewer.workspace.page, overlay.heat_word) == ("photo", word)
    scores = np.array([view.heat_map(word)[view.segment_map == s.id][0] for s in view.segments])
    brightness = [mark.fill.red() + mark.fill.green() for mark in overlay.styles]
    assert brightness[scores.argmax()] == max(brightness) > brightness[scores.argmin()]
    reviewer.press("M")
    assert reviewer.canvas.overlay.heat_word is None
    reviewer.press("Space", "Left", "M")
    assert reviewer.canvas.overlay.heat_word == reviewer.inspector.words.rows[0].word


def test_keys_step_through_photos_zoom_and_hide_the_overlay(reviewer):
    files, canvas = reviewer.session.listing.files, reviewer.canvas
    reviewer.press("Return", "D", "Right", "Right", "A", "Left")
    assert reviewer.session.photo.view.file == files[1]
    reviewer.press("Ctrl++", "Ctrl++")
    assert canvas.camera.zoom > 1.5
    reviewer.press("Ctrl+0", "H")
    assert (canvas.camera.zoom, canvas.overlay) == (1, None)
    reviewer.press("H")
    assert canvas.overlay is not None


def test_names_stay_in_view_and_never_overlap_at_any_zoom(reviewer):
    reviewer.press("Return")
    canvas = reviewer.canvas
    for _ in range(4):
        for notches in (0, 4, 6):
            reviewer.turn_wheel(canvas, QPoint(200, 330), notches)
            boxes = list(canvas.name_boxes().values())
            assert boxes or notches
            assert all(QRectF(canvas.rect()).contains(box) for box in boxes)
            assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
        reviewer.press("D")


def test_zooming_into_a_large_photo_loads_its_detail(user, tmp_path):
    Image.new("RGB", (3600, 2400), "teal").save(tmp_path / "large.jpg")
    user.drop(tmp_path / "large.jpg")
    user.press("Return")
    assert user.canvas.image.width() < 3600
    user.turn_wheel(user.canvas, QPoint(200, 200), 8)
    assert user.canvas.image.width() == 3600


def test_outlines_follow_holes_slivers_and_the_photo_edge():
    segment_map = np.zeros((40, 60), int)
    segment_map[10:30, 10:30] = 1
    segment_map[:, 50] = 2
    segments = trace_segments(segment_map)
    for x, y, expected in [(0.1, 0.1, 0), (20, 20, 1), (59.9, 39.9, 0), (50.5, 20, 2)]:
        point = QPointF(x / 60, y / 40)
        assert segments.at(point) == expected
        assert segments.shapes[expected].outline.contains(point)
    assert not segments.shapes[0].outline.contains(QPointF(20 / 60, 20 / 40))
    assert segments.at(QPointF(1.01, 0.5)) is None


@given(st.lists(st.tuples(st.floats(0, 300), st.floats(0, 200), st.floats(20, 150)), max_size=25))
def test_crowded_names_are_left_out_rather_than_overlap(names):
    view, boxes = QRectF(0, 0, 300, 200), []
    for x, y, width in names:
        if box := _place_name(QSizeF(width, 20), np.array([[x, y]]), view, boxes):
            assert view.adjusted(-1e-6, -1e-6, 1e-6, 1e-6).contains(box)
            assert not any(box.intersects(other) for other in boxes)
            boxes.append(box)
    assert bool(boxes) == bool(names)


def test_zoom_holds_the_point_under_the_pointer():
    camera, pointer = Camera(), QPointF(500, 200)
    camera.view, camera.photo = QSizeF(800, 600), QSizeF(4000, 3000)
    before = camera.to_photo(pointer)
    camera.zoom_by(3, pointer)
    assert camera.to_photo(pointer).toTuple() == pytest.approx(before.toTuple())
    camera.pan_by(QPointF(1e5, 1e5))
    assert camera.frame.topLeft() == QPointF(0, 0)
