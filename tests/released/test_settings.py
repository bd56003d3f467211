"""Release 0.1.0's settings must be found under the same names, and mean the same."""

import shutil
from pathlib import Path

import pytest

from patchword_core.folder.collections import folder_settings, word_choices
from patchword_core.options import CaptionOptions
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.cache import cache_usage
from patchword_core.workflows.downloads import WEIGHTS_VARIABLE, weights_folder
from support.released import COAST, V1, needs_posix_paths


@pytest.fixture(autouse=True)
def released_settings(home):
    shutil.copytree(V1 / "settings", home / "settings")


def test_the_cache_limit_and_the_workers():
    assert (cache_usage(Stores()).limit, Stores().settings.workers()) == (2 * 10**9, 3)


@needs_posix_paths
def test_a_folders_word_choices_caption_options_and_generosity():
    assert word_choices(Stores(), COAST) == WordChoices(("cloud",), {"water": "Łódź kelp"})
    assert folder_settings(Stores(), COAST).captions == CaptionOptions(
        file="/photos/words.csv",
        sources=("tables", "text"),
        folder_names=True,
        style="sentences",
        language="de",
        file_column="photo",
        word_columns=("3-20", "tags"),
        separator="/",
        encoding="cp1250",
    )
    assert (
        folder_settings(Stores(), COAST).generosity
        == folder_settings(Stores(), COAST / "north").generosity
        == 0.25
    )


@needs_posix_paths
def test_a_folders_model_and_the_recent_ones(monkeypatch):
    models = [Path("/photos/coast.patchword"), Path("/photos/earlier.patchword")]
    # A model that has gone is not offered.
    is_file = Path.is_file
    monkeypatch.setattr(Path, "is_file", lambda path: path in models or is_file(path))
    assert folder_settings(Stores(), COAST).model_file == models[0]
    assert Stores().settings.recent_models() == models


@needs_posix_paths
def test_the_weights_folder(monkeypatch):
    monkeypatch.delenv(WEIGHTS_VARIABLE, raising=False)
    assert weights_folder(Stores()) == Path("/photos/weights")
