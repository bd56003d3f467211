"""Opening the window from a command, or saying why it cannot open."""

import ctypes
import os
import re
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from patchword_core.errors import PatchwordError

_DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_FEDORA_PACKAGES = (
    "mesa-libEGL mesa-libGL glib2 fontconfig dbus-libs libxkbcommon-x11 xcb-util-cursor "
    "xcb-util-wm xcb-util-keysyms"
)


def show_window(folder: Path | None, model: Path | None = None) -> int:
    if reason := why_no_window():
        raise PatchwordError(reason)
    if sys.platform == "win32":
        # ONNX Runtime's DLL fails to start once Qt has loaded its own C++ runtime.
        import_module("onnxruntime")
    from patchword.gui.launch import open_window

    return open_window(folder, model)


def why_no_window() -> str | None:
    """Why Qt could not start, or None. Qt itself would abort the whole process."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    on_wayland, on_x11 = os.environ.get("WAYLAND_DISPLAY"), os.environ.get("DISPLAY")
    needs_x11 = platform == "xcb" or not (platform or on_wayland)
    reasons = []
    if needs_x11 and not on_x11:
        reasons.append(
            "There is no display to open the window on. "
            "Run this on a desktop, or see `patchword --help` for the commands."
        )
    if missing := _missing_library(needs_x11):
        reasons.append(
            f"The window needs system libraries that are not installed ({missing}).\n"
            f"  Debian, Ubuntu: sudo apt install {_DEBIAN_PACKAGES}\n"
            f"  Fedora: sudo dnf install {_FEDORA_PACKAGES}"
        )
    return "\n".join(reasons) or None


def _missing_library(needs_x11: bool) -> str | None:
    package = find_spec("PySide6")
    folders = package.submodule_search_locations if package else None
    wanted = ["lib/libQt6Widgets.so.6", *(["plugins/platforms/libqxcb.so"] if needs_x11 else [])]
    libraries = [Path(folder, "Qt", name) for folder in folders or () for name in wanted]
    try:
        # A distribution's own PySide6 has no Qt inside it, and brings its libraries itself.
        for library in filter(Path.exists, libraries):
            ctypes.CDLL(str(library))
    except OSError as error:
        return re.sub(r": cannot open.*", "", str(error))
    return None
