"""Noticing that a folder has been renamed or moved, so that what is filed under it follows."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from patchword_core.folder.recogniser import Recogniser
from patchword_core.progress import Progress
from patchword_core.store.catalog import photos, words
from patchword_core.store.catalog.training_folders import move_training_folder
from patchword_core.store.database import Connection
from patchword_core.store.settings import folder_key
from patchword_core.store.stores import Stores

_LANDMARKS = 4


def landmarks(files: Sequence[str]) -> Sequence[str]:
    """A few files from all over a folder."""
    return files[:: 1 + len(files) // _LANDMARKS]


def follow_move(stores: Stores, folder: Path, files: Sequence[str]) -> None:
    """If these photos lay in a folder that has gone, take over its settings and word choices.

    They are copied, since the other folder may only be on a drive that is unplugged.
    """
    folder = folder.resolve()
    with stores.catalog.reading() as db:
        earlier = _earlier_place(db, folder, files)
    if earlier is None or stores.settings.came_from(folder) == earlier:
        return
    # Equal sizes suggested it, and now the contents must agree.
    marks = landmarks(files)
    now = Recogniser(stores.catalog, folder).known(marks, Progress())
    with stores.catalog.reading() as db:
        keys = list(map(Recogniser(stores.catalog, earlier).key, marks))
        then = photos.files_at(db, keys)
    if not any(key in then and then[key].photo == it for key, it in zip(keys, now, strict=True)):
        return
    pairs = list(_moved_folders(earlier, folder, files))
    old_top, new_top = pairs[-1]
    # What it had from the folders that it has left becomes its own.
    left = [(above, new_top) for above in old_top.parents if above not in new_top.parents]
    _forget_superseded(stores, pairs)
    with stores.catalog.writing(durable=True) as db:
        for old, new in pairs:
            move_training_folder(db, old, new)
        for old, new in pairs + left:
            words.copy_word_choices(db, folder_key(old), folder_key(new))
    stores.settings.copy(pairs + left, old_top, new_top)
    for old, new in pairs:
        if state := own_state(stores, old):
            stores.settings.remember_handed_on(old, [str(new), state])
    stores.settings.remember_came_from(folder, earlier)
    if stores.settings.came_from(earlier) == folder:
        stores.settings.remember_came_from(earlier, None)


def own_state(stores: Stores, folder: Path) -> str:
    """A digest of the settings and word choices that are filed under a folder, or "" for none."""
    with stores.catalog.reading() as db:
        parts = words.word_choices(db, [folder_key(folder)]), stores.settings.own(folder)
    return hashlib.sha256(ascii(parts).encode()).hexdigest() if any(parts) else ""


def _forget_superseded(stores: Stores, pairs: Sequence[tuple[Path, Path]]) -> None:
    """A folder that moves back finds what it left behind. Unless that has changed, it is stale."""
    for old, new in pairs:
        if stores.settings.handed_on(new) == [str(old), own_state(stores, new)]:
            with stores.catalog.writing(durable=True) as db:
                words.forget_word_choices(db, folder_key(new))
            stores.settings.forget(new)


def _earlier_place(db: Connection, folder: Path, files: Sequence[str]) -> Path | None:
    """The vanished folder in which files of these names and sizes were last seen."""
    for file in landmarks(files):
        with suppress(OSError):
            name = os.fsencode(file)
            for path in photos.paths_of_size(db, (folder / file).stat().st_size):
                prefix = path.removesuffix(name)
                is_gone = prefix.endswith(b"/") and not os.path.lexists(prefix)
                # A copy of a few of its photos is not the folder.
                if is_gone and photos.count_under(db, prefix) <= 2 * len(files):
                    return Path(os.fsdecode(prefix))
    return None


def _moved_folders(old: Path, new: Path, files: Sequence[str]) -> Iterator[tuple[Path, Path]]:
    """The folder, those within it, and those above it that went with it; the topmost last."""
    direct = {file.rpartition("/")[0] for file in files}
    within = {
        above for name in direct for above in (PurePosixPath(name), *PurePosixPath(name).parents)
    }
    yield from ((old / name, new / name) for name in sorted(within, reverse=True))
    while old.name == new.name and not os.path.lexists(old.parent):
        old, new = old.parent, new.parent
        yield old, new
