"""What a model's file gives away, and figures that would flatter it."""

import shutil
import zipfile

import pytest
from PIL import Image

from patchword_core import load_model
from patchword_core.demo import write_scenes
from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.training import fitting
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.learn_regions import learn_regions
from patchword_core.workflows.train import save_training, train_model
from patchword_core.workflows.train_again import train_again
from support.cli import run

FLAGS = ("--features", "classic", "--rounds", 2, "--jobs", 1)


def respell(folder, word, spelling, times=-1):
    table = folder / "captions.csv"
    table.write_text(table.read_text().replace(word, spelling, times))


def header_of(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("model.json").decode()


@pytest.mark.parametrize("name", ["grass", "meadow"])
def test_a_merge_shows_no_false_gain(scenes, tmp_path, name):
    respell(scenes, "grass", "GRAS", 2)
    respell(scenes, "GRAS", "gras")
    run("train", scenes, "-o", path := tmp_path / "m.patchword", *FLAGS)
    earlier = {word.word: word for word in load_model(path).quality.words}
    for word in {"gras", "grass"} - {name}:
        assert run("words", scenes, "--rename", word, name).code == 0
    again = train_again(Stores(), path, scenes, workers=1)
    (before,) = (word for word in again.before.words if word.word == name)
    assert before.recall > earlier["grass"].recall - 0.1
    assert before.average_precision > earlier["grass"].average_precision - 0.1


def test_a_model_holds_only_the_spellings_that_it_needs_and_names_them(scenes, tmp_path):
    respell(scenes, "sky", "sky; Ann Rare", 1)
    respell(scenes, "grass", "grass; Bo Removed; Cy Never; Di Synced")
    for change in (
        ("--rename", "Ann Rare", "visitor"),
        ("--rename", "Bo Removed", "water"),
        ("--rename", "Cy Never", "friend"),
        ("--never-suggest", "friend"),
        ("--rename", "Di Synced", "farmer"),
        ("--rename", "cloud", "vapour"),
    ):
        assert run("words", scenes, *change).code == 0
    respell(scenes, "; Bo Removed", "")
    respell(scenes, "Di Synced", "farmer")
    result = run("train", scenes, "-o", path := tmp_path / "m.patchword", *FLAGS)
    header = header_of(path)
    for private in ("Ann", "visitor", "Bo ", "Cy ", "friend", "Di ", "scene-", tmp_path.name):
        assert private not in header
    assert {"farmer", "vapour"} < set(load_model(path).words)
    assert '"cloud"' in header and "other folders: cloud." in result.err


def test_a_left_out_word_is_not_in_the_model_and_stays_out_of_its_successor(scenes, tmp_path):
    training = train_model(
        Stores(), [scenes], TrainOptions("classic", rounds=2), choices=WordChoices(("cloud",))
    )
    save_training(Stores(), training, path := tmp_path / "m.patchword")
    assert "cloud" not in header_of(path)
    assert "cloud" not in header_of(train_again(Stores(), path, scenes, workers=1).path)


def test_outlines_bring_no_never_suggested_word_into_a_model(scenes, model_path):
    run("annotate", scenes, "-m", model_path, "--jobs", 1)
    library = open_library(Stores(), scenes)
    for file, word in zip(library.files, ("Cy Never", "otter"), strict=False):
        library.rename_segment(library.photo(file), 0, word)
    library.reword(lambda words: words.suggest("Cy Never", False))
    words = learn_regions(library, load_model(model_path), workers=1).words
    assert "otter" in words and "Cy Never" not in words


def test_evaluate_leaves_out_training_photos_and_their_copies(scenes, model_path, tmp_path):
    refused = run("evaluate", scenes, "-m", model_path, "--jobs", 1)
    assert refused.code == 1 and "cannot test it" in refused.err
    write_scenes(new := tmp_path / "new", range(700, 706), captions=True, size=(128, 96))
    arguments = ("evaluate", new, "-m", model_path, "--json", "--jobs", 1)
    alone = run(*arguments).records
    shutil.copy(scenes / "scene-0000.jpg", new / "same.jpg")
    Image.open(scenes / "scene-0001.jpg").save(new / "saved-again.png")
    with (new / "captions.csv").open("a") as table:
        table.write("same.jpg,sky\nsaved-again.png,sky\n")
    mixed = run(*arguments)
    assert mixed.records[0]["photos"] == 6 and "Left out: 2 photos" in mixed.err
    assert mixed.records[0]["f1"] == alone[0]["f1"]


def test_evaluate_follows_the_folders_merges(studio, model_path, tmp_path):
    folder = shutil.copytree(studio / "test", tmp_path / "test")
    arguments = ("evaluate", folder, "-m", model_path, "--json", "--jobs", 1)
    plain = run(*arguments).records
    respell(folder, "grass", "gras", 2)
    run("words", folder, "--rename", "gras", "grass")
    assert run(*arguments).records == plain


def test_only_a_sample_of_a_bulk_acceptance_is_learned_from(scenes, tmp_path, monkeypatch):
    monkeypatch.setattr("patchword_core.learning.holdout.ENOUGH_EXAMPLES", 4, raising=False)
    write_scenes(scenes / "more", range(500, 520), captions=False, size=(64, 48))
    library = open_library(Stores(), scenes)
    more = [file for file in library.files if file.startswith("more/")]
    library.decide(more[:16], accept=["kelp"])
    library.decide(more[16:18], reject=["kelp"])
    for file in more[18:]:
        library.decide([file], accept=["kelp"])
    result = run("train", scenes, "-o", tmp_path / "m", *FLAGS)
    assert "from 58 photos" in result.out and "Passed over 12 photos" in result.err


def test_the_sample_of_a_bulk_rejection_weighs_as_much_as_all_of_it(scenes, tmp_path, monkeypatch):
    monkeypatch.setattr("patchword_core.learning.holdout.ENOUGH_EXAMPLES", 4)
    write_scenes(scenes / "more", range(500, 520), captions=False, size=(64, 48))
    library = open_library(Stores(), scenes)
    more = [file for file in library.files if file.startswith("more/")]
    library.decide_page("kelp", more[:4], more[4:])
    weights, fit_words = [], fitting.fit_words

    def noting(crf, scaling, examples, progress):
        weights.extend(examples.holdout.weights)
        return fit_words(crf, scaling, examples, progress)

    monkeypatch.setattr(fitting, "fit_words", noting)
    assert run("train", scenes, "-o", tmp_path / "m", *FLAGS, "--group-by", "none").code == 0
    assert [weight for weight in weights if weight > 1] == [4] * 4


def test_few_captions_with_a_learned_word_are_not_taken_for_bulk_decisions(tmp_path):
    write_scenes(tmp_path / "few", range(8), captions=False, size=(64, 48))
    for number, photo in enumerate(sorted((tmp_path / "few").iterdir())):
        word = ["cow", "sheep"][number % 2] if number < 4 else f"rare {number}"
        photo.with_suffix(".txt").write_text(f"{word};")
    result = run("train", tmp_path / "few", "-o", tmp_path / "m", *FLAGS, "--min-count", 2)
    assert result.code == 0 and "many at a time" not in result.out + result.err
