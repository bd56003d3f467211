import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetricsF

from patchword.gui.viewer.overlay import Overlay, SegmentStyle
from patchword.gui.viewer.segments import trace_segments
from support.intake import tagged_jpeg, xmp


def test_a_tile_leads_with_its_subject_and_the_panel_has_its_stars(user, tmp_path):
    folder = tmp_path / "farm"
    folder.mkdir()
    words = ["Events|Fair", "grass", "Mammals|cow"]
    tagged_jpeg(folder / "a.jpg", xmp(paths=words), exif={0x4746: 3})
    tagged_jpeg(folder / "b.jpg", xmp(paths=["grass"]))
    user.drop(folder)
    user.session.decisions.record("", lambda it: it.reword(lambda w: w.set_kind("Events", "event")))
    user.wait(lambda: [one.word for one in user.grid.words.words("a.jpg")] == words[::-1])
    user.press("Right", "Left")
    assert user.grid.words.stars == {"a.jpg": 3, "b.jpg": 0}
    assert user.inspector.stars.text() == "★★★"
    assert [row.word for row in user.inspector.words.rows][-1] == "Events|Fair"
    preview = user.inspector.preview
    assert preview.indexAt(preview.rect().center()).data() == "a.jpg"
    assert user.session.folder.short("Mammals|cow") == "cow"


def test_a_name_stands_clear_of_every_small_region(qapp):
    segment_map = np.zeros((100, 100), int)
    segment_map[45:55, 44:52], segment_map[48:56, 52:58] = 1, 2
    names = ("forest floor", "white-nosed coati", "paca")
    styles = tuple(SegmentStyle(name, QColor("red"), QColor()) for name in names)
    overlay, frame = Overlay(trace_segments(segment_map), styles), QRectF(0, 0, 600, 600)
    boxes = overlay.place_names(QFontMetricsF(qapp.font()), frame, frame, None)
    assert len(boxes) == 3
    assert not any(box.intersects(QRectF(264, 270, 84, 66)) for box in boxes.values())


def test_a_click_on_a_name_or_on_its_row_selects_the_region(reviewer):
    reviewer.press("Return")
    canvas, photo = reviewer.canvas, reviewer.session.photo
    for segment in canvas.name_boxes():
        canvas.repaint()
        reviewer.click(canvas, canvas.name_boxes()[segment].center().toPoint())
        assert photo.segment == segment
    reviewer.press("Esc")
    shares = reviewer.inspector.regions.shares
    assert {row.word: row.score for row in shares.rows} == photo.view.shares
    reviewer.click_row(shares, 1)
    assert photo.view.segments[photo.segment].word == shares.rows[1].word
