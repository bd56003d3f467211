"""Windows' ways with files, on any system: open files, long names and long paths."""

import errno
import io
import os
import sys
from collections import Counter
from pathlib import Path

from patchword_core import files


def hold_open(monkeypatch, path, times=10**9, *, readable=True):
    """Refuse so many attempts to replace, move or delete the file, as if a program had it open."""
    refused = Counter()

    def refusing(name):
        method = getattr(Path, name)

        def attempt(*arguments, **options):
            if path in arguments and refused[path] < times:
                refused[path] += 1
                raise PermissionError(errno.EACCES, "Access is denied", str(path))
            return method(*arguments, **options)

        monkeypatch.setattr(Path, name, attempt)

    for name in ("replace", "unlink") if readable else ("replace", "unlink", "open"):
        refusing(name)
    monkeypatch.setattr(files, "_PAUSES", (0,) * len(files._PAUSES))


def limit_paths(monkeypatch):
    """Report as missing a name of over 255 letters, and a plain path of over 259."""
    prefix = "\\\\?\\"
    if sys.platform != "win32":
        # A second slash changes nothing here, and pathlib keeps it.
        prefix = "//"
        monkeypatch.setattr(files, "_HAS_PATH_LIMIT", True)
        monkeypatch.setattr(files, "_extended_form", lambda full: "//" + full.lstrip("/"))

    def limited(function):
        def call(*arguments, **options):
            for path in arguments[:2]:
                name = os.fsdecode(path) if isinstance(path, str | bytes | Path) else ""
                is_too_long = len(name) > 259 and not name.startswith(prefix)
                if is_too_long or len(Path(name).name) > 255:
                    raise FileNotFoundError(errno.ENOENT, "No such file or directory", name)
            return function(*arguments, **options)

        return call

    for name in ("stat", "lstat", "open", "mkdir", "chmod", "replace", "unlink", "scandir"):
        monkeypatch.setattr(os, name, limited(getattr(os, name)))
    monkeypatch.setattr(io, "open", limited(io.open))
