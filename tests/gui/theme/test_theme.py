import itertools
from importlib.resources import files

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox
from skimage.color import deltaE_ciede2000, rgb2lab

from patchword.gui import theme
from patchword.gui.state.settings import settings
from patchword.gui.theme import word_colours
from patchword.gui.theme.word_colours import give_colours
from support.lexicons import shaped_lexicon


@pytest.fixture(autouse=True)
def system_appearance(qapp, monkeypatch):
    monkeypatch.setattr(word_colours, "_given", {})
    yield
    theme.set_appearance("system")


def test_the_commonest_words_have_clearly_different_colours():
    lexicon = shaped_lexicon("hubs", 260)
    colours = [theme.word_colour(word, lexicon).getRgbF()[:3] for word in lexicon.words[:20]]
    pairs = itertools.combinations(rgb2lab(np.array(colours)), 2)
    assert min(deltaE_ciede2000(first, second) for first, second in pairs) > 8


def test_a_rare_word_differs_in_colour_from_the_commonest():
    words = shaped_lexicon("hubs", 260).words
    give_colours(words)
    lab = rgb2lab(np.array([theme.word_colour(word).getRgbF()[:3] for word in words]))
    assert deltaE_ciede2000(lab[:6, None], lab[None, 30:]).min() > 6


def test_a_colour_survives_new_words_a_restart_a_new_parent_a_rename_and_the_dark():
    words = shaped_lexicon("hubs", 60).words
    give_colours(words[40:])
    colours = [theme.word_colour(word) for word in words[40:]]
    word_colours._given.clear()
    theme.set_appearance("dark")
    give_colours([*words, "heron"], lambda word: [words[40]] * (word == "heron"))
    assert [theme.word_colour(f"Birds|{word.upper()}") for word in words[40:]] == colours
    assert theme.word_colour("heron") == colours[0]
    assert "heron" not in settings().value("word_colours")


def test_a_typed_word_has_its_colour_at_once_and_it_is_unlike_the_others():
    words = shaped_lexicon("hubs", 8).words
    give_colours(words)
    colour = theme.word_colour("aardvark")
    give_colours([*words, "aardvark"])
    assert theme.word_colour("aardvark") == colour
    lab = rgb2lab(np.array([theme.word_colour(w).getRgbF()[:3] for w in (*words, "aardvark")]))
    assert deltaE_ciede2000(lab[:8], lab[8:]).min() > 8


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


def test_a_light_system_gets_the_light_look_whatever_its_accent(qapp, monkeypatch):
    theme.set_appearance("light")
    chosen = qapp.palette().highlight().color()
    monkeypatch.setattr(type(qapp.styleHints()), "colorScheme", lambda _: Qt.ColorScheme.Light)
    theme.set_appearance("system")
    assert qapp.palette().highlight().color() == chosen
