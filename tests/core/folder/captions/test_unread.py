"""Files that look like labels are read or named, and doubtful ones add nothing."""

import pytest

from patchword_core.errors import PatchwordError
from support.intake import scan, words
from support.label_files import lay_out

LABELS = {"labels.csv": "file,label\na.jpg,goat\n"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("instances.json", '{"images": [{"file_name": "a.jpg"},], ', "Line 1 is not valid JSON"),
        ("via.json", '{"project": {"files": ["a.jpg"]}}', "no layout that Patchword knows"),
        ("ann/a.jpg.json", '{"objects": []}', "no layout that Patchword knows"),
        ("a.yml", "Details:\n  Keywords: goat", "no layout that Patchword knows"),
        ("dlib.xml", "<dataset><image file='a.jpg'/></dataset>", "no layout that Patchword knows"),
        ("a.txt", "Goat 0.00 0 -1.58 587.01 173.33", "hold coordinates"),
        ("train.parquet", "PAR1", "does not read .parquet files"),
        ("old.xmp", "<x/>", "no photo has such a name"),
        ("table.csv", 'file,tags\na.jpg,"{""choices"": [""a"", ""b""]}"', "Line 2 has JSON"),
        ("files.csv", "file,place,owner,shared,starred\na.jpg,Rome,Al,1,1", "No heading says"),
    ],
)
def test_what_was_not_read_is_named_with_the_reason(tmp_path, name, text, cause):
    found = scan(lay_out(tmp_path, {name: text}, "a.jpg", "b.jpg"))
    assert not found.captioned
    assert found.no_captions_advice.startswith(name) and cause in found.no_captions_advice
    assert len(found.notes) + len(found.problems) == 1


def test_other_files_get_no_note_and_many_of_a_kind_get_one(tmp_path):
    files = {"README.txt": "Our goats", "package.json": "{}", "list.txt": "a.jpg\nb.jpg"}
    assert scan(lay_out(tmp_path, files, "a.jpg", "b.jpg")).notes == ()
    (note,) = scan(lay_out(tmp_path, {"a.json": "{}", "b.json": "{}"}, "a.jpg")).notes
    assert note.startswith("a.json, b.json were passed over.")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("metadata.csv", "file,depth,comments\na.jpg,8,\nb.jpg,9,The strobe failed"),
        ("metadata.csv", "file,diver\na.jpg,Ann\nb.jpg,Bo"),
        ("metadata.csv", "file,diver,reef\na.jpg,Ann,Outer"),
        ("dives.csv", "file,description\na.jpg,The second dive\nb.jpg,The third dive"),
    ],
)
def test_a_doubtful_table_adds_nothing_to_a_clear_one(tmp_path, name, text):
    found = scan(lay_out(tmp_path, LABELS | {name: text}, "a.jpg", "b.jpg"))
    assert found.captioned == {"a.jpg": ("goat",)}
    assert found.notes[0].startswith(f"{name} was passed over. Its photos have words")


def test_a_doubtful_table_about_other_photos_is_read(tmp_path):
    lay_out(tmp_path, LABELS | {"metadata.csv": "file,comment\nb.jpg,A hen."}, "a.jpg", "b.jpg")
    assert words(tmp_path) == {"a.jpg": ["goat"], "b.jpg": ["hen"]}


def test_a_column_that_no_table_has_is_an_error(tmp_path):
    with pytest.raises(PatchwordError, match="no column “lable”"):
        scan(lay_out(tmp_path, LABELS, "a.jpg"), word_columns=("lable",))
    assert "no column “x”" in scan(tmp_path, word_columns=("label", "x")).notes[0]


@pytest.mark.parametrize(
    "cell", ["a.jpg; b.jpg", "https://x.example/a.jpg, https://x.example/b.jpg"]
)
def test_a_row_may_list_several_photos(tmp_path, cell):
    lay_out(tmp_path, {"tags.csv": f'file,tags\n"{cell}",goat'}, "s/a.jpg", "s/b.jpg")
    assert words(tmp_path) == {"s/a.jpg": ["goat"], "s/b.jpg": ["goat"]}


def test_a_second_column_of_photos_is_mentioned_or_read_if_headed_alike(tmp_path):
    text = "File 1,File 2,tags\na.jpg,b.jpg,goat\nc.jpg,,hen"
    found = scan(lay_out(tmp_path, {"tags.csv": text}, "a.jpg", "b.jpg", "c.jpg"))
    assert "The photos under “File 2” get no words" in found.notes[0]
    lay_out(tmp_path, {"tags.csv": "path,tags,path\na.jpg,goat,b.jpg"}, "a.jpg")
    assert words(tmp_path) == {"a.jpg": ["goat"], "b.jpg": ["goat"]}
