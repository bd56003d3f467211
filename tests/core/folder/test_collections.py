"""A folder's work is its own: it follows a move, starts a copy, and reaches nothing else."""

import os
import shutil
import time
from functools import partial
from pathlib import Path

import pytest

from patchword_core.folder import arrivals, whereabouts
from patchword_core.folder.collections import folder_settings, real_folder, remember_settings
from patchword_core.folder.stamps import device_of, stamp_of
from patchword_core.library import Library, open_library
from patchword_core.store.backups import copies, open_copy
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.cli import run
from support.intake import words, write, xmp
from support.made_up import ColourModel, StripeDescriber, words_of
from support.photo_edits import scene


def fill(folder, keywords, first=0):
    """Photos named by the keys of `keywords`, with those in their sidecars."""
    for seed, (name, listed) in enumerate(keywords.items(), first):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        scene(seed, (90, 60)).save(folder / name)
        if listed:
            write(folder / f"{name}.xmp", xmp(listed))
    return folder


def accepted(folder):
    views = open_library(Stores(), folder).views()
    return {view.file: found for view in views if (found := words_of(view, "accepted"))}


def keywords(folder):
    return {file: sorted(found) for file, found in words(folder).items() if found}


def copy_and_delete(old, new):
    shutil.copytree(old, new, copy_function=shutil.copyfile)
    shutil.rmtree(old)


@pytest.fixture
def archive(tmp_path):
    listed = {"a.jpg": ["bike", "misc"], "b.jpg": ["cow"], "sub/c.jpg": ["bike", "misc"]}
    return fill(tmp_path / "archive", listed | {"sub/d.jpg": []})


@pytest.mark.parametrize("client", ["client", "archive/for the client"])
def test_a_private_word_does_not_reach_a_stray_copy(archive, tmp_path, client):
    run("review", archive, "a.jpg", "--accept", "private")
    (client := tmp_path / client).mkdir()
    shutil.copy2(archive / "a.jpg", client)
    run("write-keywords", client)
    assert keywords(client) == {}


def test_a_copy_that_is_marked_empty_takes_nothing_from_the_original(archive, tmp_path):
    client = fill(tmp_path / "client", {"own.jpg": []}, first=9)
    for name in ("a.jpg", "a.jpg.xmp"):
        shutil.copy2(archive / name, client)
    assert run("review", client, "a.jpg", "--empty").code == 0
    run("write-keywords", archive, "--sync")
    assert keywords(archive)["a.jpg"] == ["bike", "misc"]


def test_annotating_a_copy_with_another_model_changes_nothing_here(library, folder, tmp_path):
    before = [view.words for view in library.views()]
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert all(
        one.fresh for one in annotate_folder(Stores(), copy, ColourModel(StripeDescriber(1)))
    )
    assert [view.words for view in open_library(Stores(), folder).views()] == before
    assert [view.words for view in open_library(Stores(), copy).views()] != before


def test_a_whole_copy_starts_with_the_work_says_so_and_is_then_apart(archive, tmp_path):
    run("review", archive, "a.jpg", "--accept", "bike", "--accept", "misc")
    run("words", archive, "--rename", "bike", "bicycle", "--remove", "misc")
    run("write-keywords", archive, "--sync")
    copy = shutil.copytree(archive, tmp_path / "copy")
    assert "starts with a copy of its work" in run("write-keywords", copy).err
    assert keywords(copy) == keywords(archive)
    assert keywords(copy)["a.jpg"] == ["bicycle"]
    run("words", copy, "--rename", "bicycle", "velo")
    run("review", archive, "b.jpg", "--accept", "private")
    assert accepted(copy) == {"a.jpg": ["velo"], "b.jpg": ["cow"], "sub/c.jpg": ["velo"]}
    assert accepted(archive)["a.jpg"] == ["bicycle"]


def test_work_done_after_the_copying_stays_out_of_the_copy(archive, tmp_path):
    run("review", archive, "a.jpg", "--accept", "earlier")
    copy = shutil.copytree(archive, tmp_path / "copy")
    time.sleep(0.05)
    run("review", archive, "b.jpg", "--accept", "private")
    assert "since the copying is left out" in run("search", copy, "").err
    assert (accepted(copy)["a.jpg"], accepted(copy)["b.jpg"]) == (
        ["bike", "earlier", "misc"],
        ["cow"],
    )


