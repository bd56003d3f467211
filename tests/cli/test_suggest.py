import shutil
import sys

import pytest
import typer
from PIL import Image
from skimage import data

from patchword.cli.annotating import _ask_before_downloading
from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.extraction import siglip_vectors
from patchword_core.extraction.backbones import siglip
from patchword_core.extraction.backbones.published import SIGLIP
from patchword_core.extraction.backbones.siglip import Siglip, TextTower
from patchword_core.extraction.features.patches import BEST_BLOCKS
from patchword_core.extraction.recipes import RECIPES
from patchword_core.library import Library
from patchword_core.progress import Note, Progress, Step
from patchword_core.store.stores import Stores
from patchword_core.workflows import downloads
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.suggest import (
    parse_words,
    phrases,
    prepare_suggester,
    starter_vocabulary,
    suggester,
)
from patchword_core.workflows.suggest.phrases import phrase_search
from support.cli import run
from support.hub import local_hub
from support.pretrained import WIDTH, picture, require_real, use_tiny_models, write_tiny_siglip


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos" / "deep").mkdir(parents=True)
    for seed, name in enumerate(["a.jpg", "b.png", "deep/c.jpg"]):
        Image.fromarray(picture(90, 120, seed)).save(tmp_path / "photos" / name)
    return tmp_path / "photos"


@pytest.fixture
def few_everyday_words(monkeypatch):
    monkeypatch.setattr(siglip_vectors, "starter_vocabulary", lambda: starter_vocabulary()[::30])


@pytest.fixture
def tiny(tmp_path, monkeypatch, few_everyday_words):
    use_tiny_models(tmp_path / "weights", monkeypatch)


@pytest.fixture
def hub(tmp_path, monkeypatch, few_everyday_words):
    write_tiny_siglip(tmp_path / "published")
    with local_hub(tmp_path / "hub", monkeypatch) as hub:
        model = hub.publish(SIGLIP, tmp_path / "published")
        monkeypatch.setattr(siglip, "SIGLIP", model)
        monkeypatch.setattr(downloads, "SIGLIP", model)
        monkeypatch.setattr(phrases, "SIGLIP", model)
        yield hub


def forbid(monkeypatch, owner, method):
    monkeypatch.setattr(owner, method, lambda *_: pytest.fail(f"{method} was called"))


def scores_of(folder, words):
    result = run("suggest", folder, "--words", words, "--all-scores")
    assert result.code == 0, result.err
    return {record["file"]: record["scores"] for record in result.records}


def test_records_are_annotate_records_without_segments(tiny, folder):
    (folder / "broken.jpg").write_bytes(b"not a photo")
    result = run("suggest", folder, "--words", "Red fox, Birds|Tern", "--all-scores")
    assert result.code == 3
    first, _, broken, last = result.records
    assert (first["file"], first["width"], first["height"]) == ("a.jpg", 120, 90)
    assert (first["segments"], first["problem"], last["file"]) == ([], None, "deep/c.jpg")
    assert list(first["scores"]) == ["Red fox", "Birds|Tern"]
    assert broken["problem"]
    assert Library(Stores(), folder).lexicon().kind == "suggested"


def test_without_words_the_starter_vocabulary_is_used(tiny, folder):
    record = run("suggest", folder, "--all-scores").records[0]
    assert (
        tuple(record["scores"]) == starter_vocabulary() == parse_words(",".join(record["scores"]))
    )
    assert 200 <= len(record["scores"]) <= 500


def test_spellings_of_a_word_score_alike(tiny, folder):
    scores = scores_of(folder, "red fox, Red_Fox, Animals|red fox, heron")["a.jpg"]
    assert scores["red fox"] == scores["Red_Fox"] == scores["Animals|red fox"] != scores["heron"]


def test_other_words_need_no_second_pass_and_known_words_no_text_tower(tiny, folder, monkeypatch):
    scores_of(folder, "fox, heron")
    forbid(monkeypatch, Siglip, "views")
    before = scores_of(folder, "fox, boat")
    forbid(monkeypatch, TextTower, "open")
    after = scores_of(folder, "heron, boat")
    assert after["a.jpg"]["boat"] == pytest.approx(before["a.jpg"]["boat"])


def test_workers_give_the_same_scores(tiny, folder, tmp_path, monkeypatch):
    for seed in range(3, 9):
        Image.fromarray(picture(60, 60, seed)).save(folder / f"{seed}.png")
    outputs = []
    for jobs in (1, 2):
        monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / f"home{jobs}"))
        outputs.append(run("suggest", folder, "--words", "fox", "--all-scores", "--jobs", jobs))
    assert len(outputs[0].records) == 9
    assert outputs[0].out == outputs[1].out


