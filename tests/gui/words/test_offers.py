"""Kinds in the real window: the wizard's page, and accepting a day or a place at a time."""

from patchword.gui.library.filter import Filter
from patchword.gui.training.options_dialog import OptionsDialog
from patchword.gui.training.wizard import TrainWizard
from patchword_core.demo import write_scenes
from patchword_core.folder.collections import word_choices
from patchword_core.store.stores import Stores
from patchword_core.workflows import estimate
from support.cli import run
from support.dialogs import cells, click_cell, opened, press, settle, showing
from support.outings import write_outings
from support.speed import SPEED


def test_the_wizard_trains_again_when_a_correction_changes_the_subjects(
    qtbot, tmp_path, monkeypatch
):
    monkeypatch.setattr(estimate, "measure_speed", lambda *_: SPEED)
    Stores().settings.remember_workers(1)
    write_outings(tmp_path / "archive")
    wizard = opened(TrainWizard(Stores(), folder=tmp_path / "archive"))
    write_scenes(tmp_path / "more", range(50, 53), captions=True, size=(96, 72))
    wizard.folders.add_folder(tmp_path / "more")
    settle(qtbot)
    press(wizard, "More options…")
    press(options := showing(wizard, OptionsDialog), "Colour and texture only")
    press(options, "Done")
    settle(qtbot)
    press(wizard, "Train")
    settle(qtbot)
    table = wizard.kinds.table
    assert cells(table, 1)[:4] == ["Event", "Event", "Place", "Place"]
    click_cell(table, cells(table, 0).index("Ely"))
    press(wizard, "Subject")
    assert not wizard.button(wizard.WizardButton.NextButton).isEnabled()
    press(wizard, "Train with these kinds")
    qtbot.waitUntil(lambda: wizard.currentPage() is not wizard.kinds)
    settle(qtbot)
    assert wizard.currentPage() is wizard.outcome
    assert "Ely" in wizard.trained.training.model.words
    assert word_choices(Stores(), tmp_path / "more").kinds == {"Ely": "subject"}


def test_one_key_accepts_a_day_and_then_a_place(user, tmp_path):
    easter, _, later = write_outings(folder := tmp_path / "archive")
    run("words", folder, "--kind", "Ely", "place")
    user.drop(folder)
    user.workspace.narrow(Filter(word="Ely"))
    user.settle()
    assert user.session.listing.files == easter[1::2] and "2019-04-21" in user.advice.text
    user.press("Space")
    assert user.session.listing.files == later and "same place" in user.advice.text
    user.take_step("Accept them all")
    assert user.session.decisions.undo_label == "Accept “Ely” for 12 photos"
