"""Next month's photos, and review that keeps to a subfolder and wastes no page."""

import numpy as np
import pytest

from patchword.gui.export.keywords import KeywordsDialog
from patchword.gui.review.sheet import SheetDialog
from patchword_core.demo import write_scenes
from support.dialogs import press
from support.intake import words
from support.vector_library import library_of


@pytest.fixture
def next_month(reviewer, scenes):
    """Someone who wrote keywords for Lightroom, and starts the program a month later."""
    user = reviewer
    user.session.decisions.decide("accept", user.session.listing.files[:2], ["sky"])
    user.press("Ctrl+K")
    dialog = user.dialog(KeywordsDialog)
    dialog.sidecars.choose("lightroom")
    user.settle()
    user.click(dialog.main)
    press(dialog, "Close")
    user.quit()
    write_scenes(scenes / "june", range(2000, 2060), captions=False, size=(96, 72))
    user.start()
    return user


def scroll_through(user, sheet):
    bar = sheet.verticalScrollBar()
    for place in range(0, bar.maximum() + 200, 200):
        bar.setValue(place)
        user.settle()
    user.wait(lambda: len(sheet.seen) == len(sheet.suggestions))
    user.settle()


def test_sixty_new_photos_take_six_clicks(next_month, scenes):
    user = next_month
    assert user.advice.text == "60 new photos since you last finished."
    user.take_step("Show them")  # 1
    user.wait(lambda: user.advice.command == "accept_sure")
    user.settle()
    inbox = user.window.new_photos.inbox
    assert len(user.session.listing.files) == 60 and not inbox.unseen
    user.take_step(user.advice.label)  # 2
    user.press("Ctrl+Z")
    assert user.window.new_photos.inbox == inbox, "it was one step"
    user.press("Ctrl+Y")
    user.take_step("Check the doubtful…")  # 3
    dialog = user.dialog(SheetDialog)
    wrong, right = dialog.sheet.suggestions[:2]
    user.click_row(dialog.sheet, 0)  # A correction.
    scroll_through(user, dialog.sheet)
    user.click(dialog.main)  # 4
    user.take_step("Write keywords…")  # 5
    user.click(user.dialog(KeywordsDialog).main)  # 6

    written = words(scenes)
    assert all(word in written[file] for word in inbox.sure for file in inbox.sure[word])
    assert right.word in written[right.file] and wrong.word not in written.get(wrong.file, ())
    assert (scenes / right.file).with_suffix(".xmp").exists(), "named for Lightroom again"
    assert (
        user.session.listing.filter.show == "all" and not user.session.folder.overview.summary.new
    )
    assert "new" not in [row.show for row in user.workspace.sidebar.shows.rows]


def test_a_write_by_an_earlier_release_starts_the_list_of_new_photos(next_month, scenes):
    user = next_month
    library = user.session.folder.library
    library.finish()
    with library.stores.catalog.writing() as db:
        db.execute("DELETE FROM settings WHERE name = 'has_inbox'")
    user.quit()
    write_scenes(scenes / "july", [3000, 3001], captions=False, size=(96, 72))
    user.start()
    assert user.advice.text == "2 new photos since you last finished."


@pytest.fixture
def trips(user, tmp_path):
    """Gulls in May, otters in June, and forty words that three photos of May have each."""
    files = [f"{month}/{number}.png" for month in ("may", "june") for number in range(8)]
    scores = {"gull": [0.9] * 8 + [0.01] * 8, "otter": [0.01] * 8 + [0.9] * 8}
    scores |= {f"rare{number}": [0.9] * 3 + [0.01] * 13 for number in range(40)}
    library_of(tmp_path / "trips", dict(zip(files, np.eye(16), strict=True)), scores)
    user.drop(tmp_path / "trips")
    return user


def test_review_does_not_lead_back_to_what_its_own_decisions_bring(user, tmp_path):
    # Each photo is much like the next, so that every acceptance brings another suggestion.
    turns = np.linspace(0, 3, 40)
    vectors = {f"{n:02}.png": np.array([np.cos(t), np.sin(t)]) for n, t in enumerate(turns)}
    library_of(tmp_path / "drift", vectors, {"gull": [0.9] * 6 + [0.2] * 34})
    user.drop(tmp_path / "drift")
    # No model's file stands behind these suggestions.
    user.session.tracker.skip("update-wizard")
    user.click_button("Skip")
    user.take_step("Review them")
    user.take_step("Accept those in view")
    assert user.session.listing.files and user.advice.command == "keywords"
    assert user.window.next_step.buttons["accept_in_view"].isVisible()
    user.press("Ctrl+Z")
    assert user.advice.command == "accept_in_view"


def test_stacks_are_a_folders_own_choice(trips, scenes, tmp_path):
    trips.press("Ctrl+G")
    trips.drop(scenes)
    assert not trips.session.listing.scope.stacked
    trips.drop(tmp_path / "trips")
    assert trips.session.listing.shown.scope.stacked


def test_review_keeps_to_the_subfolder(trips):
    user, sidebar = trips, trips.workspace.sidebar
    user.click_row(sidebar.folders.tree, 0)
    assert {row.word: row.suggested for row in sidebar.words.rows if row.photos} == {"otter": 8}
    user.press("W")
    while user.session.listing.files:
        user.press("Space")
    assert (user.session.listing.filter.word, user.advice.command) == ("otter", "show_all")


def test_rare_words_share_a_sheet_that_decides_only_what_was_in_view(trips):
    user = trips
    user.press("W", "N", "N")
    assert user.session.listing.filter.word == "gull"
    user.session.decisions.decide("accept", [f"june/{n}.png" for n in range(8)], ["otter"])
    user.settle()
    user.press("N")
    dialog = user.dialog(SheetDialog)
    user.wait(lambda: dialog.main.isEnabled())
    user.settle()
    seen = len(dialog.sheet.seen)
    user.click(dialog.main)
    assert 0 < seen == 120 - len(dialog.sheet.suggestions) < 120
    counts = user.session.folder.overview.counts
    assert sum(one.accepted for one in counts if one.word.startswith("rare")) == seen
    dialog.close()
