"""A sidecar on disk, opened for changing its keywords."""

import hashlib
from pathlib import Path

from patchword_core.atomic import replacing
from patchword_core.errors import UnreadableFile
from patchword_core.files.xmp.parsing import read_xml_bytes
from patchword_core.files.xmp.writing import EMPTY_PACKET, Packet


class SidecarFile(Packet):
    """`before` is what the file held when it was opened; None if there was no file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.before = self._read()
        super().__init__(self.before if self.before and self.before.strip() else EMPTY_PACKET)

    def digest(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()

    def save(self) -> None:
        self.replace_with(self.to_bytes())

    def replace_with(self, data: bytes | None) -> None:
        """None deletes the file."""
        if data is None:
            self._check_unchanged()
            self._path.unlink()
            return
        with replacing(self._path) as stream:
            stream.write(data)
            self._check_unchanged()

    def _check_unchanged(self) -> None:
        if self._read() != self.before:
            raise UnreadableFile("Another program is changing it. Try again.")

    def _read(self) -> bytes | None:
        return read_xml_bytes(self._path) if self._path.exists() else None
