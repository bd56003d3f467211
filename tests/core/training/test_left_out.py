"""Captions that leave words out, from the folder to the figures."""

import csv
import json

import numpy as np
import pytest

from patchword_core import load_model
from patchword_core.demo import write_scenes
from patchword_core.learning.words.omissions import Mention
from patchword_core.library import open_library
from patchword_core.outlines.geometry.outline import FINISHED
from patchword_core.store.stores import Stores
from patchword_core.training.targets import Wording, mention_matrix, truth_matrix
from patchword_core.vocabulary.renames import WordChoices
from support.cli import run
from support.examples import captions_in, examples_in

FLAGS = ("--features", "classic", "--rounds", 2, "--jobs", 1)


def mentions_in(folder, words):
    examples, wording = examples_in(folder), Wording(WordChoices(), words)
    truth = truth_matrix(list(examples.values()), wording, words)
    rows = mention_matrix(list(examples.values()), wording, words, truth)
    return {
        file: (row.tolist(), true.tolist())
        for file, row, true in zip(examples, rows, truth, strict=True)
    }


def test_only_a_caption_is_silent(tmp_path):
    plain, reviewed, finished, bare = write_scenes(
        folder := tmp_path / "f", range(4), captions=False
    )
    rows = "".join(f"{file},sun\n" for file in (plain, reviewed, finished))
    (folder / "captions.csv").write_text(f"file_name,keywords\n{rows}")
    library = open_library(Stores(), folder)
    library.decide([reviewed, bare], accept=["sky"], reject=["sea"])
    library.change_outlines({finished: [FINISHED]})
    assert mentions_in(folder, ["sun", "sky", "sea"]) == {
        plain: ([Mention.NAMED, Mention.SILENT, Mention.SILENT], [1, 0, 0]),
        reviewed: ([Mention.NAMED, Mention.ADDED, Mention.CHECKED], [1, 1, 0]),
        finished: ([Mention.CHECKED] * 3, [1, 0, 0]),
        bare: ([Mention.CHECKED] * 3, [-1, 1, 0]),
    }


def test_a_label_file_denies_what_it_lacks(tmp_path):
    files = write_scenes(folder := tmp_path / "f", range(2), captions=False)
    coco = {
        "images": [{"id": n, "file_name": file} for n, file in enumerate(files)],
        "categories": [{"id": 0, "name": "sun"}, {"id": 1, "name": "sea"}],
        "annotations": [
            {"id": n, "image_id": n, "category_id": n, "bbox": [1, 1, 9, 9]} for n in (0, 1)
        ],
    }
    (folder / "labels.json").write_text(json.dumps(coco))
    assert mentions_in(folder, ["sun", "sea"])[files[0]] == ([Mention.CHECKED] * 2, [1, 0])


def test_a_seldom_named_word_is_offered_and_its_figures_are_bounds(tmp_path):
    write_scenes(folder := tmp_path / "f", range(120), captions=True)
    true, rng = captions_in(folder), np.random.default_rng(0)
    lacking = {file for file in true if "water" in true[file] and rng.random() > 0.35}
    with (folder / "captions.csv").open("w", newline="") as table:
        rows = [
            (file, ";".join(word for word in words if word != "water" or file not in lacking))
            for file, words in true.items()
        ]
        csv.writer(table).writerows([("file_name", "keywords"), *rows])
    trained = run("train", folder, "-o", path := tmp_path / "m.patchword", *FLAGS)
    assert "only lower bounds" in trained.out and "Named when there" in trained.out
    rates = {word.word: word.naming_rate for word in load_model(path).quality.words}
    assert rates.pop("water") == pytest.approx(0.35, abs=0.15)
    assert set(rates.values()) == {1}

    assert run("annotate", folder, "-m", path, "--jobs", 1).code == 0
    library = open_library(Stores(), folder)
    offered = {
        view.file
        for view in library.views(library.files)
        if any(one.word == "water" and one.state == "suggested" for one in view.words)
    }
    assert len(offered & lacking) > 0.6 * max(len(lacking), len(offered))

    write_scenes(new := tmp_path / "new", range(200, 206), captions=True)
    record = json.loads(run("evaluate", new, "-m", path, "--json", "--jobs", 1).out)
    assert "precision" in record["lower_bounds"] and "recall" not in record["lower_bounds"]

    (new / "captions.csv").unlink()
    assert run("annotate", new, "-m", path, "--jobs", 1).code == 0
    library = open_library(Stores(), new)
    library.draw_sample(6)
    (view,) = library.views(library.files[:1])
    library.decide([view.file], accept=[one.word for one in view.words])
    assert mentions_in(new, ["unicorn"]) == {view.file: ([Mention.CHECKED], [0])}
