"""The commands that list, change and tidy a folder's words, and clear up after deleted photos."""

import shutil

from patchword_core.folder.collections import remember_model
from patchword_core.model.model import load_model
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.train_again import train_again
from support.cli import run
from support.intake import words, write
from support.made_up import paint_stripes


def listed(folder, *options):
    result = run("words", folder, *options, "--json")
    assert result.code == 0, result.err
    return {record["word"]: record["photos"] for record in result.records}


def test_words_are_listed_and_changed_all_at_once_or_not_at_all(library, folder):
    before = listed(folder)
    assert before["otter"] == 3
    failed = run("words", folder, "--rename", "otter", "Lutra", "--remove", "sael")
    assert failed.code == 1 and "Did you mean “seal”" in failed.err
    assert listed(folder) == before
    changes = "--rename", "otter", "seal", "--rename", "tern", "Birds|Sterna", "--remove", "water"
    assert listed(folder, *changes, "--rename", "polar bear", "Bears|polar bear") == {
        "Bears|polar bear": 1,
        "Birds|Sterna": 1,
        "seal": 4,
    }
    table = run("words", folder)
    assert "was otter" in table.out and "water" in table.err
    assert listed(folder, "--restore", "water", "--restore", "otter").keys() >= {"water", "otter"}


def test_review_finds_the_word_that_exists_and_names_a_near_match(library, folder):
    assert "Birds|Tern  accepted" in run("review", folder, "both.png", "--accept", "tern").out
    slip = run("review", folder, "both.png", "--accept", "oter")
    assert "“oter” is a new word. Did you mean “otter”" in slip.err
    assert "Did you mean “seal”" in run("review", folder, "both.png", "--reject", "seel").err
    run("review", folder, "swim.jpg", "--accept", "Boats|Tern")
    assert "could be" in run("review", folder, "white.png", "--accept", "tern").err
    assert run("review", folder, "white.png", "--accept", "tern", "--exact").code == 0
    assert "tern" in listed(folder)


def test_spaces_around_a_bar_make_no_other_word(library, folder):
    write(folder / "both.txt", "Birds | Tern; dusk")
    assert run("scan", folder, "--json").records[0]["words"] == ["Birds|Tern", "dusk"]
    assert run("review", folder, "swim.jpg", "--accept", "Birds | Tern |", "--exact").code == 0
    assert {word: n for word, n in listed(folder).items() if "|" in word} == {"Birds|Tern": 3}


def test_an_exact_word_is_more_than_bars_unless_a_caption_has_it(library, folder):
    assert "is no word" in run("review", folder, "both.png", "--accept", "|", "--exact").err
    write(folder / "both.txt", ":|; dusk")
    assert run("review", folder, "both.png", "--reject", ":|", "--exact").code == 0
    assert library.photo("both.png").rejected == (":|",)


def test_tidy_lists_duplicates_and_the_captions_that_the_model_doubts(folder, model):
    for number in range(9):
        photo = paint_stripes(folder / f"{number}.png", "otter" if number else "water")
        write(photo.with_suffix(".txt"), "otter\nseals" if number == 1 else "otter")
    list(annotate_folder(Stores(), folder, model))
    duplicate, doubt = run("words", folder, "--tidy", "--json").records
    assert duplicate == {"word": "seals", "better": "seal", "why": "plural"}
    assert (doubt["file"], doubt["word"]) == ("0.png", "otter")
    run("review", folder, "0.png", "--accept", "otter")
    assert len(run("words", folder, "--tidy", "--json").records) == 1


def test_training_again_learns_the_words_as_the_reviewed_folder_has_them(scenes, studio, tmp_path):
    model = tmp_path / "model.patchword"
    assert run("train", scenes, "-o", model, "--features", "classic", "--jobs", 1).code == 0
    folder = shutil.copytree(studio / "test", tmp_path / "new")
    run(
        "words",
        folder,
        "--rename",
        "sky",
        "heaven",
        "--remove",
        "cloud",
        "--never-suggest",
        "water",
    )
    retraining = train_again(Stores(), model, folder, workers=1)
    gone = set(load_model(model).words) - set(retraining.training.model.words)
    assert gone == {"sky", "cloud", "water"}
    assert "heaven" in [word.word for word in retraining.before.words]


def test_only_the_predictions_of_deleted_photos_are_cleared(library, folder, tmp_path):
    library.decide(["both.png"], accept=["kelp"])
    (folder / "both.png").rename(tmp_path / "in the bin.png")
    (folder / "swim.jpg").rename(folder / "renamed.jpg")
    assert "1 deleted photo." in run("catalog", "--clear-deleted", folder).out
    (tmp_path / "in the bin.png").rename(folder / "both.png")
    assert listed(folder).items() >= {"kelp": 1, "otter": 2}.items()


def test_a_wrong_caption_is_doubted_even_by_a_model_that_learned_from_it(scenes, tmp_path):
    file = next(file for file, its in words(scenes).items() if "sunset" in its)
    write((scenes / file).with_suffix(".txt"), "sky")
    model = tmp_path / "model.patchword"
    assert run("train", scenes, "-o", model, "--features", "classic", "--jobs", 1).code == 0
    remember_model(Stores(), model, scenes)
    doubts = [one for one in run("words", scenes, "--tidy", "--json").records if "file" in one]
    assert (file, "sky") in [(one["file"], one["word"]) for one in doubts[:3]]
