import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from patchword_core.library import Library, quote
from patchword_core.library.search.query import parse
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import word_key
from support.made_up import WORD_COLOURS, words_of


@pytest.mark.parametrize(
    ("query", "files"),
    [
        ("otter", ["north/0001.png", "both.png", "swim.jpg"]),
        ("OTTER -water", ["north/0001.png"]),
        ("otter, seal", ["both.png"]),
        ("polar  bear", ["white.png"]),
        ("“polar bear” tern", ["white.png"]),
        ('"polar bear', ["white.png"]),
        ("-polar bear -otter", ["south/0001.png"]),
        ("birds|tern -", ["white.png"]),
        ("'; DROP TABLE files; --", []),
    ],
)
def test_queries(library, query, files):
    found = library.search(query).files
    assert (found[:1], sorted(found)) == (files[:1], sorted(files))


def test_decisions_rank_first_and_rejections_drop_out(library):
    library.decide(["white.png"], accept=["otter"])
    library.decide(["north/0001.png"], reject=["otter"])
    found = library.search("otter").files
    assert (found[0], sorted(found[1:])) == ("white.png", ["both.png", "swim.jpg"])
    assert sorted(library.suggestions("otter")) == ["both.png", "swim.jpg"]
    assert library.search('"otter" "seal"').files == ["both.png"]


def test_unknown_terms_are_named_or_become_a_phrase(library):
    assert library.search("otter at dusk").unknown == ("at dusk",)
    assert library.search("seal -dusk").files == library.search("seal").files
    matches = {"otter at dusk": {"white.png": 0.2, "swim.jpg": 0.9, "both.png": 0.5, "gone": 1}}
    found = library.search("otter at dusk -seal", phrases=matches.__getitem__)
    assert (found.files, found.unknown) == (["swim.jpg", "white.png"], ())


def test_least_sure_puts_the_doubtful_first_and_drops_the_reviewed(library):
    order = library.search("", "least-sure").files
    assert order.index("white.png") < order.index("north/0001.png")
    library.decide(["north/0001.png"], accept=["otter"])
    for show in ("unreviewed", "least-sure"):
        assert set(library.search("", show).files) == set(order) - {"north/0001.png"}


def test_generosity_is_remembered_and_reaches_subfolders(library, folder):
    library.generosity = 1.0
    assert words_of(Library(Stores(), folder / "north").photo("0001.png")) == ["otter", "water"]
    assert len(library.search("water").files) == 5
    library.generosity = -1.0
    assert library.search("water").files == ["swim.jpg"]


def test_the_index_agrees_with_the_views_through_random_review(library):
    rng, changes = random.Random(0), []
    for _ in range(60):
        verdict = rng.choice(["accept", "reject", "clear"])
        changes.append(
            library.decide(
                rng.sample(library.files, 2), **{verdict: [rng.choice([*WORD_COLOURS, "kelp"])]}
            )
        )
        if rng.random() < 0.3:
            library.undo(changes.pop())
        library.generosity = rng.choice([-1.0, 0.0, 1.0])
        views = list(library.views())
        assert library.summaries(library.files) == [view.words for view in views]
        counts = Counter(word for view in views for word in words_of(view))
        assert {count.word: count.photos for count in library.word_counts()} == counts
        assert set(library.search("", "unreviewed").files) == {
            v.file for v in views if not v.reviewed
        }


@given(st.text(min_size=1).filter(word_key))
def test_any_word_can_be_quoted(word):
    (term,) = parse(quote(word), {word_key(word)})
    assert (word_key(term.text), term.excluded) == (word_key(word), False)
