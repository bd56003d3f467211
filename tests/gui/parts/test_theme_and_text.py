import itertools
from importlib.resources import files

import numpy as np
import pytest
from PySide6.QtGui import QKeySequence, QTextDocument
from PySide6.QtWidgets import QWidget
from skimage.color import deltaE_ciede2000, rgb2lab

from patchword.gui import theme
from patchword.gui.widgets import ElidedLabel, Label, confirm, menu_text, show_error, tooltip
from support.dialogs import press
from support.lexicons import lexicon_of, shaped_lexicon

MARKUP = "<b>x</b> R&D"


@pytest.fixture(autouse=True)
def system_appearance(qapp):
    yield
    theme.set_appearance("system")


def test_the_commonest_words_have_clearly_different_colours():
    lexicon = shaped_lexicon("hubs", 260)
    colours = [theme.word_colour(word, lexicon).getRgbF()[:3] for word in lexicon.words[:20]]
    pairs = itertools.combinations(rgb2lab(np.array(colours)), 2)
    assert min(deltaE_ciede2000(first, second) for first, second in pairs) > 8


def test_a_rare_word_differs_in_colour_from_the_word_that_it_goes_with():
    lexicon = shaped_lexicon("hubs", 260)
    colours = np.array([theme.word_colour(word, lexicon).getRgbF()[:3] for word in lexicon.words])
    first, second = rgb2lab(colours)[lexicon.edges.T]
    assert deltaE_ciede2000(first, second).min() > 6


def test_a_colour_survives_new_counts_letter_case_and_the_dark():
    small = lexicon_of(["heron", "reed"], [50, 20], [], [])
    large = lexicon_of(["zander", "heron", "reed"], [3, 25, 60], [], [])
    colour = theme.word_colour("reed", small)
    theme.set_appearance("dark")
    assert theme.word_colour("Reed", large) == colour


@pytest.mark.parametrize("appearance", ["light", "dark"])
def test_every_icon_is_drawn_in_the_colour_of_the_text(appearance):
    theme.set_appearance(appearance)
    names = {path.name[:-4] for path in (files("patchword_resources") / "icons").iterdir()}
    for name in names - {"patchword"}:
        image = theme.icon(name).pixmap(32).toImage()
        pixels = [image.pixelColor(x, y) for x in range(32) for y in range(32)]
        ink = max(pixels, key=lambda pixel: pixel.alpha())
        assert ink.alpha() > 200, name
        assert (ink.lightness() > 128) == (appearance == "dark"), name


@pytest.mark.parametrize("kind", [Label, ElidedLabel])
def test_a_label_makes_room_for_every_typed_character(kind):
    label = kind(MARKUP)
    assert label.sizeHint().width() >= label.fontMetrics().horizontalAdvance(MARKUP) - 2


@pytest.mark.parametrize("role", ["body", "muted"])
def test_an_idle_label_stops_painting(qtbot, qapp, role):
    class Counting(Label):
        paints = 0

        def paintEvent(self, event):
            self.paints += 1
            super().paintEvent(event)

    label = Counting("word", role=role)
    qtbot.addWidget(label)
    with qtbot.waitExposed(label):
        label.show()
    for _ in range(50):
        qapp.processEvents()
    assert 1 <= label.paints < 10


def test_tooltips_and_menus_keep_markup_as_typed():
    document = QTextDocument()
    document.setHtml(tooltip(f"{MARKUP}\nsecond line"))
    assert document.toPlainText() == f"{MARKUP}\nsecond line"
    assert QKeySequence.mnemonic(menu_text(MARKUP)).isEmpty()


def test_message_boxes_hold_plain_text_and_act_only_when_agreed(qtbot):
    parent, agreed = QWidget(), []
    qtbot.addWidget(parent)
    box = show_error(parent, "Title", MARKUP)
    assert (box.text(), box.textFormat().name) == (MARKUP, "PlainText")
    press(box, "OK")
    for answer in ("Cancel", "Replace"):
        press(
            confirm(parent, "Title", MARKUP, "Replace", lambda a=answer: agreed.append(a)), answer
        )
    assert agreed == ["Replace"]
