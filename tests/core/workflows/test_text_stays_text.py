import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.formats.tables.writing import PhotoRows, write_csv
from patchword_core.formats.writing import ExportedWord
from patchword_core.formats.xmp.keyword_lists import PATHS, items_to_add
from patchword_core.formats.xmp.parsing import parse_xml
from patchword_core.formats.xmp.reading import read_keywords
from patchword_core.formats.xmp.writing import EMPTY_PACKET, Packet
from patchword_core.library import Library
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import FINISHED
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import word_key
from support.cli import run
from support.exiftool import exiftool_tags, needs_exiftool
from support.folders import snapshot
from support.painted import BLACK, RED, annotate, paint

AWKWARD = [
    "Places|Portland, Maine|Docks",
    "red_fox",
    "2019",
    "1.10",
    "R&D",
    "&amp;",
    "AC/DC",
    "a;b",
    '"quoted"',
    "Łódź",
    "桜",
    "=1+1",
    "'=1+1",
    "-overwrite_original",
    "@home",
    "$name",
    "</rdf:li><b>",
    "../../outside",
    "'); DROP TABLE entries; --",
]
XML_LETTERS = st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\ufffe\uffff")
KEYWORDS = (
    st.text(XML_LETTERS | st.sampled_from("=+-@'\",;|/<&"), min_size=1, max_size=12)
    .map(lambda text: " ".join(text.split()))
    .filter(bool)
)


def words_of(folder, **options):
    return {
        photo.file: set(photo.words)
        for photo in scan_folder(Stores(), folder, CaptionOptions(**options)).photos
    }


def with_words(folder, words, file="a.png"):
    paint(folder / file, BLACK)
    annotate(folder).decide([file], accept=words)
    return folder


@given(KEYWORDS)
@settings(max_examples=300)
def test_any_keyword_survives_xmp(word):
    packet = Packet(EMPTY_PACKET)
    packet.add(items_to_add({}, [word], []))
    assert Packet(packet.to_bytes()).lists()[PATHS] == [word]
    assert read_keywords(parse_xml(packet.to_bytes())).words() == [word]


@given(st.lists(KEYWORDS, min_size=1, max_size=6, unique_by=word_key))
def test_any_keywords_survive_csv(words):
    exported = [ExportedWord(word, 1.0, "accepted", None) for word in words]
    stream = io.BytesIO()
    write_csv(stream, [PhotoRows("=a.png", None, exported)])
    with tempfile.TemporaryDirectory() as name:
        paint(Path(name, "=a.png"), RED, size=(4, 4))
        Path(name, "captions.csv").write_bytes(stream.getvalue())
        assert words_of(Path(name)) == {"=a.png": set(words)}


@pytest.mark.parametrize("words", [AWKWARD, ["Portland, Maine"], ["the polar bears"]])
@pytest.mark.parametrize("format", ["csv", "jsonl", "coco", "labelme", "txt"])
def test_an_export_reads_back_as_the_same_words(tmp_path, format, words):
    folder = with_words(tmp_path / "photos", words)
    if format == "coco":
        Library(Stores(), folder).change_outlines({"a.png": [FINISHED]})
    table = {"csv": "out.csv", "jsonl": "out.jsonl", "coco": "out.json"}.get(format, "")
    assert run("export", folder, "--format", format, "-o", folder / table).code == 0
    assert words_of(folder, file=str(folder / table) if table else None) == {"a.png": set(words)}
    assert len(snapshot(tmp_path)) == 2


def test_no_cell_of_a_csv_is_a_formula(tmp_path):
    folder = with_words(tmp_path / "photos", ["=1+1", "+1", "-1", "@A1"], file="=cmd.png")
    run("export", folder, "--format", "csv", "-o", tmp_path / "out.csv")
    rows = [line.split(",")[:2] for line in (tmp_path / "out.csv").read_text().splitlines()[1:]]
    assert sorted(rows) == [["'=cmd.png", word] for word in ("'+1", "'-1", "'=1+1", "'@A1")]


@needs_exiftool
@pytest.mark.parametrize("options", [[], ["--embed"]])
def test_keywords_read_back_and_undo_whatever_the_words_and_file_are_called(tmp_path, options):
    file = "-all= %d $x Łódź.jpg"
    folder = with_words(tmp_path / "photos", AWKWARD, file)
    assert run("write-keywords", folder, *options).code == 0
    assert words_of(folder) == {file: set(AWKWARD)}
    target = folder / (file if options else f"{file}.xmp")
    copy = tmp_path / f"copy{target.suffix}"
    copy.write_bytes(target.read_bytes())
    assert len(exiftool_tags(copy)[0]["XMP-lr:HierarchicalSubject"]) == len(AWKWARD)
    assert run("write-keywords", folder, "--undo").code == 0
    assert words_of(folder) == {file: set()}
