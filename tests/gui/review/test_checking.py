"""Saying that nothing is there, and checking a folder."""

from support.traps import write_survey


def test_one_key_says_that_nothing_is_there_and_moves_on(reviewer):
    listing = reviewer.session.listing
    reviewer.choose_job("counts")
    reviewer.click_row(reviewer.grid, 0)
    reviewer.press("Return", "X")
    assert listing.row == 1
    reviewer.press("Left")
    assert reviewer.session.photo.view.empty and "Nothing here" in reviewer.inspector.notice.text()
    assert reviewer.workspace.sidebar.shows.rows[-1].count == 1
    reviewer.press("X")
    assert listing.row == 0 and reviewer.session.photo.view.words
    reviewer.press("G", "Ctrl+A", "X")
    assert reviewer.session.folder.overview.summary.empty == len(listing.files)
    reviewer.press("Ctrl+Z")
    assert reviewer.session.folder.overview.summary.empty == 0


def test_lightrooms_reject_key_never_takes_the_users_own_keywords(user, scenes):
    first, *others = sorted(path.name for path in scenes.iterdir())
    (scenes / first).with_suffix(".txt").write_text("heron", encoding="utf-8")
    user.drop(scenes)
    user.press("Ctrl+A", "X")
    assert not user.session.decisions.undo_label

    user.choose_job("counts")
    user.press("X")
    assert user.session.folder.library.search("", "empty").files == others
    user.click_row(user.grid, 0)
    user.press("X")
    assert user.standings == {"heron": "in_caption"}
    assert "Your own keywords" in user.window.status.message.text()


def test_an_unlike_folder_offers_a_spot_check_which_gives_its_figures(user, trained, tmp_path):
    folder = write_survey(tmp_path / "traps", range(2))
    (folder / "captions.csv").unlink()
    user.annotate(folder, trained.model_path)
    assert "unlike" in user.advice.text
    user.take_step("Spot check")
    assert user.workspace.page == "photo" and "0 of 10 reviewed" in user.advice.text
    user.choose_job("counts")
    user.press("G", "Ctrl+A", "X")
    result = user.workspace.library.empty.text()
    assert "10 of 10" in result and "0% of the suggestions here are right" in result
