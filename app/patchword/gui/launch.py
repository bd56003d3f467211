"""Starting the application."""

import ctypes
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPixmapCache
from PySide6.QtWidgets import QApplication

from patchword.gui.jobs.garbage import collect_only_new_garbage
from patchword.gui.jobs.priority import make_imports_yield
from patchword.gui.state.recents import forget_last_folder, last_folder
from patchword.gui.theme import apply_theme
from patchword.gui.window.main_window import MainWindow
from patchword.termination import on_termination
from patchword_core.store.stores import Stores

# Painting takes Python's lock many times a frame. At the usual 5 ms for each turn of a busy
# thread, one frame of the grid would wait for a fifth of a second.
_THREAD_TURN_SECONDS = 0.0002
# Every cell in view on a 4K screen must fit, or each frame would scale them all again.
_PIXMAP_KILOBYTES = 64_000
_INTERRUPTED = 130
_M_ARENA_MAX = -8


def open_window(folder: Path | None, model: Path | None = None) -> int:
    app = start_application()
    window = show_main_window(folder, model)

    def interrupt(*_: object) -> None:
        if window.close():
            app.exit(_INTERRUPTED)

    def terminate(number: int, _: object) -> None:
        window.session.shut_down()
        app.exit(128 + number)

    signal.signal(signal.SIGINT, interrupt)
    on_termination(terminate)
    # Python notices Ctrl+C only while it runs, so wake it now and then.
    heartbeat = QTimer(window, interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return app.exec()


def start_application() -> QApplication:
    if sys.platform == "linux":
        # Or else each job's thread keeps all the memory that its largest piece of work needed.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else QApplication(sys.argv[:1])
    app.setApplicationName("Patchword")
    app.setDesktopFileName("patchword")
    apply_theme(app)
    QPixmapCache.setCacheLimit(_PIXMAP_KILOBYTES)
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    collect_only_new_garbage()
    make_imports_yield()
    return app


def show_main_window(folder: Path | None, model: Path | None = None) -> MainWindow:
    """Show a new main window. With no folder given, it reopens the last folder and model."""
    window = MainWindow(Stores())
    window.show()
    if folder is None:
        folder = last_folder()
        # If that folder has gone, it is missed once and not at every start.
        forget_last_folder()
    if folder is not None:
        window.session.open(folder, model)
    elif model is not None:
        window.session.choose_model(model)
    else:
        window.session.model.recall(None)
    return window
