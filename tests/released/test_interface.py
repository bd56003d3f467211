"""Released names. A later release lists its additions here, and may not take anything away."""

import dataclasses
import inspect
import json
import re
import shutil
from operator import attrgetter
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from typer.main import get_command

import patchword_core
from patchword.cli import dispatch
from patchword_core import records
from patchword_core.demo import write_scenes
from patchword_core.extraction.backbones.published import DINOV2, SAM
from patchword_core.vocabulary.matching import Slip
from patchword_core.workflows.tidy import Doubt
from support.cli import run
from support.pretrained import require_real
from support.released import V1, V2, V3

CAPTIONS = """--captions --source --folder-names --caption-style --language --file-column
    --word-column --separator --encoding --blank-is-empty"""
COMMANDS = {
    "demo": "--no-window",
    "scan": f"--json --download {CAPTIONS}",
    "train": f"""-o --output --features --min-count --seed --jobs --all-words --from-suggestions
        --segments --segmenter --boosting --concepts --rounds --vote --crf --edge-measure --graph
        --group-by --background --detail --masks {CAPTIONS}""",
    "annotate": "-m --model --json --all-scores --generosity --jobs",
    "evaluate": f"-m --model --masks --json --jobs {CAPTIONS}",
    "review": "--accept --reject --clear --empty --not-empty --exact --count",
    "spot-check": "--draw --json",
    "search": "--probably-empty",
    "candidates": "--limit --json --features --jobs",
    "similar": "--limit --json --features --jobs",
    "read-outlines": "",
    "words": "--rename --remove --restore --never-suggest --suggest-again --kind --tidy --json",
    "export": """--format -o --output --accepted-only --overwrite --finished-only --only --images
        --no-images --validation --labels --keep-metadata --gap""",
    "write-keywords": """--style --suggested --embed --dry-run --undo --sync --skip-missing
        --complete-sidecars --encoding""",
    "save-work": "-o --output --overwrite",
    "load-work": "--overwrite --dry-run --no-annotate --jobs --any-folder",
    "suggest": "--words --download --json --all-scores --generosity --jobs --clear",
    "cache": "--limit --clear",
    "catalog": "--restore --clear-deleted",
}
# In order. Dots mark one that takes several values. Every other command takes only a folder.
ARGUMENTS = {
    "demo": "",
    "train": "FOLDER...",
    "review": "FOLDER FILE...",
    "search": "FOLDER QUERY...",
    "candidates": "FOLDER WORD",
    "similar": "FOLDER FILE...",
    "read-outlines": "FOLDER SOURCE",
    "load-work": "FOLDER FILE",
    "cache": "",
    "catalog": "",
}
# Every other option above is off or unset by default.
OPTION_DEFAULTS = {
    "--caption-style": "auto",
    "--language": "en",
    "--features": "deep",
    "--seed": 0,
    "--segmenter": "ncut",
    "--boosting": "default",
    "--crf": "default",
    "--edge-measure": "cooccurrence",
    "--graph": "tree",
    "--style": "darktable",
    "--group-by": "auto",
    "--background": "auto",
    "--gap": 30,
    # Unset, it is normal unless outlined objects need more.
    "--detail": None,
    "--validation": None,
    "candidates --limit": 20,
    "similar --limit": 20,
}
REQUIRED = {"--output", "--model", "--format"}
CHOICES = {
    "--source": "tables text shapes sidecars embedded descriptions folders",
    "--caption-style": "auto keywords sentences",
    "--features": "deep classic best",
    "--segmenter": "ncut skimage",
    "--boosting": "default paper",
    "--vote": "sum rank",
    "--crf": "default paper",
    "--edge-measure": "cooccurrence mutual-information",
    "--graph": "tree dense",
    "--format": "csv jsonl coco labelme txt masks yolo yolo-boxes cover counts objects events",
    "--style": "darktable lightroom",
    "--group-by": "auto none folder day",
    "--background": "auto yes no",
    "--detail": "normal fine tiles",
}
# The columns of the words follow these.
COLUMNS = {
    "csv": "file,word,score,state,share,time",
    "cover": "row,name,photos,state,level,",
    "counts": "folder,state,photos,empty,level,",
    "objects": "file,time,site,word,count,state",
    "events": "site,word,start,end,photos,count,state",
}
# Values of KIND in `words --kind`.
KINDS = ["subject", "event", "place", "other"]
# Values of `why` in `words --tidy --json`.
SLIPS = {"separator", "nesting", "plural", "spelling"}
# Positional parameters in order, then "*" and the keywords.
CALLABLES = {
    "train": """folder * captions features min_count seed jobs background detail masks group_by
        blank_is_empty""",
    "load_model": "path *",
    "segment": "image n_segments * method",
    "Model.annotate": "self image * generosity",
    "Model.save": "self path *",
    "TreeCRF": "* form classifier edge_measure graph random_state",
    "TreeCRF.fit": "self X Y groups *",
    "TreeCRF.predict": "self X fixed *",
    "TreeCRF.predict_proba": "self X fixed *",
    "MLBoost": "* form n_concepts n_rounds speed vote random_state",
    "MLBoost.fit": "self X Y *",
    "MLBoost.predict_segments": "self X *",
    "MLBoost.predict_proba": "self X *",
    "MLBoost.staged_predict_proba": "self X *",
    "MLBoost.score": "self X Y *",
    "Outliner": "image *",
    "Outliner.click": "self x y inside *",
    "Outliner.box": "self x y width height *",
    "Outliner.reset": "self *",
}
DEFAULTS = {
    "train": {
        "captions": None,
        "features": "deep",
        "min_count": None,
        "seed": 0,
        "jobs": None,
        "background": "auto",
        "detail": None,
        "masks": None,
        "group_by": "auto",
        "blank_is_empty": False,
    },
    "Outliner.click": {"inside": True},
    "segment": {"n_segments": 10, "method": "ncut"},
    "Model.annotate": {"generosity": 0.0},
    "TreeCRF": {
        "form": "default",
        "classifier": "kernel",
        "edge_measure": "cooccurrence",
        "graph": "tree",
        "random_state": 0,
    },
    "TreeCRF.fit": {"groups": None},
    "TreeCRF.predict": {"fixed": None},
    "TreeCRF.predict_proba": {"fixed": None},
    "MLBoost": {
        "form": "default",
        "n_concepts": None,
        "n_rounds": None,
        "speed": None,
        "vote": None,
        "random_state": 0,
    },
}
RECORDS = {
    "Annotation": "width height words segments scores segment_map distributions objects frame_time",
    "Segment": "id area box labels word background",
    "WordScore": "word score",
}
# These are reached through `Annotation.objects` and `Model.quality`.
INNER_RECORDS = {
    "Detection": "word score box",
    "Quality": """photos model baseline words model_labelled scenes measured f1_range new_site empty
        group_by accepted_in_bulk lower_bounds""",
    "SiteQuality": "kind count words scores",
    "EmptyQuality": "photos given_a_word found mistaken",
    "Scores": "precision recall f1 n_plus mean_average_precision macro_f1 micro_f1 hamming_loss",
    "WordQuality": """word examples precision recall average_precision baseline_precision
        baseline_recall scenes measurable precision_range recall_range naming_rate""",
}


