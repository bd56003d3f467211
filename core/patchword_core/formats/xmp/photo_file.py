"""Changing the keywords inside a photo, through ExifTool."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import extended, file_digest
from patchword_core.folder.stamps import version_of
from patchword_core.formats.text.decoding import field_encoding
from patchword_core.formats.xmp.keyword_lists import IPTC, LISTS, KeywordLists, edited
from patchword_core.formats.xmp.parsing import NAMESPACES
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.rewriting import rewriting
from patchword_core.images import iptc
from patchword_core.images.formats import (
    PHOTO_SUFFIXES,
    RAW_SUFFIXES,
    SIDECAR_ONLY_SUFFIXES,
    suffix_of,
)
from patchword_core.images.loading import load_image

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
# Programs expect a camera's own RAW file to have a sidecar.
_EMBEDDABLE = PHOTO_SUFFIXES - RAW_SUFFIXES - SIDECAR_ONLY_SUFFIXES | {".dng"}
_COMPARED_SIDE = 256
# Where ExifTool's "Latin", which is cp1252, differs from Latin-1.
_LATIN = {byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 160)}


def find_exiftool() -> str | None:
    return shutil.which("exiftool") or shutil.which("exiftool", path=_MORE_PLACES)


class ExifTool:
    """One long-running ExifTool, working on the scratch `file`. It starts on first use."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closing = ExitStack()
        scratch = tempfile.TemporaryDirectory(prefix="patchword-", ignore_cleanup_errors=True)
        self.file = Path(self._closing.enter_context(scratch)) / _COPY

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._closing.close()

    def write(self, changes: Sequence[str]) -> None:
        """Apply the changes, whose values are given as HTML character references."""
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


def holds_keywords(file: str) -> bool:
    """Whether keywords can be embedded in a file of this kind."""
    return suffix_of(file) in _EMBEDDABLE


class PhotoFile(PhotoMetadata):
    """An open photo. An edit goes to a copy, which replaces it only once it has been checked.

    Reading needs no ExifTool. A tool has room for one edited copy at a time.
    """

    def __init__(self, path: Path, tool: ExifTool, code_page: str) -> None:
        self._version = version_of(path)
        super().__init__(path, code_page)
        self._tool, self._copy = tool, tool.file.with_suffix(path.suffix)
        # The encoding that new IPTC text must share. With "ascii", any can still be declared.
        found = field_encoding(b" ".join(iptc.text_values(self.iptc)) + b" ", code_page)
        self._encoding = "utf-8" if iptc.declares_utf8(self.iptc) else found

    def storable(self, items: KeywordLists) -> KeywordLists:
        """The items, less those that the code page of the photo's IPTC has no letters for."""
        if IPTC not in items or self._encoding != self.code_page:
            return items
        page = self.code_page
        fitting = [text for text in items[IPTC] if text.encode(page, "ignore").decode(page) == text]
        return {name: texts for name, texts in {**items, IPTC: fitting}.items() if texts}

    def edit(self, added: KeywordLists, removed: KeywordLists) -> None:
        shutil.copyfile(extended(self.path), self._tool.file)
        lists = self.lists()
        wanted = {
            name: edited(lists.get(name, ()), added.get(name, ()), removed.get(name, ()))
            for name in {*added, *removed}
        }
        if self._encoding == self.code_page:
            added, removed = self._in_code_page(added), self._in_code_page(removed)
        changes = [*_assignments(added, removed, wanted)]
        if IPTC in wanted:
            changes += self._iptc_options(wanted)
        if not self.packets:
            # Once a photo has any XMP, darktable no longer takes its stars from EXIF.
            stars = self.exif.stars
            changes += [] if stars is None else [f"-XMP-xmp:Rating={stars}"]
        self._tool.write(changes)
        self._tool.file.replace(self._copy)
        self._check(wanted)

    def digest(self) -> str:
        return file_digest(self._copy)

    def size(self) -> int:
        return self._copy.stat().st_size

    def save(self) -> None:
        with (
            rewriting(self.path, self._check_unchanged, keep_dates=True) as stream,
            self._copy.open("rb") as copy,
        ):
            shutil.copyfileobj(copy, stream)

    def _check_unchanged(self) -> None:
        if version_of(self.path) != self._version:
            raise UnreadableFile("Another program is changing it. Try again.")

    def _in_code_page(self, items: KeywordLists) -> KeywordLists:
        """The items, with each of IPTC's spelled as the "Latin" letters of its stored bytes.

        ExifTool knows only some code pages, and in this way writes any.
        """
        stored = {text: data for data, text in self.iptc_keywords().items()}
        encoded = (
            stored.get(t) or t.encode(self.code_page, "replace") for t in items.get(IPTC, ())
        )
        return {**items, IPTC: [data.decode("latin-1").translate(_LATIN) for data in encoded]}

    def _iptc_options(self, wanted: KeywordLists) -> Iterator[str]:
        yield from ("-charset", f"iptc={'Latin' if self._encoding == self.code_page else 'UTF8'}")
        if self._encoding == "ascii" and not "".join(wanted[IPTC]).isascii():
            yield "-IPTC:CodedCharacterSet=UTF8"
        # A stale digest tells readers that IPTC is newer than XMP, which must stay true.
        digests = self._tool.run("-s3", "-IPTCDigest", "-CurrentIPTCDigest").split()
        if len(digests) == 2 and digests[0] == digests[1]:
            yield "-Photoshop:IPTCDigest=new"

    def _check(self, wanted: KeywordLists) -> None:
        found = PhotoMetadata(self._copy, self.code_page).lists()
        for name, items in wanted.items():
            if set(found.get(name, ())) - {""} != set(items) - {""}:
                raise UnreadableFile(f"ExifTool could not change its {name} as asked.")
        before, after = (load_image(path, _COMPARED_SIDE) for path in (self.path, self._copy))
        if not np.array_equal(before.pixels, after.pixels):
            raise UnreadableFile("ExifTool would have changed the pixels.")


def _complaint(answer: str) -> str:
    lines = answer.strip().splitlines() or ["no answer"]
    reason = next((line for line in lines if line.startswith("Error")), lines[0])
    return f"ExifTool could not change it ({reason.removesuffix(f' - {_COPY}').strip()})."


def _system_environment() -> dict[str, str]:
    """The environment without a bundle's libraries, which may not suit the system's programs."""
    if not getattr(sys, "frozen", False):
        return dict(os.environ)
    return {**os.environ, "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}


def _assignments(added: KeywordLists, removed: KeywordLists, wanted: KeywordLists) -> Iterator[str]:
    for name, items in wanted.items():
        kind = LISTS[name]
        if kind.text:
            yield f"-{kind.tag}={_escaped(kind.text.join(items))}"
        else:
            yield from (f"-{kind.tag}-={_escaped(text)}" for text in removed.get(name, ()))
            yield from (f"-{kind.tag}+={_escaped(text)}" for text in added.get(name, ()))


def _escaped(text: str) -> str:
    """The text as character references, so that it cannot end its line and begin an option."""
    return "".join(f"&#{ord(letter)};" for letter in text)
