"""The archivist's jobs, from end to end in the real window."""

import shutil

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from patchword.gui.export.keywords import KeywordsDialog
from patchword.gui.export.work import LoadWorkDialog, SaveWorkDialog
from patchword.gui.training.update_dialog import UpdateDialog
from patchword.gui.words.changes import WordChangeDialog
from patchword.gui.words.tidy import TidyDialog
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.cli import run
from support.dialogs import answer_file_dialog, cells, click, press, retype, visible_text
from support.intake import words, write, xmp
from support.made_up import ColourModel, paint_stripes
from support.window import LEFT, submenu

KEYWORDS = {
    "a.png": ["Bycicle", "Nature|Grass", "Ada Ström"],
    "b.png": ["Vehicles|Bicycle", "Nature|Grass", "Nature|Moss"],
    "A long name of a scan from box 12, 1931.png": ["Vehicles|Bicycle", "misc"],
}


@pytest.fixture
def archive(user, tmp_path):
    """An open folder of otters, whose sidecars have the keywords."""
    folder = (tmp_path / "archive").resolve()
    for file, keywords in KEYWORDS.items():
        write(paint_stripes(folder / file, "otter").with_suffix(".xmp"), xmp(paths=keywords))
    list(annotate_folder(Stores(), folder, ColourModel()))
    user.drop(folder)
    return folder


def tree(user):
    return {row.word: row.photos for row in user.workspace.sidebar.words.rows}


def pick(user, word, *titles):
    """From the word's context menu."""
    view = user.workspace.sidebar.words
    point = view.row_area(list(tree(user)).index(word)).center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, view.mapToGlobal(point))
    QApplication.sendEvent(view.viewport(), event)
    for title in titles:
        menu = QApplication.activePopupWidget()
        (action,) = (one for one in menu.actions() if one.text().replace("&", "") == title)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        if opened := submenu(menu, action):
            user.wait(opened.isVisible)
    user.settle()
    assert not [menu for menu in user.window.findChildren(QMenu) if menu.isVisible()]


def change(user, word, title, typed, button):
    pick(user, word, title)
    dialog = user.dialog(WordChangeDialog)
    retype(dialog.field, typed)
    press(dialog, button)
    user.settle()


def command(user, name):
    user.window.commands[name].trigger()
    user.settle()


def test_the_tree_counts_photos_folds_and_finds_a_parents_children(user, archive):
    view = user.workspace.sidebar.words
    assert list(tree(user).items())[3:6] == [("Nature", 2), ("Nature|Grass", 2), ("Nature|Moss", 1)]
    user.click_word(view, "Nature")
    assert user.session.listing.files == ["a.png", "b.png"]
    user.click(view.viewport(), view.row_area(3).topLeft() + QPoint(6, 12))
    assert "Nature" in tree(user) and "Nature|Moss" not in tree(user)
    retype(user.workspace.sidebar.finder, "mos")
    assert list(tree(user)) == ["Nature", "Nature|Moss"]


def test_each_change_from_the_menu_is_one_step_of_undo(user, archive):
    states = [tree(user)]
    user.click_word(user.workspace.sidebar.words, "Nature|Grass")
    change(user, "Nature|Grass", "Rename…", "Lawn", "Rename")
    assert tree(user)["Nature|Lawn"] == len(user.session.listing.files) == 2
    states.append(tree(user))
    change(user, "Bycicle", "Merge into…", "bicy", "Merge")
    assert tree(user)["Vehicles|Bicycle"] == 3 and "Bycicle" not in tree(user)
    states.append(tree(user))
    change(user, "otter", "Move under…", "nat", "Move")
    assert (tree(user)["Nature|otter"], tree(user)["Nature"]) == (3, 3)
    states.append(tree(user))
    pick(user, "Nature|otter", "Never suggest")
    assert tree(user)["Nature|otter"] == 0
    states.append(tree(user))
    pick(user, "misc", "Remove from all photos…")
    press(user.dialog(QMessageBox), "Remove")
    user.settle()
    assert "misc" not in tree(user)
    states.append(tree(user))
    pick(user, "Nature", "Bring back", "misc")
    assert tree(user)["misc"] == 1
    for state in reversed(states):
        user.press("Ctrl+Z")
        assert tree(user) == state


