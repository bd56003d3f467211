"""How large a caption file may be, and reading one no further than that."""

from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.files import extended

_MB = 1_000_000
MAX_XML_BYTES = 20 * _MB
MAX_TEXT_BYTES = 1 * _MB
MAX_TABLE_BYTES = 100 * _MB
MAX_JSON_BYTES = 500 * _MB
MAX_WORKBOOK_BYTES = 200 * _MB
MAX_TABLE_ROWS = 2_000_000
MAX_TABLE_CELLS = 50_000_000
MAX_OBJECTS = 10_000
MAX_INDIVIDUALS = 1_000_000


def check_bytes(size: int, limit: int, what: str = "The file") -> None:
    if size > limit:
        raise UnreadableFile(
            f"{what} is too large: {size / _MB:,.1f} MB is over the limit of {limit // _MB} MB."
        )


def check_objects(count: int) -> None:
    if count > MAX_OBJECTS:
        raise UnreadableFile(
            f"It gives one photo {count:,} objects, which is over the limit of {MAX_OBJECTS:,}. "
            "Cut such a photo into tiles."
        )


def read_limited(path: Path, limit: int) -> bytes:
    try:
        check_bytes(extended(path).stat().st_size, limit)
        return extended(path).read_bytes()
    except OSError as error:
        raise UnreadableFile(f"The file cannot be opened: {error.strerror}.") from error
