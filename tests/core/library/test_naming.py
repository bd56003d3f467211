"""Renamed words mean the same in the library, search and training."""

from dataclasses import dataclass, field, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from patchword_core.folder.collections import remember_word_choices
from patchword_core.library import open_library
from patchword_core.store.catalog.decisions import decisions_of
from patchword_core.store.stores import Stores
from patchword_core.training.targets import Wording
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.workflows.annotate import annotate_folder
from support.cli import run
from support.examples import examples_in
from support.intake import words, write, xmp
from support.made_up import ColourModel, words_of


@dataclass(frozen=True)
class RenamedModel(ColourModel):
    renamed: dict = field(default_factory=dict)

    @property
    def lexicon(self):
        plain = super().lexicon
        words = tuple(self.renamed.get(word, word) for word in plain.words)
        return replace(plain, id="renamed", words=words, renamed=self.renamed)


def rename(folder, **renamed):
    remember_word_choices(Stores(), folder, WordChoices(renamed=renamed))


def trained_words(folder, file, **renamed):
    return Wording(WordChoices(renamed=renamed)).settled(examples_in(folder)[file])


@pytest.mark.parametrize("where", ["in the model", "in the model and the folder", "in the folder"])
def test_a_caption_goes_by_its_new_name_and_is_rejected_by_it(folder, where):
    (folder / "swim.txt").write_text("otter, water")
    model = RenamedModel(renamed={"water": "sea"}) if "model" in where else ColourModel()
    list(annotate_folder(Stores(), folder, model))
    if "folder" in where:
        rename(folder, water="sea")
    library = open_library(Stores(), folder)
    assert words_of(library.photo("swim.jpg")) == ["otter", "sea"]
    assert "swim.jpg" in library.search("sea").files
    assert "water" not in library.vocabulary()

    change = library.decide(["swim.jpg"], reject=["sea"])
    view = library.photo("swim.jpg")
    assert (words_of(view), view.rejected) == (["otter"], ("sea",))
    assert library.summaries(["swim.jpg"]) == [view.words]
    assert trained_words(folder, "swim.jpg", water="sea") == {"otter": True, "sea": False}
    assert trained_words(folder, "swim.jpg")["water"] is False
    library.undo(change)
    assert words_of(library.photo("swim.jpg"), "accepted") == ["otter", "sea"]


def test_a_name_that_passed_to_another_word_is_not_renamed_again(library, folder):
    library.decide(["white.png"], accept=["boat"])
    chain = {"ship": "boat", "boat": "dinghy"}
    rename(folder, **chain)
    library.decide(["both.png"], accept=["boat"])
    library.rename_segment(library.photo("swim.jpg"), 0, "boat")
    assert sorted(library.search("boat").files) == ["both.png", "swim.jpg"]
    assert library.search("dinghy").files == ["white.png"]
    assert library.photo("swim.jpg").segments[0].word == "boat"
    assert trained_words(folder, "both.png", **chain) == {"boat": True}
    assert trained_words(folder, "white.png", **chain) == {"dinghy": True}


def test_merged_words_are_suggested_and_counted_once(library, folder):
    rename(folder, otter="mammal", seal="mammal")
    view = library.photo("both.png")
    assert words_of(view).count("mammal") == 1
    assert view.share("mammal") == 1
    assert view.distribution(0)[0].score == pytest.approx(view.heat_map("mammal")[0, 0])
    assert {count.word: count.photos for count in library.word_counts()}["mammal"] == 4
    rename(folder)
    assert {"otter", "seal"} <= set(words_of(library.photo("both.png")))


def test_an_earlier_rejection_of_one_merged_word_spares_the_other(library, folder):
    (folder / "both.txt").write_text("cattle, grass")
    library.read_captions()
    library.decide(["both.png"], reject=["cow"])
    rename(folder, cow="cattle")
    assert "cattle" in words_of(library.photo("both.png"), "accepted")
    assert trained_words(folder, "both.png", cow="cattle")["cattle"]


