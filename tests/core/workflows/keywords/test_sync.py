"""A sync carries renames, merges, removals and rejections to every list in the files."""

import random
import shutil

import pytest

from patchword_core.formats.xmp.keyword_lists import LISTS
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.examples import examples_in
from support.exiftool import exiftool_tags, needs_exiftool
from support.folders import snapshot
from support.intake import iptc, tagged_jpeg, words, write, xmp
from support.killed_syncs import kill_syncs
from support.made_up import words_of
from support.managers import exiftool, import_in_darktable, needs_darktable, owned_photos
from support.painted import BLUE, GREEN, RED, annotate, paint

BOOKKEEPING = ("XMP-x:XMPToolkit", "File:CurrentIPTCDigest")
OLD = ["Bycicle", "cats", "cat", "Nature|Grass", "misc", "paris"]
NEW = ["Vehicles|Bicycle", "cat", "Plants|Grass", "Paris"]


def tidy(folder):
    def change(words):
        words.rename("Bycicle", "Vehicles|Bicycle")
        words.rename("cats", "cat")
        words.rename("Nature", "Plants")
        words.rename("paris", "Paris")
        words.remove("misc")

    open_library(Stores(), folder).reword(change)


def sync(folder, *options):
    result = run("write-keywords", folder, "--sync", *options)
    assert result.code == 0, result.err
    return result


def with_every_list(path, keywords):
    items = []
    for kind in LISTS.values():
        texts = list(filter(None, map(kind.item, keywords)))
        items += [f"-{kind.tag}={t}" for t in ([kind.text.join(texts)] if kind.text else texts)]
    # Lightroom also lists a keyword's parents.
    return exiftool(path, *items, "-XMP-dc:Subject=Nature")


def lists_and_rest(path):
    (tags,) = exiftool_tags(path)
    lists = {}
    for kind in LISTS.values():
        if value := tags.pop(kind.tag, None):
            items = kind.text.split(value) if kind.text else value
            lists[kind] = sorted([items] if isinstance(items, str) else items)
    return lists, {tag: value for tag, value in tags.items() if tag not in BOOKKEEPING}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """xmp.jpg has the old keywords in all its lists, and iptc.jpg in a sidecar."""
    folder = tmp_path_factory.mktemp("archive")
    embedded, beside, other = owned_photos(folder)
    other.unlink()
    with_every_list(embedded, OLD)
    exiftool(beside, "-IPTC:Keywords=")
    exiftool(write(folder / "iptc.jpg.xmp", xmp(["x"])), "-XMP:Rating=3", "-XMP:Title=Ebb")
    with_every_list(folder / "iptc.jpg.xmp", OLD)
    return folder


@pytest.fixture
def folder(archive, tmp_path):
    return shutil.copytree(archive, tmp_path / "photos")


@needs_exiftool
def test_every_list_has_exactly_the_new_words_and_undo_brings_the_old_back(folder):
    paths = [folder / "xmp.jpg", folder / "iptc.jpg.xmp"]
    before = list(map(lists_and_rest, paths))
    assert len(before[0][0]) == len(LISTS) - 1
    tidy(folder)
    files = snapshot(folder)
    preview = sync(folder, "--embed", "--dry-run").out
    assert "xmp.jpg: - misc   " in preview and "Bycicle → Vehicles|Bicycle" in preview
    assert snapshot(folder) == files
    assert "digiKam keeps its old tags" in sync(folder, "--embed").err
    for path, (old_lists, old_rest) in zip(paths, before, strict=True):
        lists, rest = lists_and_rest(path)
        assert lists == {kind: sorted(map(kind.item, NEW)) for kind in old_lists}
        assert rest == old_rest
    assert "Added 0 keywords" in sync(folder, "--embed").out
    # Another program's edit since, so that undo cannot just put the old bytes back.
    exiftool(paths[1], "-XMP:Title=Flood")
    assert run("write-keywords", folder, "--undo").code == 0
    assert [lists_and_rest(path)[0] for path in paths] == [lists for lists, _ in before]
    assert lists_and_rest(paths[0])[1] == before[0][1]
    assert lists_and_rest(paths[1])[1]["XMP-dc:Title"] == "Flood"


