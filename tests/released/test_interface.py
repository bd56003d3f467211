"""Released names. A later release may add to these, and may not take anything away."""

import dataclasses
import inspect
import re
from pathlib import Path

import pytest
from typer.main import get_command

import patchword_core
from patchword.cli.dispatch import build_app
from patchword_core.workflows.demo_scenes import write_scenes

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
RECORDS = {
    "Annotation": "width height words segments scores segment_map distributions",
    "Segment": "id area box labels word",
    "WordScore": "word score",
}


def test_the_public_names():
    names = {name.split(".")[0] for name in (*CALLABLES, *RECORDS, "PatchwordError")}
    assert names == set(patchword_core.__all__)


@pytest.mark.parametrize("name", CALLABLES)
def test_a_public_callable_keeps_its_parameters(name):
    target = patchword_core
    for part in name.split("."):
        target = getattr(target, part)
    positional, keywords = (part.split() for part in CALLABLES[name].split("*"))
    parameters = inspect.signature(target).parameters
    assert list(parameters)[: len(positional)] == positional
    assert set(keywords) <= set(parameters)
    assert {key for key, p in parameters.items() if p.default is p.empty} <= set(positional)


@pytest.mark.parametrize("name", RECORDS)
def test_a_public_record_keeps_its_fields(name):
    fields = [field.name for field in dataclasses.fields(getattr(patchword_core, name))]
    assert fields[: len(RECORDS[name].split())] == RECORDS[name].split()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_options(command):
    parsed = get_command(build_app([command])).commands[command]
    assert set(COMMANDS[command].split()) <= {flag for p in parsed.params for flag in p.opts}


def test_the_manuals_python_examples_run(tmp_path, monkeypatch):
    write_scenes(tmp_path / "captioned-photos", range(8), captions=True, size=(64, 48))
    (name,) = write_scenes(tmp_path / "new", [9], captions=False, size=(64, 48))
    (tmp_path / "new" / name).rename(tmp_path / "new" / "pier.jpg")
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code.replace('-photos")', '-photos", features="classic", jobs=1)'), names)
    assert len(names["found"].segments) == 10