def test_a_selection_is_no_copy_of_the_folder(archive, tmp_path):
    run("review", archive, "a.jpg", "b.jpg", "--accept", "private")
    some = shutil.copytree(archive, tmp_path / "some", ignore=shutil.ignore_patterns("d.jpg"))
    assert "has only some of the photos of" in run("search", some, "").err
    assert not any("private" in found for found in accepted(some).values())


def test_a_rename_in_a_subfolder_holds_when_writing_from_its_parent(archive):
    run("review", archive / "sub", "c.jpg", "--accept", "bike", "--accept", "misc")
    run("words", archive / "sub", "--rename", "bike", "bicycle", "--remove", "misc")
    run("write-keywords", archive / "sub", "--sync")
    assert "now hold in all of" in run("write-keywords", archive).err
    assert keywords(archive)["sub/c.jpg"] == ["bicycle"]
    # The removal met only the subfolder's photos.
    assert accepted(archive)["a.jpg"] == ["bicycle", "misc"]


def test_joining_reports_a_conflict_and_loses_neither_side(tmp_path):
    for first, (side, name) in enumerate([("north", "bicycle"), ("south", "cycle")]):
        fill(tmp_path / side, {"a.jpg": ["bike"]}, first)
        run("words", tmp_path / side, "--rename", "bike", name)
        remember_settings(Stores(), tmp_path / side, generosity=0.5 - first)
    told = run("write-keywords", tmp_path, "--sync").err
    assert "“bike” is called “bicycle” here, and “cycle” in south" in told
    assert "south keeps its own choice of amount of suggestions" in told
    assert keywords(tmp_path) == {"north/a.jpg": ["bicycle"], "south/a.jpg": ["cycle"]}
    assert [folder_settings(Stores(), tmp_path / s).generosity for s in ("", "south")] == [
        0.5,
        -0.5,
    ]


def test_joining_spares_what_one_side_accepted_before_the_other_removed_it(tmp_path):
    fill(tmp_path, {"north/a.jpg": [], "south/b.jpg": ["cow"]})
    run("review", tmp_path / "north", "a.jpg", "--accept", "cow")
    run("words", tmp_path / "south", "--remove", "cow")
    assert accepted(tmp_path) == {"north/a.jpg": ["cow"]}


@pytest.mark.parametrize("move", [os.rename, copy_and_delete])
def test_a_folder_that_moves_on_and_then_back_keeps_its_latest_work(archive, tmp_path, move):
    run("words", archive, "--rename", "cow", "cattle")
    remember_settings(Stores(), archive, job="cover", skipped_steps=("tidy",))
    move(archive, tmp_path / "B")
    assert accepted(tmp_path / "B")["b.jpg"] == ["cattle"]
    move(tmp_path / "B", tmp_path / "C")
    run("words", tmp_path / "C", "--rename", "bike", "bicycle", "--restore", "cow")
    move(tmp_path / "C", archive)
    assert (accepted(archive)["a.jpg"], accepted(archive)["b.jpg"]) == (
        ["bicycle", "misc"],
        ["cow"],
    )
    settings = folder_settings(Stores(), archive)
    assert (settings.job, settings.skipped_steps) == ("cover", ("tidy",))


def test_a_drive_that_was_only_out_keeps_its_own_work(archive, tmp_path):
    run("review", archive, "a.jpg", "--accept", "first")
    backup = shutil.copytree(archive, tmp_path / "backup")
    archive.rename(tmp_path / "unplugged")
    run("review", backup, "a.jpg", "--accept", "second")
    (tmp_path / "unplugged").rename(archive)
    assert accepted(archive)["a.jpg"] == ["bike", "first", "misc"]
    assert accepted(backup)["a.jpg"] == ["bike", "first", "misc", "second"]


def test_two_folders_that_swap_names_keep_their_own_work(tmp_path):
    one, two = (fill(tmp_path / str(n), {"a.jpg": ["bike"], "b.jpg": []}, 2 * n) for n in (1, 2))
    for folder in (one, two):
        run("words", folder, "--rename", "bike", f"bike {folder.name}")
    for old, new in ((one, tmp_path / "spare"), (two, one), (tmp_path / "spare", two)):
        old.rename(new)
    assert (accepted(one), accepted(two)) == ({"a.jpg": ["bike 2"]}, {"a.jpg": ["bike 1"]})


