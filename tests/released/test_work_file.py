"""A work file of format 1 loads whole. It was saved from the first release's photos and a model."""

import shutil

import numpy as np

from patchword_core.catalog.stores import Stores
from patchword_core.library import open_library
from support.cli import run
from support.released import V1


def test_a_work_file_of_the_first_format(tmp_path):
    folder = shutil.copytree(V1 / "photos", tmp_path / "coast")
    loaded = run("load-work", folder, V1.with_name("work-1") / "coast.patchwork", "--jobs", 1)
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
    assert np.array_equal(first.drawn[0].area.mask(), np.tri(6, 8, dtype=bool))
    choices = library.word_choices()
    assert (list(choices.removed), choices.never_suggested) == (["cloud"], ("pier",))
    assert (library.generosity, Stores().settings.caption_options(folder).language) == (0.2, "pl")
