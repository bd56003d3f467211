import random
from collections import Counter

import numpy as np
import pytest

from patchword_core.errors import PatchwordError
from patchword_core.library import Scope, open_library
from patchword_core.library.index import rows as index_rows
from patchword_core.store.stores import Stores
from support.made_up import words_of
from support.vector_library import library_of

KINDS, EACH = ("otter", "seal", "tern", "rock", "kelp", "boat"), 12


def of(kind, start=0, end=EACH):
    return [f"{kind}/{number:02}.png" for number in range(start, end)]


@pytest.fixture
def coast(tmp_path):
    """Six kinds of photo. The model takes seals for otters, and overlooks the terns."""
    rng = np.random.default_rng(0)
    centres = dict(zip(KINDS, rng.normal(size=(len(KINDS), 64)), strict=True))
    vectors = {f: centres[kind] + 0.6 * rng.normal(size=64) for kind in KINDS for f in of(kind)}
    scores = {
        "otter": np.repeat([0.7, 0.6, 0.01, 0.01, 0.01, 0.01], EACH),
        "tern": np.repeat([0.01, 0.01, 0.1, 0.01, 0.01, 0.01], EACH),
    }
    return library_of(tmp_path / "coast", vectors, scores)


def suggested(library, word):
    return sorted(library.suggestions(word))


def everything(library):
    return [(view.words, view.scores) for view in library.views()]


def test_rejections_take_a_word_from_look_alikes_only(coast):
    before = coast.photo("otter/00.png").scores["tern"]
    coast.decide(of("seal", 0, 3), reject=["otter"])
    assert suggested(coast, "otter") == of("otter")
    assert coast.search("otter").files[0].startswith("otter/")
    assert coast.photo("otter/00.png").scores["tern"] == before


def test_acceptances_bring_a_word_to_look_alikes_and_lower_nothing(coast):
    before = {view.file: view.scores["tern"] for view in coast.views(of("tern"))}
    coast.decide(of("tern", 0, 3), accept=["tern"])
    assert suggested(coast, "tern") == of("tern", 3)
    assert all(view.scores["tern"] > before[view.file] for view in coast.views(of("tern")))
    coast.decide(of("otter", 0, 3), accept=["otter"])
    assert set(of("seal")) < set(suggested(coast, "otter"))


def test_undo_takes_a_lesson_back_and_a_restart_keeps_it(coast):
    untaught = everything(coast)
    changes = [
        coast.decide(of("seal", 0, 4), reject=["otter"]),
        coast.decide(of("boat", 0, 5), accept=["boat"]),
    ]
    taught = everything(coast)
    assert taught != untaught
    assert everything(open_library(Stores(), coast.folder)) == taught
    for change in reversed(changes):
        coast.undo(change)
    assert everything(coast) == untaught
    assert suggested(coast, "boat") == []


def test_the_stored_predictions_are_not_rewritten(coast):
    coast.decide(of("seal", 0, 4), reject=["otter"])
    assert coast.photo("seal/09.png", taught=False).scores["otter"] == pytest.approx(0.6)
    assert coast.photo("seal/09.png").scores["otter"] < 0.3


def test_a_new_word_has_candidates_at_once_and_suggestions_from_five_photos(coast):
    assert coast.candidates("boat", 5).ranked == []
    coast.decide(of("boat", 0, 1), accept=["Boat"])
    ranked = coast.candidates("boat", 11).ranked
    assert sorted(file for file, _ in ranked) == of("boat", 1)
    assert [score for _, score in ranked] == sorted((s for _, s in ranked), reverse=True)
    assert coast.search("boat").files == of("boat", 0, 1)
    assert coast.photo("boat/05.png").threshold("boat") is None
    coast.decide(of("boat", 1, 6), accept=["boat"])
    assert suggested(coast, "boat") == of("boat", 6)
    within = coast.candidates("boat", 3, Scope("kelp")).ranked
    assert [file.partition("/")[0] for file, _ in within] == ["kelp"] * 3


