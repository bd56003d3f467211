"""How long the label tree takes to lay out (off the window's thread) and to zoom (on it).

python tests/benchmarks/label_tree.py [--words 1000]
"""

import argparse
import os
import sys
import time
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=1000)
    words = parser.parse_args().words
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from PySide6.QtWidgets import QApplication

    from patchword.gui.tree.canvas import ZOOM_STEP, TreeCanvas
    from patchword.gui.tree.drawing import Drawing
    from support.lexicons import SHAPES, shaped_lexicon

    app = QApplication([])
    print(f"{'shape':10}{'layout, s':>11}{'slowest zoom step, ms':>24}")
    for shape in SHAPES:
        lexicon = shaped_lexicon(shape, words)
        started = time.process_time()
        drawing = Drawing(lexicon, app.font())
        layout = time.process_time() - started
        canvas = TreeCanvas(drawing, str)
        canvas.resize(1280, 640)
        canvas.grab()
        steps = []
        for direction in [-1] * 5 + [1] * 8:
            started = time.process_time()
            canvas.zoom_by(ZOOM_STEP**direction)
            canvas.grab()
            steps.append(time.process_time() - started)
        print(f"{shape:10}{layout:11.2f}{1000 * max(steps):24.0f}")


if __name__ == "__main__":
    main()
