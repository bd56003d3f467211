from dataclasses import replace

import numpy as np
import pytest
from lxml import etree
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent

from patchword.gui.theme import word_colour
from patchword.gui.tree.drawing import build_drawing
from patchword.gui.tree.panel import TreePanel
from patchword_core.progress import Progress
from support.dialogs import answer_file_dialog, click, retype, settle, showing, visible_text
from support.lexicons import SHAPES, corel_lexicon, lexicon_of, shaped_lexicon

WORDS = ["sky", "water", "<b>x</b>", "R&D", "tiger"]
SMALL = lexicon_of(WORDS, [90, 60, 9, 5, 20], [(0, 1), (0, 2), (1, 3), (1, 4)], [9, 2, 1, 4])


def position_of(canvas, word):
    dot = canvas.placement.centres[canvas.drawing.lexicon.words.index(word)]
    return canvas._origin + QPointF(*dot)


@pytest.fixture
def show(qtbot):
    def show(lexicon, size=(900, 600)):
        panel = TreePanel()
        qtbot.addWidget(panel)
        panel.resize(*size)
        panel.set_lexicon(lexicon)
        panel.show()
        settle(qtbot)
        return panel

    return show


def overlaps(low, high):
    apart = ((low[:, None] >= high[None]) | (high[:, None] <= low[None])).any(axis=2)
    return int(np.triu(~apart, 1).sum())


def name_overlaps(placement):
    return overlaps(
        placement.corners[placement.named], (placement.corners + placement.sizes)[placement.named]
    )


@pytest.mark.parametrize("size", [1, 20, 260])
@pytest.mark.parametrize("shape", SHAPES)
def test_names_never_overlap_at_any_zoom(qapp, shape, size):
    drawing = build_drawing(shaped_lexicon(shape, size), qapp.font(), 1.9, Progress())
    for zoom in (0.1, 0.4, 0.79):
        assert drawing.placed(zoom).named[0]
        assert name_overlaps(drawing.placed(zoom)) == 0
    for zoom in (0.8, 1.0, 3.0):
        placement = drawing.placed(zoom)
        low = np.minimum(placement.corners, placement.centres - placement.radii[:, None])
        high = np.maximum(
            placement.corners + placement.sizes, placement.centres + placement.radii[:, None]
        )
        assert placement.named.all()
        assert overlaps(low, high) == 0


def test_corels_words_are_readable_on_one_small_screen(show, shared_data):
    placement = show(corel_lexicon(shared_data), (1280, 680)).canvas.placement
    assert placement.named.sum() >= 250
    assert name_overlaps(placement) == 0


def test_size_shows_frequency_and_width_shows_strength(show):
    drawing = show(SMALL).canvas.drawing
    assert list(np.argsort(drawing.radii)) == list(np.argsort(SMALL.counts))
    assert list(np.argsort(drawing.widths)) == list(np.argsort(SMALL.strengths))


def test_a_dense_graph_is_thinned_and_says_so(show):
    assert "the strongest 44 of 435 links" in visible_text(show(shaped_lexicon("dense", 30)))


