"""Review does what it shows, and nothing comes back behind the user."""

from PySide6.QtCore import QPoint


def test_a_button_decides_for_the_whole_selection(reviewer):
    user, words = reviewer, reviewer.inspector.words
    user.press("Ctrl+A")
    assert "16 photos that are selected" in user.inspector.reach.text()
    word, area = words.rows[0].word, words.row_area(0)
    user.click(words.viewport(), QPoint(area.right() - 6, area.center().y()))
    assert all(word in view.rejected for view in user.session.folder.library.views())


def test_t_adds_a_word_in_word_by_word(reviewer):
    reviewer.press("W", "T")
    file = reviewer.session.listing.current
    reviewer.type("harbour")
    reviewer.press("Return")
    assert reviewer.session.folder.library.search("harbour").files == [file]


def test_one_space_a_photo_clears_the_folder(reviewer):
    reviewer.workspace.sidebar.generosity.setValue(5)
    reviewer.settle()
    reviewer.press("P", *["Space"] * 16)
    assert reviewer.session.folder.overview.summary.unreviewed == 0


def test_a_lesson_does_not_move_the_users_place(reviewer):
    listing = reviewer.session.listing
    reviewer.press("W", "Right", "Right")
    before = list(listing.files)
    reviewer.press("Del")
    assert (listing.files[:3], listing.current) == ([*before[:2], before[3]], before[3])


def test_each_score_is_shown_beside_its_threshold(reviewer):
    words = reviewer.inspector.words
    for _ in range(16):
        for row in words.rows:
            assert (row.score >= row.threshold) == (row.standing == "suggested")
            assert "suggested from" in words.describe(row)
        reviewer.press("Right")


def test_the_words_take_the_room_that_there_is(reviewer):
    session, words = reviewer.session, reviewer.inspector.words
    extra = [f"word {number}" for number in range(11 - len(words.rows))]
    session.decisions.decide("accept", [session.listing.current], extra)
    reviewer.settle()
    assert (len(words.rows), words.verticalScrollBar().maximum()) == (11, 0)
