"""One long-running ExifTool, which works on one scratch file."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.formats.xmp.parsing import NAMESPACES

INSTALL_ADVICE = (
    "Writing keywords into photos needs ExifTool. Install it from your package manager or "
    "exiftool.org, so that `exiftool` is on the path."
)
# A program started from the macOS desktop does not get the shell's path.
_MORE_PLACES = "/usr/local/bin:/opt/homebrew/bin" if sys.platform == "darwin" else ""
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
# ExifTool sees only a copy under this name, so no file name can be taken for an option.
_COPY = "photo"
# ExifTool writes no namespace that it has not been told of.
_CONFIG = f"""%Image::ExifTool::UserDefined = ('Image::ExifTool::XMP::Main' => {{patchword => {{
    SubDirectory => {{TagTable => 'Image::ExifTool::UserDefined::patchword'}}}}}});
%Image::ExifTool::UserDefined::patchword = (
    GROUPS => {{0 => 'XMP', 1 => 'XMP-patchword'}},
    NAMESPACE => {{patchword => '{NAMESPACES["patchword"]}'}},
    WRITABLE => 'string', KeywordMarks => {{List => 'Bag'}});
1;
"""
_STOP = "\n-stay_open\nFalse\n"


def find_exiftool() -> str | None:
    return shutil.which("exiftool") or shutil.which("exiftool", path=_MORE_PLACES)


class ExifTool:
    """Every command is about `file`. The program starts on first use; close it when done."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closing = ExitStack()
        scratch = tempfile.TemporaryDirectory(prefix="patchword-", ignore_cleanup_errors=True)
        self.file = Path(self._closing.enter_context(scratch)) / _COPY

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._closing.close()

    def write(self, changes: Sequence[str]) -> None:
        """Values are given as HTML character references."""
        answer = self.run("-escapeHTML", "-overwrite_original", *changes)
        if "1 image files updated" not in answer:
            raise UnreadableFile(_complaint(answer))

    def run(self, *arguments: str) -> str:
        """What ExifTool prints, errors included."""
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
        self.file.with_name("config").write_text(_CONFIG)
        process = subprocess.Popen(
            [Path(program).absolute(), "-config", "./config", "-stay_open", "True", "-@", "-"],
            cwd=self.file.parent,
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


def _complaint(answer: str) -> str:
    lines = answer.strip().splitlines() or ["no answer"]
    reason = next((line for line in lines if line.startswith("Error")), lines[0])
    return f"ExifTool could not change it ({reason.removesuffix(f' - {_COPY}').strip()})."


def _system_environment() -> dict[str, str]:
    """A bundle puts its own libraries first, and they may not suit the system's programs."""
    if not getattr(sys, "frozen", False):
        return dict(os.environ)
    return {**os.environ, "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
