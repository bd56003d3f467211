import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image

from patchword_core.errors import UnreadableFile
from patchword_core.formats.xmp.keyword_lists import FLAT, LISTS, MARKS, PATHS, TAGS, items_to_add
from patchword_core.formats.xmp.writing import Packet
from patchword_core.library import Library
from patchword_core.store.stores import Stores
from support.cli import run
from support.examples import captions_in
from support.exiftool import exiftool_tags, needs_exiftool
from support.folders import snapshot
from support.intake import dng
from support.painted import BLUE, GREEN, RED, PatchModel, annotate, paint

KEYWORD_TAGS = {kind.tag for kind in LISTS.values()}


def sidecar(properties="", attributes=""):
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <!-- a remark -->
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
    xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" crs:CropTop="0.125"
    xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/"
    xmlns:odd="urn:example:odd">
   <mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag>
    <rdf:li mwg-rs:Name="Ada" mwg-rs:Type="Face"/>
   </rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>
   <odd:Secret>kept</odd:Secret>
  </rdf:Description>
  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:digiKam="http://www.digikam.org/ns/1.0/" {attributes}>
   {properties}
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()


HARBOUR = sidecar("<dc:subject><rdf:Bag><rdf:li>harbour</rdf:li></rdf:Bag></dc:subject>")


@pytest.fixture
def folder(tmp_path):
    """A fox in the grass is suggested for pier.jpg, and the user has added a gull."""
    folder = tmp_path / "photos"
    paint(folder / "pier.jpg", GREEN, RED)
    annotate(folder).decide(["pier.jpg"], accept=["gull"])
    return folder


def write(folder, *options, code=0):
    result = run("write-keywords", folder, *options)
    assert result.code == code, result.err
    return result


def lists(path):
    return Packet(path.read_bytes()).lists()


def scanned(folder):
    return {
        record["file"]: set(record["words"]) for record in run("scan", folder, "--json").records
    }


def others(tags):
    return {tag: value for tag, value in tags.items() if tag not in KEYWORD_TAGS}


def test_only_accepted_words_are_written_and_the_photo_is_untouched(folder):
    before = snapshot(folder)
    assert "pier.jpg.xmp: + gull" in write(folder, "--dry-run").out
    assert snapshot(folder) == before
    write(folder)
    assert lists(folder / "pier.jpg.xmp") == {
        FLAT: ["gull"],
        PATHS: ["gull"],
        MARKS: ["partial:gull"],
    }
    assert snapshot(folder)["pier.jpg"] == before["pier.jpg"]
    assert "pier.jpg.xmp: - gull" in write(folder, "--undo", "--dry-run").out
    write(folder, "--undo")
    assert snapshot(folder) == before


def test_suggestions_are_written_when_asked_but_never_rejected_words(folder):
    Library(Stores(), folder).decide(["pier.jpg"], reject=["fox"])
    write(folder, "--suggested", "--style", "lightroom")
    assert lists(folder / "pier.xmp")[FLAT] == ["gull", "grass"]


def test_a_written_suggestion_hides_no_real_caption(tmp_path):
    paint(tmp_path / "a.png", GREEN, RED)
    annotate(tmp_path)
    write(tmp_path, "--suggested")
    (tmp_path / "captions.csv").write_text("file,keywords\na.png,fox\n")
    assert captions_in(tmp_path) == {"a.png": ("fox",)}


def test_written_suggestions_stay_suggestions_and_lead_to_no_more(tmp_path):
    paint(tmp_path / "a.png", RED)
    # Were the fox certain, its edge would lift the boat over the threshold.
    annotate(tmp_path, PatchModel(edges=[(0, 2)]))
    write(tmp_path, "--suggested")
    before = snapshot(tmp_path)
    write(tmp_path, "--suggested")
    assert snapshot(tmp_path) == before
    listed = run("review", tmp_path, "a.png").out
    assert "suggested" in listed
    assert "accepted" not in listed


def test_photos_of_one_name_get_their_own_sidecars(tmp_path):
    paint(tmp_path / "north/0001.jpg", RED)
    paint(tmp_path / "south/0001.jpg", BLUE)
    annotate(tmp_path)
    write(tmp_path, "--suggested")
    assert scanned(tmp_path) == {"north/0001.jpg": {"fox"}, "south/0001.jpg": {"boat"}}


@pytest.mark.parametrize("other", ["pier.png", "PIER.png"])
def test_two_photos_never_share_a_lightroom_sidecar(folder, other):
    paint(folder / other, BLUE)
    annotate(folder)
    before = snapshot(folder)
    assert "pier.xmp" in write(folder, "--suggested", "--style", "lightroom", code=3).err
    assert snapshot(folder) == before


