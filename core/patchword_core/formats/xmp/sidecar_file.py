"""A sidecar on disk, opened for changing its keywords."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.files import extended, patiently
from patchword_core.formats.xmp.keyword_lists import KeywordLists
from patchword_core.formats.xmp.marks import KeywordMarks
from patchword_core.formats.xmp.parsing import read_xml_bytes
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.reading import read_keywords
from patchword_core.formats.xmp.rewriting import rewriting
from patchword_core.formats.xmp.seeding import add_words, is_keywords_only, seeded_packet
from patchword_core.formats.xmp.writing import Packet


class SidecarFile:
    """An open sidecar. `before` is what it held when it was opened, or None if it was missing.

    A sidecar that is missing or empty starts with all that `photos` hold.
    """

    def __init__(self, path: Path, photos: Sequence[Path], code_page: str) -> None:
        self._path, self._photos, self._code_page = path, photos, code_page
        self._opened: list[PhotoMetadata] = []
        self.before = self._read()

    @cached_property
    def _packet(self) -> Packet:
        """The contents, parsed on first use: putting an earlier file back needs only the bytes."""
        if not (self.before and self.before.strip()):
            return seeded_packet([*map(self._open, self._photos)])
        packet = Packet(self.before)
        self._repeat_embedded_keywords(packet)
        return packet

    @property
    def has_own_keywords(self) -> bool:
        before = self.before or b""
        return bool(before.strip() and read_keywords(Packet(before).tree).words())

    def lists(self) -> KeywordLists:
        return self._packet.lists()

    def words(self) -> list[str]:
        return read_keywords(self._packet.tree).words()

    def code_page_sample(self) -> str | None:
        """Some text that was read in the code page, from a photo that has filled the sidecar."""
        return next(filter(None, (photo.code_page_sample() for photo in self._opened)), None)

    def storable(self, items: KeywordLists) -> KeywordLists:
        return items

    def complete(self) -> bool:
        """Add the photos' metadata to a sidecar of keywords only. False if it hides nothing."""
        if not is_keywords_only(self.before or b""):
            return False
        packet = seeded_packet([*map(self._open, self._photos)])
        add_words(packet, self.words())
        same_words = set(read_keywords(packet.tree).words()) == set(self.words())
        if same_words and packet.properties() <= self._packet.properties():
            return False
        self._packet = packet
        return True

    def edit(self, added: KeywordLists, removed: KeywordLists) -> None:
        """Make the contents that `digest` describes and `save` writes."""
        # In this order a list keeps its place and its form while its only item is replaced.
        self._packet.add(added)
        self._packet.remove(removed)
        self._edited = self._packet.to_bytes()

    def digest(self) -> str:
        return hashlib.sha256(self._edited).hexdigest()

    def save(self) -> None:
        self.replace_with(self._edited)

    def replace_with(self, data: bytes | None) -> None:
        """Write these bytes as the file, or delete it for None. The caller syncs the folder."""
        if data is None:
            patiently(self._delete, self._path)
            return
        # darktable knows a changed sidecar by its date.
        with rewriting(self._path, self._check_unchanged, keep_dates=False) as stream:
            stream.write(data)

    def _delete(self) -> None:
        self._check_unchanged()
        extended(self._path).unlink()

    def _repeat_embedded_keywords(self, packet: Packet) -> None:
        """Copy the photos' keywords into a sidecar that has none, as a first list would hide them.

        In a manager's sidecar, no list means that they were removed.
        """
        keywords = read_keywords(packet.tree)
        marks = KeywordMarks.read(keywords.marks)
        for photo in () if keywords.words() or keywords.managers else self._photos:
            with suppress(UnreadableFile):
                add_words(packet, marks.current(self._open(photo).words()))

    def _open(self, photo: Path) -> PhotoMetadata:
        self._opened.append(PhotoMetadata(photo, self._code_page))
        return self._opened[-1]

    def _check_unchanged(self) -> None:
        if self._read() != self.before:
            raise UnreadableFile("Another program is changing it. Try again.")

    def _read(self) -> bytes | None:
        return read_xml_bytes(self._path) if extended(self._path).exists() else None
