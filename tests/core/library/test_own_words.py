"""The user's own words: their former names, their examples, and general words beside them."""

from dataclasses import replace

import numpy as np
import pytest

from patchword_core.store.catalog import results
from support.vector_library import lexicon_of, library_of, store_scores

FILES = [f"{letter}.png" for letter in "abcdefg"]


@pytest.fixture
def farm(tmp_path):
    vectors = dict(zip(FILES, np.random.default_rng(0).normal(size=(7, 16)), strict=True))
    return library_of(tmp_path / "farm", vectors, {"Animals|Cows": [0.9, *[0.01] * 6]})


@pytest.mark.parametrize(
    ("query", "letters"),
    [
        ("livestock", "ab"),
        ("cows", "ab"),
        ("Animals|Cows", "ab"),
        ("old Ox", "ab"),
        ("Tiere", "ab"),
        ("-cows", "cdefg"),
        ('fox OR "tiere|old ox"', "abc"),
        ("animals", "c"),
    ],
)
def test_a_merged_word_is_found_by_its_former_names(farm, query, letters):
    farm.decide(["b.png"], accept=["Tiere|Old ox"])
    farm.decide(["c.png"], accept=["Animals|Fox"])
    farm.reword(lambda words: [words.rename(old, "Livestock") for old in ("Cows", "Old ox")])
    found = farm.search(query)
    assert ("".join(sorted(file[0] for file in found.files)), found.unknown) == (letters, ())


def test_a_name_that_has_passed_to_another_word_finds_only_that(farm):
    farm.decide(["b.png"], accept=["ox"])
    farm.decide(["c.png"], accept=["bull"])
    farm.reword(lambda words: [words.rename("ox", "steer"), words.rename("bull", "ox")])
    assert farm.search("ox").files == farm.search("bull").files == ["c.png"]


def test_a_word_says_that_it_has_too_few_examples_until_it_has_enough(farm):
    farm.decide(FILES[:4], accept=["heron", "mine"])
    farm.reword(lambda words: words.suggest("mine", False))
    assert "4 of the 5" in farm.candidates("heron", 3).outlook
    assert farm.shortage("mine") == farm.shortage("Animals|Cows") == ""
    farm.decide(FILES[4:5], accept=["heron"])
    assert farm.shortage("heron") == ""


def test_a_trained_model_speaks_for_its_word_in_any_spelling(farm):
    general = replace(lexicon_of(["cow", "barn"], trained_on=0), id="general", kind="suggested")
    photo = farm.recognise()[1]
    with farm.stores.catalog.writing() as db:
        store_scores(db, photo, results.add_lexicon(db, general), general, [0.9, 0.9])
    assert [word.word for word in farm.photo("b.png").words] == ["barn"]
    assert farm.shortage("barn") == ""
