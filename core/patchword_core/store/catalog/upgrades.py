"""The steps of the catalog's upgrades that SQL alone cannot take.

Each works on the tables as they were at its version. The files that earlier releases kept beside
the catalog are read once, and left as they are.
"""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from configparser import ConfigParser
from configparser import Error as ConfigError
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from patchword_core.outlines.geometry.outline import Outline, shape_key
from patchword_core.places import Places
from patchword_core.store.catalog.collections import (
    add_collection,
    as_path,
    folder_bytes,
    folders_above,
    place_of,
    set_aside,
    set_successor,
)
from patchword_core.store.catalog.folder_settings import (
    FolderSettings,
    put_setting,
    stored_settings,
)
from patchword_core.store.catalog.outlines import unpack_area
from patchword_core.store.catalog.training_folders import set_training_folders
from patchword_core.store.catalog.words import put_choice, stored_choices, word_choices, word_id
from patchword_core.store.database import Connection, chunks
from patchword_core.store.packing import DamagedRecord
from patchword_core.vocabulary.renames import Renames, WordChoice, WordChoices
from patchword_core.vocabulary.spelling import word_key

# From the names of release 0.2.0's files, and of the groups in its window.ini, to the settings'.
_SETTING_FILES = {
    "model": "model",
    "caption-options": "captions",
    "generosity": "generosity",
    "own-words": "own_words",
    "distinct-words": "distinct_words",
}
_OF_IMAGE = "FROM photos JOIN old_{} old ON old.photo = image"
_COPY_WORK = (
    """INSERT INTO versions SELECT id, coalesce(other.photo, image),
        coalesce(own.original, image), coalesce(other.turn, 0) FROM photos
        LEFT JOIN old_versions own ON own.photo = image
        LEFT JOIN old_versions other ON other.original = own.original WHERE image NOT NULL""",
    f"INSERT INTO decisions SELECT id, word, accepted, made, how {_OF_IMAGE.format('decisions')}",
    "INSERT INTO outlines SELECT NULL, photos.id, image, word, area, kind, denied, made, 'user' "
    f"{_OF_IMAGE.format('outlines')} ORDER BY old.id",
    """INSERT OR REPLACE INTO outline_files SELECT versions.photo, path, stamp, shapes, exported
        FROM versions JOIN old_outline_files old ON old.photo = image ORDER BY old.rowid""",
    f"INSERT INTO empty_photos SELECT id, made {_OF_IMAGE.format('empty_photos')}",
    f"INSERT INTO done_photos SELECT id, model {_OF_IMAGE.format('done_photos')}",
    # Backups tell another catalog by serials that have gone down.
    "INSERT INTO reviews SELECT id + (SELECT max(serial) FROM old_reviews), id "
    f"{_OF_IMAGE.format('reviews')}",
    "INSERT INTO shortlists SELECT NULL, photos.id, kind, image, lexicon, doubt, entries, "
    f"presence, familiar, sampled {_OF_IMAGE.format('shortlists')} "
    "JOIN lexicons ON lexicons.id = lexicon ORDER BY old.serial",
    """INSERT INTO counter SELECT coalesce(max(made), 0) FROM (SELECT made FROM decisions
        UNION ALL SELECT made FROM outlines UNION ALL SELECT removed FROM old_word_choices)""",
)


def from_version_1(db: Connection, places: Places) -> None:
    """Turn what release 0.1.0 kept as text, in and beside the catalog, into rows of words."""
    _take_decisions(db)
    for key, stored in _readable(places.settings / "remembered", "word-choices-"):
        for choice in WordChoices(tuple(stored["left_out"]), stored["renamed"]).by_word().values():
            row = key, word_id(db, choice.word), *choice[1:5]
            db.execute("REPLACE INTO word_choices VALUES (?, ?, ?, ?, ?, ?)", row)
    for key, sources in _readable(places.data / "origins", ""):
        folders = {Path(source["folder"]): source["guesses"] or {} for source in sources}
        set_training_folders(db, key, folders)


def from_version_2(db: Connection, places: Places) -> None:
    """Make collections, and give every file its own copy of the work on its image."""
    _gather_unplaced(db, places)
    files = _current_files(db)
    folders = {path[: path.rfind(b"/") + 1] for path, *_ in files}
    trained_on = map(as_path, (path for (path,) in db.execute("SELECT path FROM training_folders")))
    known = {*folders, *map(folder_bytes, filter(Path.is_absolute, trained_on))}
    for folder in sorted({above for each in known for above in folders_above(each)}):
        place_unplaced(db, folder)
        if folder in folders and not place_of(db, folder):
            add_collection(db, folder)
    _note_moves(db, places)
    homes = {folder: place_of(db, folder) for folder in folders}
    for serial, (path, *rest) in enumerate(files, 1):
        home = homes[path[: path.rfind(b"/") + 1]]
        assert home
        row = home.collection, path.removeprefix(home.root), *rest[:4], serial, *rest[4:]
        db.execute("INSERT INTO photos VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, NULL)", row)
    _keep_photos_without_files(db)
    for statement in _COPY_WORK:
        db.execute(statement)
    _move_predictions(db)
    _note_shapes_from_files(db)
    _turn_names_into_words(db)


