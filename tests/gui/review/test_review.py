import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from patchword.gui.review.photo_words import _button_areas
from patchword_core.library import Library
from patchword_core.store.stores import Stores
from support.examples import examples_in


def stored(user, file=None):
    """What another process would find in the catalog."""
    view = Library(Stores(), user.session.path).photo(file or user.session.listing.current)
    return {word.word for word in view.words if word.decided}, set(view.rejected)


def open_photo_with_suggestions(user):
    library = user.session.folder.library
    counts = [len(words) for words in library.summaries(library.files)]
    user.click_row(user.grid, counts.index(max(counts)))
    user.press("Return")
    return [word.word for word in user.session.photo.view.words]


def test_review_undo_and_restart(reviewer, trained):
    first, *_ = open_photo_with_suggestions(reviewer)
    file = reviewer.session.listing.current
    reviewer.press("Return")
    second = reviewer.inspector.words.cursor_row.word
    reviewer.press("Del", "T")
    reviewer.type("old harbour")
    reviewer.press("Return")
    assert stored(reviewer) == ({first, "old harbour"}, {second})
    assert reviewer.session.folder.library.path(file).exists()

    reviewer.press("D", "A", "A", "Ctrl+Z", "Ctrl+Z")
    assert reviewer.session.listing.current == file, "undo returns to its photo"
    assert stored(reviewer) == ({first}, set())
    reviewer.press("Ctrl+Shift+Z")

    reviewer.restart()
    assert reviewer.session.model.path == trained.model_path
    reviewer.press("Ctrl+R")
    reviewer.finish_batch()
    reviewer.click_row(reviewer.grid, reviewer.session.listing.files.index(file))
    assert (reviewer.standings[first], reviewer.standings[second]) == ("accepted", "rejected")
    assert "old harbour" not in reviewer.standings


def test_fixing_a_word_updates_the_others_at_once_and_keeps_their_places(reviewer):
    open_photo_with_suggestions(reviewer)
    before, order = reviewer.session.photo.view.scores, list(reviewer.standings)
    reviewer.press("Del")
    after = reviewer.session.photo.view.scores
    assert any(after[w] != pytest.approx(before[w], rel=1e-4) for w in before if w != order[0])
    assert list(reviewer.standings)[: len(order)] == order
    for row in reviewer.inspector.words.rows:
        if row.standing in ("suggested", "possible"):
            assert row.score == pytest.approx(after[row.word])


def test_the_buttons_in_a_row_decide_and_take_back(reviewer):
    word, *_ = open_photo_with_suggestions(reviewer)
    words = reviewer.inspector.words
    for button, standing in [
        ("reject", "rejected"),
        ("accept", "accepted"),
        ("accept", "suggested"),
    ]:
        reviewer.click(words.viewport(), _button_areas(words.row_area(0))[button].center())
        assert reviewer.standings[word] == standing
    reviewer.press("Return", "Up", "U")
    assert stored(reviewer) == (set(), set())


def test_space_accepts_every_suggestion_as_one_step_and_moves_on(reviewer):
    reviewer.press("Return")
    view = reviewer.session.photo.view
    reviewer.press("Space")
    assert stored(reviewer, view.file)[0] == {word.word for word in view.words}
    assert reviewer.session.listing.row == 1
    reviewer.press("Ctrl+Z")
    assert stored(reviewer, view.file) == (set(), set())


def test_adding_a_word_completes_and_typing_triggers_no_shortcut(reviewer):
    reviewer.press("Return", "T", "H", "D", "A", "Space", "1", "Backspace", "Del", "Esc")
    assert (reviewer.session.listing.row, stored(reviewer)) == (0, (set(), set()))
    assert reviewer.canvas.hasFocus()
    reviewer.press("T")
    reviewer.type("GRAS")
    assert QApplication.activePopupWidget() is reviewer.inspector.field.choices.popup()
    reviewer.press("Return")
    assert stored(reviewer)[0] == {"grass"}
    assert (reviewer.inspector.field.text(), reviewer.canvas.hasFocus()) == ("", True)


