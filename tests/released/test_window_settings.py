"""The window must come back as an earlier release left it."""

import shutil

import pytest

from patchword_core.folder.collections import folder_settings
from patchword_core.store.stores import Stores

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)

from patchword.gui import theme
from patchword.gui.export.dialog import ExportDialog, last_format
from patchword.gui.export.keywords import KeywordsDialog
from patchword.gui.state.recents import forget_last_folder, last_folder, recent_folders
from patchword.gui.theme import word_colours
from support.dialogs import opened, settle
from support.released import COAST, V1, V2, V3, needs_posix_paths, recorded
from support.window import User


@pytest.fixture(autouse=True)
def released_settings(home, qapp):
    shutil.copytree(V1 / "settings", home / "settings")
    yield
    theme.set_appearance("system")


def test_the_open_folder_and_the_recent_ones():
    assert last_folder() == COAST
    assert recent_folders() == [COAST, COAST.with_name("Récif, 珊瑚")]


def test_the_appearance_the_panels_and_the_size_of_thumbnails(qtbot, photos):
    # The window would complain that this folder is missing.
    forget_last_folder()
    user = User(qtbot)
    try:
        user.drop(photos)
        assert theme.is_dark()
        assert user.workspace.sizes()[0] == 300
        # In a narrow grid, neighbouring sizes give the same columns.
        user.window.resize(2000, 720)
        user.settle()
        restored = user.grid.gridSize()
        user.grid.zoom(0)
        assert user.grid.gridSize() != restored
        user.grid.zoom(1)
        assert user.grid.gridSize() == restored
    finally:
        user.quit()


def test_the_export_format_and_the_keyword_style(qtbot, photos):
    export, keywords = (
        opened(ExportDialog(Stores(), photos, kind=last_format())),
        opened(KeywordsDialog(Stores(), photos)),
    )
    settle(qtbot)
    chosen = export.format.value(), keywords.sidecars.value()
    export.close()
    keywords.close()
    assert chosen == ("jsonl", "lightroom")


def test_the_job_the_order_the_stacks_and_learning_while_outlining(qtbot, home, photos):
    shutil.copy(V2 / "settings" / "window.ini", home / "settings")
    forget_last_folder()
    user = User(qtbot)
    try:
        user.drop(photos, job=None)
        user.take_step("Measure cover")
        scope = user.session.listing.scope
        assert (user.session.tracker.goal, scope.order, scope.stacked) == ("cover", "newest", True)
        assert not user.workspace.editor.learning.wanted
    finally:
        user.quit()


def test_the_words_colours(home, monkeypatch):
    shutil.copy(V3 / "settings" / "window.ini", home / "settings")
    monkeypatch.setattr(word_colours, "_given", {})
    expected = recorded(V3 / "colours")
    # In this order, words with no stored colours would get other ones.
    word_colours.give_colours(list(reversed(expected)))
    assert {word: word_colours.word_colour(word).name() for word in expected} == expected


@needs_posix_paths
def test_a_folders_own_words_to_suggest():
    assert folder_settings(Stores(), COAST).own_words == "polar bear, low tide\nŁódź"
