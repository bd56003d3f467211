"""Outlining in the real window, with real keys and a real pointer."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from checks.desks import Desk, open_desk
from checks.program import Program, confirm
from patchword_core.extraction.backbones.published import SAM
from patchword_core.extraction.backbones.weights import FOLDER_VARIABLE, fetch
from patchword_core.folder.collections import remember_settings
from patchword_core.library import open_library
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores

_ROWS, _COLUMNS = np.ogrid[-450:450, -600:600]
# The panels leave the photo near the middle of the window, so the middle is on the disc.
_DISC = _ROWS**2 + _COLUMNS**2 < 380**2
_PAUSES_SECONDS = (2, 6, 15, 40)


def check_window(program: Program, bundle: Path | None, screenshots: Path | None) -> None:
    folder = program.scratch / "Disque 円"
    folder.mkdir()
    pixels = np.where(_DISC[..., None], (200, 40, 30), (150, 180, 210))
    Image.fromarray(pixels.astype(np.uint8)).save(folder / "disc.png")
    # With the weights at hand the window does not ask for them.
    program.environment[FOLDER_VARIABLE] = str(fetch(Places.of_user(), SAM, Progress()).folder)
    home = program.scratch / "home"
    stores = Stores(Places(home / "data", home / "cache", home / "settings"))
    with open_desk() as desk, closing(stores):
        # The window offers its tools only for a job that needs outlines.
        remember_settings(stores, folder, job="data-set")
        program.environment |= desk.environment
        window = program.start(folder, window=True, stderr=subprocess.PIPE)
        try:
            desk.fill_with_window(window.pid)
            _outline(desk, folder, stores)
            if bundle is not None:
                loaded = [Path(mapping.path) for mapping in window.memory_maps()]
                outside = [str(path) for path in loaded if not path.is_relative_to(bundle)]
                borrowed = [path for path in outside if "python" in path or "Qt6" in path]
                confirm(not borrowed, f"it loads no Python or Qt from outside {borrowed or ''}")
        finally:
            if screenshots:
                desk.screenshot().save(screenshots / f"window-{sys.platform}.png")
            with suppress(psutil.NoSuchProcess):
                window.terminate()
            complaints = window.communicate()[1].decode()
            print(complaints, end="", file=sys.stderr)
    confirm("Traceback" not in complaints, "it raises no error")


def _outline(desk: Desk, folder: Path, stores: Stores) -> None:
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
        desk.drag_from_middle(0)
        time.sleep(2 * pause)
        desk.press("t", *"disc", "Return")

    def paint(_: float) -> None:
        desk.press("t", *"bar", "Return")
        desk.drag_from_middle(100)

    mask = drawn("disc", "c", click)
    iou = (mask & _DISC).sum() / (mask | _DISC).sum()
    confirm(iou > 0.95, f"a click in the window outlines a disc (IoU {iou:.2f})")
    stroke = drawn("bar", "b", paint)
    confirm(stroke.any(axis=0).sum() > 3 * stroke.any(axis=1).sum(), "the brush paints a stroke")
