"""Which files are photos, and which of them need an extra."""

from functools import cache
from importlib.util import find_spec

JPEG_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"})
HEIC_SUFFIXES = frozenset({".heic", ".heif", ".hif"})
RAW_SUFFIXES = frozenset({
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc",
    ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2",
    ".srf", ".srw", ".x3f",
})  # fmt: skip
PHOTO_SUFFIXES = (
    JPEG_SUFFIXES
    | HEIC_SUFFIXES
    | RAW_SUFFIXES
    | {".png", ".tif", ".tiff", ".webp", ".avif", ".bmp", ".gif"}
)

_EXTRA_MODULES = {"heic": "pillow_heif", "raw": "rawpy"}


def suffix_of(name: str) -> str:
    """Lower case, with its dot. Several times quicker than pathlib, which large folders feel."""
    dot = name.rfind(".")
    return name[dot:].lower() if dot > name.rfind("/") else ""


def without_suffix(name: str) -> str:
    return name[: len(name) - len(suffix_of(name))]


def is_raw(name: str) -> bool:
    return suffix_of(name) in RAW_SUFFIXES


@cache
def has_extra(extra: str) -> bool:
    return find_spec(_EXTRA_MODULES[extra]) is not None


def missing_extra(name: str) -> str | None:
    """The extra that this file needs, if it is not installed."""
    extra = "raw" if is_raw(name) else "heic" if suffix_of(name) in HEIC_SUFFIXES else None
    return extra if extra and not has_extra(extra) else None


def install_advice(extra: str) -> str:
    package = _EXTRA_MODULES[extra].replace("_", "-")
    return f"To read {extra.upper()} files, run: pip install {package}"
