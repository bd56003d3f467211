from PySide6.QtTest import QTest

from support.made_up import paint_stripes
from support.window import LEFT, choose


def test_another_job_brings_back_skipped_steps_but_not_the_tour(user, scenes):
    user.drop(scenes)
    for step in ("tidy", "tour"):
        user.session.tracker.skip(step)
    user.choose_job("counts")
    assert user.session.tracker.skipped == {"tour"}


def test_only_the_photos_in_view_are_accepted_and_a_double_click_counts_once(reviewer):
    listing, buttons = reviewer.session.listing, reviewer.window.next_step.buttons
    reviewer.take_step("Review them")
    reviewer.press("Ctrl++", "Ctrl++")
    word, files = listing.filter.word, list(listing.files)
    area, cell = reviewer.grid.viewport().size(), reviewer.grid.gridSize()
    in_view = area.width() // cell.width() * int(area.height() / cell.height() + 1 / 3)
    assert 0 < in_view < len(files)
    reviewer.take_step("Accept those in view")
    QTest.mouseDClick(buttons["accept_in_view"], LEFT)
    reviewer.settle()
    words = reviewer.session.folder.library.summaries(files)
    accepted = [any(w.word == word and w.state == "accepted" for w in own) for own in words]
    assert accepted == [True] * in_view + [False] * (len(files) - in_view)


def test_a_click_that_is_repeated_in_one_place_never_becomes_another_decision(reviewer):
    bar, library = reviewer.window.next_step, reviewer.session.folder.library

    def place_of(command):
        return bar.buttons[command].mapTo(bar, bar.buttons[command].rect().center())

    step = place_of("view_word")
    reviewer.take_step("Review them")
    page = place_of("accept_in_view")
    reviewer.click(bar.childAt(step) or bar)
    reviewer.press("F")
    reviewer.finish_batch()
    assert reviewer.session.listing.shown.filter.paged and reviewer.session.listing.files
    reviewer.click(bar.childAt(page))
    reviewer.press("Shift+Return")
    assert not reviewer.session.decisions.undo_label

    files, word = list(reviewer.session.listing.files), reviewer.session.listing.filter.word
    reviewer.click_button("None of these")
    assert all(word in library.photo(file).rejected for file in files)


def test_a_dropped_folder_is_asked_for_its_job_once(user, scenes, trained):
    user.drop(trained.training_folder, "counts")
    user.drop(scenes, job=None)
    assert (user.advice.text, user.session.tracker.is_survey) == ("What is this folder for?", False)
    user.click_button("Build a data set")
    user.restart()
    assert (user.window.tools.job.text(), user.advice.command) == ("Data set ▾", "start_outlining")


def test_the_job_shapes_the_window(reviewer):
    tools, menus = reviewer.window.tools, reviewer.window.menus.menus
    commands = reviewer.window.commands

    def shape():
        (result,) = (
            name for name, one in tools.buttons.items() if one.isVisible() and name != "update"
        )
        has_counts = commands["counts"] in menus["&File"].actions()
        return result, has_counts, reviewer.workspace.viewer.tool_strip.isVisible()

    reviewer.press("P", "E")
    assert shape() == ("keywords", False, False) and reviewer.workspace.editor.tool is None
    assert not menus["&Outline"].menuAction().isVisible()
    assert commands["counts"] in menus["&Advanced"].actions()
    commands["start_outlining"].trigger()
    assert shape() == ("keywords", False, True)
    reviewer.press("Esc")

    reviewer.click(tools.job)
    choose(reviewer, tools.jobs, "Count by site")
    assert shape() == ("events", True, False)
    hint, _, example = tools.search.placeholderText().partition(": ")
    assert hint == "Species or site" and example in reviewer.session.model.lexicon.words
    reviewer.choose_job("data-set")
    assert shape() == ("export", False, True)


def test_a_skipped_step_stays_skipped_until_it_is_brought_back(reviewer):
    reviewer.click_button("Skip")
    reviewer.restart()
    assert (reviewer.advice.command, reviewer.advice.skipped_as) == ("keywords", "")
    reviewer.click(reviewer.window.tools.job)
    choose(reviewer, reviewer.window.tools.jobs, "Bring back")
    assert reviewer.advice.command == "view_word"


def test_the_last_folders_model_is_not_offered_for_other_words(user, trained, tmp_path):
    paint_stripes(tmp_path / "coast/a.png", "otter").with_suffix(".txt").write_text("otter")
    user.drop(trained.model_path)
    user.drop(tmp_path / "coast")
    assert user.advice.skipped_as != "update-look"
    user.drop(trained.training_folder)
    assert user.advice.skipped_as == "update-look"


def test_a_folder_of_damaged_photos_still_has_a_next_step(user, trained, tmp_path):
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged/a.jpg").write_text("no photo")
    user.annotate(tmp_path / "damaged", trained.model_path)
    assert user.advice.command == "open"
