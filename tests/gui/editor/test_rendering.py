from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor

from patchword.gui.editor.rendering import render


@pytest.mark.parametrize(("around", "named"), [("boat", [2]), ("water", [2, 1])])
def test_an_outline_is_named_first_and_the_fringe_of_the_models_guess_not_at_all(around, named):
    ids = np.zeros((80, 80), int)
    ids[20:60, 20:60], ids[32:48, 32:48] = 1, 2
    view = SimpleNamespace(
        segments=[SimpleNamespace(word=word) for word in (None, around, "boat")],
        segments_at=lambda *_: ids,
        renamed={2},
        outlines={},
        finished=False,
    )
    colours = [None, QColor("red"), QColor("red")]
    rendered = render(view, colours, QRectF(0, 0, 1, 1), QSize(80, 80), all_edges=False)
    assert [name.region for name in rendered.names] == named