@needs_exiftool
@pytest.mark.parametrize("name", ["pier.xmp", "pier.jpg.xmp", "pier.XMP"])
def test_all_else_in_a_sidecar_survives_and_a_second_write_changes_nothing(folder, name):
    path = folder / name
    path.write_bytes(HARBOUR)
    (before,) = exiftool_tags(path)
    write(folder)
    (after,) = exiftool_tags(path)
    assert after["XMP-dc:Subject"] == after["XMP-lr:HierarchicalSubject"] == ["harbour", "gull"]
    assert others(after) == others(before)
    assert {"XMP-xmp:Rating", "XMP-crs:CropTop", "XMP-mwg-rs:RegionInfo", "XMP-odd:Secret"} < set(
        after
    )
    written = snapshot(folder)
    assert set(written) == {"pier.jpg", name} and b"a remark" in written[name]
    write(folder)
    assert snapshot(folder) == written
    write(folder, "--undo")
    assert path.read_bytes() == HARBOUR


@pytest.mark.parametrize(
    "data",
    [
        sidecar("<dc:subject>harbour</dc:subject>"),
        sidecar(attributes='dc:subject="harbour"'),
        sidecar("<dc:subject><rdf:Seq><rdf:li>harbour</rdf:li></rdf:Seq></dc:subject>"),
        sidecar("<digiKam:TagsList><rdf:Seq><rdf:li>harbour</rdf:li></rdf:Seq></digiKam:TagsList>"),
        HARBOUR.decode().encode("utf-16"),
        HARBOUR.replace(b"dc:", b"lr:").replace(b"xmlns:dc", b"xmlns:lr"),
    ],
    ids=["lone value", "attribute", "sequence", "digiKam alone", "UTF-16", "odd prefix"],
)
def test_keywords_are_kept_however_they_were_spelled_in_xml(folder, data):
    (folder / "pier.xmp").write_bytes(data)
    write(folder)
    assert set(map(tuple, lists(folder / "pier.xmp").values())) == {("harbour", "gull")}


def test_a_hierarchy_goes_into_each_list_in_its_own_form():
    present = {FLAT: ["dusk"], PATHS: ["dusk"], TAGS: ["dusk"]}
    assert items_to_add(present, ["Birds|Tern", "AC/DC", "DUSK"], ["dusk"]) == {
        FLAT: ["Tern", "AC/DC"],
        PATHS: ["Birds|Tern", "AC/DC"],
        TAGS: ["Birds/Tern", "AC\\DC"],
    }
    with pytest.raises(UnreadableFile, match="cannot store"):
        items_to_add({}, ["bell\x07"], [])


@pytest.mark.parametrize(
    "data",
    [
        HARBOUR[:-60],
        b"<notes>mine</notes>",
        sidecar('<dc:subject rdf:nodeID="elsewhere"/>'),
        b'<!DOCTYPE x [<!ENTITY a "b">]>' + HARBOUR,
    ],
    ids=["cut short", "not XMP", "a reference", "entities"],
)
def test_a_sidecar_that_cannot_be_edited_is_reported_and_left(folder, data):
    paint(folder / "quay.png", BLUE)
    annotate(folder)
    (folder / "pier.xmp").write_bytes(data)
    assert "pier.xmp" in write(folder, "--suggested", code=3).err
    assert (folder / "pier.xmp").read_bytes() == data
    assert set(snapshot(folder)) == {"pier.jpg", "pier.xmp", "quay.png", "quay.png.xmp"}


def test_a_read_only_sidecar_is_left(folder):
    (folder / "pier.xmp").write_bytes(HARBOUR)
    (folder / "pier.xmp").chmod(0o444)
    assert "read-only" in write(folder, code=3).err
    assert (folder / "pier.xmp").read_bytes() == HARBOUR


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_a_linked_sidecar_stays_a_link(folder):
    (folder.parent / "kept.xmp").write_bytes(HARBOUR)
    (folder / "pier.xmp").symlink_to(folder.parent / "kept.xmp")
    write(folder)
    assert lists(folder.parent / "kept.xmp")[FLAT] == ["harbour", "gull"]


def test_another_programs_edits_survive_the_write_and_the_undo(folder):
    path = folder / "pier.xmp"
    path.write_bytes(HARBOUR)
    write(folder, "--dry-run")
    path.write_bytes(HARBOUR.replace(b'Rating="4"', b'Rating="5"'))
    write(folder)
    edited = Packet(path.read_bytes())
    edited.add({FLAT: ["dusk"]})
    path.write_bytes(edited.to_bytes())
    write(folder, "--undo")
    assert lists(path) == {FLAT: ["harbour", "dusk"]}
    assert b'Rating="5"' in path.read_bytes()


def test_a_sidecar_that_we_made_is_not_deleted_once_it_holds_other_work(folder):
    write(folder)
    path = folder / "pier.jpg.xmp"
    path.write_bytes(path.read_bytes().replace(b'rdf:about=""', b'rdf:about="" dc:source="mine"'))
    write(folder, "--undo")
    assert lists(path) == {} and b"mine" in path.read_bytes()


