"""Precautions that writing and undoing share."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import UnwritableFile, extended
from patchword_core.folder.listing import library_around
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.stores import Stores


@contextmanager
def taking_turns(stores: Stores, progress: Progress) -> Iterator[None]:
    """Hold the lock that allows one write or undo at a time, among all windows and commands."""
    lock = FileLock(stores.places.data / "keywords.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            progress.stage("Waiting for another write of keywords")
    try:
        yield
    finally:
        lock.release()


@contextmanager
def listing_failure(target: str, problems: list[Problem]) -> Iterator[None]:
    """Add a file's failure to `problems`, so that it does not stop the others."""
    try:
        yield
    except (UnreadableFile, OSError) as error:
        reason = f"{error.strerror}." if isinstance(error, OSError) else str(error)
        problems.append(Problem(target, f"{reason} It was left as it is."))
    except UnwritableFile as error:
        problems.append(Problem(target, f"It cannot be written: {error.reason}."))
    except PatchwordError as error:
        if not isinstance(error.__cause__, OSError):
            raise
        problems.append(Problem(target, f"It cannot be written: {error.__cause__.strerror}."))


def real_path(folder: Path, target: str) -> Path:
    """The path that a target leads to. Renaming a file onto a link would replace the link."""
    path = Path(os.path.realpath(given := folder / target))
    if path != given and extended(given).is_symlink() and not extended(path.parent).is_dir():
        raise UnreadableFile("The link leads nowhere. Check that its drive is in.")
    return path


def check_not_in_library(folder: Path) -> None:
    if library := library_around(folder.resolve()):
        raise PatchwordError(
            f"{library} is another program's library, which a change from outside can damage. "
            "Export the photos from that program, and write keywords to those."
        )


def check_writable(path: Path, *, is_photo: bool) -> None:
    """Raise `UnreadableFile` for a protected or linked file, since a rename would replace it."""
    if library := library_around(path):
        raise UnreadableFile(f"It leads into {library.name}, which is another program's library.")
    with suppress(FileNotFoundError):
        status = extended(path).stat()
        if not status.st_mode & stat.S_IWUSR:
            raise UnreadableFile("It is marked read-only.")
        if is_photo and status.st_nlink > 1:
            raise UnreadableFile(
                "It has another name (a hard link), and embedding would part the two. "
                "Write a sidecar for it instead."
            )
