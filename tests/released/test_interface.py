"""Released names. A later release may add to these, and may not take anything away."""

import dataclasses
import inspect
import re
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

import patchword_core
from patchword.cli.dispatch import build_app
from patchword_core import records
from patchword_core.demo import write_scenes
from patchword_core.pretrained.published import SAM
from support.cli import run
from support.pretrained import require_real
from support.released import V1

CAPTIONS = """--captions --source --folder-names --caption-style --language --file-column
    --word-column --separator --encoding"""
COMMANDS = {
    "demo": "--no-window",
    "scan": f"--json {CAPTIONS}",
    "train": f"""-o --output --features --min-count --seed --jobs --all-words --from-suggestions
        --segments --segmenter --boosting --concepts --rounds --vote --crf --edge-measure --graph
        {CAPTIONS}""",
    "annotate": "-m --model --json --all-scores --generosity --jobs",
    "evaluate": f"-m --model --masks --json --jobs {CAPTIONS}",
    "review": "--accept --reject --clear",
    "search": "folder query",
    "export": "--format -o --output --accepted-only --overwrite",
    "write-keywords": "--style --suggested --embed --dry-run --undo",
    "suggest": "--words --download --json --all-scores --generosity --jobs",
    "cache": "--limit --clear",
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
}
REQUIRED = {"folder", "folders", "file", "query", "--output", "--model", "--format"}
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
    "--format": "csv jsonl coco labelme txt masks",
    "--style": "darktable lightroom",
}
# Positional parameters in order, then "*" and the keywords.
CALLABLES = {
    "train": "folder * captions features min_count seed jobs",
    "load_model": "path *",
    "segment": "image n_segments * method",
    "Model.annotate": "self image * generosity",
    "Model.save": "self path *",
    "TreeCRF": "* form classifier edge_measure graph random_state",
    "TreeCRF.fit": "self X Y *",
    "TreeCRF.predict": "self X fixed *",
    "TreeCRF.predict_proba": "self X fixed *",
    "MLBoost": "* form n_concepts n_rounds speed vote random_state",
    "MLBoost.fit": "self X Y *",
    "MLBoost.predict_segments": "self X *",
    "MLBoost.predict_proba": "self X *",
    "MLBoost.staged_predict_proba": "self X *",
    "MLBoost.score": "self X Y *",
}
DEFAULTS = {
    "train": {"captions": None, "features": "deep", "min_count": None, "seed": 0, "jobs": None},
    "segment": {"n_segments": 10, "method": "ncut"},
    "Model.annotate": {"generosity": 0.0},
    "TreeCRF": {
        "form": "default",
        "classifier": "kernel",
        "edge_measure": "cooccurrence",
        "graph": "tree",
        "random_state": 0,
    },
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
    "Annotation": "width height words segments scores segment_map distributions",
    "Segment": "id area box labels word",
    "WordScore": "word score",
}
# These are reached through `Model.quality`.
QUALITY_RECORDS = {
    "Quality": "photos model baseline words model_labelled",
    "Scores": "precision recall f1 n_plus mean_average_precision macro_f1 micro_f1 hamming_loss",
    "WordQuality": """word examples precision recall average_precision baseline_precision
        baseline_recall""",
}


def parameters_of(name):
    return inspect.signature(attrgetter(name)(patchword_core)).parameters


def options_of(command):
    parsed = get_command(build_app()).commands[command]
    return {flag: option for option in parsed.params for flag in option.opts}


def test_the_public_names():
    names = {name.split(".")[0] for name in (*CALLABLES, *RECORDS, "PatchwordError")}
    assert names <= set(patchword_core.__all__)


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


@pytest.mark.parametrize("name", QUALITY_RECORDS)
def test_a_models_quality_keeps_its_fields(name):
    fields = {field.name for field in dataclasses.fields(getattr(records, name))}
    assert set(QUALITY_RECORDS[name].split()) <= fields


def test_the_estimators_keep_what_they_learn():
    rng = np.random.default_rng(0)
    Y = rng.integers(0, 2, (30, 3))
    X = Y + rng.normal(0, 0.1, Y.shape)
    crf = patchword_core.TreeCRF().fit(X, Y)
    assert (crf.edges_.shape, crf.strengths_.shape, crf.thresholds_.shape) == ((2, 2), (2,), (3,))
    booster = patchword_core.MLBoost(n_rounds=2).fit([np.diag(row) for row in X], Y)
    assert len(booster.pseudolosses_) == len(booster.round_weights_) == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_options(command):
    assert set(COMMANDS[command].split()) <= set(options_of(command))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_defaults_and_requires_nothing_new(command):
    for flag, option in options_of(command).items():
        if option.required:
            assert REQUIRED & set(option.opts), flag
        elif flag in OPTION_DEFAULTS and flag in COMMANDS[command].split():
            assert option.default == OPTION_DEFAULTS[flag], flag
        elif flag in COMMANDS[command].split():
            assert option.default is None or option.default is False, flag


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
    model = V1 / "model.patchword"
    (record,) = run("evaluate", photos, "-m", model, "--masks", masks, "--json").records
    scores = {*QUALITY_RECORDS["Scores"].split(), "top_n"}
    of_masks = {"pixel_accuracy", "class_accuracy", "mean_iou", "masks"}
    assert {"photos", "calibration_error", "baseline", "words", *scores, *of_masks} <= set(record)
    assert scores <= set(record["baseline"])
    assert set(QUALITY_RECORDS["WordQuality"].split()) <= set(record["words"][0])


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
