"""Photos and caption files, made on the spot."""

import struct
import zlib
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.options import CaptionOptions
from patchword_core.store.stores import Stores


def photos(folder, *names):
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (12, 8), "teal").save(path)
    return folder


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def noise(width, height):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


def scan(folder, **options):
    return scan_folder(Stores(), folder, CaptionOptions(**options))


def words(folder, **options):
    """The words of each photo that has some."""
    return {
        photo.file: list(photo.words) for photo in scan(folder, **options).photos if photo.words
    }


def xmp(flat=(), paths=(), tags=(), description=None):
    """A packet with each property in an rdf:Description of its own."""
    properties = [
        ("dc:subject", "Bag", flat),
        ("lr:hierarchicalSubject", "Bag", paths),
        ("digiKam:TagsList", "Seq", tags),
        ("dc:description", "Alt", [description] if description else []),
    ]
    body = "".join(
        f"<rdf:Description><{name}><rdf:{kind}>"
        + "".join(f"<rdf:li>{escape(item, {chr(13): '&#13;'})}</rdf:li>" for item in items)
        + f"</rdf:{kind}></{name}></rdf:Description>"
        for name, kind, items in properties
    )
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF '
        'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/" '
        f'xmlns:digiKam="http://www.digikam.org/ns/1.0/">{body}</rdf:RDF></x:xmpmeta>'
    )


def iptc(*keywords, caption=None):
    records = [(25, word) for word in keywords] + ([(120, caption)] if caption else [])
    return b"".join(struct.pack(">BBBH", 0x1C, 2, tag, len(data)) + data for tag, data in records)


def photoshop_resource(records):
    return (
        b"8BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records + b"\0" * (len(records) % 2)
    )


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def tagged_jpeg(path, packet=None, records=None, exif=None):
    tags = Image.Exif()
    tags.update(exif or {})
    extra = b""
    if records:
        segment = b"Photoshop 3.0\0" + photoshop_resource(records)
        extra = b"\xff\xed" + struct.pack(">H", len(segment) + 2) + segment
    Image.new("RGB", (12, 8)).save(path, xmp=packet and packet.encode(), exif=tags, extra=extra)


def dng(path, orientation=1, packet=None, corner=24):
    """A 96 × 64 sensor, bright in its first corner, behind a tiny black thumbnail."""
    import tifffile

    sensor = np.full((64, 96), 2000, np.uint16)
    sensor[:corner, :corner] = 60000
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (50708, "s", 0, "Test"), (274, "H", 1, orientation)]
    if packet:
        tags.append((700, "B", len(packet.encode()), packet.encode()))
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    with tifffile.TiffWriter(path) as file:
        file.write(np.zeros((8, 12, 3), np.uint8), subfiletype=1, subifds=1, extratags=tags)
        file.write(sensor, photometric="cfa", extratags=pattern)
