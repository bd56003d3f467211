"""The stored bytes of an EXIF text field."""


def stored_text(value: object) -> bytes:
    """The bytes of an EXIF text field, which Pillow has read as Latin-1 or as numbers."""
    if isinstance(value, str):
        return value.encode("latin-1", "replace")
    if isinstance(value, tuple) and all(isinstance(n, int) and 0 <= n < 256 for n in value):
        return bytes(value)
    return value if isinstance(value, bytes) else b""