def assert_has(record, fields):
    assert set(fields.split()) <= set(record)


def parameters_of(name):
    return inspect.signature(attrgetter(name)(patchword_core)).parameters


def parsed(command):
    return get_command(dispatch.build_app([command])).commands[command].params


def options_of(command):
    options = (each for each in parsed(command) if each.param_type_name == "option")
    return {flag: option for option in options for flag in (*option.opts, *option.secondary_opts)}


def test_the_public_names():
    names = {name.split(".")[0] for name in (*CALLABLES, *RECORDS, "PatchwordError")}
    assert names == set(patchword_core.__all__)
    assert set(COMMANDS) == set(dispatch.COMMANDS)


@pytest.mark.parametrize("name", CALLABLES)
def test_a_public_callable_keeps_its_parameters(name):
    positional, keywords = (part.split() for part in CALLABLES[name].split("*"))
    parameters = parameters_of(name)
    assert list(parameters)[: len(positional)] == positional
    assert set(keywords) <= set(parameters)
    assert {key for key, p in parameters.items() if p.default is p.empty} <= set(positional)


@pytest.mark.parametrize("name", DEFAULTS)
def test_a_public_callable_keeps_its_defaults(name):
    parameters = parameters_of(name)
    assert {key: parameters[key].default for key in DEFAULTS[name]} == DEFAULTS[name]


