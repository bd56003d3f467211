"""Every command, on synthetic scenes."""

import json

import openpyxl
import yaml

from checks.program import Program, confirm, copy_files
from patchword_core.demo import draw_scene, write_scenes
from patchword_core.options import FORMATS

_TRAINING, _UNSEEN, _SIZE = range(60), range(100, 116), (240, 180)
_FOLDER = "Récif 珊瑚"


def check_commands(program: Program, features: str) -> None:
    program.run("--version")
    confirm("write-keywords" in program.run("--help"), "every command loads")
    names = _train_and_annotate(program, features)
    _review(program, names)
    _hand_back(program)
    _read_captions(program)


def _train_and_annotate(program: Program, features: str) -> list[str]:
    scratch = program.scratch
    write_scenes(scratch / "captioned", _TRAINING, captions=True, size=_SIZE)
    # Masks for a few of them, so that the model has a patch classifier.
    write_scenes(scratch / "few", _TRAINING[:9], captions=False, masks=scratch / "few", size=_SIZE)
    names = write_scenes(
        scratch / _FOLDER, _UNSEEN, captions=False, masks=scratch / "truth", size=_SIZE
    )
    options = ("--features", features, "--masks", "few", "--jobs", 2)
    program.run("train", "captioned", "-o", "model.patchword", *options)
    output = program.run("annotate", _FOLDER, "-m", "model.patchword", "--json", "--jobs", 2)
    confirm(program.workers == 2, "two worker processes ran")
    found = [{each["word"] for each in json.loads(line)["words"]} for line in output.splitlines()]
    truth = [set(draw_scene(seed, _SIZE).words) for seed in _UNSEEN]
    right = sum(len(words & true) for words, true in zip(found, truth, strict=True))
    f1 = 2 * right / sum(map(len, found + truth))
    confirm(f1 > 0.6, f"unseen scenes get their words (micro-F1 {f1:.2f})")
    scores = program.run("evaluate", _FOLDER, "-m", "model.patchword", "--masks", "truth", "--json")
    accuracy = json.loads(scores)["pixel_accuracy"]
    confirm(accuracy > 0.6, f"and their regions ({accuracy:.0%} of pixels)")
    return names


def _review(program: Program, names: list[str]) -> None:
    program.run("review", _FOLDER, names[0], "--accept", "otter")
    program.run("words", _FOLDER, "--rename", "otter", "Animals|otter", "--tidy")
    confirm(program.run("search", _FOLDER, "animals").split() == names[:1], "search finds it")
    for command, subject in (("candidates", "otter"), ("similar", names[0])):
        ranked = program.run(command, _FOLDER, subject).split()
        confirm(sorted(ranked) == names[1:], f"{command} ranks the others")
    confirm(len(program.run("spot-check", _FOLDER, "--draw", 3).split()) == 3, "a sample is drawn")
    confirm("16 photos" in program.run("read-outlines", _FOLDER, "truth"), "masks become outlines")


def _hand_back(program: Program) -> None:
    scratch = program.scratch
    for name in FORMATS:
        options = ("--validation", 0.25) if name == "yolo" else ()
        program.run("export", _FOLDER, "--format", name, "-o", f"export-{name}", *options)
    data_set = yaml.safe_load((scratch / "export-yolo" / "data.yaml").read_bytes())
    labels = [path for path in scratch.glob("export-yolo/labels/*/*.txt") if path.read_bytes()]
    confirm("sky" in str(data_set["names"]) and len(labels) == 16, "YOLO has classes and polygons")
    confirm(b",sky," in (scratch / "export-cover").read_bytes(), "cover has a column for a word")
    read_back = program.run("scan", "export-yolo", "--json")
    confirm('"sky"' in read_back, "the YOLO data set reads back as captions")

    program.run("write-keywords", _FOLDER, "--sync")
    confirm("Animals|otter" in program.run("scan", _FOLDER), "the keywords read back")
    program.run("save-work", _FOLDER, "-o", "reef.patchwork")
    copy_files(scratch / _FOLDER, scratch / "copy", "*.xmp")
    program.run("load-work", "copy", "reef.patchwork")
    confirm("Animals|otter" in program.run("words", "copy"), "the work reaches a copy")
    program.run("catalog")
    program.run("cache")


def _read_captions(program: Program) -> None:
    """These need data files of their own, which a bundle can lose without a word."""
    (name,) = write_scenes(program.scratch / "one", [0], captions=False, size=_SIZE)
    table = f"file,caption\n{name},Nous regardons les bateaux sous une étoile.\n"
    (program.scratch / "french.csv").write_text(table, "cp1252")
    scanned = program.run("scan", "one", "--captions", "french.csv", "--language", "fr", "--json")
    words = set(json.loads(scanned)["words"])
    confirm({"bateau", "étoile"} <= words and "nous" not in words, "French in a code page is read")
    book = openpyxl.Workbook()
    book.active.append(["file", "caption"])
    book.active.append([name, "Two geese are standing beside the boats."])
    book.save(program.scratch / "sentences.xlsx")
    scanned = program.run("scan", "one", "--captions", "sentences.xlsx", "--json")
    confirm('"goose"' in scanned and '"the"' not in scanned, "sentences become words")
