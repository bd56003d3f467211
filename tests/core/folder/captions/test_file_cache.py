import os

import pytest

from patchword_core.errors import Cancelled
from patchword_core.folder.captions import scan
from patchword_core.progress import Progress, Step
from patchword_core.store.stores import Stores
from support.intake import photos

SIDECAR = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:subject="{}"/></rdf:RDF>"""


@pytest.fixture
def opened(monkeypatch):
    """The names of the photos and sidecars that are read."""
    names = []

    def noting(read):
        return lambda path, *more: names.append(path.name) or read(path, *more)

    for reader in ("inspect_photo", "read_sidecar"):
        monkeypatch.setattr(scan, reader, noting(getattr(scan, reader)))
    return names


def quick_scan(folder, progress=None):
    return scan.scan_folder(
        Stores(), folder, progress=progress, check_pixels=False, only_changed=True
    )


def test_a_second_scan_opens_only_what_is_new_changed_or_was_unreadable(tmp_path, opened):
    photos(tmp_path, "a.jpg", "b.jpg")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "a.xmp").write_text(SIDECAR.format("heron"))
    (tmp_path / "b.xmp").write_text(SIDECAR.format("reed"))
    quick_scan(tmp_path)
    opened.clear()

    photos(tmp_path, "c.jpg")
    (tmp_path / "b.xmp").write_text(SIDECAR.format("otter"))
    again = quick_scan(tmp_path)
    assert sorted(opened) == ["b.xmp", "c.jpg", "empty.jpg"]
    assert [photo.words for photo in again.photos] == [("heron",), ("otter",), (), ()]
    opened.clear()
    assert again == scan.scan_folder(Stores(), tmp_path)
    assert len(opened) == 6, "an ordinary scan trusts nothing"


def test_an_edit_that_keeps_the_size_and_the_modification_time_is_seen(tmp_path):
    photos(tmp_path, "a.jpg")
    sidecar = tmp_path / "a.xmp"
    sidecar.write_text(SIDECAR.format("heron"))
    quick_scan(tmp_path)
    before = sidecar.stat()
    sidecar.write_text(SIDECAR.format("otter"))
    os.utime(sidecar, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert quick_scan(tmp_path).photos[0].words == ("otter",)


def test_a_cancelled_scan_keeps_what_it_has_read(tmp_path, opened):
    photos(tmp_path, "a.jpg")

    def cancel_once_read(report):
        if isinstance(report, Step) and report.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        quick_scan(tmp_path, Progress(cancel_once_read))
    quick_scan(tmp_path)
    assert opened == ["a.jpg"]
