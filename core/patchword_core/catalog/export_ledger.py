"""The files that exports wrote, to tell them from the user's own."""

import os
from collections.abc import Mapping
from pathlib import Path

from patchword_core.catalog.database import Database
from patchword_core.places import data_folder

_VERSION_1 = (
    "CREATE TABLE exported (path BLOB, digest TEXT, PRIMARY KEY (path, digest)) WITHOUT ROWID",
)


class ExportLedger(Database):
    title = "list of exports"
    application_id = int.from_bytes(b"PWex")
    migrations = (_VERSION_1,)
    remedy = "Delete it; exports will then ask before they replace earlier ones."

    def __init__(self) -> None:
        super().__init__(data_folder() / "exports.sqlite")

    def record(self, digests: Mapping[Path, str]) -> None:
        """A path keeps every digest it has had, as a kill may leave either the old or the new."""
        rows = [(os.fsencode(path), digest) for path, digest in digests.items()]
        with self.writing() as db:
            db.executemany("INSERT OR IGNORE INTO exported VALUES (?, ?)", rows)

    def knows(self, path: Path, digest: str) -> bool:
        with self.reading() as db:
            query = "SELECT 1 FROM exported WHERE path = ? AND digest = ?"
            return db.execute(query, [os.fsencode(path), digest]).fetchone() is not None
