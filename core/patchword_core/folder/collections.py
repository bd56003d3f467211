"""Opening a folder as a collection or as part of one, and what is remembered for it."""

import os
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from patchword_core.errors import PatchwordError
from patchword_core.files import folded
from patchword_core.folder.arrivals import admit, find_arrivals
from patchword_core.folder.listing import find_photos
from patchword_core.options import CaptionOptions
from patchword_core.store.catalog import collections, words
from patchword_core.store.catalog.collections import Place, folder_bytes, folders_above, place_of
from patchword_core.store.catalog.folder_settings import (
    DEFAULTS,
    FolderSettings,
    read_settings,
    write_settings,
)
from patchword_core.store.catalog.joining import join
from patchword_core.store.catalog.upgrades import has_unplaced, place_unplaced
from patchword_core.store.database import Connection, Database
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices


def real_folder(folder: Path) -> Path:
    """The folder's one true path: with no links, and spelled as on the disk."""
    real = Path((resolved := folder.resolve()).anchor)
    for name in resolved.parts[1:]:
        others = {name.swapcase(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))}
        if any(os.path.lexists(real / other) for other in others - {name}):
            # A folder may let the user pass through it, and not list it.
            with suppress(OSError):
                if name not in (listed := [entry.name for entry in real.iterdir()]):
                    name = next((one for one in listed if folded(one) == folded(name)), name)
        real /= name
    return real


def open_collection(catalog: Database, folder: Path, files: Sequence[str]) -> Place:
    """Find or make the collection of a real folder, whose photos are `files`.

    Folders in it that were moved or copied there bring their work, and those that were collections
    of their own join it. The user is told through the collection's notices.
    """
    path = folder_bytes(folder)
    with catalog.reading() as db:
        has_arrivals = next(find_arrivals(db, path, files), None) is not None
        place = place_of(db, path)
        is_settled = not (has_arrivals or _old_folders(db, path, files))
        is_latest = place and not collections.opened_since(db, place.collection)
    if place and is_settled:
        # A full disk should not keep anyone from a folder that they have opened before.
        if not is_latest:
            with suppress(PatchwordError), catalog.writing() as db:
                collections.note_opened(db, place)
        return place
    with catalog.writing(durable=True) as db:
        # Looked for again under the lock, and one by one, since each changes the catalog.
        for arrival in find_arrivals(db, path, files) if has_arrivals else ():
            admit(db, arrival)
            _join_nested(db, arrival.folder)
        for old in sorted({path, *_old_folders(db, path, files)}):
            if not place_of(db, old):
                collections.add_collection(db, old)
            _join_nested(db, old)
            place_unplaced(db, old)
        place = place_of(db, path)
        assert place
        collections.note_opened(db, place)
    return place


def open_folder(catalog: Database, folder: Path) -> Place | None:
    """Find or make the collection of a folder that has not been listed, and may be out of reach."""
    folder = real_folder(folder)
    if folder.is_dir():
        return open_collection(catalog, folder, find_photos(folder))
    with catalog.reading() as db:
        if not _old_folders(db, folder_bytes(folder), []):
            return place_of(db, folder_bytes(folder))
    return open_collection(catalog, folder, [])


def folder_settings(stores: Stores, folder: Path) -> FolderSettings:
    place = open_folder(stores.catalog, folder)
    with stores.catalog.reading() as db:
        return read_settings(db, place) if place else DEFAULTS


def remember_settings(stores: Stores, folder: Path, **values: Any) -> None:
    """Set some fields of the folder's `FolderSettings`."""
    if place := open_folder(stores.catalog, folder):
        with stores.catalog.writing(durable=True) as db:
            write_settings(db, place, **values)


def remember_model(stores: Stores, model: Path, folder: Path | None) -> None:
    """Note a model as the latest one used, and as the folder's."""
    stores.settings.remember_model(model)
    if folder is not None:
        remember_settings(stores, folder, model=str(model.resolve()))


def remember_captions(stores: Stores, folder: Path, options: CaptionOptions) -> None:
    if options.file is not None and Path(options.file).exists():
        options = replace(options, file=str(Path(options.file).resolve()))
    remember_settings(stores, folder, captions=options)


def word_choices(stores: Stores, *folders: Path) -> WordChoices:
    """The choices that hold in some folders. Where they disagree, the earlier one's stands."""
    places = [open_folder(stores.catalog, folder) for folder in reversed(folders)]
    with stores.catalog.reading() as db:
        found = [words.word_choices(db, place) for place in places if place]
    # A kind that training noted in one folder must not hide the user's choice in another.
    chosen = (one for each in found for one in replace(each, judged={}).by_word().values())
    judged = {word: kind for each in found for word, kind in each.judged.items()}
    return replace(WordChoices.of(chosen), judged=judged)


def remember_word_choices(stores: Stores, folder: Path, choices: WordChoices) -> None:
    """Make the user's choices hold in a folder. The kinds that training judged stay as they are."""
    if place := open_folder(stores.catalog, folder):
        with stores.catalog.writing(durable=True) as db:
            choices = replace(choices, judged=words.word_choices(db, place).judged)
            words.edit_choices(db, words.choice_edits(db, place, choices))


def _join_nested(db: Connection, folder: bytes) -> None:
    if place := place_of(db, folder):
        outer = place._replace(subfolder=b"")
        for inner in collections.collections_within(db, folder):
            if inner != outer:
                join(db, inner, outer)


def _old_folders(db: Connection, folder: bytes, files: Sequence[str]) -> list[bytes]:
    """The folders in and above this one for which an earlier release left something."""
    if not has_unplaced(db):
        return []
    within = {os.fsencode(file[: file.rfind("/") + 1]) for file in files}
    every = {above for subfolder in (b"", *within) for above in folders_above(folder + subfolder)}
    return sorted(each for each in every if has_unplaced(db, each))
