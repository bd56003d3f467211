"""A RAW+JPEG pair is one photo, whose keywords reach both files."""

import pytest

from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.reading import read_sidecar
from patchword_core.library import open_library
from patchword_core.options import KeywordOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.keywords import undo_keywords, write_keywords
from support.exiftool import needs_exiftool
from support.folders import snapshot
from support.intake import dng, tagged_jpeg, write, xmp
from support.painted import GREEN, RED, annotate, paint

WAYS = [
    ("darktable", False, {"pier.jpg.xmp", "pier.dng.xmp"}),
    ("lightroom", False, {"pier.xmp"}),
    pytest.param("darktable", True, {"pier.jpg", "pier.dng.xmp"}, marks=needs_exiftool),
    pytest.param("lightroom", True, {"pier.jpg", "pier.xmp"}, marks=needs_exiftool),
]


@pytest.fixture
def folder(tmp_path):
    """A fox and grass are suggested for the pair, and the user has added a gull."""
    folder = tmp_path / "photos"
    paint(folder / "pier.jpg", GREEN, RED)
    dng(folder / "pier.dng")
    annotate(folder).decide(["pier.jpg"], accept=["gull"])
    return folder


def keywords(folder):
    found = {path.name: set(read_sidecar(path).words()) for path in folder.glob("*.xmp")}
    found |= {
        path.name: set(PhotoMetadata(path, "cp1252").words()) for path in folder.glob("*.jpg")
    }
    return {name: words for name, words in found.items() if words}


@pytest.mark.parametrize(("style", "embed", "targets"), WAYS)
def test_a_write_a_sync_and_their_undoing_reach_both_files(folder, style, embed, targets):
    raw, first = (folder / "pier.dng").read_bytes(), {"gull", "fox", "grass"}
    options = {"style": style, "embed": embed, "suggested": True}
    report = write_keywords(Stores(), folder, KeywordOptions(**options))
    assert (report.keywords, report.problems) == (3, ())
    assert keywords(folder) == dict.fromkeys(targets, first)
    assert any("RAW and BMP" in note for note in report.notes) == embed
    assert not write_keywords(Stores(), folder, KeywordOptions(**options)).changes

    library = open_library(Stores(), folder)
    assert [one.word for one in library.photo("pier.jpg").words if one.in_caption] == ["gull"]
    library.decide(["pier.jpg"], reject=["fox"])
    library.reword(lambda words: words.rename("gull", "tern"))
    report = write_keywords(Stores(), folder, KeywordOptions(**options, sync=True))
    assert (report.removed, report.renamed) == (1, 1)
    assert keywords(folder) == {name: {"tern", "grass"} for name in targets}

    assert not undo_keywords(Stores(), folder).problems
    assert keywords(folder) == dict.fromkeys(targets, first)
    assert not undo_keywords(Stores(), folder).problems
    assert keywords(folder) == {}
    assert (folder / "pier.dng").read_bytes() == raw


def test_a_sync_takes_out_a_keyword_that_only_the_raw_file_has(folder):
    write(folder / "pier.dng.xmp", xmp(["boat", "dusk"]))
    open_library(Stores(), folder).decide(["pier.jpg"], reject=["boat"])
    write_keywords(Stores(), folder, KeywordOptions(sync=True))
    assert keywords(folder) == {"pier.dng.xmp": {"dusk", "gull"}, "pier.jpg.xmp": {"gull"}}


def test_a_word_that_the_jpeg_has_already_still_reaches_the_raw_file(folder):
    tagged_jpeg(folder / "pier.jpg", xmp(["tern"]))
    open_library(Stores(), folder).decide(["pier.jpg"], accept=["tern"])
    write_keywords(Stores(), folder, KeywordOptions(style="lightroom"))
    assert "tern" in keywords(folder)["pier.xmp"]


def test_an_undo_finds_both_sidecars_of_a_pair_that_was_renamed_and_edited(folder):
    write_keywords(Stores(), folder, KeywordOptions())
    for path in list(folder.iterdir()):
        moved = path.rename(folder / path.name.replace("pier", "jetty"))
        if moved.suffix == ".xmp":
            moved.write_bytes(moved.read_bytes() + b"\n")
    assert not undo_keywords(Stores(), folder).problems
    assert keywords(folder) == {}
    assert len(snapshot(folder)) == 4