def test_merging_into_a_word_that_was_rejected_keeps_the_keyword(folder):
    write(folder / "swim.jpg.xmp", xmp(["bike"]))
    write(folder / "both.png.xmp", xmp(["bicycle"]))
    run("review", folder, "swim.jpg", "--reject", "bicycle")
    run("words", folder, "--rename", "bike", "bicycle")
    run("write-keywords", folder, "--sync")
    assert words(folder)["swim.jpg"] == ["bicycle"]
    assert "swim.jpg" in run("search", folder, "bicycle").out
    run("review", folder, "swim.jpg", "--reject", "bicycle")
    assert "swim.jpg" not in run("search", folder, "bicycle").out


WORDS = st.sampled_from(["ship", "boat", "Boat", "dinghy", "raft"])


@given(st.dictionaries(WORDS, WORDS), WORDS)
def test_every_word_that_a_typed_name_finds_has_one_name(renamed, typed):
    renames = Renames(renamed)
    names = {renames.name(word).lower() for word in renames.words(typed)}
    assert names == {renames.name(renames.word(typed)).lower()}
    assert typed.lower() in {word.lower() for word in renames.words(renames.name(typed))}


def test_a_region_stands_only_while_its_word_does(library, folder):
    library.rename_segment(library.photo("both.png"), 0, "kelp")
    library.decide(["both.png"], clear=["kelp"])
    view = library.photo("both.png")
    assert (view.segments[0].word, view.renamed) == ("otter", frozenset())
    library.decide(["both.png"], accept=["kelp"])
    assert library.photo("both.png").segments[0].word == "kelp"


@pytest.mark.parametrize("query", ["Animals|Birds", "birds|tern", "Animals", "tern"])
def test_any_branch_finds_a_nested_word(library, query):
    library.decide(["both.png"], accept=["Animals|Birds|Tern"])
    library.decide(["swim.jpg"], accept=["Animals|Birdsong"], clear=["tern"])
    found = library.search(query).files
    assert "both.png" in found
    assert ("swim.jpg" in found) == (query == "Animals")


def test_words_are_rows_with_parents(library):
    library.decide(["both.png", "swim.jpg"], accept=["Animals|Birds|Tern"])
    query = "SELECT a.spelling, b.spelling FROM words a LEFT JOIN words b ON b.id = a.parent"
    with library.stores.catalog.reading() as db:
        assert dict(db.execute(query)) == {
            "Animals": None,
            "Animals|Birds": "Animals",
            "Animals|Birds|Tern": "Animals|Birds",
        }


def test_a_word_that_was_taken_back_can_be_spelled_afresh(library):
    library.undo(library.decide(["both.png"], accept=["paris"]))
    library.decide(["both.png"], accept=["Paris"])
    library.decide(["swim.jpg"], accept=["PARIS"])
    assert words_of(library.photo("swim.jpg"), "accepted") == ["Paris"]


def test_a_decision_records_when_and_how_and_undo_brings_both_back(library, monkeypatch):
    def recorded():
        with library.stores.catalog.reading() as db:
            found = decisions_of(db, range(1, 6)).values()
        return sorted((round(one.made), one.how) for photo in found for one in photo.values())

    monkeypatch.setattr("time.time", lambda: 100.0)
    library.decide(["both.png"], accept=["kelp"])
    library.decide(["white.png"], accept=["polar bear"], how="all")
    monkeypatch.setattr("time.time", lambda: 200.0)
    change = library.decide(["both.png", "swim.jpg"], reject=["kelp"])
    assert recorded() == [(100, "all"), (200, "bulk"), (200, "bulk")]
    library.undo(change)
    assert recorded() == [(100, "all"), (100, "single")]


def test_a_sync_leaves_the_keywords_that_only_a_model_has_renamed(folder):
    write(folder / "swim.jpg.xmp", xmp(["water"]))
    list(annotate_folder(Stores(), folder, RenamedModel(renamed={"water": "sea"})))
    run("write-keywords", folder, "--sync")
    assert words(folder)["swim.jpg"] == ["water"]
    run("words", folder, "--rename", "sea", "sea")
    run("write-keywords", folder, "--sync")
    assert words(folder)["swim.jpg"] == ["sea"]
