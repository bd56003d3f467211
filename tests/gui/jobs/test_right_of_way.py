import time

from patchword.gui.jobs import right_of_way as traffic


def test_it_outlasts_a_slow_handler_and_a_frame_within_it(qtbot):
    qtbot.waitUntil(traffic._clear.is_set)
    traffic.right_of_way_until_painted()
    with traffic.right_of_way():
        time.sleep(0.05)
    assert not traffic._clear.is_set()
    qtbot.waitUntil(traffic._clear.is_set)
