"""Telling what a camera or a program wrote into a text field from what a person typed."""

import re
from collections.abc import Iterable
from functools import lru_cache

_PRINTABLE = re.compile(rb"[\t\n\r -~]+")
# Each encoding's last lead byte for the characters that are in common use.
_EVERYDAY_CHARACTERS = {"gb2312": 0xF7, "shift_jis": 0xEA, "big5": 0xC6}
# The makes are for copies that have lost the EXIF block, and with it the camera's name.
_CAMERA_WORDS = frozenset({
    "samsung", "olympus", "sony", "minolta", "konica", "kodak", "sanyo", "nikon", "canon",
    "fujifilm", "pentax", "panasonic", "ricoh", "casio", "leica", "gopro", "dji", "huawei",
    "vivitar", "dsc", "csc", "digital", "still", "camera", "picture", "pictures", "image",
    "default", "untitled", "screenshot", "exif", "jpeg", "raw", "hdr", "dav", "cof", "sdr", "mde",
    "oznor", "hellomoto",
})  # fmt: skip
_PROGRAM_TEXT = re.compile(
    # A program's signature, and a filler.
    r"(?i:created with|processed with|optimized by|file written by) (?:[A-Z]|the GIMP)"
    r"|(?i:creator: gd-|binary comment$|my beautiful picture$)"
    # A scanner's signature, with no more than a model or a version after it. A person's is kept.
    r"|(?i:scanned (?:by|with|using) (?:vuescan|silverfast|camscanner|epson|canon|nikon|hp))"
    r"(?: [\w.]*\d\w*| [A-Z]\w*){0,3}\.?$"
    # The file's own name or place.
    r"|(?i:dcim[\\/]|\S*\d\.[a-z][a-z\d]{2,3}$)"
    # Settings as ImageJ, XML or JSON has them. HTML's tags are in small letters.
    r"|ImageJ=|<[?!A-Z]|<\w+ xmlns|\{\s*[\"']"
)
_KIND = r"(?i:(?:(?:digital|still|video|trail|game|scouting|hunting|wildlife) +){1,3}cam(?:era)?)"
# "ACME TRAIL CAMERA", and not "Fox at the trail camera".
_BRAND_LINE = re.compile(rf"(?:[A-Z][^\sa-z]* +){{0,2}}(?:[A-Z]\S* +(?=[A-Z]))?{_KIND}")
_VERSION = r"[vV]?\d+(?:\.\d+){2,}"
# "Exposure: 120 ms", "Mode=P" and "M2E6L0".
_VALUE = r"[-+]?\d\w*(?: [A-Za-z]{1,2}\b)?|[A-Za-z]\b|(?i:none|auto|on|off)\b"
_SETTING = re.compile(rf"\b(?:[A-Za-z]+ ?[=:] *(?:{_VALUE})|[A-Za-z]*\d\w*)", re.ASCII)
# "Deer: 3, Boar: 1" is a person's.
_TALLY = re.compile(r"(?:[^\W\d][a-z ]+: \d\d?\b[,; ]*)+")
_MODE = re.compile(rf"[A-Za-z]|{_VERSION}|single|burst|hdr|aeb|pano")
_WORD = re.compile(r"[^\W\d_]{2,}|[^\W\x00-\x7f]")


@lru_cache(maxsize=1024)
def is_camera_text(text: str, camera: str = "") -> bool:
    """Whether a text says nothing but the name of the `camera`, its kind and its settings."""
    if _PROGRAM_TEXT.match(text) or _BRAND_LINE.fullmatch(text):
        return True
    if _is_phone_mode(text, camera):
        return True
    if _TALLY.fullmatch(text):
        return False
    if not any(map(str.isalpha, text)):
        # People type years, dates and emoji.
        return text.startswith("0.") or (text.isascii() and not any(map(str.isdigit, text)))
    rest = re.sub(_KIND, " ", _SETTING.sub(" ", text))
    words, own = set(_WORD.findall(rest.lower())), set(_WORD.findall(camera.lower()))
    # A make with a model's name and number: "ACME RANGER X2".
    if text.isupper() and words & own and rest != text:
        return True
    # An "apple" may be photographed with an Apple.
    return words <= _CAMERA_WORDS.union(() if text.islower() else own)


def _is_phone_mode(text: str, camera: str) -> bool:
    """Huawei's phones describe every photo by a code for its mode, and add more each year."""
    if not (camera.lower().startswith(("huawei", "honor")) and re.fullmatch(r"[a-z_]\w*", text)):
        return False
    from simplemma import is_known

    return text in ("smart", "burst", "mon") or (text.isascii() and not is_known(text, "en"))


def typed_keywords(keywords: list[str], texts: Iterable[str], camera: str) -> list[str]:
    """Windows's keywords, less the shooting modes and versions that some cameras put there.

    Such a camera also fills in one of the photo's other `texts`.
    """
    typed = [word for word in keywords if not _MODE.fullmatch(word)]
    if camera.strip() and typed != keywords and any(t and is_camera_text(t) for t in texts):
        return typed
    return keywords


def windows_text(data: bytes) -> str:
    """The text of one of Windows's EXIF fields. They are UTF-16, but some writers put in ASCII."""
    if is_ascii(data):
        return data.partition(b"\0")[0].decode().strip()
    return data.decode("utf-16-le", "ignore").partition("\0")[0].strip()


def is_ascii(data: bytes) -> bool:
    """Whether a field that should be UTF-16 is ASCII.

    The bytes of some Chinese and Japanese words are ASCII too, but ASCII that is read as UTF-16
    gives a jumble of rare characters.
    """
    start = data.partition(b"\0\0")[0].removesuffix(b"\0")
    if len(start) < 3 or not _PRINTABLE.fullmatch(start):
        return False
    # The last letter of "北海A" is one byte and a zero, and two more zeros end the text.
    if len(start) % 2 and not data.startswith(start + bytes(3)):
        return True
    text = data.decode("utf-16-le", "ignore").partition("\0")[0]
    wide = "".join(sign for sign in text if not sign.isascii())
    for encoding, last in _EVERYDAY_CHARACTERS.items():
        encoded = wide.encode(encoding, "ignore")
        if len(encoded) == 2 * len(wide) and max(encoded[::2]) <= last:
            return False
    return True
