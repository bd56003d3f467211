from PySide6.QtTest import QTest

from support.made_up import paint_stripes
from support.window import LEFT


def test_only_the_photos_in_view_are_accepted_and_a_double_click_counts_once(reviewer):
    listing, button = reviewer.session.listing, reviewer.workspace.next_step.button
    reviewer.take_step("Review them")
    reviewer.press("Ctrl++", "Ctrl++")
    word, files = listing.filter.word, list(listing.files)
    reviewer.take_step("Accept those in view")
    QTest.mouseDClick(button, LEFT)
    reviewer.settle()
    words = reviewer.session.folder.library.summaries(files)
    accepted = [any(w.word == word and w.state == "accepted" for w in own) for own in words]
    assert accepted == [True] * 2 + [False] * (len(files) - 2)


def test_a_step_can_be_skipped_and_the_goal_changed(reviewer):
    bar = reviewer.workspace.next_step
    bar.skip.trigger()
    reviewer.press("F5")
    assert reviewer.advice.command == "keywords" and not bar.skip.isEnabled()
    bar.menu.actions()[-1].trigger()
    assert (bar.goal.text(), reviewer.advice.command) == ("Data set ▾", "start_outlining")


def test_a_skipped_step_stays_skipped_until_it_is_brought_back(reviewer):
    reviewer.workspace.next_step.skip.trigger()
    reviewer.restart()
    assert reviewer.advice.command == "keywords"
    reviewer.workspace.next_step.bring_back.trigger()
    assert reviewer.advice.command == "view_word"


def test_the_last_folders_model_is_not_offered_for_other_words(user, trained, tmp_path):
    paint_stripes(tmp_path / "coast/a.png", "otter").with_suffix(".txt").write_text("otter")
    user.drop(trained.model_path)
    user.drop(tmp_path / "coast")
    assert user.advice.command == "train"
    user.drop(trained.training_folder)
    assert user.advice.command == "annotate"


def test_a_folder_of_damaged_photos_still_has_a_next_step(user, trained, tmp_path):
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged/a.jpg").write_text("no photo")
    user.annotate(tmp_path / "damaged", trained.model_path)
    assert user.advice.command == "open"
