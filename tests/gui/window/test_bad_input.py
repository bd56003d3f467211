import shutil
import sys

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QTextDocument
from PySide6.QtWidgets import QApplication, QLabel, QToolTip

from patchword_core.library import Library
from patchword_core.store.stores import Stores
from support.dialogs import visible_text

MARKUP = "<b>R&D</b>"


def tooltip_text(view, point):
    event = QHelpEvent(QEvent.Type.ToolTip, point, view.mapToGlobal(point))
    QApplication.sendEvent(view.viewport(), event)
    return as_shown(QToolTip.text())


def as_shown(html):
    document = QTextDocument()
    document.setHtml(html)
    return document.toPlainText()


def test_a_damaged_photo_shows_its_reason_and_is_listed_under_problems(user, scenes, trained):
    (scenes / "broken.jpg").write_bytes(next(scenes.iterdir()).read_bytes()[:900])
    user.annotate(scenes, trained.model_path)
    assert "1 could not be read" in user.window.status.message.text()
    user.press("Ctrl+A", "T")
    user.type("holiday")
    user.press("Return")
    assert user.session.decisions.undo_label == "Accept “holiday” for 16 photos"
    user.click_row(user.workspace.sidebar.shows, 2)
    assert user.session.listing.files == ["broken.jpg"]
    reason = user.session.thumbnails.problem("broken.jpg")
    assert reason
    user.press("Return", "Tab", "Return", "Space", "R", "M", "1", "Ctrl++")
    assert user.canvas.problem == user.inspector.notice.text() == reason


def test_a_missing_folder_leaves_the_open_one_in_place(reviewer, scenes, tmp_path):
    reviewer.drop(tmp_path / MARKUP)
    assert str(tmp_path / MARKUP) in reviewer.dismiss()
    assert (reviewer.session.path, len(reviewer.session.listing.files)) == (scenes, 16)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows will not rename a folder in use")
def test_an_unplugged_drive_is_survived_and_loses_nothing(reviewer, scenes, tmp_path):
    reviewer.press("Return", "Space")
    scenes.rename(tmp_path / "away")
    reviewer.press("D")
    assert reviewer.canvas.problem
    reviewer.press("Ctrl+R")
    reviewer.finish_batch()
    assert str(scenes) in reviewer.dismiss()
    reviewer.restart()
    assert str(scenes) in reviewer.dismiss()
    assert reviewer.window.welcome.isVisible()

    (tmp_path / "away").rename(scenes)
    reviewer.click_row(reviewer.window.welcome.recent, 0)
    assert reviewer.session.photo.view.reviewed
    assert reviewer.session.folder.overview.summary.problems == 0


def test_a_bad_model_file_leaves_the_good_one_in_place(reviewer, trained, tmp_path):
    bad = tmp_path / "cut.patchword"
    bad.write_bytes(trained.model_path.read_bytes()[:2000])
    reviewer.drop(bad)
    assert "cut.patchword" in reviewer.dismiss()
    assert reviewer.session.model.path == trained.model_path
    reviewer.restart()
    assert reviewer.session.model.path == trained.model_path


@pytest.mark.parametrize("page", ["Return", "W"])
def test_on_a_full_disk_a_decision_is_refused_aloud_and_works_later(reviewer, page):
    resource = pytest.importorskip("resource")
    reviewer.press(page)
    file, limits = reviewer.session.listing.current, resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        reviewer.press("Del")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "full" in reviewer.dismiss()
    assert not reviewer.window.commands["undo"].isEnabled()
    assert "rejected" not in reviewer.standings.values()
    reviewer.click_row(reviewer.grid, reviewer.session.listing.files.index(file))
    reviewer.press("Del")
    assert Library(Stores(), reviewer.session.path).photo(file).rejected


def test_a_damaged_setting_is_named_and_the_folder_still_opens(reviewer, scenes, home):
    for remembered in (home / "settings" / "remembered").glob("*model*"):
        remembered.write_text("{")
    reviewer.restart()
    reviewer.wait(lambda: "cannot be read" in visible_text(reviewer.window))
    assert reviewer.session.path == scenes


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no < in a file's name")
def test_words_and_names_that_look_like_markup_appear_as_typed(user, scenes, trained, tmp_path):
    name = "<i>R&D"
    min(scenes.iterdir()).rename(scenes / f"{name}.jpg")
    folder = scenes.rename(tmp_path / name)
    user.annotate(folder, shutil.copy(trained.model_path, tmp_path / f"{name}.patchword"))
    window = user.window
    user.press("Return", "R")
    user.type(MARKUP)
    user.press("Return")
    assert user.canvas.overlay.styles[user.session.photo.segment].label == f"✓ {MARKUP}"
    assert MARKUP.replace("&", "&&") in window.commands["undo"].text()
    assert window.windowTitle().startswith(name)
    window.menus.models.aboutToShow.emit()
    entry = window.menus.models.actions()[0]
    assert (entry.text(), name in as_shown(entry.toolTip())) == ("<i>R&&D", True)

    words = user.workspace.sidebar.words
    user.click_word(words, MARKUP)
    assert user.session.listing.files == [f"{name}.jpg"]
    assert tooltip_text(words, words.visualRect(words.currentIndex()).center()).startswith(MARKUP)
    assert tooltip_text(user.grid, QPoint(40, 40)).splitlines()[0] == f"{name}.jpg"
    user.press("W")
    labels = [label for label in window.findChildren(QLabel) if "R&D" in label.text()]
    labels = [label for label in labels if label.windowType() != Qt.WindowType.ToolTip]
    assert len(labels) >= 4
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
