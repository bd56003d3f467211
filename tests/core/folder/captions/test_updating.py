"""After a change only some photos are read, and the result is that of a fresh scan."""

import errno
import os
import random
import shutil
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest
from PIL import Image

from patchword_core.folder.captions import scan
from patchword_core.folder.captions.folder_state import FolderState
from patchword_core.folder.captions.updating import InfoReader
from patchword_core.folder.listing import list_folder
from patchword_core.library import open_library
from patchword_core.library.folder_info import InfoSource
from patchword_core.options import CaptionOptions, KeywordOptions
from patchword_core.progress import Progress
from patchword_core.store.cache import Cache
from patchword_core.store.stores import Stores
from patchword_core.workflows.keywords import write_keywords
from support.intake import dng, iptc, photos, tagged_jpeg, write, xmp
from support.painted import BLUE, GREEN, RED, annotate, paint

WORDS = ["gull", "Gull", "tern", "reed", "Birds|Tern", "kelp", "otter", "seal", "boat", "a, b"]
TEXTS = ["", "gull", "Gull; reed", "kelp, otter", "Two boats are on the sea.", "0 .5 .5 .1 .1"]
STEMS = [
    f"{folder}{name}" for folder in ("", "north/") for name in ("a", "A", "b", "c.1", "d", "e")
]
VOC = "<annotation><filename>{}</filename><object><name>otter</name></object></annotation>"


def infos(folder, options=None):
    library = open_library(Stores(), folder, captions=options)
    packed = library._files.headers
    rows = dict(zip(library.files, packed.at(range(len(library.files))), strict=True))
    return rows, packed.words, packed.problems, packed.with_shapes, packed.checksums.tolist()


def fresh_infos(folder, options=None):
    with mock.patch.object(Cache, "get", return_value=None), mock.patch.object(Cache, "put"):
        return infos(folder, options)


def captions(folder):
    return {file: info.caption for file, info in infos(folder)[0].items() if info.caption}


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """The names of the files that are opened for their captions."""
    names, real_open, read = [], Path.open, InfoSource.read

    def noting(path, *more, **options):
        names.extend([path.name] * path.is_relative_to(tmp_path / "p"))
        return real_open(path, *more, **options)

    def noted_read(source, progress):
        with mock.patch.object(Path, "open", noting):
            return read(source, progress)

    monkeypatch.setattr(InfoSource, "read", noted_read)
    return names


def change_a_file(folder, rng):
    stem, some = folder / rng.choice(STEMS), rng.sample(WORDS, rng.randrange(3))
    files = sorted(path for path in folder.rglob("*.*") if path.name != "keep.jpg")
    description = rng.choice([None, None, "Boats at dusk", "kelp; seal, pup", "x, y, z; w"])
    packet = xmp(some, description=description)
    match rng.randrange(12):
        case 0 | 1 | 2:
            tagged_jpeg(
                Path(f"{stem}.jpg"),
                packet,
                iptc(*rng.sample([b"jetty", b"\xf7a"], 1)[: rng.randrange(2)]),
            )
        case 3:
            dng(Path(f"{stem}.{rng.choice(['dng', 'NEF'])}"), packet=packet)
        case 4 | 5:
            write(Path(f"{stem}{rng.choice(['', '.jpg', '.dng'])}.xmp"), packet)
        case 6:
            write(Path(f"{stem}{rng.choice(['', '.jpg'])}.txt"), rng.choice(TEXTS))
        case 7:
            rows = (f'{name}.jpg,"{rng.choice(["", *WORDS])}",s1' for name in rng.sample(STEMS, 4))
            write(folder / "captions.csv", "\n".join(["file,keywords,site", *rows]))
        case 8:
            write(Path(f"{stem}.xml"), VOC.format(f"{stem.name}.jpg"))
        case 9:
            rng.choice(files or [folder / "none"]).unlink(missing_ok=True)
        case 10 if files:
            file = rng.choice(files)
            file.replace(file if file.suffix == ".csv" else f"{stem}{file.suffix}")
        case _:
            write(Path(f"{stem}.{rng.choice(['jpg', 'xmp', 'mp4'])}"), "damaged")


