from PySide6.QtCore import Qt

from patchword_core.demo import write_scenes

SHIFT = Qt.KeyboardModifier.ShiftModifier


def test_a_shift_click_runs_from_the_current_photo(user, tmp_path):
    write_scenes(tmp_path / "scenes", range(16), captions=False, size=(240, 180))
    user.drop(tmp_path / "scenes")
    listing = user.session.listing
    files = listing.files
    user.click_row(user.grid, 6)
    user.search(f"-{files[15].partition('.')[0]}")
    assert (listing.files, listing.row) == (files[:15], 0)
    user.click_row(user.grid, 2, SHIFT)
    assert listing.selected() == files[:3]

    user.click_row(user.grid, 0)
    user.press("Right", "Right")
    user.click_row(user.grid, 4, SHIFT)
    assert listing.selected() == files[2:5]
    user.click_row(user.grid, 5, SHIFT)
    assert listing.selected() == files[2:6]


def test_a_selection_stays_on_its_photos_in_another_order(reviewer):
    listing = reviewer.session.listing
    reviewer.click_row(reviewer.workspace.sidebar.shows, 1)
    reviewer.click_row(reviewer.grid, 3, SHIFT)
    chosen = listing.selected()
    listing.sort("name")
    reviewer.settle()
    assert listing.selected() == sorted(chosen) != listing.files[:4]
    reviewer.press("Ctrl+A")
    listing.sort("score")
    reviewer.settle()
    assert listing.selected() == listing.files != sorted(listing.files)
