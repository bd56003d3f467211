"""Operating dialogs as a user does: by clicks and keys."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
)

from patchword.gui.jobs.job import running_jobs

PATIENCE_MS = 240_000


def opened(dialog):
    dialog.open()
    QApplication.processEvents()
    return dialog


def settle(qtbot):
    qtbot.waitUntil(lambda: not running_jobs(), timeout=PATIENCE_MS)
    QApplication.processEvents()


def click(button):
    assert button.isVisible() and button.isEnabled(), f"“{button.text()}” cannot be clicked"
    QTest.mouseClick(button, Qt.LeftButton, pos=QPoint(8, button.height() // 2))


def press(widget, text):
    """Click the one visible button that reads `text`."""
    (button,) = (
        button
        for button in widget.findChildren(QAbstractButton)
        if button.isVisible() and button.text().replace("&", "") == text
    )
    click(button)


def click_cell(table, row, column=0, modifier=Qt.NoModifier):
    place = table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), Qt.LeftButton, modifier, place)


def click_heading(table, column):
    header = table.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(column) + 20, header.height() // 2)
    QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=place)


def cells(table, column):
    model = table.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def retype(edit, text):
    QTest.keyClick(edit, Qt.Key_A, Qt.ControlModifier)
    QTest.keyClick(edit, Qt.Key_Delete)
    QTest.keyClicks(edit, str(text))


def showing(parent, kind=QMessageBox):
    (child,) = (child for child in parent.findChildren(kind) if child.isVisible())
    return child


def answer_file_dialog(parent, path):
    name = showing(parent, QFileDialog).findChild(QLineEdit, "fileNameEdit")
    name.setText(str(path))
    QTest.keyClick(name, Qt.Key_Return)


def visible_text(widget):
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())
