"""A released step of a database's migrations is never edited: a change is a new step."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from patchword_core.places import Places
from patchword_core.store.catalog.schema import Catalog
from patchword_core.store.export_ledger import ExportLedger
from patchword_core.store.keyword_journal import KeywordJournal
from support.released import V1, V2, V3


def schema_once_opened(store, folder):
    store(Places(folder, folder, folder)).close()
    with closing(sqlite3.connect(folder / store.file_name)) as db:
        rows = db.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")
        return {" ".join(sql.split()) for (sql,) in rows}


@pytest.mark.parametrize("released", [V1, V2 / "data", V3 / "data"], ids=["v1", "v2", "v3"])
@pytest.mark.parametrize("store", [Catalog, KeywordJournal, ExportLedger])
def test_an_upgraded_database_is_laid_out_like_a_new_one(store, released, data, tmp_path):
    shutil.copy(released / store.file_name, data)
    assert schema_once_opened(store, data) == schema_once_opened(store, tmp_path)