def test_decisions_outlive_new_suggestions(tiny, folder):
    scores_of(folder, "fox, heron")
    run("review", folder, "a.jpg", "--accept", "fox", "--reject", "heron")
    scores_of(folder, "heron, boat")
    view = Library(Stores(), folder).photo("a.jpg")
    assert [word.word for word in view.words if word.state == "accepted"] == ["fox"]
    assert view.rejected == ("heron",)


def suggest_foxes(folder, progress):
    suggester = prepare_suggester(Stores(), folder, ["fox"], progress=progress)
    return list(annotate_folder(Stores(), folder, suggester, progress=progress))


def test_cancelling_keeps_the_words_read_so_far(tiny, folder):
    totals = []

    def cancel_after_five(report):
        if isinstance(report, Step) and report.stage == "Reading the words":
            totals.append(report.total)
            if report.done == 5 and len(set(totals)) == 1:
                progress.cancel()

    progress = Progress(cancel_after_five)
    with pytest.raises(Cancelled):
        suggest_foxes(folder, progress)
    assert len(suggest_foxes(folder, Progress(cancel_after_five))) == 3
    assert totals[-1] <= totals[0] - 5


@pytest.mark.parametrize(
    "text",
    ["fox, low tide", " fox ;low   tide, ", "\ufefffox,\r\n\r\nlow tide\r\n", "fox\tlow tide"],
)
def test_lists_as_people_type_them(text):
    assert parse_words(text) == ("fox", "low tide")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "No words"),
        (" , ", "No words"),
        ("fox,,heron", "Word 2 is empty"),
        ("fox, heron, FOX", "“FOX” is repeated"),
        ("x" * 101, "101 characters"),
        ("x" * 90, "too long for the model"),
        ("fox, ???", "no letters or digits"),
        ("caf\udce9", "not text"),
        (",".join(map(str, range(5001))), "5,001 words"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_bad_words_are_named(tiny, folder, words, cause):
    result = run("suggest", folder, "--words", words)
    assert (result.code, result.out) == (1, "")
    assert cause in result.err


def test_a_script_must_ask_for_the_download_once(hub, folder):
    refused = run("suggest", folder, "--words", "fox")
    assert (refused.code, hub.ranges) == (1, [])
    for part in (" MB download", "--download", "PATCHWORD_WEIGHTS"):
        assert part in refused.err
    assert run("suggest", folder, "--words", "fox", "--download").code == 0
    assert run("suggest", folder, "--words", "fox").code == 0
    assert len(hub.ranges) == len(SIGLIP.files)


def test_a_terminal_is_asked(hub, folder, monkeypatch):
    questions, answers = [], [True, False]
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr(typer, "confirm", lambda text, err: questions.append(text) or answers.pop())
    with pytest.raises(PatchwordError, match="--download"):
        _ask_before_downloading(Stores(), folder)
    _ask_before_downloading(Stores(), folder)
    assert [" MB download" in question for question in questions] == [True, True]


def test_a_failed_download_names_both_remedies(hub, folder):
    hub.files.clear()
    result = run("suggest", folder, "--download")
    assert result.code == 1
    assert "Connect to the internet" in result.err
    assert "PATCHWORD_WEIGHTS" in result.err


def test_a_folder_without_photos_downloads_nothing(hub, tmp_path):
    (tmp_path / "empty").mkdir()
    result = run("suggest", tmp_path / "empty", "--download")
    assert (result.code, hub.ranges) == (1, [])
    assert "no photos" in result.err


def test_phrases_need_stored_vectors_and_never_a_download(hub, folder, tmp_path):
    assert phrase_search(Library(Stores(), folder)) is None
    assert hub.ranges == []
    run("suggest", folder / "deep", "--words", "fox", "--download")
    (tmp_path / "other").mkdir()
    shutil.copy(folder / "a.jpg", tmp_path / "other")
    assert phrase_search(Library(Stores(), tmp_path / "other")) is None
    assert phrase_search(Library(Stores(), folder / "deep")) is not None


def test_phrases_use_stored_vectors_and_say_what_they_pass_over(tiny, folder, monkeypatch):
    scores_of(folder, "fox")
    Image.fromarray(picture(60, 60, 9)).save(folder / "new.png")
    forbid(monkeypatch, Siglip, "views")
    # Random weights know no phrase, so let every photo match.
    monkeypatch.setattr(suggester, "THRESHOLD", 0.0)
    reports = []
    search = phrase_search(Library(Stores(), folder), Progress(reports.append))
    assert list(search("a red boat")) == ["a.jpg", "b.png", "deep/c.jpg"]
    assert search("a red boat") != search("low tide")
    (note,) = (report for report in reports if isinstance(report, Note))
    assert "1 of the 4 photos" in note.text
    assert search("?!") == {}


def own_folder(folder, *captions):
    rows = [f"{file},{words}" for file, words in zip(["a.jpg", "b.png"], captions, strict=True)]
    (folder / "captions.csv").write_text("\n".join(["file,keywords", *rows]), encoding="utf-8")


def test_words_are_spelled_as_the_collection_spells_them(tiny, folder):
    plain = scores_of(folder, "cow, fox, boat, bird")["deep/c.jpg"]
    own_folder(folder, "Animals|Cows; FOX", "Animals|Birds|Tern; Ship")
    assert run("words", folder, "--rename", "Ship", "Sea|Boats").code == 0
    own = scores_of(folder / "deep", "cow, fox, boat, bird")["c.jpg"]
    assert list(own) == ["Animals|Cows", "FOX", "Sea|Boats", "Animals|Birds"]
    assert list(own.values()) == list(plain.values())


def test_unwanted_words_stay_away_in_any_spelling(tiny, folder, monkeypatch):
    monkeypatch.setattr(suggester, "THRESHOLD", 0.0)
    own_folder(folder, "Animals|Cows; Animals|Fox", "Animals|Dog; Pets")
    changes = "--remove", "Cows", "--never-suggest", "Fox", "--rename", "Dog", "Pets"
    assert run("words", folder, *changes).code == 0
    result = run("suggest", folder, "--words", "cow, fox, dog, pet, boat", "--json")
    shown = Library(Stores(), folder).photo("deep/c.jpg").words
    assert sorted(word.word for word in shown) == ["Pets", "boat"]
    assert sorted(word["word"] for word in result.records[2]["words"]) == ["Pets", "boat"]


def test_merged_general_words_are_both_still_looked_for(tiny, folder):
    apart = scores_of(folder, "sheep, goat")
    assert run("words", folder, "--rename", "goat", "sheep").code == 0
    merged = scores_of(folder, "sheep, goat")
    assert merged == {file: {"sheep": max(scores.values())} for file, scores in apart.items()}
    assert run("words", folder, "--restore", "goat").code == 0
    assert Library(Stores(), folder).vocabulary() == ["goat", "sheep"]


def test_a_word_with_two_meanings_or_finer_words_is_not_guessed(tiny, folder):
    own_folder(folder, "Animals|Seal; Post|Seal; Places|Reading", "Birds|Tern; Animals|Cow")
    result = run("suggest", folder, "--all-scores")
    words = set(result.records[0]["scores"])
    assert words ^ set(starter_vocabulary()) == {"seal", "bird", "reading", "cow", "Animals|Cow"}
    assert "other ways: “seal”, “bird”, “reading”." in result.err
    refused = run("suggest", folder, "--words", "seal")
    assert (refused.code, "Give it in full" in refused.err) == (1, True)


def test_best_features_serve_phrases_and_suggestions(tiny, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(suggester, "THRESHOLD", 0.0)
    blocks = tuple((size if weight < 1 else WIDTH, weight) for size, weight in BEST_BLOCKS)
    monkeypatch.setitem(RECIPES[1].blocks, "best", blocks)
    rows = ["file,keywords"]
    (tmp_path / "train").mkdir()
    for seed in range(10, 18):
        Image.fromarray(picture(60, 60, seed)).save(tmp_path / "train" / f"{seed}.png")
        rows.append(f"{seed}.png,Animals|{'Cows' if seed % 2 else 'Fox'}")
    (tmp_path / "train" / "captions.csv").write_text("\n".join(rows), encoding="utf-8")
    model = tmp_path / "best.patchword"
    assert run("train", tmp_path / "train", "--features", "best", "-o", model).code == 0
    assert run("annotate", folder, "--model", model).code == 0
    library = Library(Stores(), folder)
    before = library.word_counts()
    forbid(monkeypatch, Siglip, "views")
    assert sorted(run("search", folder, "a red boat").out.split()) == list(library.files)
    assert library.word_counts() == before
    assert list(scores_of(folder, "cow, boat")["a.jpg"]) == ["Animals|Cows", "boat"]
    assert [count for count in library.word_counts() if count.word != "boat"] == before


def test_the_real_model_names_what_it_sees_and_nothing_else(tmp_path, monkeypatch):
    require_real(SIGLIP)
    # Reading all the everyday words would take most of the test's time.
    monkeypatch.setattr(siglip_vectors, "starter_vocabulary", lambda: starter_vocabulary()[::4])
    for name in ("chelsea", "coffee", "rocket", "page"):
        Image.fromarray(getattr(data, name)()).save(tmp_path / f"{name}.png")
    result = run("suggest", tmp_path, "--words", "cat, cup, rocket, tractor, penguin", "--json")
    chosen = {r["file"]: [word["word"] for word in r["words"]] for r in result.records}
    assert chosen == {
        "chelsea.png": ["cat"],
        "coffee.png": ["cup"],
        "page.png": [],
        "rocket.png": ["rocket"],
    }
    assert run("search", tmp_path, "a spoon on a red saucer").out.split() == ["coffee.png"]
