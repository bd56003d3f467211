"""Work files load whole. That of format 1 was saved from the first release's photos and a model."""

import json
import shutil
from dataclasses import asdict

import numpy as np

from patchword_core.folder.collections import folder_settings
from patchword_core.library import open_library
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from support.cli import run
from support.released import RESERVE_SETTINGS, V1, V2, V3, assert_holds, recorded, work_in


def test_a_work_file_of_the_first_format(tmp_path):
    folder = shutil.copytree(V1 / "photos", tmp_path / "coast")
    deleted = {"label": "pier", "shape_type": "rectangle", "points": [[2, 2], [9, 9]]}
    (folder / "scene-1000.json").write_text(json.dumps({"shapes": [deleted]}))
    loaded = run("load-work", folder, V2 / "coast.patchwork", "--jobs", 1)
    assert loaded.code == 0 and "missing" not in loaded.out
    library = open_library(Stores(), folder)
    first, second = library.views()
    assert [word.word for word in first.words] == ["pier", "Plants|Łódź kelp"]
    assert (first.rejected, first.done, first.kind, second.empty) == (
        ("sky",),
        True,
        "trained",
        True,
    )
    follow_outline_files(library, Progress())
    (outline,) = library.outlines()[first.file]
    assert np.array_equal(outline.area.mask(), np.tri(6, 8, dtype=bool))
    choices = library.word_choices()
    assert (list(choices.removed), choices.never_suggested) == (["cloud"], ("pier",))
    assert (library.generosity, folder_settings(Stores(), folder).captions.language) == (0.2, "pl")
    assert folder_settings(Stores(), folder).distinct_words == (("wood", "woods"),)
    (folder / "north").mkdir()
    assert open_library(Stores(), folder / "north").word_choices().renamed["water"] == "sea"


def test_a_work_file_of_the_second_format(tmp_path):
    folder = shutil.copytree(V3 / "photos" / "reserve", tmp_path / "reserve")
    loaded = run("load-work", folder, V3 / "reserve.patchwork", "--no-annotate")
    assert loaded.code == 0 and "missing" not in loaded.out
    library = open_library(Stores(), folder)
    assert_holds(work_in(library), recorded(V3 / "reserve"))
    assert open_library(Stores(), folder / "south").word_choices().renamed["fox"] == "vixen"
    assert library.settings.model_file.read_bytes() == (V3 / "classic-model.patchword").read_bytes()
    assert_holds(asdict(library.settings), RESERVE_SETTINGS)


def test_a_computer_that_has_a_hidden_word_finds_it_by_its_hash(tmp_path):
    folder = shutil.copytree(V3 / "photos" / "reserve", tmp_path / "reserve")
    (folder / "north" / "3.txt").write_text("Bycicle\nPrivate name", encoding="utf-8")
    assert run("load-work", folder, V3 / "reserve.patchwork", "--no-annotate").code == 0
    choices = open_library(Stores(), folder).word_choices()
    assert choices.renamed["Bycicle"] == "bicycle" and "Private name" in choices.removed