@needs_exiftool
@needs_darktable
@pytest.mark.parametrize("options", [(), ("--embed",)], ids=["sidecars", "embedded"])
def test_darktable_reads_exactly_the_new_words(folder, tmp_path, options):
    # darktable makes a flat tag of each IPTC keyword, whatever Patchword does.
    exiftool(folder / "xmp.jpg", "-IPTC:all=")
    before = import_in_darktable(folder, tmp_path / "before")
    tidy(folder)
    result = sync(folder, *options)
    assert ("still inside 1 photo: xmp.jpg" in result.err) == (not options)
    after = import_in_darktable(folder, tmp_path / "after")
    assert after == {name: {**facts, "keywords": set(NEW)} for name, facts in before.items()}


@pytest.fixture
def pier(tmp_path):
    """A fox and grass are suggested for pier.jpg."""
    paint(tmp_path / "pier/pier.jpg", GREEN, RED)
    return annotate(tmp_path / "pier")


def test_without_a_sync_the_report_says_what_was_left(pier):
    write(pier.path("pier.jpg.xmp"), xmp(["gull", "tern"]))
    pier.decide(["pier.jpg"], reject=["gull"])
    plain = run("write-keywords", pier.folder)
    assert "still hold 1 keyword" in plain.err and "“gull”" in plain.err and "--sync" in plain.err
    assert "Removed 1 keyword in 1 file" in sync(pier.folder).out
    assert words(pier.folder) == {"pier.jpg": ["tern"]}


def test_a_written_name_that_is_also_a_renamed_word_is_not_renamed_again(tmp_path, monkeypatch):
    for name, colour, keywords in (("a", RED, ["ship"]), ("b", BLUE, ["boat"])):
        write(paint(tmp_path / f"in/{name}.jpg", colour).with_suffix(".xmp"), xmp(keywords))
    folder, new = tmp_path / "in", {"a.jpg": ["boat"], "b.jpg": ["dinghy"]}
    library = open_library(Stores(), folder)
    library.reword(lambda words: (words.rename("boat", "dinghy"), words.rename("ship", "boat")))
    for _ in range(2):
        sync(folder)
        library.read_captions()
        assert words(folder) == {view.file: words_of(view) for view in library.views()} == new
    library.reword(lambda words: words.rename("boat", "vessel"))
    sync(folder)
    assert words(folder) == {**new, "a.jpg": ["vessel"]}
    run("write-keywords", folder, "--undo")
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "other"))
    assert {file: list(one.record.caption) for file, one in examples_in(folder).items()} == new


@pytest.fixture
def in_a_copy(tmp_path, monkeypatch):
    """What training takes from a copy of a folder, on another computer."""

    def read(folder):
        copy = shutil.copytree(folder, tmp_path / "copy", dirs_exist_ok=True)
        with monkeypatch.context() as patch:
            patch.setenv("PATCHWORD_HOME", str(tmp_path / "other"))
            return [(set(one.record.caption), one.complete) for one in examples_in(copy).values()]

    return read


@pytest.mark.parametrize("options", [(), pytest.param(("--embed",), marks=needs_exiftool)])
def test_guesses_stay_guesses_and_a_partial_review_stays_partial(pier, in_a_copy, options):
    def written():
        assert run("write-keywords", pier.folder, "--suggested", *options).code == 0
        return in_a_copy(pier.folder)

    assert written() == []
    pier.decide(["pier.jpg"], accept=["fox"])
    assert written() == [({"fox"}, False)]
    pier.decide(["pier.jpg"], accept=["grass"])
    assert written() == [({"fox", "grass"}, True)]
    run("write-keywords", pier.folder, "--undo")
    assert in_a_copy(pier.folder) == [({"fox"}, False)]


