"""Filling a sidecar with what its photo holds.

Photo managers read a sidecar in place of the photo's own metadata, and digiKam then erases from
the photo whatever the sidecar lacks.
"""

from collections.abc import Sequence

from PIL import ExifTags

from patchword_core.formats.xmp.dates import add_dates
from patchword_core.formats.xmp.keyword_lists import FLAT, PATHS, items_to_add
from patchword_core.formats.xmp.older_fields import older_properties
from patchword_core.formats.xmp.parsing import qualified
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.reading import read_keywords
from patchword_core.formats.xmp.writing import EMPTY_PACKET, Packet
from patchword_core.images.formats import is_raw
from patchword_core.images.inspection import read_exif_tags
from patchword_core.vocabulary.spelling import UNWRITABLE, missing_words

# A JPEG's second packet holds depth maps and whole images. Managers leave that packet alone,
# and could not write a sidecar of its size back to the photo.
_MOST_FROM_A_LATER_PACKET = 16_000
_FIRST_RELEASES_MARK = b'x:xmptk="Patchword"'
_DEVELOPING = (qualified("crs:"), qualified("darktable:"))


def seeded_packet(photos: Sequence[PhotoMetadata]) -> Packet:
    """A sidecar that hides nothing in `photos`: one photo, or a RAW+JPEG pair."""
    packet, words = Packet(EMPTY_PACKET), []
    for number, photo in enumerate(sorted(photos, key=lambda one: not is_raw(one.path.name))):
        _copy_xmp(photo, packet, with_developing=number == 0)
        exif = read_exif_tags(photo.path)
        for name, values, container in older_properties(photo.iptc, exif, photo.code_page):
            if not packet.text(name):
                packet.assign(name, values, container)
        add_dates(packet, photo.iptc, exif.main)
        # In a sidecar, a stale copy of the orientation would turn the photo.
        turn = exif.main.get(ExifTags.Base.Orientation)
        if number == 0 and turn in range(1, 9) and packet.text("tiff:Orientation"):
            packet.assign("tiff:Orientation", [str(turn)])
        words += photo.words()
    # darktable's exports hold the edits that made them, which it would apply a second time.
    if packet.text("darktable:history_end"):
        packet.assign("darktable:history_end", ["0"])
    add_words(packet, words)
    return packet


def add_words(packet: Packet, words: Sequence[str]) -> None:
    """Add the words that none of the packet's lists has."""
    present = read_keywords(packet.tree).words()
    new = [word for word in missing_words(words, present) if not UNWRITABLE.search(word)]
    packet.add(items_to_add(packet.lists(), new, present))


def is_keywords_only(data: bytes) -> bool:
    """Whether this is a sidecar as release 0.1.0 made them, with nothing of its photo's in it."""
    lists = {qualified(FLAT), qualified(PATHS)}
    return _FIRST_RELEASES_MARK in data and Packet(data).properties() <= lists


def _copy_xmp(photo: PhotoMetadata, packet: Packet, *, with_developing: bool) -> None:
    """Copy a photo's XMP. A JPEG's settings for developing must not reach its RAW file."""
    for number, source in enumerate(photo.packets):
        tags = {
            tag
            for tag in source.properties()
            if (with_developing or not tag.startswith(_DEVELOPING))
            and (number == 0 or source.size_of(tag) <= _MOST_FROM_A_LATER_PACKET)
        }
        packet.adopt(source, tags)
