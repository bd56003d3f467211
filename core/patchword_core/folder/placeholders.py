"""Placeholders: files that OneDrive, iCloud or the like keep online, and fetch when opened."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from patchword_core.files import extended, file_digest, is_there
from patchword_core.progress import Progress
from patchword_core.records import Problem

# Windows' FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS and FILE_ATTRIBUTE_OFFLINE, and macOS's SF_DATALESS.
_RECALLED, _DATALESS = 0x400000 | 0x1000, 0x40000000
_STUB_ENDING = ".icloud"


def is_online(path: Path) -> bool:
    """Whether the file at a path is a placeholder, or has left a stub."""
    stub = path.parent / f".{path.name}{_STUB_ENDING}"
    return is_placeholder(extended(path)) or is_there(stub)


def is_placeholder(entry: os.DirEntry[str] | Path) -> bool:
    try:
        # Linux has no such mark, and is spared a system call for each file.
        return sys.platform != "linux" and is_marked(entry.stat())
    except OSError:
        return False


def is_marked(status: os.stat_result) -> bool:
    attributes, flags = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return bool(attributes & _RECALLED or flags & _DATALESS)


def stubbed_name(name: str) -> str:
    """The file that a stub stands for, or "". Up to macOS 13, iCloud leaves `.a.jpg.icloud`."""
    return name[1 : -len(_STUB_ENDING)] if name.endswith(_STUB_ENDING) else ""


def download(folder: Path, files: Sequence[str], progress: Progress) -> list[Problem]:
    """Have the system fetch placeholders, by reading each. Returns those that it could not."""
    problems = []
    progress.stage("Downloading", len(files), "photos")
    for file in files:
        try:
            file_digest(folder / file)
        except OSError as error:
            reason = f"It cannot be downloaded: {error.strerror}. Try in the file manager."
            problems.append(Problem(file, reason))
        progress.advance()
    return problems