@pytest.mark.parametrize("name", RECORDS)
def test_a_public_record_keeps_its_fields(name):
    fields = [field.name for field in dataclasses.fields(getattr(patchword_core, name))]
    assert fields[: len(RECORDS[name].split())] == RECORDS[name].split()


@pytest.mark.parametrize("name", INNER_RECORDS)
def test_a_record_within_another_keeps_its_fields(name):
    fields = {field.name for field in dataclasses.fields(getattr(records, name))}
    assert set(INNER_RECORDS[name].split()) <= fields


def test_the_estimators_keep_what_they_learn():
    rng = np.random.default_rng(0)
    Y = rng.integers(0, 2, (30, 3))
    X = Y + rng.normal(0, 0.1, Y.shape)
    crf = patchword_core.TreeCRF().fit(X, Y)
    assert (crf.edges_.shape, crf.strengths_.shape, crf.thresholds_.shape) == ((2, 2), (2,), (3,))
    booster = patchword_core.MLBoost(n_rounds=2).fit([np.diag(row) for row in X], Y)
    assert len(booster.pseudolosses_) == len(booster.round_weights_) == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_options_and_arguments(command):
    assert set(COMMANDS[command].split()) == set(options_of(command))
    arguments = (each for each in parsed(command) if each.param_type_name == "argument")
    written = [each.metavar + "..." * (each.nargs == -1) for each in arguments]
    assert written == ARGUMENTS.get(command, "FOLDER").split()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_defaults_and_requires_nothing_new(command):
    for flag, option in options_of(command).items():
        default = OPTION_DEFAULTS.get(f"{command} {flag}", OPTION_DEFAULTS.get(flag))
        if option.required:
            assert REQUIRED & set(option.opts), flag
        elif default is None:
            assert option.default is None or option.default is False, flag
        else:
            assert option.default == default, flag


@pytest.mark.parametrize(
    ("command", "flag"),
    [(name, flag) for name, flags in COMMANDS.items() for flag in flags.split() if flag in CHOICES],
)
def test_an_option_keeps_its_choices(command, flag):
    # The refusal lists them in every version of Typer, whose own objects differ.
    offered = re.findall(r"'([\w-]+)'", run(command, flag, "?").err)
    assert {flag, *CHOICES[flag].split()} <= set(offered)


def test_evaluate_keeps_its_json_fields(tmp_path):
    photos, masks = tmp_path / "photos", tmp_path / "masks"
    write_scenes(photos, range(2), captions=True, masks=masks, size=(64, 48))
    (blank,) = write_scenes(photos, [2], captions=False, size=(64, 48))
    (photos / blank).with_suffix(".txt").touch()
    options = ("--masks", masks, "--blank-is-empty", "--json", "--jobs", 1)
    (record,) = run("evaluate", photos, "-m", V1 / "model.patchword", *options).records
    scores = f"{INNER_RECORDS['Scores']} top_n"
    assert_has(record, f"photos scenes f1_range lower_bounds calibration_error {scores}")
    assert_has(record, "pixel_accuracy class_accuracy mean_iou masks background_named")
    assert_has(record["baseline"], scores)
    assert_has(record["empty"], INNER_RECORDS["EmptyQuality"])
    assert_has(record["words"][0], INNER_RECORDS["WordQuality"])
    assert_has(
        record["regions"][0], "word photos iou confused_with confusion cover_error cover_bias"
    )