@pytest.mark.parametrize(
    ("seed", "options"),
    list(
        enumerate(
            [
                CaptionOptions(),
                CaptionOptions(),
                CaptionOptions(separator=",;", blank_is_empty=True),
                CaptionOptions(style="keywords", folder_names=True, encoding="cp1251"),
                CaptionOptions(sources=("sidecars", "text")),
            ]
        )
    ),
)
def test_any_run_of_changes_gives_what_a_fresh_scan_gives(tmp_path, seed, options):
    folder, rng, ways = photos(tmp_path / "p", "north/keep.jpg"), random.Random(seed), Counter()
    write(folder / "classes.txt", "otter")
    update = InfoReader.update

    def counting(*given, **more):
        ways["whole" if (found := update(*given, **more)) is None else "part"] += 1
        return found

    with mock.patch.object(InfoReader, "update", counting):
        for step in range(60):
            for _ in range(rng.choice([1, 1, 3])):
                change_a_file(folder, rng)
            assert infos(folder, options) == fresh_infos(folder, options), step
    assert ways["part"] > 15, ways


@pytest.mark.parametrize("seed", range(3))
def test_so_does_any_run_of_changes_to_photos_with_written_suggestions(tmp_path, seed):
    folder, rng = tmp_path / "p", random.Random(seed)
    for number, colours in enumerate([(RED, GREEN), (GREEN, BLUE), (BLUE, RED), (RED,), (BLUE,)]):
        paint(folder / f"{number}.png", *colours)
    annotate(folder)
    write_keywords(Stores(), folder, KeywordOptions(suggested=True))
    # Without their marks, only the journal knows that they are suggestions.
    for sidecar in folder.glob("*.xmp"):
        sidecar.write_text(sidecar.read_text().replace("suggested:", "other:"))
    for step in range(30):
        photo, other = rng.choice(sorted(folder.glob("*.png"))), folder / f"{rng.randrange(8)}.png"
        sidecar = Path(f"{photo}.xmp")
        action = rng.choice(["copy", "move", "move", "keyword", "strip"])
        if action == "keyword":
            write(sidecar, xmp(rng.sample(["fox", "grass", "water", "gull"], 2)))
        elif action == "strip":
            sidecar.unlink(missing_ok=True)
        elif photo != other and (action == "copy" or not other.exists()):
            act = shutil.copy if action == "copy" else shutil.move
            act(photo, other)
            if sidecar.exists():
                act(sidecar, f"{other}.xmp")
        assert infos(folder) == fresh_infos(folder), step


@pytest.fixture
def mixed(tmp_path):
    """Each photo has its word from another kind of source."""
    folder = photos(tmp_path / "p", *(f"{name}.jpg" for name in "abcdefg"), "north/h.jpg")
    write(folder / "notes.csv", "file,keywords\na.jpg,table")
    for name in "bfg":
        write(folder / f"{name}.txt", "text")
    write(folder / "c.xmp", xmp(["sidecar"]))
    tagged_jpeg(folder / "d.jpg", xmp(["embedded"]))
    write(folder / "e.xml", VOC.format("e.jpg"))
    write(folder / "north/h.txt", "0 .5 .5 .1 .1")
    write(folder / "north/classes.txt", "yolo")
    return folder


def test_a_changed_photo_or_sidecar_opens_no_other_photos_files(mixed, opened):
    infos(mixed)
    opened.clear()
    write(mixed / "a.xmp", xmp(["tern"]))
    tagged_jpeg(mixed / "b.jpg", xmp(["gull"]))
    found = captions(mixed)
    assert (found["a.jpg"], found["b.jpg"]) == (("table", "tern"), ("text", "gull"))
    assert sorted(opened) == ["a.jpg", "a.xmp", "b.jpg"]