@pytest.mark.parametrize(
    ("typed", "keys", "word"),
    [
        ("bicycle", (), "Vehicles|Bicycle"),
        ("mos", (), "Nature|Moss"),
        ("mos", ("Down",), "mos"),
        ("ass", (), "ass"),
    ],
)
def test_typing_finds_the_word_and_a_new_one_is_a_visible_choice(user, archive, typed, keys, word):
    user.click_row(user.grid, user.session.listing.files.index("a.png"))
    user.press("T")
    user.type(typed)
    assert f"New word: {typed}" in user.inspector.field.choices.model().stringList()
    user.press(*keys, "Return")
    assert [one.word for one in user.session.photo.view.words if one.decided] == [word]


def test_tidying_up_settles_duplicates_and_doubted_captions(user, archive):
    for number in range(9):
        photo = paint_stripes(archive / f"{number}.png", "seal" if number else "otter")
        write(photo.with_suffix(".txt"), "seal\nmoss" if number == 1 else "seal")
    list(annotate_folder(Stores(), archive, ColourModel()))
    user.press("F5")
    command(user, "tidy")
    dialog = user.dialog(TidyDialog)
    assert cells(dialog.duplicates, 0) == ["moss (1)", "Bycicle (1)"]
    press(dialog, "They are different")
    press(dialog, "Merge")
    dialog.tabs.setCurrentIndex(1)
    assert (cells(dialog.doubts, 0), cells(dialog.doubts, 1)) == (["0.png"], ["seal"])
    user.wait(lambda: not dialog.photo.pixmap().isNull())
    press(dialog, "The word is wrong")
    press(dialog, "Close")
    user.settle()
    assert (tree(user)["seal"], tree(user)["Vehicles|Bicycle"], tree(user)["moss"]) == (8, 3, 1)
    command(user, "tidy")
    dialog = user.dialog(TidyDialog)
    assert not cells(dialog.duplicates, 0) and not cells(dialog.doubts, 0)


def test_the_dialog_says_what_is_left_then_syncs_and_undoes(user, archive):
    before = words(archive)
    change(user, "Bycicle", "Merge into…", "bicycle", "Merge")
    user.session.decisions.decide("reject", list(KEYWORDS)[2:], ["misc"])
    user.press("Ctrl+K")
    dialog = user.dialog(KeywordsDialog)
    assert "2 keywords in the files should go or change" in visible_text(dialog)
    click(dialog.sync)
    user.settle()
    assert sorted(cells(dialog.table, 1)) == ["- misc", "Bycicle → Vehicles|Bicycle"]
    widths = map(dialog.table.fontMetrics().horizontalAdvance, cells(dialog.table, 0))
    assert max(widths) < dialog.table.columnWidth(0)
    click(dialog.main)
    user.settle()
    assert {"misc", "Bycicle"}.isdisjoint(word for its in words(archive).values() for word in its)
    click(dialog.undo)
    press(user.dialog(QMessageBox), "Undo")
    user.settle()
    assert words(archive) == before


def test_written_suggestions_are_still_suggestions_in_a_copy(user, archive, tmp_path, monkeypatch):
    user.press("Ctrl+K")
    dialog = user.dialog(KeywordsDialog)
    click(dialog.suggested)
    user.settle()
    click(dialog.main)
    user.settle()
    press(dialog, "Close")
    copy = shutil.copytree(archive, tmp_path / "copy")
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "other home"))
    user.restart()
    user.drop(copy)
    assert "otter" in words(copy)["a.png"] and "otter" not in tree(user) and "misc" in tree(user)


def test_work_is_saved_and_loaded_on_another_computer(reviewer, scenes, tmp_path, monkeypatch):
    first, *_ = files = reviewer.session.listing.files
    reviewer.session.decisions.decide("accept", files[:2], ["kelp"])
    change(reviewer, "sky", "Rename…", "heaven", "Rename")
    saved, file = tree(reviewer), tmp_path / "coast.patchwork"
    command(reviewer, "save_work")
    answer_file_dialog(reviewer.window, file)
    dialog = reviewer.dialog(SaveWorkDialog)
    reviewer.settle()
    assert "Saved the work on 2 photos" in visible_text(dialog)
    press(dialog, "Close")

    shutil.copytree(reviewer.session.stores.places.cache, tmp_path / "other home" / "cache")
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "other home"))
    Stores().settings.remember_workers(1)
    reviewer.restart()
    reviewer.drop(shutil.copytree(scenes, tmp_path / "copy"))
    reviewer.session.decisions.decide("reject", [first], ["kelp"])
    command(reviewer, "load_work")
    answer_file_dialog(reviewer.window, file)
    dialog = reviewer.dialog(LoadWorkDialog)
    reviewer.settle()
    assert cells(dialog.table, 1) == ["“kelp” is rejected here, and accepted in the file."]
    click(dialog.overwrite)
    reviewer.settle()
    click(dialog.main)
    reviewer.settle()
    reviewer.finish_batch()
    assert tree(reviewer) == saved
    reviewer.press("Ctrl+Z")
    assert "sky" in tree(reviewer) and not tree(reviewer).get("kelp")


