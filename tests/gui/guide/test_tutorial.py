from PySide6.QtCore import Qt

from patchword.gui.words.finding import NewWordDialog
from patchword_core.demo.extras import BOULDERS, BURST, TENT_STROKE, TENTS
from patchword_core.workflows.demo import preparing
from support.dialogs import press
from support.drawing import Hand


def take_the_tutorial(user, look=lambda name: None):
    """`look` is called wherever there is something new to see."""
    user.click_button("Try the demo")
    user.finish_batch()
    user.wait(lambda: user.advice.command == "tutorial")
    listing, library = user.session.listing, user.session.folder.library
    assert user.session.model.path.name == "demo.patchword"
    assert "accepted" not in user.standings.values(), "the true words must stay out of the folder"

    look("start")
    user.take_step("Show a burst")
    look("burst")
    user.take_step("Accept and go on")
    assert {words[0].state for words in library.summaries(BURST)} == {"accepted"}

    user.take_step("Show a boulder")
    look("boulder")
    user.take_step("Background")
    assert library.photo(BOULDERS[0]).background_share > 0.05

    look("background")
    user.take_step("Show a tent")
    user.take_step("New word…")
    dialog = user.dialog(NewWordDialog)
    dialog.field.setText("big top")
    press(dialog, "Find")
    user.activate()
    user.settle()
    for row in [row for row, file in enumerate(listing.files) if file in TENTS]:
        user.click_row(user.grid, row, Qt.KeyboardModifier.ControlModifier)
    look("candidates")
    user.take_step(user.window.next_step.buttons["decide_page"].text())

    user.take_step("Take the brush")
    Hand(user).drag(*TENT_STROKE)
    look("brush")
    user.take_step("Apply them")
    user.finish_batch()
    user.take_step("Show them")
    look("others")
    view = user.session.photo.view
    assert view.file in TENTS[1:] and not view.drawn and view.share("big top") > 0.05
    user.take_step("Use your own photos")
    assert user.window.welcome.isVisible()


def test_the_demo_leads_to_a_burst_a_background_a_new_word_and_a_brush(user, monkeypatch):
    monkeypatch.setattr(preparing, "TRAINING_SEEDS", range(12))
    monkeypatch.setattr(preparing, "UNSEEN_SEEDS", range(1000, 1003))
    take_the_tutorial(user)
