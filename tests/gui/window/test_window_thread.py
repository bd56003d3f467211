"""The window's thread never waits for the catalog, yet quick keys act on what is true."""

import subprocess
import sys

from PySide6.QtWidgets import QApplication, QMessageBox

from patchword_core.errors import PatchwordError
from patchword_core.library import Library
from patchword_core.store.stores import Stores


def test_the_check_on_every_window_test_notices_the_catalog(reviewer, slow_calls):
    session = reviewer.session
    session.photo.changed.connect(session.folder.library.summary)
    session.photo._take(session.photo.view)
    session.photo.changed.disconnect(session.folder.library.summary)
    assert "CurrentPhoto._take reaches Database._connection" in slow_calls
    slow_calls.clear()


def test_keys_pressed_ahead_of_a_busy_catalog_all_act_in_turn(reviewer, scenes):
    library = Library(Stores(), scenes)
    before = list(library.views(library.files[:4]))
    reviewer.press("Return")
    with Stores().catalog.writing():
        reviewer.rattle("Space", "Delete", "Right", "Space", "T", "U", "H", "Return")
        QApplication.processEvents()
        assert reviewer.window.type_ahead.held
    reviewer.settle()
    first, second, third, fourth = library.views(library.files[:4])
    assert first.reviewed and third.reviewed and not first.rejected + third.rejected
    assert second.rejected == (before[1].words[0].word,)
    assert [word.word.lower() for word in fourth.words if word.decided] == ["uh"]


def test_keys_pressed_ahead_do_not_answer_a_failure_unseen(reviewer, monkeypatch):
    def refuse(*arguments, **options):
        raise PatchwordError("The disk is full.")

    reviewer.press("Return")
    monkeypatch.setattr(Library, "decide", refuse)
    with monkeypatch.context() as patch:
        # All three are held, so that the failure cannot arrive between them.
        patch.setattr(reviewer.window.type_ahead, "_behind", lambda: True)
        reviewer.rattle("Delete", "Return", "Right")
    reviewer.session.photo.read_afresh()
    reviewer.settle()
    assert reviewer.dialog(QMessageBox).text() == "The disk is full."
    assert reviewer.session.listing.row == 0
    reviewer.dismiss()


def test_opening_a_model_does_not_import_the_learners(trained):
    script = f"""
import pathlib, sys, patchword.gui.launch
from patchword_core.model.stored_lexicon import read_lexicon
assert "sky" in read_lexicon(pathlib.Path({str(trained.model_path)!r})).words
assert not {{"sklearn", "scipy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
