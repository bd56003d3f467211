"""The folders that each model was trained on. This stays on the machine, out of the model."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from patchword_core.store.catalog.words import word_id
from patchword_core.store.database import Connection

# For each file, words that a model guessed and that the user asked to have taken as captions.
Guesses = Mapping[str, Sequence[str]]


def model_key(model_id: str) -> str:
    # The id comes from a model file, which may be anyone's.
    return hashlib.sha256(ascii(model_id).encode()).hexdigest()[:32]


def is_missing(folder: Path) -> bool:
    """Whether a training folder is not where it was, or only has a name on this computer."""
    return not (folder.is_absolute() and folder.is_dir())


def training_paths(db: Connection, model_key: str) -> list[Path]:
    query = "SELECT path FROM training_folders WHERE model = ? ORDER BY id"
    return [Path(os.fsdecode(path)) for (path,) in db.execute(query, (model_key,))]


def training_folders(db: Connection, model_key: str) -> dict[Path, Guesses]:
    """A model's training folders in order, or none if it was trained elsewhere."""
    found: dict[Path, Guesses] = {}
    query = "SELECT id, path FROM training_folders WHERE model = ? ORDER BY id"
    for number, path in db.execute(query, (model_key,)).fetchall():
        guesses: dict[str, list[str]] = {}
        for file, word in db.execute(
            "SELECT file, spelling FROM guesses JOIN words ON words.id = word "
            "WHERE folder = ? ORDER BY guesses.rowid",
            (number,),
        ):
            guesses.setdefault(os.fsdecode(file), []).append(word)
        found[Path(os.fsdecode(path))] = guesses
    return found


def set_training_folders(db: Connection, model_key: str, folders: Mapping[Path, Guesses]) -> None:
    db.execute(
        "DELETE FROM guesses WHERE folder IN (SELECT id FROM training_folders WHERE model = ?)",
        (model_key,),
    )
    db.execute("DELETE FROM training_folders WHERE model = ?", (model_key,))
    for path, guesses in folders.items():
        query = "INSERT INTO training_folders VALUES (NULL, ?, ?)"
        number = db.execute(query, (model_key, os.fsencode(path))).lastrowid
        for file, words in guesses.items():
            rows = [(number, os.fsencode(file), word_id(db, word)) for word in words]
            db.executemany("INSERT INTO guesses VALUES (?, ?, ?)", rows)


def move_training_folder(db: Connection, old: Path, new: Path) -> None:
    """Record a folder's new path for every model that was trained on it."""
    query = "UPDATE training_folders SET path = ? WHERE path = ?"
    db.execute(query, (os.fsencode(new), os.fsencode(old)))
