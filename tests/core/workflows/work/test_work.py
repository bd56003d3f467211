"""Work moves to another computer, joins the work that is there, and harms nothing."""

import json
import shutil
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from patchword_core.folder.collections import folder_settings, remember_model
from patchword_core.library import Library, open_library
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.progress import Progress
from patchword_core.store.catalog.collections import next_step
from patchword_core.store.catalog.words import put_choice
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoice
from patchword_core.workflows.tidy import call_different
from patchword_core.workflows.update.plan import plan_update
from patchword_core.workflows.work import load_work, save_work, work_file
from support.cli import run
from support.folders import snapshot
from support.made_up import words_of

LEFT = Area.of(np.arange(60)[None].repeat(40, 0) < 30)


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Within it, commands and new stores belong to another computer."""

    @contextmanager
    def there():
        with monkeypatch.context() as patch:
            patch.setenv("PATCHWORD_HOME", str(tmp_path / "other home"))
            yield

    return there


@pytest.fixture
def theirs(folder, tmp_path, elsewhere):
    """A library of the same photos at another path, on another computer."""
    with elsewhere():
        return Library(Stores(), shutil.copytree(folder, tmp_path / "copy"))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "reef.patchwork"


def rows(stores):
    tables = ("decisions", "outlines", "empty_photos", "done_photos", "word_choices", "reviews")
    with stores.catalog.reading() as db:
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


def test_an_empty_home_gives_the_same_exports_and_a_second_load_changes_nothing(
    scenes, model_path, studio, tmp_path, file, elsewhere
):
    def exports(folder):
        for format in ("jsonl", "csv", "coco"):
            assert run("export", folder, "--format", format, "-o", folder.parent / format).code == 0
            yield (folder.parent / format).read_text(encoding="utf-8")

    folder = shutil.copytree(studio / "test", tmp_path / "coast")
    (folder / "captions.csv").unlink()
    assert run("annotate", folder, "-m", model_path, "--jobs", 1, "--generosity", 0.4).code == 0
    library = open_library(Stores(), folder)
    library.decide(library.files[:4], accept=["kelp"], reject=["sky"])
    library.decide(library.files[4:5], how="all")
    library.mark_empty(library.files[5:6])
    library.change_outlines({library.files[0]: [Outline("pier", LEFT), Outline(None, LEFT, "box")]})
    library.reword(lambda words: (words.rename("water", "Nature|Sea"), words.remove("cloud")))
    before = list(exports(folder))
    assert run("save-work", folder, "-o", file).code == 0
    with zipfile.ZipFile(file) as archive:
        assert not any(tmp_path.name.encode() in archive.read(n) for n in archive.namelist())

    copy = shutil.copytree(folder, tmp_path / "far away" / "photos")
    with elsewhere():
        loaded = run("load-work", copy, file, "--jobs", 1)
        assert "the work on 6 photos, changes to 2 words, the model" in loaded.out
        assert list(exports(copy)) == before
        places = Stores().places
        once = rows(Stores()), snapshot(places.settings), snapshot(places.data / "models")
        assert run("load-work", copy, file).out == "Loaded nothing new.\n"
        assert (rows(Stores()), snapshot(places.settings), snapshot(places.data / "models")) == once


def test_a_loaded_model_knows_which_training_folders_to_ask_for(scenes, tmp_path, file, elsewhere):
    model, folder = tmp_path / "own.patchword", tmp_path / "new"
    assert run("train", scenes, "-o", model, "--features", "classic", "--jobs", 1).code == 0
    folder.mkdir()
    remember_model(Stores(), model, folder)
    assert run("save-work", folder, "-o", file).code == 0
    with elsewhere():
        assert run("load-work", folder, file).code == 0
        loaded = folder_settings(Stores(), folder).model_file
        missing = plan_update(Library(Stores(), folder), loaded, read_lexicon(loaded)).missing
    assert list(map(str, missing)) == [scenes.name]


def test_photos_are_found_by_content_and_missing_ones_are_named(library, theirs, file):
    library.decide(library.files, accept=["kelp"])
    save_work(library, file)
    theirs.path("north/0001.png").rename(theirs.path("renamed.png"))
    theirs.path("south/0001.png").unlink()
    # The same pixels under another name, with other metadata.
    (text := PngImagePlugin.PngInfo()).add_text("Title", "Reef")
    with Image.open(theirs.path("both.png")) as image:
        image.save(theirs.path("retitled.png"), pnginfo=text)
    Image.new("RGB", (60, 40), "teal").save(theirs.path("both.png"))
    theirs = Library(theirs.stores, theirs.folder)
    assert load_work(theirs, file).missing == ("south/0001.png",)
    assert theirs.search("kelp").files == ["renamed.png", "retitled.png", "swim.jpg", "white.png"]


def test_two_people_join_their_work_and_no_decision_is_overwritten_unasked(library, theirs, file):
    library.decide(["both.png"], accept=["kelp"], reject=["gull"])
    library.change_outlines({"swim.jpg": [Outline("otter", LEFT)]})
    library.mark_empty(["north/0001.png"])
    theirs.decide(["both.png"], accept=["gull", "seal", "otter"])
    theirs.decide(["north/0001.png"], accept=["pier"])
    theirs.change_outlines({"swim.jpg": [Outline("pier", LEFT)]})
    theirs.reword(lambda words: words.rename("otter", "Otter pup"))
    library.reword(lambda words: (words.rename("otter", "Lutra"), words.remove("seal")))
    save_work(library, file)

    before = rows(theirs.stores)
    assert load_work(theirs, file, dry_run=True).photos
    assert rows(theirs.stores) == before
    loaded = load_work(theirs, file)
    assert [conflict.file for conflict in loaded.conflicts] == [
        "“otter”", "“seal”", "both.png", "north/0001.png", "swim.jpg"
    ]  # fmt: skip
    assert words_of(theirs.photo("both.png")) == ["gull", "kelp", "Otter pup", "seal"]
    assert words_of(theirs.photo("north/0001.png")) == ["pier"]
    assert [one.word for one in theirs.photo("swim.jpg").drawn] == ["pier"]
    again = load_work(theirs, file)
    assert not again and again.conflicts == loaded.conflicts

    overwritten = load_work(theirs, file, overwrite=True)
    assert words_of(theirs.photo("both.png")) == ["kelp", "Lutra"]
    assert theirs.photo("north/0001.png").empty
    assert [one.word for one in theirs.photo("swim.jpg").drawn] == ["Lutra"]
    assert not load_work(theirs, file).conflicts
    theirs.undo(overwritten.change)
    theirs.undo(loaded.change)
    assert rows(theirs.stores)[:-1] == before[:-1]


def rewrite(file, change):
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(parts["work.json"])
    photos = [json.loads(line) for line in parts["photos.jsonl"].splitlines()]
    change(header, photos[-1], parts)
    parts |= {"work.json": json.dumps(header), "photos.jsonl": "\n".join(map(json.dumps, photos))}
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


DAMAGE = {
    "newer": (lambda header, *_: header.update(version=3), "newer Patchword"),
    "foreign": (lambda header, *_: header.update(format="other"), "not a Patchword work file"),
    "word": (lambda _, photo, __: photo.update(decisions=[[3, True, 1, None]]), "damaged"),
    "outline": (lambda _, photo, __: photo["outlines"][0]["area"][1].reverse(), "damaged"),
    "path": (
        lambda header, *_: header["settings"].update(captions={"file": "../../x.csv"}),
        "damaged",
    ),
    "model path": (lambda header, *_: header["settings"].update(model="/m.patchword"), "damaged"),
    "folder": (lambda header, *_: header.update(trained_on=[["/etc", True, {}]]), "damaged"),
    "model": (lambda _, __, parts: parts.update({"model.patchword": b"PK"}), "damaged"),
    "cut short": (None, "damaged"),
    "oversized": (None, "past the limit"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_bad_file_is_refused_with_nothing_changed(library, theirs, file, elsewhere, kind):
    library.decide(["both.png"], accept=["kelp"])
    library.change_outlines({"swim.jpg": [Outline("otter", LEFT)]})
    library.generosity = 0.4
    save_work(library, file)
    change, message = DAMAGE[kind]
    if change:
        rewrite(file, change)
    elif kind == "cut short":
        file.write_bytes(file.read_bytes()[:-40])
    with elsewhere(), pytest.MonkeyPatch.context() as patch:
        patch.setitem(work_file.LIMITS, "photos.jsonl", 100 if kind == "oversized" else 10**6)
        result = run("load-work", theirs.folder, file)
    assert result.code == 1 and message in result.err
    assert (
        not any(rows(theirs.stores))
        and not folder_settings(theirs.stores, theirs.folder).generosity
    )


def test_no_name_in_the_file_is_a_place_to_write(library, theirs, file, tmp_path):
    def climb(_, photo, parts):
        photo["file"], parts["../escaped"], parts[str(tmp_path / "escaped")] = (
            "../escaped",
            "x",
            "x",
        )

    library.decide(["both.png"], accept=["kelp"])
    save_work(library, file)
    rewrite(file, climb)
    assert load_work(theirs, file).photos == 1
    assert not list(tmp_path.parent.glob("escaped")) and not list(tmp_path.rglob("escaped"))


def test_saving_replaces_no_other_kind_of_file(library, folder):
    before = snapshot(folder)
    assert "not a work file" in run("save-work", folder, "-o", folder / "swim.jpg").err
    assert snapshot(folder) == before


def test_a_word_that_is_removed_here_and_accepted_in_the_file_is_a_conflict(library, theirs, file):
    library.decide(["both.png", "swim.jpg"], accept=["kelp"])
    theirs.decide(["white.png"], accept=["kelp"])
    theirs.reword(lambda words: words.remove("kelp"))
    save_work(library, file)
    assert [conflict.file for conflict in load_work(theirs, file).conflicts] == ["“kelp”"]
    assert not theirs.search("kelp").files
    load_work(theirs, file, overwrite=True)
    assert "both.png" in theirs.search("kelp").files


def test_words_that_were_called_different_stay_so(library, theirs, file):
    call_different(library, [("glass", "glasses")])
    call_different(theirs, [("wood", "woods")])
    save_work(library, file)
    assert load_work(theirs, file) and not load_work(theirs, file)
    pairs = folder_settings(theirs.stores, theirs.folder).distinct_words
    assert pairs == (("wood", "woods"), ("glass", "glasses"))


def test_saving_names_the_subfolders_whose_own_settings_it_leaves_out(library, folder, file):
    assert not save_work(library, file).notes
    Library(Stores(), folder / "north").remember(captions=CaptionOptions(language="pl"))
    (note,) = save_work(library, file).notes
    assert "north" in note and "south" not in note


def within(library, name):
    return open_library(library.stores, library.path(name))


def choose_within(library, subfolder, word, *, removed=False, **parts):
    """Give a subfolder a choice of its own, as a conflict or an earlier release leaves one."""
    place = within(library, subfolder).place
    with library.stores.catalog.writing() as db:
        put_choice(
            db, place(db), WordChoice(word, removed=next_step(db) if removed else None, **parts)
        )


def test_a_subfolders_own_word_changes_are_carried(library, theirs, file):
    for each in (library, theirs):
        each.decide(each.files, accept=["kelp", "seal"])
    library.reword(lambda words: words.rename("kelp", "Algae"))
    choose_within(library, "north", "kelp")
    choose_within(library, "south", "seal", name="Phoca")
    choose_within(theirs, "south", "seal", name="Robbe")
    save_work(library, file)
    assert [conflict.file for conflict in load_work(theirs, file).conflicts] == ["“seal” in south"]
    assert within(theirs, "north").word_choices().renamed == {}
    assert within(theirs, "south").word_choices().renamed == {"kelp": "Algae", "seal": "Robbe"}
    load_work(theirs, file, overwrite=True)
    assert within(theirs, "south").word_choices().renamed == {"kelp": "Algae", "seal": "Phoca"}
    assert not load_work(theirs, file)


def test_undoing_a_load_takes_back_the_subfolders_word_changes(library, theirs, file):
    def choices():
        return sorted(rows(theirs.stores)[4])

    for each in (library, theirs):
        each.decide(each.files, accept=["kelp", "seal"])
    choose_within(theirs, "south", "kelp", name="Algae")
    library.reword(lambda words: words.rename("kelp", "Algae"))
    choose_within(library, "south", "seal", name="Phoca")
    save_work(library, file)
    before, change, after = choices(), load_work(theirs, file).change, choices()
    theirs.undo(change)
    assert choices() == before != after
    theirs.redo(change)
    assert choices() == after
    within(theirs, "south").reword(lambda words: words.rename("Phoca", "Robbe"))
    theirs.undo(change)
    assert "Robbe" in within(theirs, "south").vocabulary()


def test_word_changes_join_part_by_part(library, theirs, file):
    for each in (library, theirs):
        each.decide(each.files, accept=["kelp", "seal"])
        within(each, "south").reword(lambda words: words.remove("seal"))
    theirs.reword(lambda words: words.rename("kelp", "Algae"))
    within(library, "south").reword(lambda words: words.suggest("kelp", False))
    save_work(library, file)
    assert not load_work(theirs, file).conflicts
    south = within(theirs, "south")
    assert south.vocabulary() == ["Algae"] and not south.renames().suggests("Algae")
    assert not load_work(theirs, file)


def test_a_subfolders_removal_hides_no_word_that_was_accepted_only_here(library, theirs, file):
    theirs.decide(["south/0001.png"], accept=["seal"])
    theirs.decide(["both.png"], accept=["otter"])
    for name, word in (("south", "seal"), ("north", "otter")):
        choose_within(library, name, word, removed=True)
    save_work(library, file)
    assert [one.file for one in load_work(theirs, file).conflicts] == ["“seal” in south"]
    assert within(theirs, "south").vocabulary() == ["seal"]
    assert "otter" in within(theirs, "north").word_choices().removed
    load_work(theirs, file, overwrite=True)
    assert within(theirs, "south").vocabulary() == []


@pytest.mark.parametrize("was_opened", [False, True])
def test_a_label_files_shapes_stay_deleted_or_corrected(library, theirs, file, was_opened):
    def outlines(library):
        follow_outline_files(opened := open_library(library.stores, library.folder), Progress())
        return opened.outlines().get("swim.jpg", [])

    shapes = [
        {"label": word, "points": [[left, 5], [left + 15, 5], [left + 15, 30], [left, 30]]}
        for word, left in (("otter", 0), ("pier", 20), ("gull", 40))
    ]
    for each in (library, theirs):
        each.path("swim.json").write_text(json.dumps({"shapes": shapes}))
    otter, pier, _ = outlines(library)
    save_work(library, older := file.with_stem("older"))
    library.change_outlines({"swim.jpg": [Outline("otter", LEFT)]}, {"swim.jpg": [otter, pier]})
    save_work(library, file)
    if was_opened:
        assert len(outlines(theirs)) == 3
    assert not load_work(theirs, file).conflicts
    assert {(one.word, one.area) for one in outlines(theirs)} == {
        (one.word, one.area) for one in outlines(library)
    }
    assert not load_work(theirs, file)
    assert len(load_work(library, older).conflicts) == 2 and len(outlines(library)) == 2


def test_a_photographers_name_is_no_conflict_with_an_empty_photo(library, theirs, file):
    library.mark_empty(["both.png"])
    theirs.decide(["both.png"], accept=["Ann Lee"])
    theirs.reword(lambda words: words.suggest("Ann Lee", False))
    save_work(library, file)
    assert not load_work(theirs, file, overwrite=True).conflicts
    assert (words_of(view := theirs.photo("both.png")), view.empty) == (["Ann Lee"], True)
