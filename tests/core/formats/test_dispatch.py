"""What holds for every program's files."""

import json
import os

import pytest

from patchword_core.errors import PatchwordError
from patchword_core.formats.registry import READERS
from support.intake import scan, words
from support.label_files import EXPORTS, WORDS, lay_out, takeout

each_program = pytest.mark.parametrize("program", EXPORTS)


def retyped(name, text):
    """A table as someone edits it. Other files only gain empty lines."""
    if not name.endswith(".csv"):
        return text.replace("\n", " \n\n")
    header, body = text.split("\n", 1)
    return f"Spring survey,,\n,,\n{header.upper()}\n\n{body},,\n{header.upper()}\n"


SAVED_AS = {
    "clean": (lambda name, text: text, "utf-8"),
    "Notepad": (lambda name, text: text.replace("\n", "\r\n"), "utf-8-sig"),
    "Unicode text": (lambda name, text: text.replace("\n", "\r\n"), "utf-16"),
    "old Mac": (lambda name, text: text.replace("\n", "\r"), "utf-8"),
    "Windows code page": (lambda name, text: text, "cp1252"),
    "retyped": (retyped, "utf-8"),
}


@each_program
@pytest.mark.parametrize("way", SAVED_AS)
def test_every_export_gives_its_words_however_it_was_saved(tmp_path, program, way):
    change, encoding = SAVED_AS[way]
    files = {name: change(name, text) for name, text in EXPORTS[program].items()}
    found = scan(lay_out(tmp_path, files, encoding=encoding))
    assert {file: list(some) for file, some in found.captioned.items()} == WORDS
    assert found.problems == found.unread == ()
    assert any("--encoding" in note for note in found.notes) == (encoding == "cp1252")


@each_program
def test_every_export_can_be_kept_elsewhere_and_named(tmp_path, program):
    folder = lay_out(tmp_path / "photos", {})
    lay_out(tmp_path / "export", EXPORTS[program], "unrelated.jpg")
    assert words(folder, file=str(tmp_path / "export")) == WORDS
    if len(EXPORTS[program]) == 1:
        assert words(folder, file=str(tmp_path / "export" / next(iter(EXPORTS[program])))) == WORDS


@each_program
def test_an_export_for_other_photos_is_a_problem(tmp_path, program):
    found = scan(lay_out(tmp_path, EXPORTS[program], "pen/z.jpg"))
    assert not found.captioned
    assert "missing from the folder" in found.problems[0].reason
    assert "captions.csv" not in found.no_captions_advice


@each_program
def test_a_file_past_the_limit_is_refused_by_its_size(tmp_path, program):
    name, text = next(iter(EXPORTS[program].items()))
    lay_out(tmp_path, EXPORTS[program] | {name: text + "\n" * 70_000})
    os.truncate(tmp_path / name, max(reader.limit for reader in READERS) + 1)
    assert "is over the limit of" in scan(tmp_path).problems[0].reason
    with pytest.raises(PatchwordError, match="too large"):
        scan(tmp_path, file=name)