def test_a_region_is_renamed_by_rank_or_by_typing(reviewer):
    reviewer.press("Return", "Tab")
    photo = reviewer.session.photo
    segment = photo.segment
    original, runner_up = photo.view.segments[segment].word, photo.view.segments[segment].labels[1]
    reviewer.press("2")
    assert photo.view.segments[segment].word == runner_up.word
    assert reviewer.canvas.overlay.styles[segment].label == f"✓ {runner_up.word}"
    reviewer.press("R")
    reviewer.type("mist")
    reviewer.press("Return")
    (decision,) = examples_in(reviewer.session.path)[photo.view.file].outlines
    assert decision.word == "mist"
    assert (decision.area.mask() == (photo.view.segment_map == segment)).all()
    reviewer.press("Ctrl+Z", "Ctrl+Z")
    assert (photo.view.segments[segment].word, photo.view.renamed) == (original, frozenset())


def test_one_word_at_a_time_in_bulk_with_one_step_of_undo(reviewer):
    reviewer.press("W")
    listing = reviewer.session.listing
    word, files = listing.filter.word, list(listing.files)
    scores = [listing.shown.scores[file] for file in files]
    assert len(files) > 5
    assert scores == sorted(scores, reverse=True)
    reviewer.click_row(reviewer.grid, 3, Qt.KeyboardModifier.ShiftModifier)
    assert reviewer.window.next_step.buttons["accept"].text() == "Accept 4"
    reviewer.press("Return", "Del")
    assert set(files[5:]) <= set(listing.files)
    assert not set(files[:5]) & set(listing.files)
    assert [word in stored(reviewer, file)[0] for file in files[:5]] == [True] * 4 + [False]
    assert stored(reviewer, files[4])[1] == {word}
    reviewer.press("Ctrl+Z", "Ctrl+Z")
    assert listing.files == files

    reviewer.press("Ctrl+A", "Return")
    assert word in reviewer.workspace.library.empty.text()
    reviewer.press("N")
    assert listing.filter.word != word
    assert listing.files


def test_a_closer_look_from_word_by_word_shows_the_word_and_comes_back(reviewer):
    reviewer.press("W", "Right", "P")
    word = reviewer.session.listing.filter.word
    assert reviewer.canvas.overlay.heat_word == reviewer.inspector.words.cursor_row.word == word
    file = reviewer.session.listing.current
    reviewer.press("Del", "Esc")
    assert reviewer.workspace.page == "word"
    assert file not in reviewer.session.listing.files


def test_a_word_is_added_to_every_selected_photo(reviewer):
    reviewer.press("Shift+Right", "Shift+Right", "T")
    reviewer.type("holiday")
    reviewer.press("Return")
    reviewer.search("holiday")
    assert reviewer.session.listing.files == list(reviewer.session.folder.library.files[:3])


def test_the_words_a_photo_carries_count_as_accepted(user, scenes, trained):
    file = min(path.name for path in scenes.iterdir())
    (scenes / "captions.csv").write_text(f"file,keywords\n{file},lighthouse\n")
    user.annotate(scenes, trained.model_path)
    assert user.standings["lighthouse"] == "in_caption"


def test_the_slider_gives_fewer_or_more_words_and_is_remembered(reviewer):
    def suggestions():
        return sum(row.suggested for row in reviewer.workspace.sidebar.words.rows)

    usual = suggestions()
    reviewer.workspace.sidebar.generosity.setFocus()
    reviewer.press("Home")
    fewest = suggestions()
    reviewer.press("End", "Left")
    most = suggestions()
    assert fewest < usual < most
    assert reviewer.session.listing.row == 0, "the arrow key went to the slider"
    reviewer.restart()
    assert (suggestions(), reviewer.workspace.sidebar.generosity.value()) == (most, 4)
