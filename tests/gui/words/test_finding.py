"""Finding photos in the window: by a new word, by likeness, by folder and date, and in stacks."""

from dataclasses import replace
from datetime import date

import pytest
from PIL import ExifTags, Image
from PySide6.QtCore import QDate, QPoint

from patchword.gui.library.filter_menu import DaysDialog
from patchword.gui.library.sidebar import Sidebar
from patchword.gui.words.finding import DescribeDialog, NewWordDialog
from patchword_core.demo import write_scenes
from patchword_core.library import Library
from patchword_core.store.stores import Stores
from support.window import choose

BURST = [f"2021/Farm/IMG_{number}.jpg" for number in (1030, 1031, 1032)]


def pick(user, *rows):
    for row in rows:
        user.click(
            user.grid.viewport(), user.grid.visualRect(user.grid.model().index(row, 0)).center()
        )


@pytest.fixture
def archive(user, scenes, trained):
    """The scenes, with a dated burst and one more dated photo in subfolders."""
    taken = {file: f"2021:05:04 10:00:0{second}" for second, file in enumerate(BURST)}
    sources = [
        scenes / name for name in write_scenes(scenes, [70, 71], captions=False, size=(240, 180))
    ]
    for shift, (file, moment) in enumerate({**taken, "2019/a.jpg": "2019:12:31 23:00:00"}.items()):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = moment
        (scenes / file).parent.mkdir(parents=True, exist_ok=True)
        with Image.open(sources[file not in BURST]) as image:
            image.crop((shift, 0, 230 + shift, 180)).save(scenes / file, exif=exif)
    for source in sources:
        source.unlink()
    user.annotate(scenes, trained.model_path)
    return user


def test_a_new_word_from_one_photo_with_no_model(user, scenes):
    user.drop(scenes)
    listing, bar = user.session.listing, user.window.next_step
    example = listing.current
    user.press("Ctrl+N")
    dialog = user.dialog(NewWordDialog)
    user.click(dialog.main)
    assert "empty" in dialog.notice.text()
    dialog.classic.setChecked(True)
    dialog.field.setText("harbour")
    user.click(dialog.main)
    user.finish_batch()
    page = list(listing.files)
    assert (user.workspace.page, listing.selected(), example in page) == ("word", [], False)
    assert 1 < len(page) < 15
    assert user.grid.verticalScrollBar().maximum() == 0

    pick(user, 0, 1, 2, 1)
    assert bar.buttons["decide_page"].text() == f"Accept 2, reject {len(page) - 2}"
    user.press("Shift+Return")
    library = user.session.folder.library
    assert [library.photo(file).rejected for file in page[:3]] == [(), ("harbour",), ()]
    assert listing.files
    assert not set(listing.files) & set(page)
    assert f"accepted 3 of the last {len(page) + 1}" in bar.text.text()
    user.press("Ctrl+Z")
    assert listing.files == page

    pick(user, 1)
    user.press("Return")
    assert listing.files == [page[0], *page[2:]]
    user.press("Ctrl++", "Ctrl++")
    assert (len(listing.files) < len(page) - 1, user.grid.verticalScrollBar().maximum()) == (
        True,
        0,
    )


def test_a_word_with_too_few_examples_says_so_and_offers_candidates(archive):
    user, listing, sidebar = archive, archive.session.listing, archive.window.findChild(Sidebar)
    user.session.decisions.decide("accept", BURST[:2], ["harbour"])
    user.settle()
    user.workspace.turn_to("word")
    user.settle()
    other, suggested = listing.filter.word, list(listing.files)
    user.click_word(sidebar.words, "harbour")
    assert "too few examples: 2 of the 5" in user.advice.text
    assert (listing.files[0], user.advice.command) == (BURST[2], "decide_page")
    assert [row.word for row in sidebar.words.rows if row.too_few] == ["harbour"]
    user.workspace.narrow(replace(listing.filter, more=False))
    user.settle()
    assert "too few examples" in user.workspace.library.empty.text()
    user.click_word(sidebar.words, other)
    assert (listing.filter.paged, listing.files) == (False, suggested)