@each_program
def test_a_file_that_is_cut_short_never_crashes_or_gives_bookkeeping(tmp_path, program):
    name, text = next(iter(EXPORTS[program].items()))
    allowed = [word for some in WORDS.values() for word in some]
    for end in range(len(text) // 2, len(text), len(text) // 12):
        for some in words(lay_out(tmp_path, EXPORTS[program] | {name: text[:end]})).values():
            assert all(any(word.startswith(one) for word in allowed) for one in some)


def test_an_export_with_no_labels_says_so(tmp_path):
    lay_out(tmp_path, {"pen/b.jpg.json": takeout("b.jpg", "")})
    assert "No Google Takeout file here gives a photo any words" in scan(tmp_path).unread[0]


def test_a_missing_field_is_named(tmp_path):
    lay_out(tmp_path, {"a.xml": "<annotations><image id='1'/></annotations>"})
    assert scan(tmp_path).problems[0].reason == "It is not a whole CVAT file: it lacks 'name'."


def test_a_source_that_is_not_wanted_is_not_left_to_the_guess(tmp_path):
    lay_out(tmp_path, EXPORTS["YOLO beside"] | {"pen/b.jpg.json": takeout("b.jpg", "A kid")})
    assert words(tmp_path, sources=("text", "tables")) == {}
    assert words(tmp_path, sources=("descriptions",)) == {"pen/b.jpg": ["kid"]}


def test_the_shared_samples_give_their_words(shared_data):
    folders = sorted((shared_data / "labels").iterdir())
    assert folders
    for folder in folders:
        found = scan(folder)
        expected = json.loads((folder / "expected.json").read_text("utf-8"))["words"]
        assert {photo.file: list(photo.words) for photo in found.photos} == expected
        assert found.problems == ()


@pytest.mark.parametrize(
    "text",
    [
        "Source file,Image keywords\na.jpg,fox; owl",
        "source_file,subject,tags\na.jpg,,fox; owl",
        "filename,dcterms:creator,labels\na.jpg,Ann,fox; owl",
        "filename,dcterms:creator,keywords\na,Ann,fox; owl",
        "name,annotation status,keywords\na.jpg,done,fox; owl",
        "file_name,annotation_id,annotator,keywords\na.jpg,1,Ann,fox; owl",
    ],
)
def test_a_table_that_shares_a_heading_with_a_program_keeps_its_words(tmp_path, text):
    assert words(lay_out(tmp_path, {"captions.csv": text}, "a.jpg")) == {"a.jpg": ["fox", "owl"]}


def test_a_name_that_fits_two_photos_gives_way_to_one_that_fits_one(tmp_path):
    files = {
        "media.csv": "mediaID,deploymentID,filePath,fileName\n"
        "m1,d1,https://x.example/7/a.jpg,a.jpg\nm2,d2,https://x.example/8/a.jpg,a.jpg",
        "observations.csv": "deploymentID,mediaID,observationType,scientificName\n"
        "d1,m1,animal,fox\nd2,m2,animal,owl",
    }
    lay_out(tmp_path, files, "d1/a.jpg", "d2/a.jpg")
    assert words(tmp_path) == {"d1/a.jpg": ["fox"], "d2/a.jpg": ["owl"]}


@pytest.mark.parametrize(
    "program", ["Label Studio CSV", "Camtrap DP", "CoralNet", "Tropy CSV", "Tropy JSON-LD", "Omeka"]
)
def test_a_mistyped_word_column_is_named(tmp_path, program):
    found = scan(lay_out(tmp_path, EXPORTS[program]), word_columns=("lable",))
    assert len(found.captioned) == 2 and "It has no column “lable”" in found.notes[0]
    with pytest.raises(PatchwordError, match="no column “lable”"):
        scan(tmp_path, word_columns=("lable",), file=next(iter(EXPORTS[program])))


def coco(**before):
    images = [{"id": 1, "file_name": "b.jpg"}]
    annotations = [{"image_id": 1, "category_id": 1}]
    categories = [{"id": 1, "name": "goat"}]
    return json.dumps(
        {**before, "categories": categories, "images": images, "annotations": annotations}
    )


@pytest.mark.parametrize("preface", [0, 100_000])
def test_coco_is_known_wherever_its_lists_begin(tmp_path, preface):
    folder = lay_out(tmp_path / "photos", {"x.json": coco(info="." * preface)})
    assert words(folder) == {"pen/b.jpg": ["goat"]}
    (tmp_path / "export").mkdir()
    (folder / "x.json").rename(tmp_path / "export/x.json")
    for named in ("export", "export/x.json"):
        assert words(folder, file=str(tmp_path / named)) == {"pen/b.jpg": ["goat"]}


def test_the_coco_file_of_another_split_is_passed_over(tmp_path):
    found = scan(lay_out(tmp_path, {"x.json": coco()}, "z.jpg"))
    assert not found.problems and "None of the photos that it names" in found.unread[0]


def test_a_long_path_to_labels_outside_the_folder_is_given_whole(tmp_path):
    top = lay_out(tmp_path / ("long" * 25), {"labels/a.txt": "0 0.5 0.5 0.5 0.5"}, "images/a.jpg")
    assert str(top / "labels") in scan(top / "images").unread[0]