def test_things_that_moved_are_found_again(user, trained, scenes, tmp_path):
    training, model = tmp_path / "train", tmp_path / "own.patchword"
    shutil.copytree(trained.training_folder, training)
    assert run("train", training, "-o", model, "--features", "classic", "--jobs", 1).code == 0
    user.annotate(scenes, model)
    change(user, "sky", "Rename…", "heaven", "Rename")
    user.session.stores.settings.remember_model(trained.model_path)
    user.press("Ctrl+W")
    user.restart()
    scenes, training = scenes.rename(tmp_path / "Coast"), training.rename(tmp_path / "Captioned")
    next(scenes.glob("*.jpg")).unlink()
    user.drop(scenes)
    assert user.session.model.path == model.resolve() and "heaven" in tree(user)

    said = []
    user.session.said.connect(said.append)
    scenes.joinpath(user.session.listing.files[0]).unlink()
    command(user, "forget_deleted")
    press(user.dialog(QMessageBox), "Clear")
    user.settle()
    assert said == ["Cleared the predictions of 2 deleted photos."]

    command(user, "update_options")
    dialog = user.dialog(UpdateDialog)
    press(dialog, "Learn from my work")
    assert "cannot be found" in visible_text(dialog)
    press(dialog, "Find the folder…")
    answer_file_dialog(dialog, training)
    user.settle()
    press(dialog, "Update")
    user.wait(lambda: user.session.updater.successor)
    assert "heaven" in read_lexicon(user.session.updater.successor.path).words


def test_another_folders_work_is_replaced_or_loaded_only_when_asked(user, archive, tmp_path):
    other, file = paint_stripes(tmp_path / "other/z.png", "seal").parent, tmp_path / "z.patchwork"
    run("review", other, "z.png", "--accept", "misc")
    run("words", other, "--never-suggest", "misc")
    run("save-work", other, "-o", file)
    library, theirs = user.session.folder.library, file.read_bytes()
    (loading := LoadWorkDialog(user.session, library, file, user.window)).open()
    user.settle()
    assert "the work of another folder" in visible_text(loading) and not loading.main.isEnabled()
    loading.any_folder.click()
    user.settle()
    assert "The file brings changes to 1 word" in visible_text(loading)
    press(loading, "Close")
    (saving := SaveWorkDialog(library, file, user.window)).open()
    user.settle()
    assert "what this folder lacks" in visible_text(saving) and file.read_bytes() == theirs
    press(saving, "Replace it")
    user.settle()
    assert "Saved" in visible_text(saving) and file.read_bytes() != theirs


def test_a_click_on_a_word_lets_it_be_merged(user, archive):
    pick(user, "Bycicle", "Merge into…")
    dialog = user.dialog()
    assert not dialog.main.isEnabled()
    user.click_row(dialog.choices, 0)
    user.click(dialog.main)
    assert tree(user)["Vehicles|Bicycle"] == 3


def test_the_collection_remembers_how_its_keywords_were_written(user, archive):
    user.session.decisions.decide("accept", list(KEYWORDS)[:1], ["dusk"])
    user.press("Ctrl+K")
    dialog = user.dialog(KeywordsDialog)
    dialog.sidecars.choose("lightroom")
    click(dialog.sync)
    user.settle()
    user.click(dialog.main)
    press(dialog, "Close")
    user.restart()
    user.session.decisions.decide("reject", list(KEYWORDS)[2:], ["misc"])
    user.press("Ctrl+K")
    dialog = user.dialog(KeywordsDialog)
    assert (dialog.sidecars.value(), dialog.sync.isChecked()) == ("lightroom", True)
    assert "as last time" in dialog.summary.text()
    assert dialog.caution.text() == "This removes 1 keyword."