def test_the_other_commands_keep_their_json_fields(coast):
    def first(command, *arguments):
        return run(command, coast, *arguments, "--json").records[0]

    assert_has(first("scan", "--blank-is-empty"), "file width height words problem empty")
    assert_has(first("candidates", "otter"), "file score")
    assert_has(first("similar", "scene-1000.jpg"), "file score")
    assert_has(first("words"), "word photos accepted suggested never_suggested kind formerly")
    run("review", coast, *first("spot-check")["waiting"], "--empty")
    assert_has(check := first("spot-check"), "photos checked precision recall waiting")
    assert_has(check["precision"], "value range")
    run("review", coast, "scene-1000.jpg", "--accept", "kelp", "--accept", "kelps")
    assert_has(first("words", "--tidy"), "word better why")
    assert (Doubt._fields, set(get_args(Slip))) == (("file", "word", "score"), SLIPS)
    record = first("annotate", "-m", V2 / "classic-model.patchword", "--all-scores")
    assert_has(record, "file width height words segments problem scores objects")
    assert_has(record["segments"][0], RECORDS["Segment"])


def test_objects_and_clips_keep_their_json_fields(tmp_path):
    require_real(DINOV2)
    folder = tmp_path / "photos"
    folder.mkdir()
    shutil.copy(V3 / "objects.png", folder)
    shape = {"label": "disc", "points": [[9, 9], [60, 60]], "shape_type": "rectangle"}
    (folder / "objects.json").write_text(json.dumps({"shapes": [shape]}), encoding="utf-8")
    options = ("-m", V3 / "objects-model.patchword", "--json", "--jobs", 1)
    (scores,) = run("evaluate", folder, *options).records
    assert_has(scores["objects"], "map50 precision recall f1 count_error")
    (photo,) = run("annotate", folder, *options).records
    assert_has(photo["objects"][0], INNER_RECORDS["Detection"])
    shutil.copy(V3 / "photos" / "reserve" / "south" / "visit.mp4", folder)
    _, clip = run("annotate", folder, "-m", V3 / "classic-model.patchword", *options[2:]).records
    assert_has(clip, "frame_time")


@pytest.mark.parametrize("kind", KINDS)
def test_a_word_takes_each_kind(coast, kind):
    listed = run("words", coast, "--kind", "pier", kind, "--json").records
    assert [one["kind"] for one in listed if one["word"] == "pier"] == [kind]


def test_exported_records_keep_their_json_fields(reserve, tmp_path):
    def exported(format):
        path = tmp_path / f"{format}.json"
        only = ("--only", "north/3.jpg")
        assert run("export", reserve, "--format", format, "-o", path, *only).code == 0
        return json.loads(path.read_bytes())

    record, coco = exported("jsonl"), exported("coco")
    assert_has(record, "file width height words segments problem time")
    assert_has(record["words"][0], "word score state")
    assert_has(coco["images"][0], "id file_name width height words")
    assert_has(coco["annotations"][0], "bbox segmentation iscrowd score source guess")


@pytest.mark.parametrize("format", COLUMNS)
def test_a_table_keeps_its_first_columns(coast, tmp_path, format):
    assert run("export", coast, "--format", format, "-o", tmp_path / "table.csv").code == 0
    assert (tmp_path / "table.csv").read_text("utf-8-sig").startswith(COLUMNS[format])


def manual_examples():
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", page, re.DOTALL)


def test_the_manuals_outliner_example_runs(tmp_path, monkeypatch):
    require_real(SAM)
    (name,) = write_scenes(tmp_path / "new", [9], captions=False, size=(640, 480))
    (tmp_path / "new" / name).rename(tmp_path / "new" / "pier.jpg")
    (code,) = (block for block in manual_examples() if "Outliner" in block)
    monkeypatch.chdir(tmp_path)
    names = {"pw": patchword_core}
    exec(code, names)
    assert names["mask"].shape == (480, 640)
    assert (names["mask"] != names["other"]).any()


def test_the_manuals_python_examples_run(tmp_path, monkeypatch):
    write_scenes(tmp_path / "captioned-photos", range(8), captions=True, size=(64, 48))
    (name,) = write_scenes(tmp_path / "new", [9], captions=False, size=(64, 48))
    (tmp_path / "new" / name).rename(tmp_path / "new" / "pier.jpg")
    code = "\n".join(block for block in manual_examples() if "Outliner" not in block)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code.replace('-photos")', '-photos", features="classic", jobs=1)'), names)
    assert len(names["found"].segments) == 10
