from patchword.gui.export.keywords import KeywordsDialog
from patchword_core.library import Library
from patchword_core.store.stores import Stores
from patchword_core.workflows.keywords import KeywordOptions, write_keywords
from support.dialogs import cells, click, opened, press, settle, showing, visible_text
from support.intake import tagged_jpeg, xmp
from support.managers import first_releases_sidecar
from support.painted import BLUE, RED, paint


def test_sidecars_that_hide_their_photos_metadata_are_completed(qtbot, tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", xmp(description="Low tide"))
    first_releases_sidecar(tmp_path / "a.jpg.xmp", ["gull"])
    dialog = opened(KeywordsDialog(Stores(), tmp_path))
    settle(qtbot)
    assert cells(dialog.table, 1) == ["+ (the photo's own metadata)"]
    press(dialog, "Write keywords")
    settle(qtbot)
    assert "Completed 1 sidecar." in visible_text(dialog)
    assert b"Low tide" in (tmp_path / "a.jpg.xmp").read_bytes()


def test_an_undo_that_misses_files_says_so_until_the_user_gives_up(qtbot, tmp_path):
    folder = tmp_path / "photos"
    paint(folder / "day/a.jpg", RED)
    paint(folder / "b.jpg", BLUE)
    Library(Stores(), folder).decide(["day/a.jpg", "b.jpg"], accept=["gull"])
    write_keywords(Stores(), folder, KeywordOptions())
    (folder / "day").rename(tmp_path / "away")
    dialog = opened(KeywordsDialog(Stores(), folder))
    settle(qtbot)
    assert not dialog.give_up.isVisible()
    click(dialog.undo)
    press(showing(dialog), "Undo")
    settle(qtbot)
    assert "1 file had problems" in visible_text(dialog) and dialog.undo.isEnabled()
    click(dialog.give_up)
    press(showing(dialog), "Give up")
    settle(qtbot)
    assert "Gave up on 1 missing file" in visible_text(dialog)
    assert not dialog.undo.isEnabled() and not dialog.give_up.isVisible()
