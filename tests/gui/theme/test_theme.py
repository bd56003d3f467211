import itertools
from importlib.resources import files

import numpy as np
import pytest
from skimage.color import deltaE_ciede2000, rgb2lab

from patchword.gui import theme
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
