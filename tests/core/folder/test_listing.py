import os
import sys

import pytest

from patchword_core.errors import PatchwordError
from patchword_core.folder.listing import find_photos, list_folder, raw_twins
from support.intake import photos, write

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")


def test_photos_are_sorted_and_clutter_is_left_out(tmp_path):
    photos(tmp_path, "z.JPG", "Récif 珊瑚/b.png", "album.jpg/c.tif")
    for name in (
        "._z.JPG", ".thumbs/a.jpg", "@eaDir/z.JPG/THUMB.jpg", "$RECYCLE.BIN/a.jpg", "Thumbs.db",
        "__MACOSX/a.jpg", "Cat Previews.lrdata/a.jpg", "clip.mkv", "jpg",
    ):  # fmt: skip
        write(tmp_path / name, "")
    assert find_photos(tmp_path) == ["Récif 珊瑚/b.png", "album.jpg/c.tif", "z.JPG"]


def test_exported_masks_are_not_photos(tmp_path):
    photos(tmp_path, "a.jpg", "b.jpg.png", "masks/a.jpg.png", "masks/c.png")
    write(tmp_path / "masks/labels.txt", "sky\n")
    assert find_photos(tmp_path) == ["a.jpg", "b.jpg.png", "masks/c.png"]


@needs_links
def test_links_are_followed_once_and_never_upwards(tmp_path):
    folder = photos(tmp_path / "photos", "real/a.jpg")
    photos(tmp_path, "elsewhere/b.jpg", "private/c.jpg")
    for name, target in {
        "alias": "real", "real/loop": "..", "up": "..", "more": "../elsewhere",
        "gone.jpg": "nothing", "self.jpg": "self.jpg", "linked.jpg": "../private/c.jpg",
    }.items():  # fmt: skip
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.jpg")
    assert find_photos(folder) == ["linked.jpg", "more/b.jpg", "real/a.jpg"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
def test_a_name_that_is_not_unicode_is_reported(tmp_path):
    write(tmp_path / os.fsdecode(b"caf\xe9.jpg"), "")
    listing = list_folder(tmp_path)
    assert (listing.photos, [problem.file for problem in listing.problems]) == ([], ["caf?.jpg"])


def test_what_is_no_folder_is_refused(tmp_path):
    with pytest.raises(PatchwordError, match="does not exist"):
        find_photos(tmp_path / "gone")
    with pytest.raises(PatchwordError, match="is a file"):
        find_photos(write(tmp_path / "a.jpg", ""))


def test_only_one_raw_and_its_jpeg_are_a_pair():
    files = ["a.NEF", "a.JPG", "b.NEF", "b.CR2", "b.jpg", "c.dng", "c.png", "x/a.NEF"]
    assert raw_twins(files) == {"a.NEF": "a.JPG"}
