"""A word is renamed, merged, moved or removed everywhere at once, and comes back with undo."""

import shutil
from contextlib import suppress
from operator import methodcaller
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from patchword_core.errors import PatchwordError
from patchword_core.folder.collections import (
    folder_settings,
    remember_model,
    remember_word_choices,
    word_choices,
)
from patchword_core.library import Library, open_library
from patchword_core.library.index import state as index_state
from patchword_core.store.catalog import decisions
from patchword_core.store.catalog.decisions import Decision, Edits, WordEdit
from patchword_core.store.stores import Stores
from patchword_core.training.targets import Wording
from patchword_core.vocabulary.renames import WordChoices
from support.cli import run
from support.examples import examples_in
from support.exiftool import needs_exiftool
from support.made_up import words_of


@pytest.fixture
def library(library, folder):
    (folder / "swim.txt").write_text("otter, Bycicle, Birds|Gull")
    library.read_captions()
    library.decide(["both.png"], accept=["Bicycle"])
    return library


def state(library):
    summaries = library.summaries(library.files)
    assert summaries == [view.words for view in library.views()]
    return summaries, library.word_tree(), library.vocabulary()


def trained(folder, file):
    return Wording(word_choices(Stores(), folder)).settled(examples_in(folder)[file])


def exported(folder, tmp_path, format="jsonl"):
    assert run("export", folder, "--format", format, "-o", tmp_path / "out").code == 0
    return (tmp_path / "out").read_text(encoding="utf-8")


def test_a_rename_reaches_everything_and_reads_no_photo_again(library, folder, tmp_path):
    before = state(library)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(index_state, "read_words", None)
        change = library.reword(lambda words: words.rename("otter", "Mammals|Otter"))
        assert sorted(library.search("Mammals").files) == ["both.png", "north/0001.png", "swim.jpg"]
        assert library.suggestions("Mammals|Otter").files[0] == "north/0001.png"
    assert library.photo("both.png").segments[0].word == "Mammals|Otter"
    assert trained(folder, "swim.jpg")["Mammals|Otter"]
    assert '"otter"' not in exported(folder, tmp_path)
    library.undo(change)
    assert state(library) == before
    library.redo(change)
    assert "Mammals|Otter" in library.vocabulary()


def test_renaming_to_a_word_that_exists_merges_in_its_spelling(library):
    state(library)
    with mock.patch.object(index_state, "read_words", wraps=index_state.read_words) as reading:
        library.reword(lambda words: words.rename("Bycicle", "bicycle"))
        state(library)
    assert [len(call.args[1]) for call in reading.call_args_list] == [1]
    assert sorted(library.search("Bicycle").files) == ["both.png", "swim.jpg"]
    assert [word for word in library.vocabulary() if "cicle" in word or "cycle" in word] == [
        "Bicycle"
    ]


def test_a_parent_counts_each_photo_once_and_takes_its_children_along(library):
    library.decide(["swim.jpg"], accept=["Birds|Tern"])
    library.reword(lambda words: words.move("Birds", "Animals"))
    tree = {branch.word: (branch.depth, branch.photos) for branch in library.word_tree()}
    assert list(tree.items())[:4] == [
        ("Animals", (0, 2)),
        ("Animals|Birds", (1, 2)),
        ("Animals|Birds|Gull", (2, 1)),
        ("Animals|Birds|Tern", (2, 2)),
    ]
    with pytest.raises(PatchwordError, match="under itself"):
        library.reword(lambda words: words.move("Animals", "Animals|Birds"))


def test_a_removed_word_is_nowhere_until_it_is_given_afresh(library, folder, tmp_path):
    library.rename_segment(library.photo("white.png"), 0, "otter")
    before = state(library)
    change = library.reword(lambda words: words.remove("otter"))
    assert "otter" not in library.vocabulary()
    assert "otter" not in trained(folder, "swim.jpg")
    assert "otter" not in library.photo("both.png").scores
    for format in ("jsonl", "csv", "coco"):
        assert "otter" not in exported(folder, tmp_path, format)
    again = library.decide(["white.png"], accept=["otter"])
    assert library.search("otter").files == ["white.png"]
    library.undo(again)
    library.undo(change)
    assert state(library) == before


def test_a_word_that_is_never_suggested_stays_where_it_was_given(library, folder):
    library.decide(["both.png", "north/0001.png"], accept=["otter"])
    library.reword(lambda words: (words.suggest("otter", False), words.suggest("seal", False)))
    assert not library.suggestions("otter") and not library.suggestions("seal")
    assert len(library.search("otter").files) == 3
    assert library.photo("south/0001.png").segments[0].word != "seal"
    assert "otter" not in trained(folder, "swim.jpg")
    library.reword(lambda words: words.suggest("seal", True))
    assert library.suggestions("seal")


def test_a_subfolder_follows_the_folder_above_except_where_it_chose(library, folder):
    library.reword(lambda words: words.rename("otter", "Lutra"))
    north = open_library(Stores(), folder / "north")
    assert words_of(north.photo("0001.png")) == ["Lutra"]
    north.reword(lambda words: words.restore("otter"))
    library.reword(lambda words: words.rename("seal", "Phoca"))
    assert words_of(north.photo("0001.png")) == ["otter"]
    assert "Phoca" in north.vocabulary()


