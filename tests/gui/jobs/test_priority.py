import time

from patchword.gui.jobs import priority


def test_it_outlasts_a_slow_handler_and_a_frame_within_it(qtbot):
    qtbot.waitUntil(priority._clear.is_set)
    priority.ui_priority_until_painted()
    with priority.ui_priority():
        time.sleep(0.05)
    assert not priority._clear.is_set()
    qtbot.waitUntil(priority._clear.is_set)
