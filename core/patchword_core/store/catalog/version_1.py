"""Bringing what release 0.1.0 kept as text, in and beside the catalog, into rows of words."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from patchword_core.errors import PatchwordError
from patchword_core.options import CaptionOptions
from patchword_core.places import Places
from patchword_core.store.catalog.training_folders import set_training_folders
from patchword_core.store.catalog.words import set_word_choices, word_id
from patchword_core.store.database import Connection
from patchword_core.store.settings import Settings
from patchword_core.vocabulary.renames import WordChoices


def take_over(db: Connection, places: Places) -> None:
    """The files beside the catalog are left as they are, and not read again."""
    _take_decisions(db)
    settings = Settings(places.settings)
    for key, stored in _readable(settings.folder, "word-choices-"):
        set_word_choices(db, [key], WordChoices(tuple(stored["left_out"]), stored["renamed"]))
    for key, sources in _readable(places.data / "origins", ""):
        folders = {Path(source["folder"]): source["guesses"] or {} for source in sources}
        set_training_folders(db, key, folders)
        for source in sources:
            folder = Path(source["folder"])
            with suppress(PatchwordError):
                if settings.caption_options(folder) is None:
                    options = CaptionOptions.from_json(source["captions"])
                    settings.remember_caption_options(folder, options)


def _take_decisions(db: Connection) -> None:
    # Of spellings that differ only in case, the one most often accepted becomes the word's.
    spellings = db.execute(
        """SELECT word FROM (SELECT word, accepted FROM word_decisions
        UNION ALL SELECT word, 0 FROM segment_decisions)
        GROUP BY word ORDER BY instr(word, '|') > 0, sum(accepted) DESC, word"""
    ).fetchall()
    ids = {word: word_id(db, word) for (word,) in spellings}
    db.create_function("word_id", 1, ids.__getitem__)
    db.execute(
        "REPLACE INTO decisions SELECT photo, word_id(word), accepted, 0, NULL FROM word_decisions"
    )
    db.execute(
        "INSERT INTO outlines (id, photo, word, area, kind, denied, made) "
        "SELECT id, photo, word_id(word), mask, 'segment', 0, 0 FROM segment_decisions"
    )


def _readable(folder: Path, prefix: str) -> Iterator[tuple[str, Any]]:
    """Newest first. A damaged file was of no use before either, and must not bar the catalog."""
    for path in sorted(folder.glob(f"{prefix}*.json"), key=lambda path: -path.stat().st_mtime):
        try:
            stored = json.loads(path.read_bytes())
        except ValueError:
            continue
        if stored:
            yield path.stem.removeprefix(prefix), stored
