"""The same labels as each program exports them. The values are made up."""

import csv
import io
import json

from support.intake import photos, write

WORDS = {"pen/a 1.jpg": ["goat", "hay bale"], "pen/b.jpg": ["chèvre"]}
_TROPY = "https://tropy.org/v1/tropy#"
_DC = "http://purl.org/dc/elements/1.1/"


def table(*rows):
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def studio_task(image, *results, **annotation):
    results = [{"from_name": "label", "to_name": "image", **result} for result in results]
    made = [{"completed_by": 1, "result": results, **annotation}]
    return {"id": 1, "annotations": made, "data": {"image": image, "farm": "Upper Mill"}}


def takeout(title, description):
    record = {"title": title, "description": description, "photoTakenTime": {"timestamp": "1"}}
    return json.dumps(record, ensure_ascii=False, indent=1)


def _json(document):
    return json.dumps(document, ensure_ascii=False, indent=1)


_UPLOADED = "/data/upload/3/0a1b2c3d-a_1.jpg", "/data/upload/3/20240101-b.jpg"
EXPORTS = {
    "YOLO": {
        "labels/a 1.txt": "0 0.25 0.5 0.5 0.5\n2 0.5 0 1 0 1 1\n",
        "labels/b.txt": "1 0.5 0.5 1e-1 0.2\n",
        "data.yaml": "nc: 3\nnames:\n  0: goat\n  1: chèvre\n  2: hay bale\n",
    },
    "YOLO beside": {
        "pen/a 1.txt": "0 0.25 0.5 0.5 0.5\n2 0.5 0.5 0.1 0.1\n",
        "pen/b.txt": "1 0.5 0.5 0.1 0.2\n",
        "pen/classes.txt": "goat\nchèvre\nhay bale\n",
    },
    "CVAT": {
        "annotations.xml": '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n'
        "<version>1.1</version><meta><labels><label><name>unused</name></label></labels></meta>\n"
        '<image name="a 1.jpg" width="12" height="8">\n'
        '<box label="goat" xtl="0" ytl="2" xbr="6" ybr="6"><attribute name="age">old</attribute>'
        '</box>\n<tag label="hay bale"/></image>\n'
        '<image name="b.jpg"><points label="chèvre" points="1,1"/></image>\n</annotations>\n'
    },
    "Label Studio CSV": {
        "project-3.csv": table(
            ("annotation_id", "annotator", "id", "image", "lead_time", "what"),
            (1, "ann@example.org", 1, _UPLOADED[0], 4.5, '{"choices":["goat","hay bale"]}'),
            (2, "ann@example.org", 2, _UPLOADED[1], 4.5, "chèvre"),
        )
    },
    "Label Studio JSON": {
        "project-3.json": _json([
            studio_task(_UPLOADED[0], {"value": {"choices": ["goat", "hay bale"]}}),
            studio_task(_UPLOADED[1], {"value": {"x": 5, "y": 5, "keypointlabels": ["chèvre"]}}),
        ])
    },
    "Camtrap DP": {
        "media.csv": "mediaID,deploymentID,timestamp,filePath,filePublic,favorite\n"
        "m1,d1,2024-05-01T03:00:00Z,pen/a 1.jpg,true,true\n"
        "m2,d2,2024-05-01T03:00:00Z,pen/b.jpg,true,\n",
        "observations.csv": "deploymentID,mediaID,observationType,scientificName,sex\n"
        "d1,m1,animal,goat,male\nd1,m1,animal,hay bale,\nd2,m2,animal,chèvre,female\n",
    },
    "CoralNet": {
        "annotations.csv": "Name,Row,Column,Label code,Machine suggestion 1\n"
        "a 1.jpg,1,2,goat,Sand\na 1.jpg,3,4,hay bale,Sand\nb.jpg,1,2,chèvre,Sand\n",
        "metadata.csv": "Name,Site,Height (cm),Strobes,Comments\nb.jpg,Outer,60,,A strobe failed\n",
    },
    "ExifTool": {
        "all.json": _json([
            {"SourceFile": "./pen/a 1.jpg", "Subject": ["goat", "hay bale"], "Label": "Red"},
            {"SourceFile": "D:/old/b.jpg", "IPTC:Keywords": "chèvre", "Description": "A pen."},
        ])
    },
    "ExifTool CSV": {
        "all.csv": 'SourceFile,XMP:Subject,Label\n'
        './pen/a 1.jpg,"goat, hay bale",Red\nb.jpg,chèvre,\n'
    },
    "osxphotos": {
        "pen/a 1.jpg.json": _json([{"SourceFile": "x.jpg", "XMP:Subject": ["goat", "hay bale"]}]),
        "pen/b.json": _json([{"_CreatedBy": "osxphotos", "XMP:TagsList": ["chèvre"]}]),
    },
    "Tropy CSV": {
        "export.csv": table(
            (f"{_DC}title", f"{_TROPY}tag", f"{_TROPY}path", f"{_TROPY}note"),
            ("A letter", "goat, hay bale", "/Users/ann/scans/a 1.jpg", "Torn at the edge"),
            ("A card", "chèvre", "C:\\scans\\pen\\b.jpg", ""),
        )
    },
    "Tropy JSON-LD": {
        "items.jsonld": _json({
            "@context": {"@vocab": _TROPY},
            "@graph": [
                {"title": "A letter", "tag": ["goat", "hay bale"], "photo": [{"path": "a 1.jpg"}]},
                {"tag": "chèvre", "photo": [{"path": "/scans/b.jpg"}, {"path": "c.pdf"}]},
            ],
        })
    },
    "Omeka": {
        "items.csv": table(
            ("Dublin Core:Title", "Dublin Core:Description", "tags", "file", "public"),
            ("A pen", "Goats eat.", "goat, hay bale", "https://m.example/files/a%201.jpg", 1),
            ("A card", "", "chèvre", "https://m.example/files/b.jpg^^https://m.example/c.pdf", 1),
        )
    },
}  # fmt: skip


def lay_out(folder, files, *names, encoding="utf-8"):
    photos(folder, *(names or WORDS))
    for name, text in files.items():
        write(folder / name, text, encoding)
    return folder
