"""Which files are photos, by their suffixes."""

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


def suffix_of(name: str) -> str:
    """A name's suffix, in lower case with its dot. Several times quicker than pathlib's."""
    dot = name.rfind(".")
    return name[dot:].lower() if dot > name.rfind("/") else ""


def without_suffix(name: str) -> str:
    return name[: len(name) - len(suffix_of(name))]


def is_raw(name: str) -> bool:
    return suffix_of(name) in RAW_SUFFIXES