def has_unplaced(db: Connection, folder: bytes | None = None) -> bool:
    """Whether anything that an earlier release kept still waits for this folder, or for any."""
    query = "SELECT 1 FROM unplaced WHERE key = coalesce(?, key)"
    return db.execute(query, (folder and _hashed(as_path(folder)),)).fetchone() is not None


def place_unplaced(db: Connection, folder: bytes) -> None:
    """Give a folder what an earlier release kept under its hash, unless it has its own by now."""
    query = "DELETE FROM unplaced WHERE key = ? RETURNING settings, choices"
    for settings, choices in db.execute(query, (_hashed(as_path(folder)),)).fetchall():
        place = place_of(db, folder) or add_collection(db, folder)
        own_settings, own_choices = stored_settings(db, place), stored_choices(db, place)
        for name, value in json.loads(settings).items():
            if name not in own_settings:
                put_setting(db, place, name, value, local=True)
        for choice in (WordChoice(*parts) for parts in json.loads(choices)):
            if word_key(choice.word) not in own_choices:
                put_choice(db, place, choice, local=True)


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


def _gather_unplaced(db: Connection, places: Places) -> None:
    settings: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for key, name, value in _old_settings(places):
        # A damaged setting was of no use before either, and must not bar the catalog.
        with suppress(msgspec.ValidationError):
            msgspec.convert({name: value}, FolderSettings)
            settings[key].setdefault(name, value)
    choices = defaultdict(list)
    for key, *choice in db.execute(
        "SELECT folder, spelling, name, left_out, removed, never_suggested "
        "FROM old_word_choices JOIN words ON words.id = word"
    ):
        choices[key].append(choice)
    for key in settings.keys() | choices.keys():
        row = key, json.dumps(settings[key]), json.dumps(choices[key])
        db.execute("INSERT INTO unplaced VALUES (?, ?, ?)", row)


def _old_settings(places: Places) -> Iterator[tuple[str, str, Any]]:
    """Each setting of a folder, as the hash of its path, a name and a value. The first counts."""
    for prefix, name in _SETTING_FILES.items():
        for key, value in _readable(places.settings / "remembered", f"{prefix}-"):
            yield key, name, value
    for _, sources in _readable(places.data / "origins", ""):
        yield from ((_hashed(Path(one["folder"])), "captions", one["captions"]) for one in sources)
    window = ConfigParser(interpolation=None, strict=False)
    with suppress(ConfigError, UnicodeError):
        window.read(places.settings / "window.ini", "utf-8")
    for key, job in window.items("goals") if "goals" in window else ():
        if key != "latest":
            yield key, "job", job
    for key, steps in window.items("skipped") if "skipped" in window else ():
        yield key, "skipped_steps", steps.split()


def _current_files(db: Connection) -> list[Any]:
    """The records of files, less those that a rename or a move on one disk has left behind."""
    rows = db.execute(
        """SELECT path, size, mtime, inode, coalesce(ctime, 0), photo, problem, EXISTS (
            SELECT 1 FROM old_files later WHERE later.serial > file.serial AND (later.size,
            later.mtime, later.inode, later.photo) = (file.size, file.mtime, file.inode, file.photo)
        ) FROM old_files file ORDER BY path"""
    )
    return [row[:-1] for row in rows if not row[-1] or os.path.lexists(row[0])]


def _note_moves(db: Connection, places: Places) -> None:
    """Release 0.2.0 copied a moved folder's settings, and noted where they had gone."""
    roots = {_hashed(as_path(r)): n for n, r in db.execute("SELECT id, root FROM collections")}
    for key, (path, _) in _readable(places.settings / "remembered", "handed-on-"):
        db.execute("DELETE FROM unplaced WHERE key = ?", (key,))
        new = place_of(db, folder_bytes(Path(path)))
        if new and key in roots and not _has_come_back(db, roots[key], new.collection):
            set_successor(db, roots[key], new.collection)


