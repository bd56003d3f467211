import gc
import os

import pytest
from PySide6.QtWidgets import QMessageBox

from patchword_core.places import Places
from patchword_core.store.backups import copies
from support.cli import run
from support.made_up import paint_stripes


@pytest.fixture
def folder(tmp_path):
    return paint_stripes(tmp_path / "photos/a.png", "otter").parent


def shown_box(user):
    user.settle()
    (box,) = (box for box in user.window.findChildren(QMessageBox) if box.isVisible())
    return box


def restore(box):
    next(button for button in box.buttons() if button.text() == "Restore").click()


@pytest.mark.parametrize("spoil", [lambda path: os.truncate(path, 0), os.unlink])
def test_a_damaged_or_deleted_catalog_is_restored_from_the_offered_copy(user, folder, spoil):
    run("review", folder, "a.png", "--accept", "kelp")
    gc.collect()
    spoil(Places.of_user().data / "catalog.sqlite")
    user.session.open(folder)
    box = shown_box(user)
    assert "the copy of 20" in box.text()
    restore(box)
    assert "is restored" in shown_box(user).text()
    assert user.session.folder.overview.vocabulary == ("kelp",)


def test_an_open_window_backs_up_and_checks(user, folder):
    user.session.open(folder)
    user.settle()
    user.session.folder.library.decide(["a.png"], accept=["kelp"])
    user.window.maintenance.timer.timeout.emit()
    user.settle()
    assert len(copies(Places.of_user())) == 1
    user.window.commands["check_catalog"].trigger()
    assert "is sound, and has 1 backup" in user.dismiss()


def test_damage_under_an_open_folder_is_found_and_mended(user, folder):
    run("review", folder, "a.png", "--accept", "kelp")
    gc.collect()
    user.session.open(folder)
    user.settle()
    with user.session.stores.catalog.writing() as db:
        db.execute("UPDATE images SET width = 0")
    user.window.commands["check_catalog"].trigger()
    restore(shown_box(user))
    assert "is restored" in shown_box(user).text()
    assert user.session.folder.library.photo("a.png").width == 60
