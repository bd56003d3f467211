"""The text of IPTC and EXIF fields, which are older than Unicode's general use."""


def older_text(data: bytes) -> str:
    """These fields are UTF-8 or Windows Latin-1, and the marker that says which is often wrong."""
    data = data.partition(b"\0")[0]
    try:
        return data.decode().strip()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace").strip()


def windows_text(data: bytes) -> str:
    """One of the EXIF fields that Windows Explorer writes."""
    return data.decode("utf-16-le", "ignore").partition("\0")[0].strip()


def stored_text(value: object) -> bytes:
    """The bytes of an EXIF text field, which Pillow has read as Latin-1 or as numbers."""
    if isinstance(value, str):
        return value.encode("latin-1", "replace")
    if isinstance(value, tuple) and all(isinstance(n, int) and 0 <= n < 256 for n in value):
        return bytes(value)
    return value if isinstance(value, bytes) else b""
