from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication


def test_a_trackpad_zooms_the_grid_one_step_for_a_whole_notch(user, scenes):
    user.drop(scenes)
    where, none, held = QPointF(50, 50), Qt.MouseButton.NoButton, Qt.ControlModifier
    widths = []
    for _ in range(12):
        turn = QWheelEvent(
            where, where, QPoint(), QPoint(0, 10), none, held, Qt.ScrollUpdate, False
        )
        QApplication.sendEvent(user.grid.viewport(), turn)
        widths.append(user.grid.gridSize().width())
    assert widths[0] == widths[-2] < widths[-1]
