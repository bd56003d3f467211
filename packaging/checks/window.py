"""Outlining in the real window, with real keys and a real pointer. For Linux."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from checks.program import Program, confirm
from patchword_core.extraction.backbones.published import SAM
from patchword_core.extraction.backbones.weights import FOLDER_VARIABLE, fetch
from patchword_core.library import open_library
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores

_ROWS, _COLUMNS = np.ogrid[-450:450, -600:600]
_DISC = _ROWS**2 + _COLUMNS**2 < 380**2
# The panels leave the photo near the middle of the window, so this is on the disc.
_WINDOW, _MIDDLE = (1400, 900), (690, 450)
_PAUSES_SECONDS = (2, 6, 15, 40)


def check_window(program: Program, bundle: Path | None) -> None:
    folder = program.scratch / "Disque 円"
    folder.mkdir()
    pixels = np.where(_DISC[..., None], (200, 40, 30), (150, 180, 210))
    Image.fromarray(pixels.astype(np.uint8)).save(folder / "disc.png")
    # With the weights at hand the window does not ask for them.
    program.environment[FOLDER_VARIABLE] = str(fetch(Places.of_user(), SAM, Progress()).folder)
    with _virtual_display() as display:
        program.environment["DISPLAY"] = display
        window = program.start(folder, stderr=subprocess.PIPE)
        try:
            _outline(Desk(display), folder, program.scratch / "home")
            if bundle is not None:
                loaded = [Path(mapping.path) for mapping in window.memory_maps()]
                outside = [str(path) for path in loaded if not path.is_relative_to(bundle)]
                borrowed = [path for path in outside if "python" in path or "Qt6" in path]
                confirm(not borrowed, "it loads no Python or Qt from outside the bundle")
        finally:
            with suppress(psutil.NoSuchProcess):
                window.terminate()
            complaints = window.communicate()[1].decode()
            print(complaints, end="", file=sys.stderr)
    confirm("Traceback" not in complaints, "it raises no error")


class Desk:
    """The keyboard and the pointer of a display that shows the window."""

    def __init__(self, display: str) -> None:
        self._environment = os.environ | {"DISPLAY": display}
        find = ("search", "--sync", "--onlyvisible", "--name", "Patchword")
        self.do(*find, "windowmove", 0, 0, "windowsize", *_WINDOW, "windowfocus", "--sync")

    def do(self, *arguments: object) -> None:
        command = ["xdotool", *map(str, arguments)]
        subprocess.run(command, env=self._environment, check=True, timeout=120)

    def press(self, *keys: str) -> None:
        self.do("key", "--delay", 250, *keys)

    def type_word(self, word: str) -> None:
        self.press("t", *word, "Return")


def _outline(desk: Desk, folder: Path, home: Path) -> None:
    stores = Stores(Places(home / "data", home / "cache", home / "settings"))

    def drawn(word: str, tool: str, use: Callable[[float], None]) -> np.ndarray:
        # Keys are lost until the window is ready, so each try starts again from the grid.
        for pause in _PAUSES_SECONDS:
            desk.press("Escape", "Escape", "Escape", "g", "Home", "p")
            time.sleep(pause / 2)
            desk.press(tool)
            use(pause)
            time.sleep(pause / 2)
            for outline in open_library(stores, folder).photo("disc.png").drawn:
                if outline.word == word:
                    return outline.area.mask()
        return np.zeros_like(_DISC)

    def click(pause: float) -> None:
        desk.do("mousemove", *_MIDDLE, "click", 1, "sleep", 2 * pause)
        desk.type_word("disc")

    def paint(_: float) -> None:
        desk.type_word("bar")
        desk.do("mousemove", *_MIDDLE, "mousedown", 1, "mousemove_relative", 100, 0, "mouseup", 1)

    mask = drawn("disc", "c", click)
    iou = (mask & _DISC).sum() / (mask | _DISC).sum()
    confirm(iou > 0.95, f"a click in the window outlines a disc (IoU {iou:.2f})")
    stroke = drawn("bar", "b", paint)
    confirm(stroke.any(axis=0).sum() > 3 * stroke.any(axis=1).sum(), "the brush paints a stroke")


@contextmanager
def _virtual_display() -> Iterator[str]:
    screen = "{}x{}x24".format(*_WINDOW)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