def test_find_similar_asks_before_a_first_look(user, scenes):
    user.drop(scenes)
    user.press("Ctrl+Shift+F")
    dialog = user.dialog(DescribeDialog)
    dialog.classic.setChecked(True)
    user.click(dialog.main)
    user.finish_batch()
    assert len(user.session.listing.files) == 15


def test_find_similar_from_a_photo_and_from_a_region(archive):
    user, listing = archive, archive.session.listing
    user.search("IMG_1030")
    user.press("Ctrl+Shift+F")
    assert sorted(listing.files[:2]) == BURST[1:]
    assert "Most like IMG_1030.jpg" in user.advice.text
    by_photo = list(listing.files)
    user.press("Esc")
    listing.reveal(BURST[0])
    user.press("P", "Tab", "Ctrl+Shift+F")
    assert "a region of IMG_1030.jpg" in user.advice.text
    assert (sorted(listing.files), listing.files == by_photo) == (sorted(by_photo), False)


def test_folders_dates_and_order(archive):
    user, listing = archive, archive.session.listing
    tree, button = user.workspace.sidebar.folders.tree, user.window.tools.filter
    user.click(tree.viewport(), tree.row_area(1).topLeft() + QPoint(5, 10))
    assert [(row.path, row.photos) for row in tree.rows] == [
        ("2019", 1),
        ("2021", 3),
        ("2021/Farm", 3),
    ]
    user.click_row(tree, 1)
    assert listing.files == BURST
    assert user.inspector.origin.text().startswith("2021-05-04 10:00:00")
    assert user.inspector.folder.text() == "2021/Farm"
    user.click_row(tree, 1)

    user.click(button)
    choose(user, button.choices, "Any date", "2019", "December")
    assert listing.files == ["2019/a.jpg"]
    assert user.window.next_step.detail.text() == "1 photo · December 2019"
    user.click(button)
    choose(user, button.choices, "December 2019", "From one day")
    days = user.dialog(DaysDialog)
    days.fields[0].setDate(QDate(2021, 5, 4))
    days.accept()
    user.settle()
    assert listing.filter.dates == (date(2019, 12, 31), date(2021, 5, 4))
    choose(user, button.choices, "Newest")
    assert listing.files == [*BURST[::-1], "2019/a.jpg"]
    user.restart()
    user.wait(lambda: user.session.listing.files[:3] == BURST[::-1])


def test_a_stack_shows_its_frames_and_is_decided_as_one_or_opened(archive):
    user, listing = archive, archive.session.listing
    library = user.session.folder.library
    user.search("Farm")
    user.press("Ctrl+G")
    assert (listing.files, listing.photos()) == (BURST[:1], BURST)
    assert user.inspector.frames.isVisible()
    assert list(user.inspector.frames.files) == BURST
    user.press("T")
    user.type("barn")
    user.press("Return")
    assert library.search("barn").files[:3] == BURST

    user.press("S")
    assert listing.files == BURST
    user.press("S")
    assert listing.files == BURST[:1]
    user.click_row(user.inspector.frames, 1)
    assert listing.selected() == [BURST[1]]
    user.window.commands["nothing_here"].trigger()
    user.settle()
    user.press("Left", "S")
    assert sorted(listing.files) == BURST[:2]
    assert listing.shown.stacks == {BURST[0]: (BURST[0], BURST[2])}


def test_a_new_word_that_exists_under_a_parent_is_that_word(user, scenes):
    first, second = sorted(path.name for path in scenes.glob("*.jpg"))[:2]
    Library(Stores(), scenes).decide([second], accept=["Places|Harbour"])
    user.drop(scenes)
    user.press("Ctrl+N")
    dialog = user.dialog(NewWordDialog)
    dialog.classic.setChecked(True)
    dialog.field.setText("harbour")
    user.click(dialog.main)
    user.finish_batch()
    assert user.session.listing.filter.word == "Places|Harbour"
    assert user.session.folder.library.search("Places").files == [first, second]
