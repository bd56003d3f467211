import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLabel

from patchword.gui.commands.definitions import COMMANDS, SPECIES_KEYS
from patchword.gui.training.quality import QualityDialog
from patchword.gui.training.update_dialog import UpdateDialog
from patchword.gui.training.wizard import TrainWizard
from patchword.gui.window.help import KeysDialog
from patchword_core.library import Library
from patchword_core.outlines.editing.edits import Editing
from patchword_core.store.stores import Stores
from support.window import choose

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def test_the_welcome_screen_opens_a_folder_and_lists_it_as_recent(user, scenes):
    welcome = user.window.welcome
    user.click_button("Just open a folder…")
    chooser = user.dialog(QFileDialog)
    chooser.setDirectory(str(scenes))
    chooser.accept()
    user.activate()
    user.settle()
    assert len(user.session.listing.files) == 16
    user.press("Ctrl+W")
    assert (welcome.isVisible(), welcome.recent.rows) == (True, [scenes])
    user.restart()
    assert user.session.path is None
    user.click_row(user.window.welcome.recent, 0)
    assert user.session.path == scenes


def test_the_welcome_screen_starts_the_wizard(user):
    user.click_button("Train a model…")
    assert user.dialog(TrainWizard).isVisible()


def test_the_layout_is_remembered(user, scenes):
    user.drop(scenes)
    user.workspace.setSizes([300, 600, 372])
    usual = user.grid.gridSize()
    user.press("Ctrl++", "Ctrl++")
    sizes, cell = user.workspace.sizes(), user.grid.gridSize()
    assert cell != usual
    user.restart()
    assert (user.workspace.sizes(), user.grid.gridSize()) == (sizes, cell)


def test_each_zoom_step_changes_the_thumbnails_in_a_narrow_grid(user, scenes):
    user.drop(scenes)
    user.workspace.setSizes([300, 600, 372])
    usual = user.grid.gridSize().width()
    user.press("Ctrl++")
    assert user.grid.gridSize().width() > usual


def test_every_empty_state_says_what_to_do_next(user, scenes, trained, tmp_path):
    empty = user.workspace.library.empty
    (tmp_path / "nothing").mkdir()
    user.drop(tmp_path / "nothing")
    assert "no photos" in empty.text() and user.advice.command == "open"
    user.drop(trained.training_folder)
    assert user.advice.skipped_as == "update-wizard"
    user.drop(scenes)
    user.take_step("Update words")
    user.dialog(UpdateDialog).close()
    user.activate()
    user.drop(trained.model_path)
    user.press("L")
    assert user.workspace.tree.canvas is not None, "the model's tree needs no annotating"
    user.press("G")
    user.take_step("Update words")
    user.finish_batch()
    user.search("unicorn")
    assert "“unicorn”" in empty.text()
    user.click_button("Show all photos")
    assert (len(user.session.listing.files), user.window.tools.search.text()) == (16, "")


def test_search_needs_every_word_leaves_out_minus_words_and_ranks(reviewer):
    library, listing = reviewer.session.folder.library, reviewer.session.listing
    scores = {f: {w.word: w.score for w in library.photo(f).words} for f in library.files}
    reviewer.search("grass -water")
    expected = [f for f, words in scores.items() if "grass" in words and "water" not in words]
    assert 0 < len(expected) < 16
    assert sorted(listing.files) == expected
    ranked = [scores[file]["grass"] for file in listing.files]
    assert ranked == pytest.approx(sorted(ranked, reverse=True), abs=1e-3)
    found = listing.files

    reviewer.press("Esc")
    words = reviewer.workspace.sidebar.words
    reviewer.click_word(words, "grass")
    assert len(listing.files) == next(row.photos for row in words.rows if row.word == "grass")
    reviewer.click_word(words, "water", SHIFT)
    assert (reviewer.window.tools.search.text(), listing.files) == ("grass -water", found)


def test_a_reviewed_photo_leaves_the_unreviewed_list_only_after_the_viewer(reviewer):
    listing = reviewer.session.listing
    reviewer.click_row(reviewer.workspace.sidebar.shows, 1)
    first = listing.current
    reviewer.press("Return")
    for _ in reviewer.session.model.lexicon.words:
        if "suggested" in reviewer.standings.values():
            reviewer.press("Return")
    assert "suggested" not in reviewer.standings.values()
    assert listing.current == first
    reviewer.press("Esc")
    assert (len(listing.files), first in listing.files) == (15, False)
    reviewer.click(reviewer.window.tools.filter)
    choose(reviewer, reviewer.window.tools.filter.choices, "Least sure first")
    assert listing.files == Library(Stores(), reviewer.session.path).search("", "least-sure").files


def test_only_thumbnails_near_the_view_are_loaded(user, tmp_path):
    for number in range(400):
        Image.new("RGB", (16, 12), (number % 256, number // 256, 0)).save(
            tmp_path / f"{number:03}.png"
        )
    user.drop(tmp_path)

    def loaded():
        files = user.session.listing.files
        return [row for row, f in enumerate(files) if not user.session.thumbnails.image(f).isNull()]

    assert 12 <= len(loaded()) < 60
    user.press("End")
    assert 399 in loaded()
    assert 200 not in loaded()


def test_f5_finds_new_photos_and_keeps_the_place(reviewer, scenes):
    reviewer.press("Right", "Right")
    current = reviewer.session.listing.current
    shutil.copy(scenes / current, scenes / "a copy.jpg")
    reviewer.press("F5")
    assert (len(reviewer.session.listing.files), reviewer.session.listing.current) == (17, current)


def test_the_quality_command_opens_its_dialog(reviewer):
    reviewer.window.commands["quality"].trigger()
    assert reviewer.dialog(QualityDialog).isVisible()


def test_the_guide_and_the_help_give_the_keys(user):
    guide = (Path(__file__).parents[3] / "docs" / "guide.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"<kbd>(.+?)</kbd>", guide))
    names = {"Return": "Enter", "Del": "Delete", "Left": "←", "Right": "→", "Up": "↑", "Down": "↓"}
    within_ranges = {*SPECIES_KEYS} - {"1", "0", "Shift+Q", "Shift+L"}
    first_keys = {command.keys[0] for command in COMMANDS.values() if command.keys}
    assert {
        names.get(key, key).replace("Return", "Enter") for key in first_keys
    } - documented <= within_ranges
    user.press("F1")
    assert "Next region" in [label.text() for label in user.dialog(KeysDialog).findChildren(QLabel)]


def test_finished_photos_have_a_badge_and_a_list_of_their_own(user, scenes):
    library = Library(Stores(), scenes)
    Editing(library, library.files[2]).finish()
    user.drop(scenes, "data-set")
    user.wait(lambda: user.grid.words.finished == {library.files[2]})
    shows = user.workspace.sidebar.shows
    assert list(map(shows.describe, shows.rows[-2:])) == ["Finished: 1", "Not finished: 15"]
    user.click_row(shows, len(shows.rows) - 2)
    assert user.session.listing.files == [library.files[2]]
