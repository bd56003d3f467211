"""What the file system shows of a recorded photo's folder: linked to, deleted or out of reach."""

import os
from contextlib import suppress

from patchword_core.errors import PatchwordError
from patchword_core.files import extended, folded, is_same_file
from patchword_core.folder.listing import FolderContents, list_folder
from patchword_core.folder.stamps import device_of, stamp_of
from patchword_core.store.catalog.collections import as_path, folder_bytes, last_device
from patchword_core.store.catalog.photos import FileRecord
from patchword_core.store.database import Connection


def contents_of(folder: bytes) -> FolderContents:
    """A folder's files, or none if it is out of reach."""
    try:
        return list_folder(as_path(folder))
    except PatchwordError:
        return FolderContents()


def photos_in(folder: bytes) -> list[str]:
    """A folder's photos, with those that are only online."""
    contents = contents_of(folder)
    return contents.photos + contents.online


def is_other_route(record: FileRecord, path: bytes) -> bool:
    """Whether a path leads to the recorded file, by a link to its folder or in another spelling.

    Where letter case is ignored, a file that is renamed from a.JPG to a.jpg answers to both.
    """
    old, new = as_path(record.full_path), as_path(path)
    if old.name == new.name:
        return is_same_file(old.parent, new.parent)
    with suppress(OSError):
        if folded(old.name) == folded(new.name):
            status = extended(old).lstat()
            return status.st_nlink <= 1 and os.path.samestat(status, extended(new).lstat())
    return False


def is_deleted(db: Connection, record: FileRecord) -> bool:
    """Whether a photo's folder, which is not there, is neither on a drive that is out nor renamed.

    One that was moved further away and has not been opened since cannot be told from that.
    """
    root, device = as_path(record.root), last_device(db, record.collection)
    if not (device == device_of(root) if device else root.parent.is_dir()):
        return False
    beside = (stamp_of(folder_bytes(one) + record.path) for one in root.parent.glob("*/"))
    return not any(stamp and stamp.identity == record.stamp.identity for stamp in beside)


def gone_by(folder: bytes) -> int:
    """The latest time, in nanoseconds, at which a folder that is not there can have gone.

    Its going changed the folder above it.
    """
    return next((one.stat().st_mtime_ns for one in as_path(folder).parents if one.exists()), 0)
