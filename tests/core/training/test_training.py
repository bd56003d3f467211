import shutil

import pytest

from patchword_core import PatchwordError, load_model
from patchword_core.demo import write_scenes
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.library import Library, open_library
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.training import fitting
from patchword_core.training import targets as vocabulary
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.train import save_training, train_model
from patchword_core.workflows.train_again import train_again
from support.cli import run
from support.examples import examples_in
from support.intake import dng
from support.made_up import paint_stripes

QUICK = TrainOptions("classic", rounds=2)
FLAGS = ("--features", "classic", "--rounds", 2, "--jobs", 1)


def counts(model):
    return dict(zip(model.words, model.lexicon.counts.tolist(), strict=True))


def keep_captions(folder, rows):
    lines = (folder / "captions.csv").read_text().splitlines()
    (folder / "captions.csv").write_text("\n".join([lines[0], *rows(lines[1:])]))


def test_train_then_evaluate_beats_word_frequency(studio, scenes, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(FeatureExtractor, "prepare", lambda *_: pytest.fail("computed again"))
        trained = run("train", scenes, "-o", scenes / "m.patchword", *FLAGS)
    assert trained.code == 0
    assert "Held-out" in trained.out and "from 50 photos" in trained.out
    arguments = ("evaluate", studio / "test", "-m", scenes / "m.patchword", "--jobs", 1)
    (record,) = run(*arguments, "--masks", studio / "masks", "--json").records
    assert record["photos"] == record["masks"] == 12
    assert record["f1"] > record["baseline"]["f1"] + 0.3
    assert record["top_n"] > record["baseline"]["top_n"]
    assert record["pixel_accuracy"] > 0.7
    assert f"{record['micro_f1']:.3f}" in run(*arguments).out


def test_exported_masks_score_perfectly_against_their_model(studio, model_path, tmp_path):
    folder = studio / "test"
    run("annotate", folder, "-m", model_path, "--jobs", 1)
    run("export", folder, "--format", "masks", "-o", tmp_path / "masks")
    arguments = ("evaluate", folder, "-m", model_path, "--masks")
    assert "no usable mask" in run(*arguments, tmp_path / "masks").err, "guesses are no truth"
    (tmp_path / "masks/patchword.guesses").unlink()
    assert run(*arguments, tmp_path / "masks", "--json").records[0]["pixel_accuracy"] > 0.99
    assert "labels.txt" in run(*arguments, tmp_path / "nowhere").err


def test_bad_files_are_listed_and_the_model_is_still_written(scenes, tmp_path):
    whole = (scenes / "scene-0001.jpg").read_bytes()
    (scenes / "scene-0001.jpg").write_bytes(whole[: len(whole) // 2])
    (scenes / "scene-0002.jpg").write_bytes(b"")
    (scenes / "scene-0003.jpg").unlink()
    result = run("train", scenes, "-o", tmp_path / "m", *FLAGS)
    assert result.code == 3
    assert all(f"scene-000{number}.jpg" in result.err for number in (1, 2, 3))
    assert load_model(tmp_path / "m").quality.photos == 47


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: [path.unlink() for path in folder.iterdir()], "no photos"),
        (lambda folder: (folder / "captions.csv").unlink(), "No captions"),
        (lambda folder: keep_captions(folder, lambda rows: rows[:3]), "Too few examples"),
        (lambda f: keep_captions(f, lambda rows: [r[:15] + "sky" for r in rows]), "same words"),
        (
            lambda f: keep_captions(f, lambda rows: [f"{r[:15]}w{r[8:10]}" for r in rows]),
            "min-count",
        ),
    ],
)
def test_hopeless_folders_get_a_sentence_and_keep_the_old_model(scenes, model_path, spoil, message):
    spoil(scenes)
    before = model_path.read_bytes()
    result = run("train", scenes, "-o", model_path, *FLAGS)
    assert result.code == 1
    assert message in result.err and "Traceback" not in result.err
    assert model_path.read_bytes() == before


def test_a_vocabulary_past_the_limit_is_refused(scenes, monkeypatch):
    monkeypatch.setattr(vocabulary, "MAX_VOCABULARY", 5)
    with pytest.raises(PatchwordError, match=r"limit of 5; use --min-count \d+"):
        train_model(Stores(), [scenes], QUICK)


def test_train_will_not_write_over_a_photo(scenes):
    result = run("train", scenes, "-o", scenes / "scene-0001.jpg", *FLAGS)
    assert result.code == 1 and "not a Patchword model" in result.err


def test_uncaptioned_photos_and_copies_change_nothing(scenes):
    before = train_model(Stores(), [scenes], QUICK, workers=1).model
    write_scenes(scenes / "more", range(500, 505), captions=False, size=(64, 48))
    shutil.copy(scenes / "scene-0000.jpg", scenes / "copy.jpg")
    keep_captions(scenes, lambda rows: [*rows, rows[0].replace("scene-0000", "copy")])
    assert train_model(Stores(), [scenes], QUICK, workers=1).model.lexicon.id == before.lexicon.id