def test_captions_are_examples_for_a_word_that_the_model_lacks(coast):
    (coast.folder / "captions.csv").write_text(
        "file,keywords\nkelp/00.png,weed\nrock/00.png,rock\n"
    )
    coast.read_captions()
    assert sorted(file for file, _ in coast.candidates("weed", 11).ranked) == of("kelp", 1)
    assert suggested(coast, "weed") == []


def test_candidates_for_a_model_word_need_no_decision(coast):
    assert sorted(file for file, _ in coast.candidates("tern", EACH).ranked) == of("tern")


def test_a_search_runs_dry(coast):
    coast.decide(of("boat", 0, 1), accept=["boat"])
    dry = []
    for _ in range(6):
        page = [file for file, _ in coast.candidates("boat", 10).ranked]
        right = [file for file in page if file.startswith("boat")]
        change = coast.decide_page("boat", right, sorted({*page} - {*right}))
        dry.append(coast.candidates("boat", 10).dry)
    assert dry == [False] * 5 + [True]
    assert coast.candidates("boat", 10).outlook.startswith("Running dry")
    coast.undo(change)
    assert [file for file, _ in coast.candidates("boat", 10).ranked] == page


def test_one_mistake_among_twenty_does_not_wreck_a_word(coast):
    coast.decide([*of("boat", 0, 6), "rock/00.png"], accept=["boat"])
    coast.decide([*of("kelp", 0, 6), *of("seal", 0, 6), "boat/06.png"], reject=["boat"])
    assert suggested(coast, "boat") == of("boat", 7)


def test_nothing_here_teaches_against_what_was_suggested(coast):
    coast.mark_empty(of("seal", 0, 3))
    assert suggested(coast, "otter") == of("otter")


def test_a_photo_that_is_done_gets_no_more_suggestions(coast):
    done = coast.decide(["tern/11.png"], how="all")
    coast.decide(of("tern", 0, 3), accept=["tern"])
    assert suggested(coast, "tern") == of("tern", 3, 11)
    assert coast.photo("tern/11.png").reviewed
    assert "tern/11.png" not in coast.search("", "unreviewed").files
    assert "tern/11.png" in dict(coast.candidates("tern", 9).ranked)
    coast.undo(done)
    assert words_of(coast.photo("tern/11.png")) == ["tern"]
    coast.decide(["tern/11.png"], accept=["tern"], how="all")
    coast.decide(["tern/11.png"], clear=["tern"])
    assert words_of(coast.photo("tern/11.png"), "suggested") == ["tern"]


@pytest.mark.parametrize("few", [0, 10, 5000])
def test_the_index_the_views_and_a_restart_agree_through_random_review(coast, monkeypatch, few):
    monkeypatch.setattr(index_rows, "_FEW_ROWS", few)
    rng = random.Random(0)
    for _ in range(25):
        files, word = rng.sample(of(rng.choice(KINDS)), 4), rng.choice(["otter", "tern", "new"])
        verdict = rng.choice(["accept", "accept", "reject", "clear"])
        coast.decide(files, how=rng.choice(["bulk", "bulk", "all"]), **{verdict: [word]})
        coast.generosity = rng.choice([-1.0, 0.0, 1.0])
        views = list(coast.views())
        assert coast.summaries(coast.files) == [view.words for view in views]
        counts = Counter(word for view in views for word in words_of(view))
        assert {count.word: count.photos for count in coast.word_counts()} == counts
    assert everything(open_library(Stores(), coast.folder)) == everything(coast)


def test_similar_photos(coast):
    ranked = coast.similar(["seal/00.png"], 11)
    assert sorted(file for file, _ in ranked) == of("seal", 1)
    both = coast.similar(["seal/00.png", "kelp/00.png"], 22)
    assert sorted(file for file, _ in both) == of("kelp", 1) + of("seal", 1)
    with pytest.raises(PatchwordError, match="no photo"):
        coast.similar(["gone.png"], 3)
