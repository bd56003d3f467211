from PySide6.QtWidgets import QMessageBox

from patchword_core.folder import placeholders
from support.dialogs import press


def test_a_folder_that_is_kept_online_offers_its_download(user, scenes, monkeypatch):
    online = {path.name for path in scenes.iterdir()}
    monkeypatch.setattr(placeholders, "is_placeholder", lambda entry: entry.name in online)
    monkeypatch.setattr(placeholders, "file_digest", lambda path: online.remove(path.name))
    user.drop(scenes)
    user.take_step("Download online photos…")
    box = user.dialog(QMessageBox)
    assert "16 files" in box.text() and len(online) == 16
    press(box, "Download")
    user.finish_batch()
    assert len(user.session.listing.files) == 16
    assert not user.window.commands["download"].isVisible()
