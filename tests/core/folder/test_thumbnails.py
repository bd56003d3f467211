import pytest
from PIL import Image

from patchword_core.errors import UnreadableFile
from patchword_core.folder.thumbnails import Thumbnails
from patchword_core.library import Library
from patchword_core.store.stores import Stores


def test_thumbnails_are_small_cached_and_name_their_problem(tmp_path, monkeypatch):
    Image.new("RGB", (900, 600), "teal").save(tmp_path / "large.png")
    (tmp_path / "empty.jpg").touch()
    assert Thumbnails(Stores(), tmp_path).get("large.png").shape == (213, 320, 3)
    with pytest.raises(UnreadableFile):
        Thumbnails(Stores(), tmp_path).get("empty.jpg")
    assert Library(Stores(), tmp_path).search("", "problems").files == ["empty.jpg"]
    monkeypatch.delattr("patchword_core.folder.thumbnails.load_image")
    assert Thumbnails(Stores(), tmp_path).get("large.png").shape == (213, 320, 3)
