"""Works the main window with the mouse and the keyboard."""

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QMessageBox, QPushButton

from patchword.gui.guide.bar import StepButton
from patchword.gui.jobs.job import running_jobs
from patchword.gui.launch import show_main_window, start_application
from patchword_core.store.stores import Stores

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 60_000


class User:
    def __init__(self, qtbot):
        self._qtbot = qtbot
        start_application()
        Stores().settings.remember_workers(1)
        self.start()

    def start(self, folder=None, model=None):
        self.window = show_main_window(folder, model)
        self.session, self.workspace = self.window.session, self.window.workspace
        self.grid, self.canvas = self.workspace.library.grid, self.workspace.viewer.canvas
        self.inspector = self.workspace.inspector
        self.window.resize(1280, 720)
        self.activate()
        self.settle()

    def activate(self):
        self.window.activateWindow()
        self.wait(lambda: self.window.isActiveWindow() or QApplication.activeModalWidget())

    def quit(self):
        assert self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def restart(self):
        self.quit()
        self.start()

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait for everything but a long batch."""

        def idle():
            QApplication.processEvents()
            others = [job for job in running_jobs() if job is not self.session.batch]
            return not (others or self.window.type_ahead.held)

        self.wait(lambda: idle() and idle())

    def finish_batch(self):
        """Wait for the long batch, and for any that follows from it."""
        self.settle()
        while self.session.batch.busy:
            self.wait(lambda: not self.session.batch.busy)
            self.settle()

    def drop(self, path, job="keywords"):
        """Drop a file or a folder on the window, and give `job` if the window asks for one."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPoint(300, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window, event)
        self.settle()
        if job and self.session.path and self.session.tracker.chosen is None:
            self.choose_job(job)

    def choose_job(self, job):
        self.session.tracker.choose(job)
        self.settle()

    def annotate(self, folder, model):
        self.drop(folder)
        self.drop(model)
        self.press("Ctrl+R")
        self.finish_batch()

    def rattle(self, *keys):
        """Press keys with no pause at all between them."""
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(
                self.window.windowHandle(), combination.key(), combination.keyboardModifiers()
            )

    def press(self, *keys):
        for key in keys:
            # With no window manager, nothing takes the keyboard back from a closed pop-up.
            if not QApplication.activePopupWidget():
                self.activate()
            self.rattle(key)
            self.settle()

    def type(self, text):
        for letter in text:
            QTest.keyClicks(QApplication.activePopupWidget() or self.window.focusWidget(), letter)
            QApplication.processEvents()

    def search(self, query):
        self.press("Ctrl+F")
        self.type(query)
        self.press("Return")

    def click(self, widget, point=None, held=PLAIN):
        QTest.mouseClick(widget, LEFT, held, widget.rect().center() if point is None else point)
        self.settle()

    def click_button(self, text):
        buttons = self.window.findChildren(QPushButton)
        (button,) = [button for button in buttons if button.isVisible() and button.text() == text]
        self.click(button)

    @property
    def advice(self):
        return self.window.next_step.advice

    def take_step(self, label):
        """Click the window's one lit button, which must read `label`."""
        buttons = self.window.findChildren(StepButton)
        lit = [button for button in buttons if button.is_lit and button.isVisible()]
        assert [(button.text(), button.isEnabled()) for button in lit] == [(label, True)], (
            self.advice
        )
        self.click(lit[0])

    def click_row(self, view, position, held=PLAIN):
        index = view.model().index(position, 0)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).topLeft() + QPoint(40, 12), held)

    def click_word(self, view, word, held=PLAIN):
        self.click_row(view, [row.word for row in view.rows].index(word), held)

    def click_segment(self, segment):
        x, y = self.canvas.overlay.segments.shapes[segment].anchors[0]
        self.click(self.canvas, self.canvas.camera.transform.map(QPointF(x, y)).toPoint())

    def turn_wheel(self, widget, point, notches):
        where, turn = QPointF(point), QPoint(0, 120 * notches)
        none, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            widget, QWheelEvent(where, where, QPoint(), turn, none, PLAIN, phase, False)
        )
        self.settle()

    def dialog(self, kind=QDialog):
        def showing():
            return [found for found in self.window.findChildren(kind) if found.isVisible()]

        self.wait(showing)
        (dialog,) = showing()
        return dialog

    def dismiss(self):
        """The text of the one message box, which is then closed."""
        box = self.dialog(QMessageBox)
        text = box.text()
        self.click(box.button(QMessageBox.StandardButton.Ok))
        self.activate()
        return text

    @property
    def standings(self):
        return {row.word: row.standing for row in self.inspector.words.rows}


def submenu(menu, action):
    """In PySide6 6.9, `action.menu()` would have the menu deleted with its Python object."""
    return next((one for one in menu.findChildren(QMenu) if one.menuAction() == action), None)


def choose(user, menu, *titles):
    """Trigger the menu's entry, going down through submenus. A title may be the start of one."""
    menu.close()
    for title in titles:
        (entry,) = [entry for entry in menu.actions() if entry.text().startswith(title)]
        menu = submenu(menu, entry)
    entry.trigger()
    user.settle()
