"""Each message that recommends an option, followed on the command line."""

import json

import pytest

from support.cli import run
from support.intake import iptc, tagged_jpeg
from support.label_files import lay_out, studio_task

BOX = "0 0.5 0.5 0.5 0.5"
STUDIO = "annotation_id,annotator,image,"
GOAT = ["goat"]
# The files, what the message says, the options that it recommends, and the words of a.jpg then.
ADVICE = {
    "unclear columns": (
        {"captions.csv": "file,who,Label code\na.jpg,Ann,goat", "dives.csv": "file,diver\na.jpg,Bo",
         "metadata.csv": "file,depth,comments\na.jpg,8,The strobe failed"},
        "which column holds the words", ["--word-column", "Label code"], GOAT),
    "unclear columns beside a clear table": (
        {"captions.csv": "file,who,what\na.jpg,Ann,goat", "tags.csv": "file,tags\na.jpg,hen"},
        "which column holds the words", ["--word-column", "what"], ["goat", "hen"]),
    "unread columns": (
        {"tags.csv": "file,tags,what\na.jpg,todo,goat"},
        "No words were taken from", ["--word-column", "what"], GOAT),
    "no header": ({"tags.csv": "a.jpg,1,7"}, "no header row", ["--word-column", "3"], ["7"]),
    "a slip among marks": (
        {"tags.csv": "file,hen,goat\na.jpg,1,1\nb.jpg,0,0\nb.jpg,l,1"},
        "otherwise holds 0 or 1", ["--word-column", "goat"], GOAT),
    "marks among other things": (
        {"metadata.csv": "file,place,owner,shared,goat\na.jpg,Rome,Al,1,1"},
        "stand for words", ["--word-column", "goat"], GOAT),
    "JSON in a cell": (
        {"tags.csv": 'file,tags,what\na.jpg,"{""a"": 1}",goat'},
        "has JSON under", ["--word-column", "what"], GOAT),
    "a doubtful table": (
        {"tags.csv": "file,tags\na.jpg,hen", "metadata.csv": "file,comments\na.jpg,A goat."},
        "from a clearer source", ["--word-column", "comments"], ["goat", "hen"]),
    "two columns of photos": (
        {"captions.csv": "left,right,tags\na.jpg,b.jpg,goat", "tags.csv": "file,tags\na.jpg,hen"},
        "both name photos", ["--file-column", "left"], ["goat", "hen"]),
    "no heading": ({"x.csv": "file,what\na.jpg,goat"}, "No heading", ["--captions", "x.csv"], GOAT),
    "suggestions": (
        {"x.csv": "file_name,word,state\na.jpg,goat,suggested"},
        "unreviewed suggestions", ["--captions", "x.csv"], GOAT),
    "JSON of any name": (
        {"x.json": '{"a.jpg": ["goat"]}'}, "Its name does not say", ["--captions", "x.json"], GOAT),
    "text files apart": (
        {"texts/a.txt": "goat"}, "lies beside its photo", ["--captions", "texts"], GOAT),
    "labelme files apart": (
        {"json/a.json": '{"shapes": [{"label": "goat"}]}'},
        "lie beside their photos", ["--captions", "json"], GOAT),
    "YOLO predictions": (
        {"labels/a.txt": f"{BOX} 0.93", "classes.txt": "goat"},
        "model's predictions", ["--captions", "labels"], GOAT),
    "CoralNet's classifier": (
        {"x.csv": "Name,Row,Column,Label,Annotator\na.jpg,1,1,goat,robot"},
        "only CoralNet's classifier", ["--captions", "x.csv"], GOAT),
    "Label Studio's bare texts": (
        {"x.csv": f"{STUDIO}farm,what\n1,1,a.jpg,Upper Mill,goat"},
        "not clear which of", ["--word-column", "what"], GOAT),
    "Label Studio's other columns": (
        {"x.csv": f"{STUDIO}label,what\n1,1,a.jpg,hen,goat"},
        "No words were", ["--word-column", "label", "--word-column", "what"], ["hen", "goat"]),
    "Label Studio's pairs": (
        {"x.json": json.dumps([studio_task("", {"value": {"choices": GOAT}})
                               | {"data": {"left": "a.jpg", "right": "b.jpg"}}])},
        "names several photos", ["--file-column", "left"], GOAT),
    "commas kept": (
        {"tags.csv": 'file,tags\na.jpg,"goat, hen"\nb.jpg,sea; sky'},
        '--separator ",;"', ["--separator", ",;"], ["goat", "hen"]),
    "commas cut": (
        {"tags.csv": 'file,tags\na.jpg,"Portland, Maine"\nb.jpg,sea'},
        '--separator ";"', ["--separator", ";"], ["Portland, Maine"]),
    "bars": (
        {"tags.csv": "file,tags\na.jpg,goat|hen"},
        '--separator "|"', ["--separator", "|"], ["goat", "hen"]),
    "sentences": (
        {"tags.csv": "file,tags\na.jpg,A goat is on the hill."},
        "--caption-style sentences", ["--caption-style", "sentences"], ["goat", "hill"]),
}  # fmt: skip


def follow(folder, cause, options):
    """The record of a.jpg, once the advice in the message has been taken."""
    before = run("scan", folder)
    message = next(line for line in before.err.splitlines() if cause in line)
    assert options[0] in message
    after = run("scan", folder, "--json", *options)
    assert after.code == 0, after.err
    return after.records[0]


@pytest.mark.parametrize("case", ADVICE)
def test_advice_about_files(tmp_path, case):
    files, cause, options, expected = ADVICE[case]
    lay_out(tmp_path, files, "photos/a.jpg", "photos/b.jpg")
    assert follow(tmp_path, cause, options)["words"] == expected


def test_advice_about_yolo_labels_outside_the_folder(tmp_path):
    lay_out(tmp_path, {"labels/val/a.txt": BOX, "data.yaml": "names: [goat]"}, "images/val/a.jpg")
    labels = str(tmp_path / "labels/val")
    assert follow(tmp_path / "images/val", labels, ["--captions", labels])["words"] == GOAT


def test_advice_about_a_table_in_a_folder_of_captions(tmp_path):
    lay_out(tmp_path, {"texts/x.csv": "file,tags\na.jpg,goat"}, "a.jpg")
    assert "name the file itself" in run("scan", tmp_path, "--captions", "texts").err
    assert run("scan", tmp_path, "--json", "--captions", "texts/x.csv").records[0]["words"] == GOAT


def test_advice_about_the_encoding(tmp_path):
    lay_out(tmp_path, {"a.txt": BOX, "classes.txt": "łoś"}, "a.jpg", encoding="cp1250")
    assert follow(tmp_path, "not UTF-8", ["--encoding", "cp1250"])["words"] == ["łoś"]


def test_advice_about_a_lone_keyword(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", records=iptc(b"Reiher, Schilf"))
    assert follow(tmp_path, "only keyword", ["--separator", ",;"])["words"] == ["Reiher", "Schilf"]


def test_advice_about_blanks(tmp_path):
    lay_out(tmp_path, {"tags.csv": "file,tags\na.jpg,\nb.jpg,goat"}, "a.jpg", "b.jpg")
    assert follow(tmp_path, "Left out as unknown", ["--blank-is-empty"])["empty"]