def test_clicks_pick_words_and_links_after_zooming_and_dragging(qtbot, show, qapp):
    panel = show(SMALL)
    canvas, before = panel.canvas, position_of(panel.canvas, "water")
    zoom = canvas.placement.zoom
    turn = (QPoint(), QPoint(0, 120), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    qapp.sendEvent(canvas, QWheelEvent(before, before, *turn))
    assert canvas.placement.zoom > zoom
    assert (position_of(canvas, "water") - before).manhattanLength() < 0.01

    with qtbot.assertNotEmitted(panel.word_clicked):
        qtbot.mousePress(canvas, Qt.LeftButton, pos=before.toPoint())
        qtbot.mouseMove(canvas, before.toPoint() + QPoint(40, 30))
        qtbot.mouseRelease(canvas, Qt.LeftButton, pos=before.toPoint() + QPoint(40, 30))
        qtbot.mouseClick(canvas, Qt.LeftButton, pos=QPoint(2, 2))
    assert (position_of(canvas, "water") - before - QPointF(40, 30)).manhattanLength() < 0.01

    for word in WORDS:
        with qtbot.waitSignal(panel.word_clicked) as clicked:
            qtbot.mouseClick(canvas, Qt.LeftButton, pos=position_of(canvas, word).toPoint())
        assert clicked.args == [word]
    middle = (position_of(canvas, "sky") + position_of(canvas, "water")) / 2
    with qtbot.waitSignal(panel.pair_clicked) as clicked:
        qtbot.mouseClick(canvas, Qt.LeftButton, pos=middle.toPoint())
    assert clicked.args == ["sky", "water"]

    qtbot.keyClick(canvas, Qt.Key_0)
    assert position_of(canvas, "water") == before


def test_search_brings_a_hidden_word_into_a_narrow_panel_and_enter_picks_it(qtbot, show):
    lexicon = shaped_lexicon("hubs", 260)
    panel = show(lexicon, (260, 400))
    hidden = np.flatnonzero(~panel.canvas.placement.named)[-1]
    retype(panel.search, lexicon.words[hidden].upper())
    assert panel.canvas.placement.named[hidden]
    assert panel.canvas.rect().contains(position_of(panel.canvas, lexicon.words[hidden]).toPoint())
    with qtbot.waitSignal(panel.word_clicked) as clicked:
        qtbot.keyClick(panel.search, Qt.Key_Return)
    assert clicked.args == [lexicon.words[hidden]]
    retype(panel.search, "zzz")
    assert "No word matches" in visible_text(panel)


def test_the_photos_words_light_up_even_where_rare_names_give_way(show):
    lexicon = shaped_lexicon("hubs", 260)
    panel = show(lexicon, (260, 400))
    hidden = np.flatnonzero(~panel.canvas.placement.named)[-1]
    word, canvas = lexicon.words[hidden], panel.canvas
    panel.set_lit([word, "not in the model"])
    name = canvas.placement.name_rect(hidden)
    name.translate(position_of(canvas, word) - QPointF(*canvas.placement.centres[hidden]))
    plate = np.array(Image.fromqpixmap(canvas.grab(name.toRect())).convert("RGB"))
    assert (plate == word_colour(word, lexicon).getRgb()[:3]).all(axis=2).mean() > 0.3


def test_it_saves_as_svg_with_real_text_and_as_png(show, tmp_path):
    panel = show(SMALL, (260, 300))
    for name in ("tree", "tree.png"):
        click(panel.save)
        answer_file_dialog(panel, tmp_path / name)
    texts = etree.parse(tmp_path / "tree.svg").iter("{http://www.w3.org/2000/svg}text")
    assert sorted(text.text for text in texts) == sorted(WORDS)
    with Image.open(tmp_path / "tree.png") as photo:
        colours = {colour for _, colour in photo.convert("RGB").getcolors(10**6)}
    assert {word_colour(word, SMALL).getRgb()[:3] for word in WORDS} <= colours


def test_a_failed_save_gets_a_message(show, tmp_path):
    (tmp_path / "file").touch()
    panel = show(SMALL)
    click(panel.save)
    answer_file_dialog(panel, tmp_path / "file" / "tree.svg")
    assert "Could not write" in showing(panel).text()


def test_a_renamed_word_gets_its_new_name(qtbot, show):
    panel = show(SMALL)
    panel.set_lexicon(replace(SMALL, words=("heaven", *WORDS[1:])))
    settle(qtbot)
    assert panel.canvas.drawing.names[0] == "heaven"


def test_empty_states_say_what_to_do(show):
    assert "Train a model" in visible_text(show(None))
    assert "Train from these" in visible_text(show(lexicon_of(["a"], [0], [], [], "suggested")))
