"""Joining a collection to the one that it lies within.

Its word choices and settings come to hold throughout. Where the two disagree, the outer one's side
stands, and the inner one's still holds when its folder is opened by itself.
"""

import os

from patchword_core.store.catalog import words
from patchword_core.store.catalog.collections import Place, add_notice, as_path, next_step
from patchword_core.store.catalog.folder_settings import (
    PLANNING,
    SHARED,
    TITLES,
    put_setting,
    stored_settings,
)
from patchword_core.store.catalog.photos import NEXT_SERIAL, WITHIN
from patchword_core.store.catalog.transfers import FOLDER_TABLES
from patchword_core.store.database import Connection
from patchword_core.vocabulary.renames import WordChoice
from patchword_core.vocabulary.spelling import word_key

_AT_ROOT = "collection = ? AND subfolder = x''"


def join(db: Connection, inner: Place, outer: Place) -> None:
    """Make the inner collection part of the outer one, with a notice of each conflict."""
    within = outer._replace(subfolder=inner.root.removeprefix(outer.root))
    name = os.fsdecode(within.subfolder[:-1]) or as_path(inner.root).name
    for sentence in [
        *_join_choices(db, inner, within, name),
        *_join_settings(db, inner, outer, name),
    ]:
        add_notice(db, outer.collection, sentence)
    values = outer.collection, within.subfolder, inner.collection
    for table, path in (dict.fromkeys(FOLDER_TABLES, "subfolder") | {"photos": "path"}).items():
        db.execute(
            f"UPDATE OR IGNORE {table} SET collection = ?, {path} = CAST(? || {path} AS BLOB) "
            "WHERE collection = ?",
            values,
        )
        db.execute(f"DELETE FROM {table} WHERE collection = ?", (inner.collection,))
    db.execute(
        f"""UPDATE photos SET missing = 1, serial = {NEXT_SERIAL} WHERE id IN (
        SELECT id FROM photos WHERE {WITHIN} AND NOT missing AND EXISTS (
            SELECT 1 FROM photos later WHERE (later.collection, later.path) =
            (photos.collection, photos.path) AND NOT later.missing
            AND later.serial > photos.serial))""",
        within.span,
    )
    for table in ("notices", "work_files"):
        query = f"UPDATE OR REPLACE {table} SET collection = ? WHERE collection = ?"
        db.execute(query, (outer.collection, inner.collection))
    db.execute("DELETE FROM collections WHERE id = ?", (inner.collection,))


def _join_choices(db: Connection, inner: Place, within: Place, name: str) -> list[str]:
    """Take to the outer root the choices that can hold throughout, and return what to tell."""
    outer = within._replace(subfolder=b"")
    ours, theirs = words.stored_choices(db, outer), words.stored_choices(db, inner)
    query = f"SELECT key FROM word_choices JOIN words ON id = word WHERE {_AT_ROOT} AND local"
    local = {key for (key,) in db.execute(query, (inner.collection,))}
    applied, told, taken = words.applied_removals(db, inner), [], 0
    for key in {**ours, **theirs}:
        plain = WordChoice((ours.get(key) or theirs[key]).word)
        own, other = ours.get(key, plain), theirs.get(key, plain)
        joined = WordChoice._make(mine or its for mine, its in zip(own, other, strict=True))
        is_disputed = other.name not in (None, joined.name)
        if is_disputed:
            told.append(
                f"“{own.word}” is called “{own.name}” here, and “{other.name}” in {name}. "
                "Rename it here to settle that."
            )
        if other.kind not in (None, joined.kind):
            is_disputed = True
            told.append(
                f"The kind of “{own.word}” is “{own.kind}” here, and “{other.kind}” in {name}. "
                "Choose its kind here to settle that."
            )
        # Which captions a removal met is known only once its folder's have been read.
        is_unapplied = other.removed is not None and other.removed not in applied
        stays = bool(other.changes(own)) and (is_disputed or is_unapplied or key in local)
        if own.removed and own.removed != other.removed:
            _shield(db, inner, own, other.removed, is_merged=not stays)
            words.note_applied_removals(db, within, [own.removed])
        if stays:
            continue
        if joined.removed and not own.removed:
            _shield(db, outer, joined, None, is_merged=True)
            words.note_applied_removals(db, outer, [joined.removed])
        if joined != own:
            words.put_choice(db, outer, joined)
            taken += joined.changes(own).keys() != {"judged"}
        query = f"DELETE FROM word_choices WHERE {_AT_ROOT} AND word = ?"
        db.execute(query, (inner.collection, words.word_id(db, own.word)))
    if taken and within.subfolder:
        told.insert(0, f"The word changes made in {name} now hold in all of {as_path(outer.root)}.")
    return told


def _shield(
    db: Connection, side: Place, removal: WordChoice, own: float | None, *, is_merged: bool
) -> None:
    """Keep one side's photos as they show, now that the other side's removal is to reach them.

    `own` is the step at which this side removed the word itself, if it did.
    """
    theirs = f"photo IN (SELECT id FROM photos WHERE collection = {side.collection:d})"
    steps = {
        "key": word_key(removal.word),
        "removed": removal.removed,
        "own": -1.0 if own is None else own,
        "now": next_step(db, removal.removed or 0),
    }
    for table in ("decisions", "outlines"):
        where = f"WHERE word = (SELECT id FROM words WHERE key = :key) AND {theirs} AND"
        db.execute(
            f"UPDATE {table} SET made = :now {where} made > :own AND made <= :removed", steps
        )
        if is_merged:
            db.execute(f"UPDATE {table} SET made = min(made, :removed) {where} made <= :own", steps)
    query = "INSERT OR IGNORE INTO removals SELECT photo, :removed, synced FROM removals"
    db.execute(f"{query} WHERE step = :own AND {theirs}", steps)


def _join_settings(db: Connection, inner: Place, outer: Place, name: str) -> list[str]:
    """Take to the outer root the settings that it lacks, and return what to tell."""
    ours, theirs, told = stored_settings(db, outer), stored_settings(db, inner), []
    query = f"SELECT name FROM settings WHERE {_AT_ROOT} AND NOT local"
    # The rest of a folder is not new because the user has finished with one part of it.
    joining = SHARED - {"has_inbox"}
    for setting in sorted(joining & {one for (one,) in db.execute(query, (inner.collection,))}):
        value = theirs[setting]
        if isinstance(value, list):
            own = ours.get(setting, [])
            value = own + [each for each in value if each not in own]
        elif setting in PLANNING:
            value = ours.get(setting, value)
        elif ours.get(setting, value) != value:
            told.append(f"{name} keeps its own choice of {TITLES[setting]}, which differs.")
            continue
        elif setting == "generosity" and value and setting not in ours and inner.root != outer.root:
            # No other setting changes the words that the other folders' photos already show.
            root = as_path(outer.root)
            told.append(f"The {TITLES[setting]} chosen in {name} now holds in all of {root}.")
        put_setting(db, outer, setting, value)
        query = f"DELETE FROM settings WHERE {_AT_ROOT} AND name = ?"
        db.execute(query, (inner.collection, setting))
    return told
