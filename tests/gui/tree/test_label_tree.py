from dataclasses import replace

import numpy as np
import pytest
from lxml import etree
from PIL import Image
from PySide6.QtCore import QPoint, Qt

from patchword.gui.theme import word_colour
from patchword.gui.tree.drawing import Drawing
from patchword.gui.tree.meaning import meaning
from patchword.gui.tree.panel import TreePanel
from patchword_core.library.pair_counts import PairCounts
from support.dialogs import answer_file_dialog, click, retype, showing, visible_text
from support.lexicons import SHAPES, lexicon_of, shaped_lexicon

WORDS = ["sky", "water", "<b>x</b>", "R&D", "Animals|tiger"]
SMALL = lexicon_of(WORDS, [90, 60, 9, 5, 20], [(0, 1), (0, 2), (1, 3), (1, 4)], [9, 2, 1, 4])


@pytest.fixture
def show(qtbot, user, scenes):
    def show(lexicon):
        user.session.model.lexicon = lexicon
        panel = TreePanel(user.session)
        qtbot.addWidget(panel)
        panel.resize(900, 600)
        panel.show()
        user.settle()
        return panel

    user.drop(scenes)
    return show


def traced(drawing):
    """Points along each link as it is painted, less its very ends: (links, points, 2)."""
    shares = np.linspace(0.01, 0.99, 12)
    points = [[path.pointAtPercent(share).toTuple() for share in shares] for path in drawing.paths]
    return np.reshape(points, (-1, len(shares), 2))


def crossings(lines):
    """How many pieces of the lines cross another."""
    points = lines @ [1, 1j]
    starts, steps = points[:, :-1].ravel(), np.diff(points).ravel()
    first, last = (
        (steps.conj()[:, None] * (ends - starts[:, None])).imag for ends in (starts, starts + steps)
    )
    straddles = first * last < -1e-6
    return int((straddles & straddles.T).sum())


def test_a_crossing_would_be_noticed():
    assert crossings(np.array([[(0, 0), (2, 2)], [(0, 2), (2, 0)]])) == 2


@pytest.mark.parametrize("size", [1, 20, 120])
@pytest.mark.parametrize("shape", SHAPES)
def test_no_link_crosses_a_link_or_a_name_and_no_names_overlap(qapp, shape, size):
    drawing = Drawing(shaped_lexicon(shape, size), qapp.font())
    low, high, lines = drawing.boxes[:, :2], drawing.boxes[:, 2:], traced(drawing)
    apart = ((low[:, None] >= high) | (high[:, None] <= low)).any(axis=2)
    assert (apart | np.eye(size, dtype=bool)).all()
    points = lines.reshape(-1, 1, 2)
    assert not ((low < points) & (points < high)).all(axis=2).any()
    assert crossings(lines) == 0
    assert len(lines) == min(size - 1, len(drawing.lexicon.edges))


def test_links_and_words_are_put_in_plain_words(qapp):
    drawing = Drawing(SMALL, qapp.font())
    assert list(np.argsort(drawing.widths)) == list(np.argsort(SMALL.strengths))
    counts = PairCounts(*map(np.array, ([80, 45, 9, 0, 20], [40, 3, 0, 0], [1, 0, 0, -1])))
    assert meaning(drawing, counts, (0, 1)) == (
        "“water” and “sky” go together",
        "Of 45 photos with “water”, 40 also have “sky”, which is on 80 in all.",
        "water sky",
    )
    assert meaning(drawing, counts, (1, 4)) == (
        "“tiger” and “water” are seldom together",
        "No photo has both. “tiger” is on 20, and “water” on 45.",
        "Animals|tiger OR water",
    )
    assert "weakly" in meaning(drawing, counts, (0, 2))[0]
    assert "No photo here has “R&D”" in meaning(drawing, counts, (1, 3))[1]
    assert meaning(drawing, counts, (1,))[1].endswith("Goes with “sky”. Seldom with “tiger”.")


def test_clicks_choose_words_and_links_after_zooming_but_a_drag_does_not(qtbot, user, show):
    canvas = show(SMALL).canvas
    canvas.zoom_by(0.8)
    view, drawing = canvas.viewport(), canvas.drawing
    for word in range(len(WORDS)):
        user.click(view, canvas.mapFromScene(drawing.box(word).center()))
        assert canvas.chosen == (word,)
    for link, path in zip(drawing.links.tolist(), drawing.paths, strict=True):
        user.click(view, canvas.mapFromScene(path.pointAtPercent(0.7)))
        assert canvas.chosen == tuple(link)
    name = canvas.mapFromScene(drawing.box(0).center())
    qtbot.mousePress(view, Qt.LeftButton, pos=name + QPoint(40, 30))
    qtbot.mouseRelease(view, Qt.LeftButton, pos=name)
    assert canvas.chosen == tuple(link)


def test_a_dense_graph_is_thinned_and_says_so(show):
    assert "the strongest 29 of 435 links" in visible_text(show(shaped_lexicon("dense", 30)))


def test_typing_brings_a_word_into_view(user, show):
    lexicon = shaped_lexicon("hubs", 260)
    panel = show(lexicon)
    canvas, word = panel.canvas, int(panel.canvas.drawing.boxes[:, 1].argmax())
    retype(panel.search, lexicon.words[word].upper())
    assert panel.title.text() == lexicon.words[word]
    assert canvas.rect().contains(canvas.mapFromScene(canvas.drawing.box(word).center()))
    retype(panel.search, "zzz")
    assert "No word matches" in visible_text(panel)


def test_it_saves_as_svg_with_real_text_and_as_png(show, tmp_path):
    panel = show(SMALL)
    for name in ("tree", "tree.png"):
        click(panel.save)
        answer_file_dialog(panel, tmp_path / name)
    texts = etree.parse(tmp_path / "tree.svg").iter("{http://www.w3.org/2000/svg}text")
    assert sorted(text.text for text in texts) == sorted([*WORDS[:-1], "tiger"])
    with Image.open(tmp_path / "tree.png") as photo:
        colours = {colour for _, colour in photo.convert("RGB").getcolors(10**6)}
    assert {word_colour(word).getRgb()[:3] for word in WORDS} <= colours

    click(panel.save)
    answer_file_dialog(panel, tmp_path / "tree.png" / "tree.svg")
    assert "Could not write" in showing(panel).text()


def test_it_follows_the_model(user, show):
    panel = show(None)
    assert "once a model is trained" in visible_text(panel)
    for lexicon in (SMALL, replace(SMALL, words=("heaven", *WORDS[1:]))):
        user.session.model.lexicon = lexicon
        user.session.folder.refresh()
        user.settle()
        assert panel.canvas.drawing.names[0] == lexicon.words[0]


def test_a_links_photos_are_shown_beside_the_tree_and_on_request_in_the_library(reviewer):
    reviewer.press("L")
    panel, library = reviewer.workspace.tree, reviewer.session.folder.library
    drawing = panel.canvas.drawing
    link = int(library.pair_counts(drawing.lexicon.words, drawing.links).both.argmax())
    on_link = panel.canvas.mapFromScene(drawing.paths[link].pointAtPercent(0.7))
    reviewer.click(panel.canvas.viewport(), on_link)
    files = library.search(" ".join(drawing.lexicon.words[w] for w in drawing.links[link])).files
    assert reviewer.workspace.page == "tree" and list(panel.photos.files) == files
    assert f", {len(files)} also have" in panel.sentence.text()
    reviewer.click(panel.show_all)
    assert (reviewer.workspace.page, reviewer.session.listing.files) == ("grid", files)
