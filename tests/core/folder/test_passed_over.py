import pytest
from PIL import Image

from patchword_core.folder.listing import bring_back, leave_out, list_folder, raw_twins
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.clips import visit, write_clip


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (len(name), 0, 0)).save(folder / name, "JPEG")


def test_formats_that_are_not_read_are_counted_by_kind(tmp_path):
    touch(tmp_path, "a.jpg", "b.jxl", "c/d.JXL", "e.mts", "f.mkv", "@Recently-Snapshot/1/a.jpg")
    said = run("scan", tmp_path)
    assert "1 photo," in said.out
    assert "2 JPEG XL pictures (.jxl), such as b.jxl" in said.err
    assert "2 clips (.mkv, .mts)" in said.err
    assert "1 folder of deleted files or snapshots, such as @Recently-Snapshot" in said.err
    assert len(list_folder(tmp_path).passed_over) == 3


def test_a_live_photo_is_one_photo_and_a_trail_cameras_clip_is_its_own(tmp_path):
    touch(tmp_path, "live.HEIC", "long.jpg", "trail.JPG", "old.JPG", "cloud.HEIC")
    write_clip(tmp_path / "cloud_HEVC.MOV", visit(3), rate=1)
    write_clip(tmp_path / "live.MOV", visit(3), rate=1)
    tags = {"com.apple.quicktime.content.identifier": "A1"}
    write_clip(tmp_path / "long.mp4", visit(6), rate=1, tags=tags)
    write_clip(tmp_path / "trail.MP4", visit(5), rate=1)
    write_clip(tmp_path / "old.AVI", visit(3), rate=1)
    write_clip(tmp_path / "alone.MOV", visit(3), rate=1, tags=tags)
    contents = list_folder(tmp_path)
    assert contents.live == ["cloud_HEVC.MOV", "live.MOV", "long.mp4"]
    assert len(contents.shots) == 8
    assert "3 Live Photos" in contents.notes[0]


@pytest.mark.parametrize(
    ("raw", "jpeg"),
    [
        ("PXL_1.RAW-02.ORIGINAL.dng", "PXL_1.RAW-01.COVER.jpg"),
        ("PXL_1.RAW-02.ORIGINAL.dng", "PXL_1.RAW-01.MP.COVER.jpg"),
        ("PXL_1.NIGHT.RAW-02.ORIGINAL.dng", "PXL_1.NIGHT.RAW-01.jpg"),
        ("PXL_1.dng", "PXL_1.MP.jpg"),
    ],
)
def test_a_phones_names_are_paired(raw, jpeg):
    assert raw_twins([jpeg, raw, "PXL_2.RAW-01.COVER.jpg"]) == {raw: jpeg}


def test_a_subfolder_that_is_left_out_comes_back_with_its_work(tmp_path):
    touch(tmp_path, "a.jpg", "private/b.jpg", "phone/cache/c.jpg", "phone/.nomedia")
    open_library(Stores(), tmp_path).decide(["private/b.jpg"], {"otter": True})
    leave_out(tmp_path / "private")
    library = open_library(Stores(), tmp_path)
    assert library.files == ("a.jpg",)
    assert library.search("otter").files == []
    assert (
        "phone is left out. To bring it back, delete the file .nomedia" in library.contents.notes[0]
    )
    # A folder that the user asks for by name is listed.
    assert list_folder(tmp_path / "phone").photos == ["cache/c.jpg"]
    bring_back(tmp_path / "private")
    assert open_library(Stores(), tmp_path).search("otter").files == ["private/b.jpg"]


def test_a_caption_for_a_photo_that_is_left_out_goes_to_no_other(tmp_path):
    touch(tmp_path, "a.jpg", "b.jpg", "private/a.jpg", "private/.nomedia")
    (tmp_path / "captions.csv").write_text("file_name,keywords\nprivate/a.jpg,otter\nb.jpg,seal\n")
    said = run("scan", tmp_path)
    assert (said.code, said.out.splitlines()[:2]) == (0, ["a.jpg: (no caption)", "b.jpg: seal"])


def test_a_name_with_no_suffix_means_the_still_beside_a_clip(tmp_path):
    touch(tmp_path, "trail.JPG")
    write_clip(tmp_path / "trail.AVI", visit(5), rate=1)
    (tmp_path / "captions.csv").write_text("file_name,keywords\ntrail,otter\n")
    said = run("scan", tmp_path)
    assert (said.code, said.out.splitlines()[1]) == (0, "trail.JPG: otter")


def test_saving_work_names_the_subfolders_that_are_left_out(tmp_path):
    touch(tmp_path / "photos", "a.jpg", "private/b.jpg", "private/.nomedia")
    said = run("save-work", tmp_path / "photos", "-o", tmp_path / "a.patchwork")
    assert "Any work within private is not in the file" in said.err