@pytest.mark.parametrize(
    "how", [os.rename, lambda *paths: (shutil.copyfile(*paths), paths[0].unlink())]
)
def test_a_moved_photo_brings_its_words_as_they_were_shown(archive, tmp_path, how):
    run("review", archive, "sub/d.jpg", "--accept", "bike", "--accept", "misc")
    run("words", archive, "--rename", "bike", "bicycle", "--remove", "misc")
    other = fill(tmp_path / "other", {"own.jpg": ["bike"]}, first=9)
    assert accepted(other) == {"own.jpg": ["bike"]}
    how(archive / "sub/d.jpg", other / "new.jpg")
    assert accepted(other) == {"new.jpg": ["bicycle"], "own.jpg": ["bike"]}


def test_a_stray_copy_does_not_take_the_work_of_a_photo_that_was_only_renamed(archive, tmp_path):
    run("review", archive, "sub/d.jpg", "--accept", "private")
    client = fill(tmp_path / "client", {"own.jpg": []}, first=9)
    shutil.copy2((archive / "sub/d.jpg").rename(archive / "best.jpg"), client)
    assert (accepted(client), accepted(archive)["best.jpg"]) == ({}, ["private"])


def test_a_removed_word_that_another_program_gives_to_a_new_photo_is_kept(archive):
    run("search", archive, "")
    run("words", archive / "sub", "--remove", "misc")
    run("write-keywords", archive, "--sync")
    fill(archive, {"new.jpg": ["misc"]}, first=9)
    write(archive / "sub/d.jpg.xmp", xmp(["misc"]))
    assert run("search", archive, "misc").out.split() == ["new.jpg", "sub/d.jpg"]
    run("write-keywords", archive, "--sync")
    assert [file for file, found in keywords(archive).items() if "misc" in found] == [
        "new.jpg",
        "sub/d.jpg",
    ]
    run("words", archive, "--remove", "misc")
    assert run("search", archive, "misc").out == ""


def test_a_rename_during_a_sync_is_kept(archive):
    run("words", archive, "--rename", "bike", "bicycle")
    before_the_sync = open_library(Stores(), archive)
    run("write-keywords", archive, "--sync")
    before_the_sync.reword(lambda words: words.rename("bicycle", "velo"))
    assert accepted(archive)["a.jpg"] == ["misc", "velo"]
    run("write-keywords", archive, "--sync")
    assert keywords(archive)["a.jpg"] == ["misc", "velo"]


