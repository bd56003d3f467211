import re
from pathlib import Path

from patchword_core.library import open_library
from patchword_core.places import Places
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.export import plan_export, run_export
from patchword_core.workflows.keywords import KeywordOptions, write_keywords

ROOT = Path(__file__).parents[3]


def test_workflows_keep_to_the_stores_that_they_are_given(folder, model, home, tmp_path):
    other = tmp_path / "other"
    stores = Stores(Places(other / "data", other / "cache", other / "settings"))
    list(annotate_folder(stores, folder, model))
    library = open_library(stores, folder)
    library.generosity = 0.5
    library.decide(["both.png"], accept=["kelp"])
    run_export(plan_export(stores, folder, "csv", tmp_path / "words.csv"))
    assert write_keywords(stores, folder, KeywordOptions()).changes
    assert not list(home.iterdir())


def test_only_entry_points_look_up_the_users_folders():
    core = ROOT / "core" / "patchword_core"
    looking = {
        path.relative_to(core).as_posix()
        for path in core.rglob("*.py")
        if re.search(r"\bStores\(|\.of_user\(", path.read_text(encoding="utf-8"))
    }
    assert looking == {
        "store/stores.py",
        "workflows/api.py",
        "model/model.py",
        "outlines/editing/outliner.py",
        # It keeps the demo's corrections in a temporary catalog.
        "workflows/demo/rehearsal.py",
    }


def test_closing_lets_go_of_every_database_in_the_data_folder():
    stores = Stores()
    for database in (stores.catalog, stores.journal, stores.ledger):
        with database.writing() as db:
            db.execute("CREATE TABLE spare (one)")
    assert len(list(stores.places.data.glob("*-wal"))) == 3
    stores.close()
    assert not list(stores.places.data.glob("*-wal"))