def _has_come_back(db: Connection, collection: int, successor: int) -> bool:
    query = "SELECT root FROM collections WHERE id = ?"
    return collection == successor or os.path.lexists(
        db.execute(query, (collection,)).fetchone()[0]
    )


def _keep_photos_without_files(db: Connection) -> None:
    """Keep the work on photos whose paths others have taken, for when their files come back."""
    images = db.execute(
        """SELECT max(photo) FROM old_reviews LEFT JOIN old_versions USING (photo)
        WHERE coalesce(original, photo) NOT IN (SELECT coalesce(original, image) FROM photos
            LEFT JOIN old_versions ON photo = image WHERE image NOT NULL)
        GROUP BY coalesce(original, photo)"""
    ).fetchall()
    if images:
        set_aside(db, nowhere := add_collection(db, b"").collection)
        query = "INSERT INTO photos VALUES (NULL, ?, x'', 0, 0, 0, 0, 0, ?, NULL, 1, NULL)"
        db.executemany(query, ((nowhere, image) for (image,) in images))


def _move_predictions(db: Connection) -> None:
    """Move the predictions in batches, so that each takes the pages that the last has freed."""
    used = [image for (image,) in db.execute("SELECT DISTINCT prediction FROM shortlists")]
    for some in chunks(used):
        query = "INSERT INTO predictions SELECT * FROM old_predictions WHERE photo = ?"
        db.executemany(query, zip(some))
        db.executemany("DELETE FROM old_predictions WHERE photo = ?", zip(some))


def _note_shapes_from_files(db: Connection) -> None:
    read = defaultdict(set)
    for photo, shapes in db.execute(
        "SELECT photo, shapes FROM outline_files WHERE shapes NOT NULL"
    ):
        read[photo].update(json.loads(shapes))
    taken_in = []
    for number, photo, word, area in db.execute(
        "SELECT outlines.id, photo, spelling, area FROM outlines LEFT JOIN words ON words.id = word"
    ):
        with suppress(DamagedRecord):
            if photo in read and shape_key(Outline(word, unpack_area(area))) in read[photo]:
                taken_in.append((number,))
    db.executemany("UPDATE outlines SET source = 'caption' WHERE id = ?", taken_in)


def _turn_names_into_words(db: Connection) -> None:
    """Make decisions refer to words, where release 0.1.0 stored the name that it showed."""
    for photo, root, path, trained_with in db.execute(
        """SELECT photos.id, root, path, renamed FROM photos
        JOIN collections ON collections.id = collection LEFT JOIN shortlists ON photo = photos.id
        LEFT JOIN lexicons ON lexicons.id = lexicon WHERE photos.id IN (
            SELECT photo FROM decisions WHERE made = 0
            UNION SELECT photo FROM outlines WHERE made = 0)"""
    ).fetchall():
        place = place_of(db, root + path[: path.rfind(b"/") + 1])
        chosen = word_choices(db, place).renamed if place else {}
        renames = Renames(json.loads(trained_with or "{}"), chosen)
        if not (chosen or trained_with):
            continue
        by_name = "JOIN words ON words.id = word WHERE photo = ? AND made = 0"
        decided = db.execute(f"SELECT spelling, accepted FROM decisions {by_name}", (photo,))
        rows = [
            (photo, word_id(db, word), accepted)
            for name, accepted in decided.fetchall()
            for word in renames.words_decided(name, accepted)
        ]
        db.execute("DELETE FROM decisions WHERE photo = ? AND made = 0", (photo,))
        query = "INSERT OR IGNORE INTO decisions VALUES (?, ?, ?, 0, NULL)"
        db.executemany(query, sorted(rows, key=lambda row: not row[2]))
        outlined = db.execute(f"SELECT outlines.id, spelling FROM outlines {by_name}", (photo,))
        named = [(word_id(db, renames.word(name)), number) for number, name in outlined.fetchall()]
        db.executemany("UPDATE outlines SET word = ? WHERE id = ?", named)


def _hashed(folder: Path) -> str:
    """What releases up to 0.2.0 filed a folder's settings and word choices under."""
    return hashlib.sha256(os.path.normcase(folder).encode(errors="surrogatepass")).hexdigest()[:24]


def _readable(folder: Path, prefix: str) -> Iterator[tuple[str, Any]]:
    """The JSON files with a prefix, newest first, each with the rest of its name.

    A damaged one was of no use before either, and must not bar the catalog.
    """
    for path in sorted(folder.glob(f"{prefix}*.json"), key=lambda path: -path.stat().st_mtime):
        try:
            stored = json.loads(path.read_bytes())
        except ValueError:
            continue
        if stored not in (None, {}):
            yield path.stem.removeprefix(prefix), stored
