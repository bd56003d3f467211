from dataclasses import replace

import pytest

from patchword_core.demo import write_scenes
from patchword_core.library import open_library
from patchword_core.model.model import load_model
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.options import TrainOptions
from patchword_core.progress import Progress
from patchword_core.records import Quality, Scores, WordQuality
from patchword_core.store.stores import Stores
from patchword_core.workflows.report import report_on
from patchword_core.workflows.train import save_training, train_model
from patchword_core.workflows.update import running
from patchword_core.workflows.update.comparison import compare
from patchword_core.workflows.update.plan import plan_update
from support.pretrained import use_tiny_models

SMALL = (96, 72)


def planned(folder, model=None):
    return plan_update(open_library(Stores(), folder), model, model and read_lexicon(model))


def look(folder, model=None, words=None):
    return running.look(open_library(Stores(), folder), model, words, Progress())


@pytest.fixture
def archive(tmp_path):
    Stores().settings.remember_workers(1)
    write_scenes(tmp_path / "archive/old", range(24), captions=True, size=SMALL)
    return tmp_path / "archive"


def first_model(folder):
    options = TrainOptions(features="classic", rounds=2, segments=4)
    training = train_model(Stores(), [folder], options, workers=1)
    save_training(Stores(), training, path := folder.with_name("first.patchword"))
    return path


def test_the_plan_follows_a_folder_from_its_captions_to_a_second_model(archive):
    assert planned(archive).kind == "wizard" and "24 photos" in planned(archive).sentence
    model = first_model(archive)
    assert planned(archive, model).sentence.startswith("Looks at 24 photos with “first”. It takes")
    look(archive, model)
    assert not planned(archive, model).is_due

    new = write_scenes(archive / "new", range(100, 120), captions=False, size=SMALL)
    assert planned(archive, model).sentence.startswith("Looks at 20 new photos")
    assert look(archive, model) == "Looked at 20 photos."
    library = open_library(Stores(), archive)
    assert library.settings.seconds_a_photo > 0
    library.decide([f"new/{file}" for file in new[1:]], accept=["kelp"])
    assert not planned(archive, model).is_due
    library.decide([f"new/{new[0]}"], reject=["kelp"])
    assert planned(archive, model).sentence.startswith("Learns from the new words on 20 photos")
    assert planned(archive / "old", model).kind == "nothing"

    unchanged = model.read_bytes()
    (mine := model.with_name("first (2).patchword")).write_text("mine")
    successor = running.learn(library, model, [], Progress())
    assert successor.path.name == "first (3).patchword" and "New words: kelp." in successor.changes
    assert (model.read_bytes(), mine.read_text()) == (unchanged, "mine")
    assert planned(archive, successor.path).kind == "look"
    assert not planned(archive, model).is_due, "keeping the earlier model ends the matter"

    write_scenes(archive / "more", range(200, 220), captions=True, size=SMALL)
    assert planned(archive, model).kind == "learn"


def test_a_model_that_loses_words_with_a_missing_folder_is_in_doubt(archive, tmp_path):
    model = first_model(archive)
    files = write_scenes(other := tmp_path / "other", range(50, 62), captions=False, size=SMALL)
    library = open_library(Stores(), other)
    library.decide(files[:6], accept=["near"])
    library.decide(files[6:], accept=["far"])
    library.remember(model=str(model))
    archive.rename(tmp_path / "unplugged")
    plan = planned(other, model)
    assert plan.missing == [archive]
    doubt = running.learn(library, model, plan.missing, Progress()).doubt
    assert "could not be tested on the same" in doubt and "no longer knows grass, sky" in doubt


def test_general_suggestions_go_on_with_the_same_words_and_are_never_learned_unasked(
    tmp_path, monkeypatch
):
    use_tiny_models(tmp_path / "weights", monkeypatch)
    Stores().settings.remember_workers(1)
    write_scenes(folder := tmp_path / "plain", range(6), captions=False, size=SMALL)
    assert planned(folder).kind == "suggest"
    look(folder, words=["sky", "boat"])
    open_library(Stores(), folder).generosity = 1.0
    assert planned(folder).kind == "nothing"
    write_scenes(folder / "new", [50, 51], captions=False, size=SMALL)
    plan = planned(folder)
    assert (plan.kind, plan.unseen) == ("look", 2)
    assert look(folder, words=running.words_behind(plan.general)) == "Looked at 2 photos."


def quality(recall, scenes, f1=0.5, **more):
    scores = Scores(0.8, recall, f1, 1, 0.5, 0.5, 0.5, 0.1)
    words = (WordQuality("sky", scenes, 0.8, recall, 0.5, 0, 0, scenes),)
    return Quality(scenes, scores, scores, words, scenes=scenes, **more)


def test_a_fall_is_called_a_fall_and_chance_is_weighed_apart():
    few = compare(quality(0.42, 40), quality(0.29, 40))
    assert few.changes[0] == (
        "True words found: fell from 42% to 29%. With 40 scenes to test on, chance could explain "
        "that."
    )
    assert few.doubt and "as before" in few.changes[1]
    many = compare(quality(0.42, 400), quality(0.29, 400))
    assert "more than chance" in many.changes[0]
    assert many.changes[-1] == "Found clearly less often: sky."
    assert not compare(quality(0.42, 40), quality(0.45, 40, f1=0.52)).doubt
    assert compare(quality(0.42, 40), quality(0.42, 40, f1=0.48)).doubt
    bound = quality(0.6, 40, f1=0.48, lower_bounds=("precision", "f1"))
    assert not compare(quality(0.42, 40), bound).doubt
    assert compare(quality(0.62, 40), bound).doubt


def test_the_report_sorts_the_words_and_pictures_each_with_a_photo_that_has_it(archive):
    model = load_model(first_model(archive))
    library = open_library(Stores(), archive)
    library.decide(library.files[:3], accept=["Easter"])
    library.reword(lambda words: words.set_kind("Easter", "event"))
    good, weak, few, *_ = model.quality.words
    words = (
        replace(good, precision=0.9, recall=0.8, measurable=True, naming_rate=1.0),
        replace(weak, precision=0.9, recall=0.3, measurable=True, naming_rate=1.0),
        replace(few, measurable=False),
    )
    model = type(model)(replace(model.learned, quality=replace(model.quality, words=words)))
    report = report_on(model, library)
    found = [*report.good, *report.weak, report.unseen[0]]
    assert [one[:2] for one in found] == [
        (good.word, "finds 8 in 10"),
        (weak.word, "misses 7 in 10"),
        ("Easter", "an event"),
    ]
    assert all(one.file in library.search(one.word).files for one in found)
    assert report.untested == [few.word] and f"“{weak.word}”" in report.advice
