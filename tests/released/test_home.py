"""A whole home of release 0.2.0: its catalog, vectors, journal, ledger and settings."""

import shutil
from pathlib import Path

import pytest

from patchword_core import load_model
from patchword_core.files import file_digest
from patchword_core.folder.collections import folder_settings
from patchword_core.library import open_library
from patchword_core.store.export_ledger import Export
from patchword_core.store.stores import Stores
from patchword_core.workflows.learn_regions import learn_regions
from support.cli import run
from support.folders import snapshot
from support.made_up import words_of
from support.released import COAST, V2, assert_holds, needs_posix_paths, recorded, stored_in_library

# Word changes and settings were filed under the folder's path, and follow it from there.
pytestmark = needs_posix_paths


def test_the_catalog_keeps_its_decisions_outlines_word_changes_and_predictions(coast):
    library = open_library(Stores(), coast)
    assert_holds(stored_in_library(library), recorded(V2 / "catalog"))
    assert not (library.word_choices().kinds or library.word_choices().judged)
    assert library.summary().spot_check.photos == 2
    assert open_library(Stores(), coast / "north").word_choices().renamed["sky"] == "heaven"
    assert run("catalog").code == 0


def test_its_vectors_and_decisions_teach_without_another_look(coast):
    library = open_library(Stores(), coast)
    assert not library.undescribed()
    assert len(library.candidates("Łódź kelp", 2).ranked) == 2


def test_its_outlines_teach_its_model_again(coast):
    model = load_model(V2 / "classic-model.patchword")
    taught = learn_regions(open_library(Stores(), coast), model, workers=1)
    assert taught.lexicon.regions.outlined == model.lexicon.regions.outlined


def test_the_folders_settings(coast):
    settings = folder_settings(Stores(), coast)
    assert (settings.generosity, settings.distinct_words) == (0.25, (("wood", "woods"),))
    assert (settings.captions.blank_is_empty, settings.job) == (True, "cover")


def test_the_ledger_knows_which_export_wrote_a_file(coast):
    masks = COAST.with_name("exported-masks")
    written = Stores().ledger.written_by(Export(COAST, "masks", masks))
    assert {Path(path) for path in written} >= {masks / "scene-1001.jpg.png"}
    assert Stores().ledger.knows(masks / "labels.txt", file_digest(V2 / masks.name / "labels.txt"))


@pytest.mark.parametrize("written", ["sidecars-written", "exported"])
def test_written_suggestions_stay_suggestions(coast, written):
    def accepted():
        return [set(words_of(view, "accepted")) for view in open_library(Stores(), coast).views()]

    before = accepted()
    shutil.copytree(V2 / written, coast, dirs_exist_ok=True)
    assert accepted() == before


def test_the_marks_in_sidecars_need_no_home(tmp_path):
    coast = shutil.copytree(V2 / "photos", tmp_path / "copy")
    shutil.copytree(V2 / "sidecars-written", coast, dirs_exist_ok=True)
    assert b"suggested:sand" in (coast / "scene-1000.jpg.xmp").read_bytes()
    words = words_of(open_library(Stores(), coast).photo("scene-1000.jpg"), "accepted")
    assert set(words) == {"Animals|otter", "pier", "Łódź kelp"}


def test_undo_takes_back_a_sync_and_then_the_write_before_it(coast):
    shutil.copytree(V2 / "sidecars-written", coast, dirs_exist_ok=True)
    assert run("write-keywords", coast, "--undo").code == 0
    assert snapshot(coast) == snapshot(V2 / "photos") | snapshot(V2 / "sidecars-before")
    assert run("write-keywords", coast, "--undo").code == 0
    assert snapshot(coast) == snapshot(V2 / "photos")
