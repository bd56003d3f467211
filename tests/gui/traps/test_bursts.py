"""Review by burst, on a detector's suggestions, through to the table of events."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF
from PySide6.QtTest import QTest

from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.clips import visit, write_clip
from support.dialogs import cells, press
from support.painted import BLACK, RED, PatchModel, annotate, paint

ANIMAL = (200, 60, 20)
# Each burst's minute, the detector's species, and the frames in which it finds the animal.
BURSTS = {"north/a": (0, "1", "xxx.."), "north/b": (10, "1", "x.x."), "south/a": (0, "1", "...")}


@pytest.fixture
def traps(user, tmp_path):
    folder, found = tmp_path / "traps", []
    for number, (name, (minute, species, frames)) in enumerate(BURSTS.items()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for second, sign in enumerate(frames):
            pixels = np.random.default_rng([number, second]).integers(20, 60, (240, 320, 3), "u1")
            if sign == "x":
                pixels[24:48, 32:64] = ANIMAL
            exif = Image.Exif()
            exif.get_ifd(0x8769)[0x9003] = f"2024:03:01 22:{minute:02}:{second:02}"
            Image.fromarray(pixels).save(folder / f"{name}{second}.jpg", exif=exif)
            box = {"category": "1", "conf": 0.9, "bbox": [0.1] * 4}
            box["classifications"] = [[species, 0.9]]
            found.append({"file": f"{name}{second}.jpg", "detections": [box] * (sign == "x")})
    write_clip(folder / "south/clip.mp4", visit(), tags={"date": "2024-03-01 22:00:30"})
    (folder / "south/clip.txt").write_text("fox")
    names = {"detection_categories": {"1": "animal"}, "classification_categories": {"1": "deer"}}
    (folder / "found.json").write_text(json.dumps({"images": found, **names}))
    user.drop(folder, "counts")
    user.window.commands["review_bursts"].trigger()
    user.settle()
    user.session.listing.sort("name")
    user.settle()
    user.session.listing.go_to(0)
    user.settle()
    return folder


def states(folder, burst):
    """A letter for each frame: its word's first, in capitals if accepted, or "." if it is empty."""

    def letters(view):
        words = (
            one.word[0].upper() if one.state == "accepted" else one.word[0] for one in view.words
        )
        return "." if view.empty else "".join(words) or "?"

    return "".join(letters(v) for v in open_library(Stores(), folder).views() if burst in v.file)


def drag(user, first, last):
    strip = user.inspector.frames
    start, end = (strip.visualRect(strip.model().index(at, 0)).center() for at in (first, last))
    QTest.mousePress(strip.viewport(), Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(strip.viewport(), end)
    QTest.mouseRelease(strip.viewport(), Qt.MouseButton.LeftButton, pos=end)
    user.settle()


def test_one_key_decides_a_burst_and_the_table_follows(user, traps, tmp_path):
    assert (len(user.session.listing.files), user.session.bursts.keys) == (3, {"1": "fox"})
    user.press("+", "1")
    assert states(traps, "north/a") == "FFF.."
    user.press("Ctrl+Z")
    assert states(traps, "north/a") == "DDD??"
    user.press("Ctrl+Shift+Z", "Right")
    user.rattle("Space", "Space")
    user.settle()
    assert not user.session.listing.files
    user.press("Esc")
    assert (states(traps, "north/b"), states(traps, "south/a")) == ("DDD.", "...")
    # However its frames are decided, a burst is one tile, and a clip is one of its own.
    assert len(user.session.listing.files) == 4

    user.take_step("Events…")
    dialog = user.dialog()
    assert cells(dialog.table, 1) == ["fox", "deer", "fox"]
    dialog.gap.field.setValue(0)
    user.settle()
    assert len(dialog.table.records.rows) == 7
    dialog.gap.field.setValue(5)
    press(dialog, "Export…")
    user.settle()
    assert user.dialog().gap.minutes() == 5
    press(user.dialog(), "Export")
    user.settle()
    press(user.dialog(), "Close")
    assert (tmp_path / "traps-events.csv").read_text().splitlines()[1:] == [
        "north,fox,2024-03-01T22:00:00,2024-03-01T22:00:02,3,2,accepted",
        "north,deer,2024-03-01T22:10:00,2024-03-01T22:10:02,3,1,suggested count",
        "south,fox,2024-03-01T22:00:30,2024-03-01T22:00:33,1,,accepted",
    ]


def test_an_update_leaves_the_detectors_results_in_place(user, traps):
    user.session.updater.look()
    user.finish_batch()
    assert not user.session.updater.plan.unseen and states(traps, "north/a") == "ddd??"


def test_a_drag_says_which_frames_are_empty_before_the_key_or_after_it(user, traps):
    user.press("Esc")
    drag(user, 1, 2)
    assert states(traps, "north/a") == "ddd??"
    user.rattle("1", "Left", "Space", "Left")
    user.settle()
    assert states(traps, "north/a") == "F...."
    drag(user, 4, 4)
    assert states(traps, "north/a") == "F...F"
    user.press("S")
    assert user.session.listing.files[:5] == [f"north/a{n}.jpg" for n in range(5)]
    user.press("S", "X")
    assert states(traps, "north/a") == "....."


def test_a_key_keeps_its_word_as_words_come_go_and_are_renamed(user, traps):
    user.press("Space")
    assert user.session.bursts.keys == {"1": "fox", "2": "deer"}
    run("words", traps, "--remove", "fox", "--rename", "deer", "roe")
    run("review", traps, "south/a0.jpg", "--accept", "boar")
    user.restart()
    user.wait(lambda: user.session.bursts.keys == {"2": "roe", "3": "boar"})


def test_a_tile_shows_the_animal_plays_its_frames_and_can_be_brightened(user, traps):
    pictures, burst = user.session.burst_pictures, user.session.bursts.current

    def shows_animal():
        image = pictures.image(burst)
        centre = image.pixelColor(image.rect().center()).getRgb()[:3]
        return image.width() == 64 and centre == pytest.approx(ANIMAL, abs=15)

    for frame in (1, 3):
        while pictures.playing(burst) != frame:
            pictures.advance()
        assert shows_animal() == (frame == 1)
    user.window.tools.filter.play.click()
    assert shows_animal()

    def lightness():
        tile = user.grid.visualRect(user.grid.model().index(2, 0))
        return user.grid.viewport().grab().toImage().pixelColor(tile.center()).lightness()

    dark = lightness()
    user.window.tools.filter.brightness.setValue(10)
    assert lightness() > dark + 40


def test_a_name_lies_beside_the_animal_and_only_if_the_panel_has_it(user, tmp_path):
    folder = paint(tmp_path / "traps/a.png", BLACK, RED, (50, 30, 70, 50)).parent
    model = PatchModel()
    model.lexicon = replace(model.lexicon, thresholds=np.full(3, 0.8))
    annotate(folder, model)
    user.drop(folder)
    user.session.tracker.choose("counts")
    user.press("P")

    def names():
        whole = QRectF(0, 0, 600, 400)
        return user.canvas.overlay.place_names(
            QFontMetricsF(user.canvas.font()), whole, whole, None
        )

    (name,) = names().values()
    assert not name.intersects(QRectF(255, 155, 90, 90))
    user.session.folder.set_generosity(-1)
    user.settle()
    assert not user.session.photo.view.words and not names()
