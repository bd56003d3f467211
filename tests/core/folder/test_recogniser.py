import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from patchword_core.errors import PatchwordError
from patchword_core.folder.thumbnails import Thumbnails
from patchword_core.library import Library, open_library
from patchword_core.places import Places
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.cli import run
from support.exiftool import needs_exiftool
from support.intake import dng
from support.made_up import paint_stripes, words_of


def add_metadata(path, marker=b"\xff\xfe", payload=b"saved by another program"):
    """Insert a JPEG segment as a metadata editor does: new bytes, the same pixels."""
    data = path.read_bytes()
    path.write_bytes(data[:2] + marker + (len(payload) + 2).to_bytes(2) + payload + data[2:])


def accepted(folder, file):
    return words_of(open_library(Stores(), folder).photo(file), "accepted")


def test_equal_names_in_two_folders_stay_apart(library, folder):
    library.decide(["north/0001.png"], accept=["kelp"])
    assert words_of(library.photo("north/0001.png")) == ["kelp", "otter"]
    assert words_of(library.photo("south/0001.png")) == ["seal", "water"]
    north, south = (
        Thumbnails(Stores(), folder).get(f"{side}/0001.png") for side in ("north", "south")
    )
    assert (north[0, 0].argmax(), south[0, 0].argmax()) == (0, 1)


def test_equal_names_sizes_and_times_are_not_one_photo(tmp_path, model):
    for side, word in (("north", "otter"), ("south", "polar bear")):
        os.utime(paint_stripes(tmp_path / side / "0001.bmp", word), (1e9, 1e9))
        list(annotate_folder(Stores(), tmp_path / side, model))
        assert words_of(Library(Stores(), tmp_path / side).photo("0001.bmp")) == [word]


def test_a_renamed_folder_is_neither_read_nor_computed_again(library, folder, model, hashed):
    library.decide(["both.png"], accept=["kelp"])
    library.stores.cache.clear()
    moved = folder.rename(folder.with_name("elsewhere"))
    assert accepted(moved, "both.png") == ["kelp"]
    assert not any(result.fresh for result in annotate_folder(Stores(), moved, model))
    assert len(model.extractor.calls()) == 5
    assert hashed == []


def test_decisions_follow_renamed_files_on_another_drive(library, folder, model, tmp_path):
    library.decide(["both.png"], accept=["kelp"])
    copy = shutil.copytree(folder, tmp_path / "drive", copy_function=shutil.copyfile)
    (copy / "both.png").rename(copy / "pair.png")
    shutil.rmtree(folder)
    assert accepted(copy, "pair.png") == ["kelp"]
    assert not any(result.fresh for result in annotate_folder(Stores(), copy, model))


def test_an_unplugged_drive_is_named_and_loses_nothing(library, folder):
    library.decide(["both.png"], accept=["kelp"])
    away = folder.rename(folder.with_name("unplugged"))
    for attempt in (library.recognise, lambda: library.decide(["swim.jpg"], reject=["otter"])):
        with pytest.raises(PatchwordError, match="no longer there"):
            attempt()
    away.rename(folder)
    assert accepted(folder, "both.png") == ["kelp"]
    assert library.problems() == []


def test_parent_and_subfolder_show_the_same(library, folder):
    Library(Stores(), folder / "north").decide(["0001.png"], accept=["kelp"])
    expected = library.photo("north/0001.png").words
    assert [word.word for word in expected] == ["kelp", "otter"]
    assert Library(Stores(), folder / "north").photo("0001.png").words == expected
    assert Library(Stores(), folder.parent).search("kelp").files == [
        f"{folder.name}/north/0001.png"
    ]


def test_opening_new_photos_reads_none_of_them(folder, hashed):
    library = Library(Stores(), folder)
    library.recognise()
    assert library.summary().photos == 5
    assert hashed == []


@pytest.mark.parametrize("moved", [False, True])
def test_metadata_written_into_a_file_changes_nothing(library, folder, model, moved):
    library.rename_segment(library.photo("swim.jpg"), 0, "kelp")
    add_metadata(folder / "swim.jpg")
    if moved:
        folder = folder.rename(folder.with_name("elsewhere"))
    view = open_library(Stores(), folder).photo("swim.jpg")
    assert [segment.word for segment in view.segments] == ["kelp", "water"]
    assert not any(result.fresh for result in annotate_folder(Stores(), folder, model))


@needs_exiftool
def test_decisions_survive_exiftool_in_any_format(tmp_path):
    files = [
        paint_stripes(tmp_path / f"a.{kind}", "otter").name
        for kind in ("jpg", "png", "tif", "webp")
    ]
    Library(Stores(), tmp_path).decide(files, reject=["seal"])
    command = ["exiftool", "-overwrite_original", "-XMP:Subject=dusk", *files]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    views = list(open_library(Stores(), tmp_path).views())
    assert [(words_of(view), view.rejected) for view in views] == [(["dusk"], ("seal",))] * 4


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_named_region_turns_with_the_photo(library, folder, orientation):
    library.rename_segment(library.photo("swim.jpg"), 0, "kelp")
    exif = Image.Exif()
    exif[0x0112] = orientation
    add_metadata(folder / "swim.jpg", b"\xff\xe1", exif.tobytes())
    view = open_library(Stores(), folder).photo("swim.jpg")
    pixels = Thumbnails(Stores(), folder).get("swim.jpg")
    assert words_of(view) == ["kelp"]
    assert np.array_equal(view.heat_map("kelp") == 1, pixels[..., 0] > pixels[..., 2])


def test_another_picture_at_the_same_path_inherits_nothing(library, folder):
    library.decide(["swim.jpg"], accept=["kelp"])
    original = (folder / "swim.jpg").read_bytes()
    paint_stripes(folder / "swim.jpg", "seal")
    view = open_library(Stores(), folder).photo("swim.jpg")
    assert (view.words, view.kind) == ((), None)
    (folder / "swim.jpg").write_bytes(original)
    assert accepted(folder, "swim.jpg") == ["kelp"]


def test_a_file_caught_half_written_keeps_its_decisions(library, folder):
    library.decide(["swim.jpg"], accept=["kelp"])
    path = folder / "swim.jpg"
    whole = path.read_bytes()
    path.write_bytes(whole[:200])
    assert [problem.file for problem in open_library(Stores(), folder).problems()] == ["swim.jpg"]
    path.write_bytes(whole)
    add_metadata(path)
    assert accepted(folder, "swim.jpg") == ["kelp"]


def test_the_cache_outlives_the_catalog(folder, model):
    list(annotate_folder(Stores(), folder, model))
    shutil.rmtree(Places.of_user().data)
    assert all(result.fresh for result in annotate_folder(Stores(), folder, model))
    assert len(model.extractor.calls()) == 5


def test_a_pair_is_one_photo_whose_work_stays_with_either_file(tmp_path):
    dng(tmp_path / "a.dng")
    run("review", tmp_path, "a.dng", "--accept", "gull", "--accept", "tern")
    paint_stripes(tmp_path / "a.jpg", "otter")
    assert run("search", tmp_path, "gull").out == "a.jpg\n"
    run("review", tmp_path, "a.dng", "--accept", "sea", "--clear", "tern")
    assert accepted(tmp_path, "a.jpg") == ["gull", "sea"]
    (tmp_path / "jpeg").mkdir()
    (tmp_path / "a.jpg").rename(tmp_path / "jpeg/a.jpg")
    assert accepted(tmp_path, "a.dng") == accepted(tmp_path, "jpeg/a.jpg") == ["gull", "sea"]