def test_undo_goes_back_one_write_at_a_time_even_after_the_folder_is_renamed(folder):
    states = [snapshot(folder)]
    write(folder)
    states.append(snapshot(folder))
    write(folder, "--suggested")
    moved = folder.rename(folder.with_name("moved"))
    while states:
        write(moved, "--undo")
        assert snapshot(moved) == states.pop()
    assert "no write" in write(moved, "--undo").err


def test_an_undo_that_fails_can_be_tried_again(folder):
    write(folder)
    path = folder / "pier.jpg.xmp"
    written = path.read_bytes()
    path.write_bytes(written[:-30])
    write(folder, "--undo", code=3)
    path.write_bytes(written)
    write(folder, "--undo")
    assert not path.exists()


@needs_exiftool
def test_exiftool_reads_new_words_and_all_else_unchanged_in_real_sidecars(tmp_path, shared_data):
    paths = []
    for number, source in enumerate(sorted((shared_data / "files/sidecars").iterdir())):
        if source.name != "odd_rdf_2.xmp":
            paint(tmp_path / f"{number}.png", RED, size=(8 + number, 8))
            paths.append(shutil.copyfile(source, tmp_path / f"{number}.xmp"))
    library = Library(Stores(), tmp_path)
    library.decide(library.files, accept=["gull", "Birds|Łyska"])
    originals, before = snapshot(tmp_path), exiftool_tags(*paths)
    write(tmp_path)
    assert len(paths) >= 16
    for old, new in zip(before, exiftool_tags(*paths), strict=True):
        assert others(new) == others(old)
        assert {"gull", "Łyska"} <= set(new["XMP-dc:Subject"])
        assert {"gull", "Birds|Łyska"} <= set(new["XMP-lr:HierarchicalSubject"])
        for tag in KEYWORD_TAGS & set(old) - {"XMP-acdsee:Categories", "XMP-pdf:Keywords"}:
            assert set(np.ravel(old[tag]).tolist()) - {""} <= set(new[tag])
    write(tmp_path, "--undo")
    assert snapshot(tmp_path) == originals


@needs_exiftool
def test_embedding_keeps_pixels_and_decisions_and_can_be_undone(tmp_path):
    files = [f"pier-{kind}.{kind}" for kind in ("avif", "gif", "jpg", "png", "tif", "webp")]
    for number, file in enumerate(files):
        paint(tmp_path / file, GREEN, RED, size=(120 + number, 80))
    Image.new("RGB", (40, 30), RED).save(tmp_path / "pier-jpg.jpg", xmp=HARBOUR)
    paint(tmp_path / "quay.bmp", BLUE)
    library = annotate(tmp_path)
    library.decide(library.files, accept=["Birds|Tern"], reject=["fox"])

    def state():
        pictures = [Image.open(io.BytesIO((tmp_path / file).read_bytes())) for file in files]
        return [picture.tobytes() for picture in pictures], scanned(tmp_path)

    (pixels, words), (tags,) = state(), exiftool_tags(tmp_path / "pier-jpg.jpg")
    write(tmp_path, "--embed")
    assert state() == (pixels, {file: have | {"Birds|Tern"} for file, have in words.items()})
    assert set(snapshot(tmp_path)) == {*files, "quay.bmp", "quay.bmp.xmp"}
    assert others(tags).items() <= exiftool_tags(tmp_path / "pier-jpg.jpg")[0].items()
    assert "Added 0" in write(tmp_path, "--embed").out
    assert "rejected" in run("review", tmp_path, "pier-jpg.jpg").out
    write(tmp_path, "--undo")
    assert state() == (pixels, words)


def test_embedding_without_exiftool_names_it(folder, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    before = snapshot(folder)
    assert "ExifTool" in write(folder, "--embed", code=1).err
    assert snapshot(folder) == before


@pytest.mark.parametrize("style", ["darktable", "lightroom"])
def test_unrelated_raw_files_of_one_name_never_get_each_others_words(tmp_path, style):
    for file, corner, word in (("pier.NEF", 24, "gull"), ("pier.CR2", 48, "boat")):
        dng(tmp_path / file, corner=corner)
        Library(Stores(), tmp_path).decide([file], accept=[word])
    if style == "lightroom":
        assert write(tmp_path, "--style", style, code=3).err.count("pier.xmp") == 2
        assert set(snapshot(tmp_path)) == {"pier.NEF", "pier.CR2"}
    else:
        write(tmp_path)
        assert scanned(tmp_path) == {"pier.NEF": {"gull"}, "pier.CR2": {"boat"}}


def test_a_raw_and_its_jpeg_share_a_sidecar_and_a_rejection(folder):
    dng(folder / "pier.NEF")
    Library(Stores(), folder).decide(["pier.jpg"], accept=["dusk"], reject=["fox"])
    assert "1 file" in write(folder, "--suggested", "--style", "lightroom").out
    assert set(lists(folder / "pier.xmp")[FLAT]) == {"dusk", "gull", "grass"}
