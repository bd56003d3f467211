"""A work file of format 1 loads whole. It was saved from the first release's photos and a model."""

import json
import shutil

import numpy as np

from patchword_core.folder.collections import folder_settings
from patchword_core.library import open_library
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from support.cli import run
from support.released import V1, V2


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