def test_a_changed_text_file_opens_no_other_photo_sidecar_or_later_text_file(mixed, opened):
    infos(mixed)
    opened.clear()
    write(mixed / "f.txt", "tern")
    assert captions(mixed)["f.jpg"] == ("tern",)
    assert [name for name in opened if name.endswith((".jpg", ".xmp", "g.txt"))] == ["f.jpg"]


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize(
    "name", ["notes.csv", "b.txt", "c.xmp", "d.jpg", "e.xml", "h.txt", "classes.txt", "north"]
)
def test_what_was_locked_during_one_search_is_read_in_the_next(mixed, name, cached):
    def refusing(real):
        def call(path, *more, **options):
            if isinstance(path, Path) and path.name == name:
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return real(path, *more, **options)

        return call

    expected = fresh_infos(mixed)
    if cached:
        infos(mixed)
        os.utime(next(mixed.rglob(name)), (1, 1))
    with (
        mock.patch.object(Path, "open", refusing(Path.open)),
        mock.patch.object(os, "scandir", refusing(os.scandir)),
    ):
        assert infos(mixed) != expected
    assert infos(mixed) == expected


@pytest.mark.parametrize("name", ["b.txt", "c.xmp", "d.jpg", "e.xml", "h.txt", "classes.txt"])
def test_a_file_that_is_locked_for_one_moment_leaves_the_infos_incomplete(mixed, name):
    expected, real, refusals = fresh_infos(mixed), Path.open, [PermissionError(errno.EACCES, "No")]

    def refusing_once(path, *more, **options):
        if path.name == name and refusals:
            raise refusals.pop()
        return real(path, *more, **options)

    library = open_library(Stores(), mixed)
    assert library._files.headers.is_complete
    os.utime(next(mixed.rglob(name)), (1, 1))
    with mock.patch.object(Path, "open", refusing_once):
        library.read_captions()
    assert not refusals and not library._files.headers.is_complete
    assert infos(mixed) == expected
    library.read_captions()
    assert library._files.headers.is_complete


def test_a_read_that_fails_half_way_is_tried_again(mixed):
    with mock.patch.object(Image, "open", side_effect=OSError(errno.EIO, "Input/output error")):
        assert "d.jpg" not in captions(mixed)
    assert captions(mixed)["d.jpg"] == ("embedded",)


def test_a_damaged_photo_is_not_opened_in_every_search(mixed):
    write(mixed / "a.jpg", "damaged")
    expected = infos(mixed)
    with mock.patch.object(scan, "inspect_photo", None):
        assert infos(mixed) == expected


def test_an_open_library_keeps_its_rows_when_photos_come_and_go(mixed):
    library = open_library(Stores(), mixed)
    (mixed / "a.jpg").rename(mixed / "z.jpg")
    state = FolderState(library.folder, list_folder(mixed), Progress())
    library.read_captions(state=state)
    assert library.search("sidecar").files == ["c.jpg"]
    assert not library.search("table").files


def test_a_pair_has_the_words_and_marks_of_both_files_under_the_jpegs_name(tmp_path):
    folder = tmp_path / "p"
    folder.mkdir()
    dng(folder / "a.NEF", packet=xmp(["raw"]))
    tagged_jpeg(folder / "a.jpg", xmp(["guess", "half"]))
    marks = '<rdf:Description xmlns:p="urn:patchword:xmp/1.0/" p:KeywordMarks="{}"/>'
    marked = marks.format("suggested:guess") + marks.format("partial:half") + "</rdf:RDF>"
    write(folder / "a.NEF.xmp", xmp(["guess", "half"]).replace("</rdf:RDF>", marked))
    write(folder / "captions.csv", "file,keywords,site\na.NEF,table,pier")
    ((file, info),) = infos(folder)[0].items()
    assert (file, set(info.caption)) == ("a.jpg", {"half", "raw", "table"})
    assert (info.written, info.partial) == (("guess",), ("half",))
    assert [one.text for one in info.keywords if one.suggested] == ["guess"]

    (folder / "a.jpg").write_bytes(b"")
    assert "empty" in infos(folder)[0]["a.jpg"].problem
