"""Changing the keywords inside a photo, through one long-running ExifTool."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from patchword_core.atomic import replacing
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files.images import load_image
from patchword_core.files.images.formats import PHOTO_SUFFIXES, RAW_SUFFIXES, suffix_of
from patchword_core.files.xmp.keyword_lists import FLAT, PATHS, TAGS, KeywordLists

INSTALL_ADVICE = (
    "Writing keywords into photos needs ExifTool. Install it from your package manager or "
    "exiftool.org, so that `exiftool` is on the path."
)
# BMP has no place for keywords, and programs expect a camera's own RAW file to have a sidecar.
_EMBEDDABLE = PHOTO_SUFFIXES - RAW_SUFFIXES - {".bmp"} | {".dng"}
_TAGS = {FLAT: "XMP-dc:Subject", PATHS: "XMP-lr:HierarchicalSubject", TAGS: "XMP-digiKam:TagsList"}
# A program started from the macOS desktop does not get the shell's path.
_MORE_PLACES = "/usr/local/bin:/opt/homebrew/bin" if sys.platform == "darwin" else ""
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
# ExifTool sees only a copy under this name, so no file name can be taken for an option.
_COPY = "photo"
_COMPARED_SIDE = 256
_STOP = "\n-stay_open\nFalse\n"


def find_exiftool() -> str | None:
    return shutil.which("exiftool") or shutil.which("exiftool", path=_MORE_PLACES)


def holds_keywords(file: str) -> bool:
    return suffix_of(file) in _EMBEDDABLE


class ExifTool:
    """Starts on first use. Close it when done."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closing = ExitStack()
        scratch = tempfile.TemporaryDirectory(prefix="patchword-", ignore_cleanup_errors=True)
        self._scratch = Path(self._closing.enter_context(scratch))

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._closing.close()

    def copy_of(self, photo: Path) -> "PhotoCopy":
        """There is one copy at a time: the next takes its place."""
        return PhotoCopy(self, photo, self._scratch / _COPY)

    def run(self, *arguments: str) -> str:
        """What ExifTool prints for the copy, errors included."""
        process = self._process = self._process or self._start()
        assert process.stdin is not None and process.stdout is not None
        with suppress(OSError):
            process.stdin.write("\n".join([*arguments, _COPY, "-execute\n"]).encode())
            process.stdin.flush()
        lines: list[bytes] = []
        for line in process.stdout:
            if line.rstrip() == b"{ready}":
                return b"".join(lines).decode(errors="replace")
            lines.append(line)
        raise PatchwordError("ExifTool stopped unexpectedly. Check that `exiftool -ver` works.")

    def _start(self) -> subprocess.Popen[bytes]:
        program = find_exiftool()
        if program is None:
            raise PatchwordError(INSTALL_ADVICE)
        process = subprocess.Popen(
            [Path(program).absolute(), "-config", "", "-stay_open", "True", "-@", "-"],
            cwd=self._scratch,
            env=_system_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            creationflags=_NO_CONSOLE,
        )
        if os.name == "posix":
            # ExifTool would wait for ever if we were killed. The shell sees us go and tells it.
            watcher = ["/bin/sh", "-c", 'read -r line; printf %s "$0"', _STOP]
            self._closing.enter_context(
                subprocess.Popen(
                    watcher, env=_system_environment(), stdin=subprocess.PIPE, stdout=process.stdin
                )
            )
        self._closing.callback(process.communicate, _STOP.encode())
        return process


class PhotoCopy:
    """Edits go to a copy, which replaces the photo only once it has been checked."""

    def __init__(self, tool: ExifTool, photo: Path, copy: Path) -> None:
        self._tool, self._photo, self._copy = tool, photo, copy
        self._stamp = _stamp(photo)
        shutil.copyfile(photo, copy)

    def lists(self) -> KeywordLists:
        answer = self._tool.run("-json", "-G1", *(f"-{tag}" for tag in _TAGS.values()))
        if (start := answer.find("[{")) < 0:
            raise UnreadableFile(_complaint(answer))
        # ExifTool leaves out the quotes around what looks like a number or a truth value.
        found = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode(answer, start)[0][0]
        values = {name: found[tag] for name, tag in _TAGS.items() if tag in found}
        return {
            name: [str(item) for item in (value if isinstance(value, list) else [value])]
            for name, value in values.items()
        }

    def add(self, items: KeywordLists) -> None:
        self._edit("+=", items)

    def remove(self, items: KeywordLists) -> None:
        self._edit("-=", items)

    def digest(self) -> str:
        return file_digest(self._copy)

    def save(self) -> None:
        before = load_image(self._photo, _COMPARED_SIDE)
        named = self._copy.replace(self._copy.with_suffix(self._photo.suffix))
        try:
            if not np.array_equal(before.pixels, load_image(named, _COMPARED_SIDE).pixels):
                raise UnreadableFile("ExifTool would have changed the picture.")
            with replacing(self._photo) as stream, named.open("rb") as edited:
                shutil.copyfileobj(edited, stream)
                if _stamp(self._photo) != self._stamp:
                    raise UnreadableFile("Another program is changing it. Try again.")
        finally:
            named.unlink()

    def _edit(self, operator: str, items: KeywordLists) -> None:
        # As character references, a word cannot end its line and begin an option.
        changes = [
            f"-{_TAGS[name]}{operator}" + "".join(f"&#{ord(letter)};" for letter in text)
            for name, texts in items.items()
            for text in texts
        ]
        answer = self._tool.run("-escapeHTML", "-overwrite_original", *changes)
        if "1 image files updated" not in answer:
            raise UnreadableFile(_complaint(answer))


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _complaint(answer: str) -> str:
    lines = answer.strip().splitlines() or ["no answer"]
    reason = next((line for line in lines if line.startswith("Error")), lines[0])
    return f"ExifTool could not change it ({reason.removesuffix(f' - {_COPY}').strip()})."


def _system_environment() -> dict[str, str]:
    """A bundle puts its own libraries first, and they may not suit the system's programs."""
    if not getattr(sys, "frozen", False):
        return dict(os.environ)
    return {**os.environ, "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
