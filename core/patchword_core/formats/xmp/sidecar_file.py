"""A sidecar on disk, opened for changing its keywords."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.formats.xmp.keyword_lists import KeywordLists
from patchword_core.formats.xmp.parsing import read_xml_bytes
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.reading import read_keywords
from patchword_core.formats.xmp.rewriting import rewriting
from patchword_core.formats.xmp.seeding import add_words, is_keywords_only, seeded_packet
from patchword_core.formats.xmp.writing import EMPTY_PACKET, Packet


class SidecarFile:
    """`before` is what the file held when it was opened; None if there was no file.

    A sidecar that is missing or empty starts with all that `photos` hold.
    """

    def __init__(self, path: Path, photos: Sequence[Path] = ()) -> None:
        self._path, self._photos = path, photos
        self.before = self._read()

    @cached_property
    def _packet(self) -> Packet:
        """Parsed on first use: putting an earlier file back needs only the bytes."""
        if not (self.before and self.before.strip()):
            return seeded_packet(self._photos) if self._photos else Packet(EMPTY_PACKET)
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

    def storable(self, items: KeywordLists) -> KeywordLists:
        return items

    def complete(self) -> bool:
        """Add the photos' metadata to a sidecar of keywords only. False if it hides nothing."""
        if not is_keywords_only(self.before or b""):
            return False
        packet = seeded_packet(self._photos)
        add_words(packet, self.words())
        same_words = set(read_keywords(packet.tree).words()) == set(self.words())
        if same_words and packet.properties() <= self._packet.properties():
            return False
        self._packet = packet
        return True

    def edit(self, added: KeywordLists, removed: KeywordLists) -> None:
        # In this order a list keeps its place and its form while its only item is replaced.
        self._packet.add(added)
        self._packet.remove(removed)

    def digest(self) -> str:
        return hashlib.sha256(self._packet.to_bytes()).hexdigest()

    def save(self) -> None:
        self.replace_with(self._packet.to_bytes())

    def replace_with(self, data: bytes | None) -> None:
        """None deletes the file."""
        if data is None:
            self._check_unchanged()
            self._path.unlink()
            return
        # darktable knows a changed sidecar by its date.
        with rewriting(self._path, keep_dates=False) as stream:
            stream.write(data)
            self._check_unchanged()

    def _repeat_embedded_keywords(self, packet: Packet) -> None:
        """A first list would hide them. In a manager's sidecar, no list means that they went."""
        keywords = read_keywords(packet.tree)
        for photo in () if keywords.words() or keywords.managers else self._photos:
            with suppress(UnreadableFile):
                add_words(packet, PhotoMetadata(photo).words())

    def _check_unchanged(self) -> None:
        if self._read() != self.before:
            raise UnreadableFile("Another program is changing it. Try again.")

    def _read(self) -> bytes | None:
        return read_xml_bytes(self._path) if self._path.exists() else None
