"""A brief view says just what a whole one does of a photo's words and regions."""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from patchword_core.errors import PatchwordError
from patchword_core.library import open_library
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.predictions import Prediction
from patchword_core.progress import Progress
from patchword_core.store.catalog import results
from patchword_core.store.stores import Stores
from support.vector_library import lexicon_of, library_of

WORDS = ["otter", "seal", "gull", "kelp", "rock", "wave", "tern"]
FILES = [f"{number:02}.png" for number in range(30)]


@pytest.fixture
def library(tmp_path):
    """Has lessons, a caption, an outline, an empty photo and one that is not annotated."""
    rng, lexicon = np.random.default_rng(0), lexicon_of(WORDS)
    times = {file: 1.5e9 + at // 5 * 1e6 + at * 600 for at, file in enumerate(FILES)}
    vectors = {file: rng.normal(size=6) for file in FILES}
    library = library_of(tmp_path / "photos", vectors, times=times)
    with Stores().catalog.writing() as db:
        number = results.add_lexicon(db, lexicon)
        for photo in library.photos().tolist()[:-1]:
            scores, chances = rng.uniform(0.02, 0.6, 7), rng.dirichlet(np.ones(7), 4)
            parts = np.log(scores / (1 - scores)), np.zeros(0), np.arange(64).reshape(8, 8) // 16
            made = Prediction(8, 8, scores, *parts, chances, chances.argmax(axis=1))
            packed = results.PackedPrediction.of(made)
            results.store(db, photo, number, packed, results.shortlist(scores, lexicon))
    (tmp_path / "photos/12.txt").write_text("Paris, KELP")
    library = open_library(Stores(), tmp_path / "photos")
    library.decide(FILES[:6], accept=["crab"])
    library.decide(FILES[4:9], accept=["otter"], reject=["seal"])
    library.mark_empty([FILES[10]])
    library.change_outlines({FILES[11]: [Outline("gull", Area.of(np.eye(8, dtype=bool)))]})
    return library


def said(view):
    fields = "file width captured site kind words rejected empty done names shares reviewed"
    return [getattr(view, name) for name in fields.split()]


@pytest.mark.parametrize("is_reworded", [False, True])
def test_brief_views_and_their_scores_equal_whole_ones(library, is_reworded):
    if is_reworded:
        library.reword(lambda words: (words.rename("tern", "gull"), words.remove("wave")))
    whole, brief = list(library.views()), list(library.brief_views(FILES, Progress()))
    assert list(map(said, brief)) == list(map(said, whole))
    assert sum(not view.scores for view in brief) > 20
    with_scores = library.brief_views(FILES, Progress(), with_distributions=True)
    assert [view.segments for view in with_scores] == [view.segments for view in whole]
    pairs = [(v, word) for v in whole for word in v.shares if word not in {w.word for w in v.words}]
    scores = library.scores([(view.file, word) for view, word in pairs])
    assert pairs and scores == [view.score(word) for view, word in pairs]


def change_something(library, rng):
    word, other = rng.sample([*WORDS, "crab", "OTTER", "Paris", "Bird|gull"], 2)
    files = rng.sample(FILES, rng.choice([1, 2, 6]))
    how, kind = rng.choice(["single", "all", "unseen"]), rng.choice(["subject", "event", "place"])

    def annotate_again():
        lexicon = replace(lexicon_of([*WORDS[:5], "Crab", "Tern"], 0.4), id="another")
        with Stores().catalog.writing() as db:
            number = results.add_lexicon(db, lexicon)
            for photo in rng.sample(library.photos().tolist()[:-1], 4):
                packed = results.load(db, photo)
                listed = results.shortlist(packed.unpack().scores, lexicon)
                results.store(db, photo, number, packed, listed)

    changes = [
        lambda: library.decide(files, accept=[word], how=how),
        lambda: library.decide(files, accept=[word], reject=[other]),
        lambda: library.decide(files, clear=[word]),
        lambda: library.mark_empty(files[:1]),
        lambda: library.reword(lambda words: words.rename(word, other)),
        lambda: library.reword(lambda words: words.remove(word)),
        lambda: library.reword(lambda words: words.suggest(word, False)),
        lambda: library.reword(lambda words: words.set_kind(word, kind)),
        lambda: setattr(library, "generosity", rng.choice([-1.0, 0.0, 0.5, 1.0])),
        annotate_again,
    ]
    # The word may have been renamed or removed.
    with suppress(PatchwordError):
        rng.choice(changes)()


@pytest.mark.parametrize("seed", range(3))
def test_they_stay_equal_through_any_changes(library, seed):
    rng = random.Random(seed)
    for _ in range(15):
        change_something(library, rng)
        whole, brief = list(library.views()), library.brief_views(FILES, Progress())
        for one, other in zip(brief, whole, strict=True):
            assert said(one) == said(other)
        pairs = [(v, w) for v in whole for w in v.shares if w not in {e.word for e in v.words}]
        scores = library.scores([(view.file, word) for view, word in pairs])
        assert scores == [view.score(word) for view, word in pairs]
