"""The real keyboard, pointer and screen of a desktop that shows the window."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

from PIL import Image, ImageGrab

from checks.program import confirm

_PATIENCE_SECONDS = 120
_KEY_SECONDS = 0.25


class XDesk:
    """A virtual X display, worked with xdotool."""

    SIZE = (1400, 900)

    def __init__(self, display: str) -> None:
        self.environment = {"DISPLAY": display}

    def fill_with_window(self, process: int) -> None:
        find = ("search", "--sync", "--onlyvisible", "--name", "Patchword")
        self._do(*find, "windowmove", 0, 0, "windowsize", *self.SIZE, "windowfocus", "--sync")

    def press(self, *keys: str) -> None:
        self._do("key", "--delay", int(1000 * _KEY_SECONDS), *keys)

    def drag_from_middle(self, right: int) -> None:
        x, y = (side // 2 for side in self.SIZE)
        self._do("mousemove", x, y, "mousedown", 1, "mousemove", x + right, y, "mouseup", 1)

    def screenshot(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.environment["DISPLAY"])

    def _do(self, *arguments: object) -> None:
        command = ["xdotool", *map(str, arguments)]
        environment = os.environ | self.environment
        subprocess.run(command, env=environment, check=True, timeout=_PATIENCE_SECONDS)


class WindowsDesk:
    """The desktop that this runs on, worked through user32."""

    _KEY_UP, _BUTTON_DOWN, _BUTTON_UP = 2, 2, 4

    def __init__(self) -> None:
        self.environment: dict[str, str] = {}
        self._user = ctypes.windll.user32
        self._user.FindWindowExW.restype = wintypes.HWND
        self._size = [self._user.GetSystemMetrics(axis) for axis in (0, 1)]

    def fill_with_window(self, process: int) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (window := self._window_of(process)) and time.monotonic() < deadline:
            time.sleep(0.5)
        confirm(window, "the window opens")
        self._user.MoveWindow(window, 0, 0, *self._size, True)
        self._user.SetForegroundWindow(window)

    def press(self, *keys: str) -> None:
        for key in keys:
            code = {"Return": 0x0D, "Escape": 0x1B, "Home": 0x24}.get(key) or ord(key.upper())
            for flags in (0, self._KEY_UP):
                self._user.keybd_event(code, self._user.MapVirtualKeyW(code, 0), flags, None)
            time.sleep(_KEY_SECONDS)

    def drag_from_middle(self, right: int) -> None:
        x, y = (side // 2 for side in self._size)
        for across, button in ((x, self._BUTTON_DOWN), (x + right, self._BUTTON_UP)):
            self._user.SetCursorPos(across, y)
            time.sleep(_KEY_SECONDS)
            self._user.mouse_event(button, 0, 0, 0, None)

    def screenshot(self) -> Image.Image:
        return ImageGrab.grab()

    def _window_of(self, process: int) -> wintypes.HWND | None:
        window, owner = None, wintypes.DWORD()
        while window := wintypes.HWND(self._user.FindWindowExW(None, window, None, None)):
            self._user.GetWindowThreadProcessId(window, ctypes.byref(owner))
            if owner.value == process and self._user.IsWindowVisible(window):
                return window
        return None


Desk = XDesk | WindowsDesk


@contextmanager
def open_desk() -> Iterator[Desk]:
    if sys.platform == "win32":
        yield WindowsDesk()
        return
    screen = "{}x{}x24".format(*XDesk.SIZE)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield XDesk(f":{server.stdout.readline().strip()}")
        finally:
            server.terminate()