def test_a_removal_from_a_clock_that_is_ahead_does_not_bar_the_word(archive, tmp_path, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("PATCHWORD_HOME", str(tmp_path / "their home"))
        elsewhere.setattr(time, "time", lambda now=time.time: now() + 7200)
        run("words", archive, "--remove", "cow")
        run("save-work", archive, "-o", tmp_path / "w.patchwork")
    run("load-work", archive, tmp_path / "w.patchwork")
    assert "b.jpg" not in accepted(archive)
    run("review", archive, "b.jpg", "--accept", "cow")
    assert accepted(archive)["b.jpg"] == ["cow"]


def test_settings_are_backed_up(archive):
    remember_settings(Stores(), archive, own_words="heron")
    run("words", archive)
    with open_copy(copies(Stores().places)[0]) as db:
        assert db.execute("SELECT value FROM settings").fetchall() == [('"heron"',)]


def test_two_spellings_of_a_folder_are_one_where_case_is_ignored(archive, monkeypatch):
    if not archive.with_name("ARCHIVE").exists():
        monkeypatch.setattr(os.path, "lexists", lambda path: Path(path).name.lower() == "archive")
    assert real_folder(archive.with_name("Archive") / "sub") == archive / "sub"


def test_measured_times_are_no_conflict_when_folders_join(tmp_path):
    for number, name in enumerate("ab", 1):
        folder = fill(tmp_path / "all" / name, {"a.jpg": []}, first=number)
        remember_settings(Stores(), folder, seconds_to_learn=float(number))
    assert open_library(Stores(), tmp_path / "all").take_notices() == []


def test_a_subfolder_keeps_its_inbox_when_its_parent_is_opened(archive):
    open_library(Stores(), archive / "sub").finish()
    open_library(Stores(), archive)
    fill(archive, {"later.jpg": [], "sub/later.jpg": []}, first=8)
    assert open_library(Stores(), archive).search("", "new").files == ["sub/later.jpg"]


def test_a_folder_opens_below_one_that_cannot_be_listed(archive, monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(os.path, "lexists", lambda _: True)
    monkeypatch.setattr(Path, "iterdir", refuse)
    assert real_folder(archive) == archive


def test_a_photo_keeps_its_work_when_only_the_case_of_its_name_changes(archive, monkeypatch):
    def stat_in_any_case(path, real, **options):
        return real(os.fsdecode(path).replace("b.jpg", "b.JPG"), **options)

    run("review", archive, "b.jpg", "--accept", "private")
    # Wine ignores a rename that changes only the case.
    (archive / "b.jpg").rename(archive / "spare").rename(archive / "b.JPG")
    with monkeypatch.context() as patch:
        for name in ("stat", "lstat"):
            patch.setattr(os, name, partial(stat_in_any_case, real=getattr(os, name)))
        library = Library(Stores(), archive)
        library.identify("b.JPG")
    assert "private" in words_of(library.photo("b.JPG"), "accepted")


def test_a_copy_that_keeps_every_time_of_its_files_has_the_work(archive, tmp_path, monkeypatch):
    def stamp_as_robocopy_leaves_it(path):
        stamp, original = stamp_of(path), stamp_of(path.replace(b"/robocopy/", b"/archive/"))
        is_file = stamp and not path.endswith(b"/")
        return stamp._replace(ctime=original.ctime) if is_file else stamp

    time.sleep(0.05)
    run("review", archive, "a.jpg", "--accept", "private")
    copy = shutil.copytree(archive, tmp_path / "robocopy")
    monkeypatch.setattr(arrivals, "stamp_of", stamp_as_robocopy_leaves_it)
    assert "private" in accepted(copy)["a.jpg"]


def test_word_changes_after_the_copying_stay_out_of_the_copy(archive, tmp_path):
    run("words", archive, "--rename", "cow", "cattle")
    copy = shutil.copytree(archive, tmp_path / "copy")
    time.sleep(0.05)
    run("words", archive, "--rename", "cattle", "secret", "--remove", "misc")
    run("words", archive, "--rename", "secret", "more secret")
    assert (accepted(copy)["a.jpg"], accepted(copy)["b.jpg"]) == (["bike", "misc"], ["cattle"])


def test_a_copy_is_whole_though_it_was_culled_or_the_original_has_grown(tmp_path):
    archive = fill(tmp_path / "archive", {f"{n}.jpg": ["cow"] for n in range(12)})
    run("words", archive, "--rename", "cow", "cattle")
    copy = shutil.copytree(archive, tmp_path / "copy", ignore=shutil.ignore_patterns("7.*"))
    time.sleep(0.05)
    fill(archive, {f"new {n}.jpg": [] for n in range(3)}, first=20)
    assert accepted(copy)["0.jpg"] == ["cattle"]


@pytest.mark.parametrize("copied", [["a.jpg"], ["a.jpg", "b.jpg", "sub/c.jpg"]])
def test_copies_get_nothing_while_the_original_is_out_of_reach(archive, tmp_path, copied):
    run("review", archive, "a.jpg", "--accept", "private")
    (client := tmp_path / "client" / "sub").mkdir(parents=True)
    for file in copied:
        shutil.copy2(archive / file, client.parent / file)
    archive.rename(tmp_path / "renamed")
    assert accepted(client.parent) == {}
    assert "private" in accepted(tmp_path / "renamed")["a.jpg"]


def test_a_stray_copy_gets_nothing_while_the_drive_is_out(archive, tmp_path, monkeypatch):
    run("review", archive, "a.jpg", "--accept", "private")
    (client := tmp_path / "client").mkdir()
    shutil.copy2(archive / "a.jpg", client / "stray.jpg")
    shutil.rmtree(archive)
    monkeypatch.setattr(whereabouts, "device_of", lambda folder: device_of(folder) + 1)
    assert accepted(client) == {}


def test_photos_sorted_onto_another_drive_keep_their_work_when_the_folder_goes(archive, tmp_path):
    run("review", archive, "a.jpg", "sub/d.jpg", "--accept", "mine")
    sorted_ = fill(tmp_path / "sorted", {"old/own.jpg": []}, first=9)
    shutil.copyfile(archive / "a.jpg", sorted_ / "old/best.jpg")
    shutil.copyfile(archive / "sub/d.jpg", sorted_ / "second.jpg")
    shutil.rmtree(archive)
    assert "a folder that has gone" in run("search", sorted_, "").err
    assert accepted(sorted_) == {"old/best.jpg": ["mine"], "second.jpg": ["mine"]}
    (client := tmp_path / "client").mkdir()
    shutil.copy2(sorted_ / "second.jpg", client)
    assert accepted(client) == {}


def test_a_renamed_folder_keeps_its_word_changes_when_its_name_is_used_again(archive, tmp_path):
    run("words", archive, "--rename", "bike", "bicycle", "--remove", "misc")
    january = archive.rename(tmp_path / "january")
    accepted(fill(archive, {"new.jpg": ["cow"]}, first=9))
    assert accepted(january)["a.jpg"] == ["bicycle"]


def test_a_renamed_folder_keeps_its_word_changes_when_it_is_sorted_afresh(archive, tmp_path):
    run("words", archive, "--rename", "bike", "bicycle", "--remove", "misc")
    new = archive.rename(tmp_path / "new")
    for file in list(new.rglob("*.*")):
        file.rename(new / f"best {file.name}")
    assert accepted(new)["best a.jpg"] == ["bicycle"]


def test_a_linked_subfolder_shares_its_decisions_and_no_word_changes(tmp_path):
    shared = fill(tmp_path / "shared", {f"{n}.jpg": [] for n in range(5)})
    for first, name in enumerate("AB", 10):
        (fill(tmp_path / name, {f"{name}.jpg": ["cow"]}, first) / "link").symlink_to(shared)
    run("words", tmp_path / "A", "--rename", "cow", "secret")
    run("review", tmp_path / "A", "link/0.jpg", "--accept", "mine")
    assert accepted(tmp_path / "B") == {"B.jpg": ["cow"], "link/0.jpg": ["mine"]}
    assert accepted(shared) == {"0.jpg": ["mine"]}
    assert accepted(tmp_path / "A") == {"A.jpg": ["secret"], "link/0.jpg": ["mine"]}
    run("words", tmp_path / "A", "--remove", "mine")
    assert accepted(shared) == {"0.jpg": ["mine"]}
    run("words", tmp_path / "A", "--restore", "mine")
    assert accepted(tmp_path / "A")["link/0.jpg"] == ["mine"]


def test_a_removal_in_a_subfolder_reaches_what_a_table_above_gives_its_photos(archive):
    write(archive / "captions.csv", "file,keywords\nsub/d.jpg,misc\n")
    accepted(archive)
    assert "holds in all of" in run("words", archive / "sub", "--remove", "misc").err
    assert run("search", archive, "misc").out == ""


def test_a_word_change_can_be_undone_after_its_folder_has_joined_another(archive):
    library = open_library(Stores(), archive / "sub")
    change = library.reword(lambda words: words.rename("bike", "bicycle"))
    assert "bicycle" in accepted(archive)["a.jpg"]
    library.undo(change)
    assert accepted(archive)["sub/c.jpg"] == ["bike", "misc"]


def test_a_removed_word_that_another_program_gives_back_after_a_sync_is_kept(archive):
    run("words", archive, "--remove", "misc")
    run("write-keywords", archive, "--sync")
    run("write-keywords", archive, "--undo")
    assert run("search", archive, "misc").out == ""
    run("write-keywords", archive, "--sync")
    write(archive / "a.jpg.xmp", xmp(["bike", "misc"]))
    run("write-keywords", archive, "--sync")
    assert keywords(archive)["a.jpg"] == ["bike", "misc"]


def test_a_moved_folder_is_not_taken_for_a_copy_of_its_backup(archive, tmp_path):
    accepted(archive)
    accepted(backup := shutil.copytree(archive, tmp_path / "backup"))
    run("review", archive, "a.jpg", "--accept", "mine")
    accepted(backup)
    copy_and_delete(archive, tmp_path / "new drive")
    assert "mine" in accepted(tmp_path / "new drive")["a.jpg"]


def test_a_stray_copy_takes_nothing_from_its_twin_in_a_deleted_folder(archive, tmp_path):
    run("review", archive, "a.jpg", "--accept", "earlier")
    run(
        "review", twin := shutil.copytree(archive, tmp_path / "twin"), "a.jpg", "--accept", "secret"
    )
    shutil.rmtree(twin)
    os.utime(archive / "a.jpg", (1, 1))
    client = fill(tmp_path / "client", {"own.jpg": []}, first=9)
    shutil.copy2(archive / "a.jpg", client / "stray.jpg")
    assert accepted(client) == {}


def test_a_copy_takes_nothing_from_a_twin_that_was_deleted_before_it_was_made(archive, tmp_path):
    accepted(archive)
    run(
        "review", twin := shutil.copytree(archive, tmp_path / "twin"), "a.jpg", "--accept", "secret"
    )
    shutil.rmtree(twin)
    accepted(archive)
    assert "secret" not in accepted(shutil.copytree(archive, tmp_path / "copy"))["a.jpg"]
