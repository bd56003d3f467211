import shutil

import pytest
from PySide6.QtCore import Qt

from patchword.gui import theme
from patchword.gui.export.dialog import ExportDialog
from patchword.gui.export.keywords import KeywordsDialog
from patchword.gui.window.preferences import PreferencesDialog
from patchword_core.demo import write_scenes
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.folder.thumbnails import Thumbnails
from patchword_core.library import Library
from patchword_core.store.stores import Stores
from patchword_core.workflows.cache import cache_usage
from support.dialogs import (
    answer_file_dialog,
    cells,
    click,
    opened,
    press,
    retype,
    settle,
    showing,
    visible_text,
)
from support.folders import snapshot
from support.hub import local_hub

MARKUP = "<b>x</b> R&D"
SMALL = (128, 96)


@pytest.fixture
def folder(tmp_path):
    """Four scenes, of which the user has given the first two a word."""
    Stores().settings.remember_workers(1)
    files = write_scenes(tmp_path / "photos", range(100, 104), captions=False, size=SMALL)
    Library(Stores(), tmp_path / "photos").decide(files[:2], accept=[MARKUP])
    return tmp_path / "photos"


@pytest.fixture
def no_weights(monkeypatch, tmp_path):
    with local_hub(tmp_path / "hub", monkeypatch) as hub:
        yield
    assert not hub.ranges, "a dialog began a download by itself"


def test_export_writes_the_decisions_and_asks_before_replacing_a_users_file(
    qtbot, folder, tmp_path
):
    mine = tmp_path / "mine.csv"
    mine.write_text("my own captions")
    dialog = opened(ExportDialog(Stores(), folder))
    retype(dialog.destination.edit, mine)
    for answer in ("Cancel", "Replace"):
        assert mine.read_text() == "my own captions"
        press(dialog, "Export")
        settle(qtbot)
        assert "mine.csv" in showing(dialog).text()
        press(showing(dialog), answer)
        settle(qtbot)
    assert mine.read_text(encoding="utf-8").count(MARKUP) == 2
    assert "Exported" in dialog.notice.text()
    press(dialog, "Close")


def test_export_of_the_shown_photos_to_a_proposed_folder(qtbot, folder):
    dialog = opened(ExportDialog(Stores(), folder, shown=["scene-0100.jpg"]))
    dialog.format.choose("txt")
    click(dialog.scope)
    press(dialog, "Export")
    settle(qtbot)
    assert [path.name for path in (folder.parent / "photos-txt").glob("*.txt")] == [
        "scene-0100.txt"
    ]
    shutil.rmtree(folder)
    press(dialog, "Export")
    settle(qtbot)
    assert dialog.notice.tint == "bad"
    press(dialog, "Close")


def test_keywords_are_previewed_then_written_then_undone(qtbot, folder):
    before = snapshot(folder)
    dialog = opened(KeywordsDialog(Stores(), folder))
    settle(qtbot)
    assert cells(dialog.table, 1) == [f"+ {MARKUP}"] * 2
    assert cells(dialog.table, 0)[0] == "scene-0100.jpg.xmp (new)"
    qtbot.keyClick(dialog.sidecars, Qt.Key_Down)
    settle(qtbot)
    assert cells(dialog.table, 0)[0] == "scene-0100.xmp (new)"
    assert snapshot(folder) == before
    assert not dialog.undo.isEnabled()

    with qtbot.waitSignal(dialog.written, timeout=60_000):
        press(dialog, "Write keywords")
    settle(qtbot)
    assert list(scan_folder(Stores(), folder).captioned.values()) == [(MARKUP,)] * 2
    assert "Added 2 keywords to 2 photos" in visible_text(dialog)
    assert not dialog.main.isEnabled()

    click(dialog.undo)
    press(showing(dialog), "Undo")
    settle(qtbot)
    assert snapshot(folder) == before
    assert len(cells(dialog.table, 0)) == 2
    press(dialog, "Close")


def test_preferences_take_effect_at_once(qtbot, folder, no_weights):
    Thumbnails(Stores(), folder).get("scene-0100.jpg")
    dialog = opened(PreferencesDialog(Stores()))
    settle(qtbot)
    assert "in use" in dialog.usage.text()
    press(dialog, "Clear")
    settle(qtbot)
    assert dialog.usage.text() == "Empty"
    assert Library(Stores(), folder).word_counts()

    qtbot.keyClick(dialog.limit, Qt.Key_Down)
    settle(qtbot)
    assert cache_usage(Stores()).limit == 9 * 10**9
    qtbot.keyClick(dialog.workers, Qt.Key_Down)
    assert Stores().settings.workers() is None
    qtbot.keyClick(dialog.appearance, Qt.Key_End)
    assert theme.is_dark()
    qtbot.keyClick(dialog.appearance, Qt.Key_Home)
    press(dialog, "Choose…")
    answer_file_dialog(dialog, folder)
    assert "holds no pretrained model" in dialog.notice.text()
    press(dialog, "Close")