@needs_darktable
def test_a_guess_that_darktable_cuts_is_still_a_guess(pier, in_a_copy, tmp_path):
    pier.reword(lambda words: words.rename("fox", "Fox, red"))
    run("write-keywords", pier.folder, "--suggested")
    import_in_darktable(pier.folder, tmp_path / "darktable", write_sidecars=True)
    assert "Fox" in words(pier.folder)["pier.jpg"]
    assert not examples_in(pier.folder) and not in_a_copy(pier.folder)
    pier.decide(["pier.jpg"], reject=["Fox, red"])
    sync(pier.folder)
    assert words(pier.folder) == {"pier.jpg": ["grass"]}


def test_a_guess_that_digikam_respells_is_still_a_guess(pier, in_a_copy):
    pier.reword(lambda words: words.rename("fox", "AC/DC"))
    run("write-keywords", pier.folder, "--suggested")
    sidecar = pier.path("pier.jpg.xmp")
    sidecar.write_text(sidecar.read_text().replace(">AC/DC<", ">AC\\DC<"))
    assert not examples_in(pier.folder) and not in_a_copy(pier.folder)


def test_a_rejected_word_goes_as_digikam_has_respelled_it(pier):
    write(pier.path("pier.jpg.xmp"), xmp(["AC\\DC", "gull"]))
    pier.decide(["pier.jpg"], reject=["AC/DC"])
    sync(pier.folder)
    assert words(pier.folder) == {"pier.jpg": ["gull"]}


def test_a_keyword_of_the_users_that_is_merged_into_a_guess_stays_theirs(pier, in_a_copy):
    write(pier.path("pier.jpg.xmp"), xmp(["foks"]))
    run("write-keywords", pier.folder, "--suggested")
    open_library(Stores(), pier.folder).reword(lambda words: words.rename("foks", "fox"))
    sync(pier.folder)
    assert examples_in(pier.folder)["pier.jpg"].record.caption == ("fox",)
    assert in_a_copy(pier.folder) == [({"fox"}, True)]


def test_written_keywords_do_not_take_the_place_of_a_description(pier, in_a_copy):
    write(pier.path("pier.jpg.xmp"), xmp(description="Gulls at dusk"))
    run("write-keywords", pier.folder, "--suggested")
    assert in_a_copy(pier.folder) == [({"gull", "dusk"}, True)]
    pier.decide(["pier.jpg"], accept=["fox", "grass"], how="all")
    run("write-keywords", pier.folder)
    assert in_a_copy(pier.folder) == [({"gull", "dusk", "fox", "grass"}, True)]


@needs_exiftool
def test_a_keyword_leaves_a_list_that_was_joined_into_one_item(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", None, iptc(b"heron,reed"))
    tagged_jpeg(tmp_path / "b.jpg", xmp(["reed", "heron"]), iptc(b"reed, her"))
    tagged_jpeg(tmp_path / "c.jpg", exif={0x9C9E: "heron,reed\0".encode("utf-16-le")})
    tagged_jpeg(tmp_path / "d.jpg", None, iptc(b"Heron, Maine", b"heron"))
    before = {file: set(some) for file, some in words(tmp_path).items()}
    open_library(Stores(), tmp_path).reword(lambda words: words.remove("heron"))
    sync(tmp_path, "--embed")
    assert list(words(tmp_path).values()) == [["reed"]] * 3 + [["Heron, Maine"]]
    run("write-keywords", tmp_path, "--undo")
    assert {file: set(some) for file, some in words(tmp_path).items()} == before


@needs_exiftool
def test_a_killed_sync_loses_nothing(tmp_path):
    assert len(list(kill_syncs(tmp_path / "photos", 2, random.Random(0), photos=6))) == 2


@needs_exiftool
def test_keywords_that_a_heic_file_cannot_lose_are_reported(shared_data, tmp_path):
    shutil.copyfile(shared_data / "files/images/heic_grey_meta.heic", tmp_path / "a.heic")
    library = open_library(Stores(), tmp_path)
    library.reword(lambda words: (words.remove("HvK"), words.rename("July", "Jul")))
    assert "stay in the IPTC of a.heic" in sync(tmp_path, "--embed").err
    assert "Jul" in words(tmp_path)["a.heic"]
    again = sync(tmp_path, "--embed")
    assert "Added 0 keywords" in again.out and "stay in the IPTC of a.heic" in again.err
