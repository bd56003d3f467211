"""The XMP, IPTC and EXIF inside one photo, read for a write of keywords."""

from contextlib import suppress
from pathlib import Path

from PIL.ExifTags import Base

from patchword_core.errors import UnreadableFile
from patchword_core.formats.text.decoding import field_text
from patchword_core.formats.xmp.camera_text import is_ascii
from patchword_core.formats.xmp.embedded import (
    code_page_sample,
    unjoined,
    windows_keywords,
    with_older_fields,
    xmp_keywords,
)
from patchword_core.formats.xmp.keyword_lists import EXIF, IPTC, KeywordLists
from patchword_core.formats.xmp.parsing import trimmed
from patchword_core.formats.xmp.writing import NotXmp, Packet
from patchword_core.images import iptc
from patchword_core.images.formats import HEIC_SUFFIXES, suffix_of
from patchword_core.images.inspection import read_metadata


class PhotoMetadata:
    """A photo's metadata. `packets` has the main XMP packet first.

    Raises `UnreadableFile` if a packet is damaged. `code_page` is for text that is not UTF-8.
    """

    def __init__(self, path: Path, code_page: str) -> None:
        self.path, self.code_page = path, code_page
        self._blocks, self.exif = read_metadata(path)
        self.iptc = iptc.read_records(self._blocks.iptc)
        self.packets: list[Packet] = []
        try:
            for data in filter(None, map(trimmed, self._blocks.xmp)):
                with suppress(NotXmp):
                    self.packets.append(Packet(data))
        except UnreadableFile as error:
            raise UnreadableFile(f"The photo's own XMP cannot be read. {error}") from error

    def words(self) -> list[str]:
        return with_older_fields(xmp_keywords(self._blocks), self._blocks, self.code_page).words()

    def code_page_sample(self) -> str | None:
        return code_page_sample(self._blocks, self.code_page)

    def iptc_keywords(self) -> dict[bytes, str]:
        """IPTC's keywords, by their stored bytes."""
        return {data: field_text(data, self.code_page) for data in self.iptc.get(iptc.KEYWORD, ())}

    def fixed_words(self) -> list[str]:
        """The keywords in a list that cannot be changed."""
        return [] if IPTC in self.lists() else [*unjoined([*self.iptc_keywords().values()], ())]

    def lists(self) -> KeywordLists:
        """The lists that can be changed. ExifTool cannot write the IPTC in a HEIC file."""
        lists: dict[str, list[str]] = {}
        for packet in self.packets:
            for name, items in packet.lists().items():
                lists.setdefault(name, []).extend(items)
        if self.iptc and suffix_of(self.path.name) not in HEIC_SUFFIXES:
            lists[IPTC] = list(self.iptc_keywords().values())
        # ExifTool would take a field that is not UTF-16 for other keywords.
        is_sound = not is_ascii(self._blocks.exif.get(Base.XPKeywords, b""))
        if is_sound and (windows := windows_keywords(self._blocks)):
            lists[EXIF] = windows
        return lists
