"""Keywords and descriptions inside a photo: XMP, IPTC and EXIF."""

import re
from collections.abc import Iterator, Mapping, Sequence

from PIL.ExifTags import Base

from patchword_core.formats.text.decoding import encoding_doubt, field_encoding, field_text
from patchword_core.formats.xmp.camera_text import (
    is_ascii,
    is_camera_text,
    typed_keywords,
    windows_text,
)
from patchword_core.formats.xmp.marks import KeywordMarks
from patchword_core.formats.xmp.parsing import parse_xml, trimmed
from patchword_core.formats.xmp.reading import Keywords, read_keywords
from patchword_core.formats.xmp.text_lists import SEMICOLONS
from patchword_core.images import iptc
from patchword_core.images.exif_tags import stored_text
from patchword_core.images.metadata import Metadata
from patchword_core.phrasing import some
from patchword_core.vocabulary.spelling import missing_words

_CAMERA_TAGS = (Base.Make, Base.Model)
_HAS_WORDS = re.compile(rb"[sS]ubject|TagsList|KeywordMarks|:description|ns\.acdsee\.com")
# No space follows the comma of a list that a program joined. "1,000 islands" is no list.
_TIGHT_LIST = re.compile(r"(?<!\d),(?=\S)|,(?=[^\s\d])")


def xmp_keywords(metadata: Metadata) -> Keywords:
    """The keywords in a photo's XMP. Raises `UnreadableFile` if a packet with some is damaged."""
    found = Keywords()
    for packet in metadata.xmp:
        if _HAS_WORDS.search(packet):
            found += read_keywords(parse_xml(trimmed(packet)))
    return found


def with_older_fields(xmp: Keywords, metadata: Metadata, code_page: str) -> Keywords:
    """`xmp` with what IPTC and EXIF hold, less their spoiled copies of its keywords."""
    if not metadata.iptc and not metadata.exif:
        return xmp
    records = iptc.read_records(metadata.iptc)
    copies = {copy for word in xmp.flat for copy in spoiled_copies(word, code_page)}
    keywords = (data for data in records.get(iptc.KEYWORD, ()) if data not in copies)
    stored = [field_text(data, code_page) for data in keywords]
    # A sync cannot change the IPTC in a HEIC file, and marks its keywords instead.
    flat = KeywordMarks.read(xmp.marks).current(unjoined(stored, xmp.flat))
    descriptions = [field_text(data, code_page) for data in _descriptions(records, metadata)]
    comment = metadata.exif.get(Base.XPComment, b"")
    descriptions.append(windows_text(comment))
    camera = camera_name(metadata.exif, code_page)
    typed = typed_keywords(windows_keywords(metadata), descriptions, camera)
    windows = missing_words(unjoined(typed, xmp.flat), [*xmp.flat, *flat])
    # No program in which people type a comment stores it as ASCII.
    if is_ascii(comment):
        descriptions.pop()
    texts = filter(None, (*xmp.descriptions, *descriptions))
    return Keywords(
        (*xmp.flat, *filter(None, flat), *windows),
        xmp.paths,
        tuple(text for text in texts if not is_camera_text(text, camera)),
        (*xmp.unmanaged, *windows),
        marks=xmp.marks,
    )


def code_page_sample(metadata: Metadata, code_page: str) -> str | None:
    """The first of a photo's IPTC and EXIF texts that had to be read in the code page, if any."""
    records = iptc.read_records(metadata.iptc)
    for data in (*records.get(iptc.KEYWORD, ()), *_descriptions(records, metadata)):
        text = field_text(data, code_page)
        if not text.isascii() and field_encoding(data, code_page) == code_page:
            return text
    return None


def code_page_notes(samples: Mapping[str, str], code_page: str) -> list[str]:
    """The note, if any, that asks the user to check the photos' `code_page_sample`."""
    subject = f"The IPTC or EXIF text in {some(list(samples))}"
    return [encoding_doubt(subject, text, code_page) for text in list(samples.values())[:1]]


def unjoined(older: Sequence[str], xmp: Sequence[str]) -> Iterator[str]:
    """IPTC's or EXIF's keywords, cut apart where a program has joined the list into one."""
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
    return SEMICOLONS.split(windows_text(metadata.exif.get(Base.XPKeywords, b""))) or []


def camera_name(exif: Mapping[int, object], code_page: str) -> str:
    return " ".join(field_text(stored_text(exif.get(tag)), code_page) for tag in _CAMERA_TAGS)


def description_of(keywords: Keywords, camera: str = "") -> str | None:
    """The first description that a person wrote, and that is more than a date."""
    texts = (text for text in keywords.descriptions if any(map(str.isalpha, text)))
    return next((text for text in texts if not is_camera_text(text, camera)), None)


def spoiled_copies(word: str, code_page: str = "cp1252") -> set[bytes]:
    """What programs store in IPTC for a keyword: cut short, encoded twice, or with "?" in it."""
    cut = iptc.cut_keyword(word)
    encodings = ("utf-8", "cp1252", code_page)
    forms = {text.encode(name, "replace") for text in (word, cut) for name in encodings}
    forms.add(word.encode().decode("latin-1").encode())
    return forms | {form[: iptc.KEYWORD_BYTES] for form in forms}


def _descriptions(records: iptc.Records, metadata: Metadata) -> list[bytes]:
    return [*records.get(iptc.CAPTION, ()), metadata.exif.get(Base.ImageDescription, b"")]