def test_a_decision_of_the_first_release_keeps_its_word_when_its_name_is_reused(library):
    (photo,) = library.recognise()[:1]
    with library.stores.catalog.writing() as db:
        decisions.apply(db, Edits([WordEdit(photo, "boat", None, Decision("boat", True))]))
    library.reword(lambda words: (words.rename("boat", "dinghy"), words.rename("Bycicle", "boat")))
    assert library.search("dinghy").files == ["both.png"]
    assert library.search("boat").files == ["swim.jpg"]


NAMES = st.sampled_from(["otter", "seal", "Seal", "Bycicle", "Bicycle", "Birds", "A|otter", "new"])
STEPS = st.tuples(
    st.sampled_from(["rename", "rename", "move", "remove", "restore", "never"]), NAMES, NAMES
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, max_size=4))
def test_an_open_library_always_agrees_with_one_opened_afresh(library, folder, steps):
    library.decide(["swim.jpg"], reject=["Bicycle"])
    library.decide(["white.png"], accept=["seal"], reject=["otter"])
    library.mark_empty(["south/0001.png"])
    remember_word_choices(Stores(), folder, WordChoices())
    changes = []
    for verb, *names in steps:
        names = names[: 2 if verb in ("rename", "move") else 1]
        verb, names = ("suggest", [*names, False]) if verb == "never" else (verb, names)
        with suppress(PatchwordError):
            before = state(library)
            change = library.reword(lambda words, v=verb, n=names: getattr(words, v)(*n))
            changes.append((change, before))
            assert state(library) == state(open_library(Stores(), folder))
    for change, before in reversed(changes):
        library.undo(change)
        assert state(library) == before


@pytest.mark.parametrize("how", ["renamed", "on another drive", "with its parent"])
def test_a_folder_that_moved_keeps_its_words_settings_and_model(library, folder, tmp_path, how):
    library.reword(lambda words: words.rename("otter", "Lutra"))
    library.generosity = 0.4
    (folder / "reef.patchword").touch()
    remember_model(library.stores, folder / "reef.patchword", folder)
    (new := tmp_path / "elsewhere" / "Reef").parent.mkdir()
    if how == "on another drive":
        shutil.copytree(folder, new)
        shutil.rmtree(folder)
    else:
        folder.rename(new)
    moved = open_library(Stores(), new / "north" if how == "with its parent" else new)
    assert ("Lutra" in moved.vocabulary(), moved.generosity) == (True, 0.4)
    assert folder_settings(Stores(), moved.folder).model_file == new / "reef.patchword"
    moved.reword(lambda words: words.restore("otter"))
    assert not Library(Stores(), moved.folder).word_choices()


@needs_exiftool
def test_a_folder_is_followed_although_a_write_changed_every_file(library, folder, tmp_path):
    library.decide(library.files, accept=["kelp"])
    library.reword(lambda words: words.rename("kelp", "Laminaria"))
    assert run("write-keywords", folder, "--embed").code == 0
    assert "kelp" not in open_library(Stores(), folder.rename(tmp_path / "Reef")).vocabulary()


def test_a_folder_that_moves_back_brings_its_later_choices(library, folder, tmp_path):
    library.reword(lambda words: (words.rename("otter", "Name 0"), words.remove("seal")))
    library.generosity = 0.1
    for turn, place in enumerate([tmp_path / "Reef", folder] * 2, start=1):
        library = open_library(Stores(), library.folder.rename(place))
        assert library.renames().name("otter") == f"Name {turn - 1}"
        assert (library.generosity, "seal" in library.vocabulary()) == (turn / 10, turn > 1)
        library.reword(methodcaller("rename", f"Name {turn - 1}", f"Name {turn}"))
        library.generosity = (turn + 1) / 10
        if turn == 1:
            library.reword(lambda words: words.restore("seal"))


def test_a_folder_that_was_only_unplugged_keeps_its_own_later_choices(library, folder, tmp_path):
    library.reword(lambda words: words.rename("otter", "Lutra"))
    backup = shutil.copytree(folder, tmp_path / "backup")
    unplugged = folder.rename(tmp_path / "unplugged")
    assert "Lutra" in open_library(Stores(), backup).vocabulary()
    library = open_library(Stores(), unplugged.rename(folder))
    library.reword(lambda words: words.rename("Lutra", "Wydra"))
    shutil.rmtree(backup)
    assert "Wydra" in open_library(Stores(), folder).vocabulary()


def test_the_command_nests_a_word_and_takes_back_a_parents_rename(library, folder):
    before = library.vocabulary()
    assert run("words", folder, "--rename", "Birds", "Animals|Aves").code == 0
    assert (
        "“Animals|Aves|otter”"
        in run("words", folder, "--rename", "otter", "Animals|Aves|otter").out
    )
    assert run("words", folder, "--restore", "Birds", "--restore", "otter").code == 0
    assert library.vocabulary() == before


def test_nothing_here_keeps_the_words_that_are_never_suggested(library, folder):
    library.reword(lambda words: (words.suggest("Bycicle", False), words.suggest("Bicycle", False)))
    library.mark_empty(kept := ["both.png", "swim.jpg"])
    assert [words_of(view) for view in library.views(kept)] == [["Bicycle"], ["Bycicle"]]
    assert library.search("", "empty").files == kept
    assert all(examples_in(folder)[file].is_empty for file in kept)
    library.reword(lambda words: words.suggest("Bicycle", True))
    assert library.search("", "empty").files == ["swim.jpg"]
