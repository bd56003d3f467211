import itertools
from importlib.resources import files

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox
from skimage.color import deltaE_ciede2000, rgb2lab

from patchword.gui import theme
from patchword_core.model.stored_lexicon import with_regions
from support.lexicons import lexicon_of, shaped_lexicon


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


def test_learning_a_new_word_from_outlines_moves_no_colour():
    before = shaped_lexicon("hubs", 8)
    new = ("aardvark", "big top", "tent")
    after = with_regions(before, new, before.regions)
    colours = [theme.word_colour(word, before) for word in after.words]
    assert [theme.word_colour(word, after) for word in after.words] == colours
    lab = rgb2lab(np.array([colour.getRgbF()[:3] for colour in colours]))
    assert min(deltaE_ciede2000(*pair) for pair in itertools.product(lab[:8], lab[8:])) > 8


def test_a_system_that_turns_dark_gets_the_dark_look_with_its_visible_boxes(qapp, monkeypatch):
    def look():
        return theme.is_dark(), QCheckBox().palette().base().color()

    theme.apply_theme(qapp)
    light = look()
    theme.set_appearance("dark")
    dark = look()
    theme.set_appearance("system")
    hints = qapp.styleHints()
    for scheme, expected in ((Qt.ColorScheme.Dark, dark), (Qt.ColorScheme.Light, light)):
        monkeypatch.setattr(type(hints), "colorScheme", lambda _, scheme=scheme: scheme)
        hints.colorSchemeChanged.emit(scheme)
        qapp.processEvents()
        assert look() == expected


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
