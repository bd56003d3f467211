"""Keywords and descriptions inside a photo: XMP, IPTC and EXIF."""

import re
from collections.abc import Iterator, Sequence

from PIL import ExifTags

from patchword_core.formats.xmp.parsing import parse_xml, trimmed
from patchword_core.formats.xmp.reading import Keywords, read_keywords
from patchword_core.formats.xmp.text_lists import SEMICOLONS
from patchword_core.images import iptc
from patchword_core.images.metadata import Metadata
from patchword_core.images.older_text import older_text, windows_text
from patchword_core.vocabulary.spelling import missing_words

_HAS_WORDS = re.compile(rb"[sS]ubject|TagsList|:description|ns\.acdsee\.com")
# No space follows the comma of a list that a program joined. "1,000 islands" is no list.
_TIGHT_LIST = re.compile(r"(?<!\d),(?=\S)|,(?=[^\s\d])")
# What cameras and programs write when nobody wrote a description.
_CAMERA_WORDS = frozenset({
    "samsung", "olympus", "sony", "minolta", "konica", "kodak", "sanyo", "nikon", "canon",
    "fujifilm", "pentax", "panasonic", "ricoh", "casio", "leica", "gopro", "dji", "huawei",
    "vivitar", "dsc", "csc", "digital", "still", "camera", "picture", "image", "default",
    "untitled", "screenshot", "exif", "jpeg", "raw", "hdr", "dav", "cof", "sdr", "mde", "oznor",
})  # fmt: skip
_PROGRAM_TEXT = re.compile(
    r"(?:created|processed) with (?:the gimp|gimp|vsco)|creator:|dcim[\\/]|imagej=|[<{]"
    r"|.{0,40}digital (?:still )?camera$",
    re.IGNORECASE,
)


def xmp_keywords(metadata: Metadata) -> Keywords:
    """Raises `UnreadableFile` for a packet that has keywords and cannot be parsed."""
    found = Keywords()
    for packet in metadata.xmp:
        if _HAS_WORDS.search(packet):
            found += read_keywords(parse_xml(trimmed(packet)))
    return found


def with_older_fields(xmp: Keywords, metadata: Metadata) -> Keywords:
    """Add what IPTC and EXIF hold, leaving out their spoiled copies of the XMP keywords."""
    if not metadata.iptc and not metadata.exif:
        return xmp
    records = iptc.read_records(metadata.iptc)
    copies = {copy for word in xmp.flat for copy in spoiled_copies(word)}
    stored = [older_text(data) for data in records.get(iptc.KEYWORD, ()) if data not in copies]
    flat = list(unjoined(stored, xmp.flat))
    windows = missing_words(unjoined(windows_keywords(metadata), xmp.flat), [*xmp.flat, *flat])
    descriptions = [*map(older_text, records.get(iptc.CAPTION, ()))]
    descriptions.append(older_text(metadata.exif.get(ExifTags.Base.ImageDescription, b"")))
    descriptions.append(windows_text(metadata.exif.get(ExifTags.Base.XPComment, b"")))
    make, model = (
        older_text(metadata.exif.get(tag, b"")) for tag in (ExifTags.Base.Make, ExifTags.Base.Model)
    )
    camera = {"", make, model, f"{make} {model}"}
    return Keywords(
        (*xmp.flat, *filter(None, flat), *windows),
        xmp.paths,
        tuple(text for text in (*xmp.descriptions, *descriptions) if text not in camera),
        (*xmp.unmanaged, *windows),
        marks=xmp.marks,
    )


def unjoined(older: Sequence[str], xmp: Sequence[str]) -> Iterator[str]:
    """IPTC's or EXIF's keywords. Some programs write the whole list as one keyword."""
    for text in older:
        pieces = pieces_of(text)
        if len(pieces) < 2 or not missing_words([text], xmp):
            yield text
            continue
        if any(word.startswith(pieces[-1]) for word in xmp) and not missing_words(pieces[:-1], xmp):
            # A copy of the XMP list, which IPTC's length may have cut short.
            continue
        # "Portland, Maine" is one keyword, and "heron, reed" two.
        is_whole_list = len(older) == 1 and not xmp and (len(pieces) > 2 or pieces[1].islower())
        if ";" in text:
            yield from SEMICOLONS.split(text) or ()
        else:
            yield from pieces if is_whole_list or _TIGHT_LIST.search(text) else [text]


def pieces_of(text: str) -> list[str]:
    return [word for piece in re.split("[,;]", text) if (word := piece.strip())]


def windows_keywords(metadata: Metadata) -> list[str]:
    return SEMICOLONS.split(windows_text(metadata.exif.get(ExifTags.Base.XPKeywords, b""))) or []


def description_of(keywords: Keywords) -> str | None:
    """The first description that a person wrote."""
    return next((text for text in keywords.descriptions if not _is_boilerplate(text)), None)


def _is_boilerplate(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return _CAMERA_WORDS.issuperset(words) or _PROGRAM_TEXT.match(text) is not None


def spoiled_copies(word: str) -> set[bytes]:
    """The keyword cut to IPTC's length, encoded twice, or with "?" for what Latin-1 lacks."""
    encoded = word.encode()
    forms = (encoded, encoded.decode("latin-1").encode(), word.encode("cp1252", "replace"))
    cut = iptc.cut_keyword(word)
    cuts = (cut.encode(), cut.encode("cp1252", "replace"))
    return {*forms, *cuts, *(form[: iptc.KEYWORD_BYTES] for form in forms)}
