from patchword.gui.library import thumbnails
from patchword.gui.review.inspector import StackFrames


def test_more_cells_than_can_be_kept_are_not_fetched_for_ever(user, scenes, monkeypatch):
    fetched, fetch = [], thumbnails._fetch

    def counted(source, file, progress):
        fetched.append(file)
        return fetch(source, file, progress)

    monkeypatch.setattr(thumbnails, "_KEPT", 6)
    monkeypatch.setattr(thumbnails, "_fetch", counted)
    user.session.open(scenes)
    user.wait(lambda: len(fetched) >= 6)
    user.wait(lambda: len(fetched) > 50 or not user.session.thumbnails._job.busy)
    user.grid.viewport().repaint()
    assert not user.session.thumbnails._job.busy


def test_a_long_stack_asks_only_for_the_frames_in_view(user, qtbot, monkeypatch):
    asked, store = [], user.session.thumbnails
    monkeypatch.setattr(store, "want_too", asked.append)
    frames = StackFrames(user.session)
    qtbot.addWidget(frames)
    frames.resize(300, 200)
    frames.show_frames(tuple(f"{number}.jpg" for number in range(2000)))
    frames.scrollToBottom()
    frames.grab()
    assert "1999.jpg" in asked[-1]
    assert len(asked[-1]) < 60
