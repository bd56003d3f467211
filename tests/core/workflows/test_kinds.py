"""Events and places, from training to the library, and the user's choice of a kind."""

import gc
import os
import shutil

import numpy as np

from patchword_core.library import open_library
from patchword_core.model.model import load_model
from patchword_core.places import Places
from patchword_core.store.stores import Stores
from support.cli import run
from support.outings import write_outings
from support.vector_library import library_of

QUICK = "--features", "classic", "--rounds", "2", "--jobs", "1"


def kinds(folder, *options):
    result = run("words", folder, *options, "--json")
    assert result.code == 0, result.err
    return {one["word"]: one["kind"] for one in result.records if one["kind"] != "subject"}


def test_training_learns_subjects_and_the_library_offers_the_rest(tmp_path):
    folder, model = tmp_path / "archive", tmp_path / "model.patchword"
    easter, _, later = write_outings(folder)
    run("words", folder, "--kind", "York", "other")
    said = run("train", folder, "-o", model, *QUICK).out
    assert "Events: Easter 2019, Fete 2020.\nPlaces: Ely.\nNot suggested: York." in said
    assert all(word.islower() for word in load_model(model).words)
    library = open_library(Stores(), folder)
    assert library.suggestions("Easter 2019").files == easter[1::2]
    assert not library.suggestions("York")
    first = library.offer("Ely")
    assert (first.files, first.more) == (easter[1::2], 1) and "2019-04-21" in first.reason
    library.decide(first.files, ["Ely"])
    library.decide(later[:1], reject=["Ely"])
    assert library.offer("Ely").files == later[1:]
    assert [(one.word, one.reason) for one in library.photo(later[1]).words] == [
        ("Ely", "same place")
    ]


def test_a_chosen_kind_reaches_the_other_training_folders(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    write_outings(first)
    shutil.copytree(first, second)
    run("words", first, "--kind", "sky", "other")
    run("train", first, second, "-o", tmp_path / "model.patchword", *QUICK)
    assert kinds(second)["sky"] == "other"
    run("words", first, "--kind", "sky", "subject")
    assert "sky" not in open_library(Stores(), first).word_choices().judged


def test_kinds_survive_a_join_a_move_and_the_loss_of_the_catalog(tmp_path):
    write_outings(inner := tmp_path / "all" / "archive")
    run("words", inner, "--kind", "York", "other")
    run("train", inner, "-o", tmp_path / "model.patchword", *QUICK)
    expected = {"Easter 2019": "event", "Fete 2020": "event", "Ely": "place", "York": "other"}
    assert kinds(inner.parent) == expected
    assert kinds(moved := inner.parent.rename(tmp_path / "moved")) == expected
    run("catalog")
    gc.collect()
    os.truncate(Places.of_user().data / "catalog.sqlite", 0)
    run("catalog", "--restore")
    assert kinds(moved) == expected


def test_a_folder_of_events_alone_needs_no_model(tmp_path):
    easter = write_outings(folder := tmp_path / "archive", subjects=False)[0]
    library = open_library(Stores(), folder)
    renaming = library.reword(lambda words: words.rename("Easter 2019", "Ostern 2019"))
    for word in ("Ely", "York"):
        library.reword(lambda words, word=word: words.set_kind(word, "place"))
    failed = run("train", folder, "-o", tmp_path / "model.patchword", *QUICK)
    assert failed.code == 1 and "no model to train" in failed.err
    library.undo(renaming)
    assert library.word_choices().judged["Easter 2019"] == "event"
    assert library.suggestions("Easter 2019").files == easter[1::2]


def test_a_lesson_spreads_only_a_subject_and_a_change_of_kind_shows_at_once(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(40, 16))
    vectors[:10, 0] += 9
    files = [f"{number:02}.png" for number in range(40)]
    times = dict.fromkeys([*files[:6], files[20]], 1e9)
    library = library_of(tmp_path, dict(zip(files, vectors, strict=True)), times=times)
    library.decide(files[:6], ["fair", "Fair 2001"])
    assert set(library.suggestions("fair")) == set(files[6:10])
    assert list(library.suggestions("Fair 2001")) == [files[20]]
    change = library.reword(lambda words: words.set_kind("fair", "event"))
    library.reword(lambda words: words.set_kind("Fair 2001", "subject"))
    assert list(library.suggestions("fair")) == [files[20]]
    library.undo(change)
    for word in ("fair", "Fair 2001"):
        assert set(library.suggestions(word)) == set(files[6:10])


def test_a_new_word_for_a_whole_outing_is_an_event_before_any_training(tmp_path):
    rng = np.random.default_rng(0)
    things = [0, 1, 2] * 5 + [3] * 15 + [*range(12)] * 3
    vectors = rng.normal(size=(12, 64))[things] + rng.normal(0, 0.3, (len(things), 64))
    files = [f"{number:02}.png" for number in range(len(things))]
    times = dict.fromkeys(files[:15], 1e9) | dict.fromkeys(files[15:30], 1.1e9)
    library = library_of(tmp_path, dict(zip(files, vectors, strict=True)), times=times)
    library.decide(files[:14], ["wedding"])
    library.decide(files[15:30], ["heron"])
    assert list(library.suggestions("wedding")) == [files[14]]
    assert set(library.suggestions("heron")) == set(files[33::12])


def test_evaluating_scores_only_subjects(studio, model_path, tmp_path):
    folder = shutil.copytree(studio / "test", tmp_path / "test")
    before = run("evaluate", folder, "--model", model_path, "--json").records[0]
    run("words", folder, "--kind", "sky", "other")
    after = run("evaluate", folder, "--model", model_path, "--json").records[0]
    for figures, is_scored in ((before, True), (after, False)):
        assert (
            any(one["word"] == "sky" and one["examples"] for one in figures["words"]) == is_scored
        )
    assert after["precision"] > 0.9 and after["n_plus"] == before["n_plus"] - 1


def test_a_kind_hides_a_models_word_and_goes_to_later_words_below(library, folder):
    assert "is not one of" in run("words", folder, "--kind", "otter", "animal").err
    run("words", folder, "--kind", "otter", "other", "--kind", "Birds", "place")
    assert not library.suggestions("otter")
    run("words", folder, "--rename", "Birds", "Sites")
    run("review", folder, "both.png", "--accept", "Sites|Reef")
    assert kinds(folder) == {"Sites|Reef": "place", "Sites|Tern": "place"}


def test_kinds_travel_in_a_work_file(library, folder, tmp_path, monkeypatch):
    run("review", folder, "both.png", "--accept", "Trips|Reef", "--accept", "mine")
    chosen = kinds(folder, "--kind", "Trips", "event", "--kind", "mine", "other")
    run("save-work", folder, "-o", file := tmp_path / "reef.patchwork")
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "theirs"))
    run("review", folder, "swim.jpg", "--accept", "mine", "--accept", "Trips|Bay")
    run("words", folder, "--kind", "mine", "place")
    loaded = run("load-work", folder, file)
    assert "Its kind is “place” here" in loaded.out + loaded.err
    assert kinds(folder) == chosen | {"mine": "place", "Trips|Bay": "event"}