def test_word_choices_are_applied_and_reach_the_command(scenes, model_path):
    plain = counts(load_model(model_path))
    choices = WordChoices(left_out=("CLOUD",), renamed={"sky": "Heaven", "sunset": "heaven"})
    chosen = counts(train_model(Stores(), [scenes], QUICK, choices=choices, workers=1).model)
    assert chosen["heaven"] == plain["sky"] + plain["sunset"]
    assert not {"sky", "sunset", "cloud", "Heaven"} & set(chosen)
    for flags, expected in (((), chosen), (("--all-words",), plain)):
        run("train", scenes, "-o", model_path, *FLAGS, *flags)
        assert counts(load_model(model_path)) == expected


def test_training_again_learns_from_decisions_alone(studio, scenes, tmp_path, monkeypatch):
    first, path = train_model(Stores(), [scenes], QUICK, workers=1), tmp_path / "coast.patchword"
    save_training(Stores(), first, path)
    pool = shutil.copytree(
        studio / "test", tmp_path / "pool", ignore=shutil.ignore_patterns("*.csv")
    )
    list(annotate_folder(Stores(), pool, first.model, workers=1))
    library = open_library(Stores(), pool)
    library.decide(library.files[:2], accept=["kelp"])
    library.decide(library.files[2:3], reject=["grass"])
    library.rename_segment(library.photo(library.files[3]), 0, "otter")
    library.decide(library.files[4:5], accept=["otter"])

    given = {}
    real = fitting.fit_namer

    def spy(booster, bags, truth, holdout, supports, named, *rest):
        given.update(truth=truth, named=named)
        return real(booster, bags, truth, holdout, supports, named, *rest)

    monkeypatch.setattr(fitting, "fit_namer", spy)
    again = train_again(Stores(), path, pool, workers=1)
    model = again.training.model
    assert counts(model) == {**counts(first.model), "kelp": 2, "otter": 2}
    reviewed = given["truth"][(given["truth"] == -1).any(axis=1)]
    assert ((reviewed == 1).sum(), (reviewed == 0).sum()) == (4, 1)
    assert [model.words[word] for _, word in given["named"]] == ["otter"]
    assert again.before.photos == again.after.photos == 50
    assert again.before.model.micro_f1 == pytest.approx(
        first.model.quality.model.micro_f1, abs=0.01
    )
    assert again.path.name == "coast (2).patchword"
    assert load_model(path).lexicon.id == first.model.lexicon.id

    list(annotate_folder(Stores(), pool, model, workers=1))
    library = open_library(Stores(), pool)
    assert ("kelp", "accepted") in [
        (w.word, w.state) for w in library.photo(library.files[0]).words
    ]
    assert library.photo(library.files[2]).rejected == ("grass",)


def test_a_model_from_elsewhere_cannot_be_trained_again(scenes, model_path):
    with pytest.raises(PatchwordError, match="not trained here"):
        train_again(Stores(), model_path, scenes)


def test_suggestions_are_captions_only_when_asked_and_decisions_win(scenes, model_path, tmp_path):
    (scenes / "captions.csv").unlink()
    list(annotate_folder(Stores(), scenes, load_model(model_path), workers=1))
    assert "No captions" in run("train", scenes, "-o", tmp_path / "m", *FLAGS).err
    library = open_library(Stores(), scenes)
    library.decide(library.files, reject=["sky"])
    result = run("train", scenes, "-o", tmp_path / "m", *FLAGS, "--from-suggestions")
    assert "model-labelled" in result.out
    model = load_model(tmp_path / "m")
    assert model.quality.model_labelled
    assert "sky" not in model.words and "water" in model.words


@pytest.mark.parametrize("renamed", [False, True])
def test_keywords_that_patchword_wrote_are_no_captions(scenes, model_path, renamed):
    (scenes / "captions.csv").unlink()
    run("annotate", scenes, "-m", model_path, "--jobs", 1)
    run("review", scenes, "scene-0001.jpg", "--accept", "holiday")
    assert run("write-keywords", scenes, "--suggested").code == 0
    folder = scenes.rename(scenes.with_name("elsewhere")) if renamed else scenes
    (example,) = examples_in(folder).values()
    assert (example.words, example.complete) == (("holiday",), False)
    assert {
        word.state for word in open_library(Stores(), folder).photo("scene-0002.jpg").words
    } == {"suggested"}


def test_a_rejection_of_a_renamed_word_wins_over_the_caption(scenes):
    library = open_library(Stores(), scenes)
    with_sky = library.search("sky").files
    library.reword(lambda words: words.rename("sky", "heaven"))
    library.decide(with_sky[:3], reject=["heaven"])
    model = train_model(Stores(), [scenes], QUICK).model
    assert counts(model)["heaven"] == len(with_sky) - 3


def test_a_raw_and_jpeg_pair_is_one_example_with_the_decisions_on_both(tmp_path):
    dng(tmp_path / "a.dng")
    Library(Stores(), tmp_path).decide(["a.dng"], accept=["bird"], reject=["cat"])
    paint_stripes(tmp_path / "a.jpg", "otter")
    (tmp_path / "captions.csv").write_text('file,keywords\na.jpg,"cat, sofa"\n')
    (example,) = examples_in(tmp_path).values()
    assert (example.file, example.words) == ("a.jpg", ("sofa", "bird"))
