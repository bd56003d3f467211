import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from patchword.gui.export.totals import CoverDialog
from patchword.gui.theme.word_colours import give_colours, hatchings, word_colour
from patchword.gui.training.check_regions import CheckRegionsDialog
from support.dialogs import cells, visible_text


def labels(user):
    return [mark.label for mark in user.canvas.overlay.styles if mark.label]


def test_neighbours_with_one_name_are_one_region_and_segments_are_a_key_away(reviewer):
    reviewer.press("P")
    photo, regions = reviewer.session.photo, labels(reviewer)
    assert len(photo.view.segments) < len(photo.cut.segments) == 10
    assert photo.view.shares == pytest.approx(photo.cut.shares)
    reviewer.press("S")
    assert len(reviewer.canvas.overlay.styles) == 10
    assert set(labels(reviewer)) == set(regions)
    reviewer.press("S")
    assert labels(reviewer) == regions


def test_a_region_is_rejected_or_made_background_alone(reviewer):
    reviewer.press("P", "S")
    photo = reviewer.session.photo
    names = [each.word for each in photo.view.segments]
    word = max(filter(None, names), key=names.count)
    reviewer.click_segment(segment := names.index(word))
    reviewer.press("Del")
    assert [each.word for each in photo.view.segments].count(word) == names.count(word) - 1 > 0
    assert (photo.view.rejected, reviewer.standings[word]) == ((), "suggested")
    reviewer.press("0")
    assert photo.view.segments[segment].background
    assert "✓ background" in labels(reviewer)
    reviewer.press("U")
    assert [each.word for each in photo.view.segments] == names


def test_checking_the_regions_is_invited_and_teaches_a_new_model(user, scenes, trained, tmp_path):
    model = tmp_path / "coast.patchword"
    model.write_bytes(trained.model_path.read_bytes())
    user.annotate(scenes, model)
    user.session.tracker.choose("cover")
    user.settle()
    user.click_button("Skip")
    user.take_step("Check the regions…")
    dialog = user.dialog(CheckRegionsDialog)
    user.settle()
    first = dialog.shown.question
    assert f"Is this “{first.word}”?" in visible_text(dialog)
    dialog.activateWindow()
    user.wait(dialog.isActiveWindow)
    for key in (Qt.Key_N, Qt.Key_Left):
        QTest.keyClick(dialog, key)
        user.settle()
    assert dialog.shown.question.areas == first.areas
    user.click(dialog.patches[1])
    user.click(dialog.yes)
    stored = user.session.folder.library.outlines()
    assert [stored[file][0].denied for file in first.files] == [
        n == 1 for n in range(len(first.files))
    ]
    user.click(dialog.main)
    user.wait(lambda: user.session.model.path != model)
    user.finish_batch()
    assert user.session.model.path.name == "coast (2).patchword"
    assert user.session.folder.overview.lexicon.regions.answers == len(first.files)
    assert "unchecked" not in visible_text(user.window)


def test_cover_is_shown_by_folder_and_by_photo(reviewer):
    reviewer.window.commands["cover"].trigger()
    dialog = reviewer.dialog(CoverDialog)
    reviewer.settle()
    assert cells(dialog.table, 0) == ["16"]
    assert "unchecked" in visible_text(dialog)
    dialog.level.choose("photos")
    view, titles = reviewer.session.photo.view, [c.title for c in dialog.table.records.columns]
    for word in titles[1:-2]:
        assert cells(dialog.table, titles.index(word))[0] == f"{view.share(word):.1%}"
    dialog.close()


def test_words_of_one_colour_in_a_photo_are_hatched_apart():
    give_colours(words := ("Birds|crane", "sun", "Machines|crane"))
    assert hatchings([word_colour(word) for word in words]) == [0, 0, 1]
