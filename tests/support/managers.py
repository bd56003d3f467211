"""A photo full of its owner's work, and the real programs that read it back."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support.intake import xmp
from support.painted import GREEN, RED, paint

needs_darktable = pytest.mark.skipif(
    shutil.which("darktable-cli") is None
    and not (os.environ.get("CI") and sys.platform == "linux"),
    reason="darktable is not installed",
)

_PLACE = ["-GPSLatitude=43.6575", "-GPSLatitudeRef=N", "-GPSLongitude=70.25", "-GPSLongitudeRef=W"]
_CAMERA = ["-DateTimeOriginal=2019:07:04 18:30:05", "-EXIF:CreateDate=2019:07:04 18:30:05"]
# ExifTool's arguments for the same facts, as programs of different ages store them.
OWNERS_WORK = {
    "xmp": [
        "-XMP:Rating=4", "-XMP:Label=Red", "-XMP:Title=The pier", "-XMP:Description=Low tide",
        "-XMP:Rights=© Ada Ström", "-XMP:Creator=Ada Ström", "-XMP:Subject=harbour",
        "-XMP:GPSLatitude=43.6575 N", "-XMP:GPSLongitude=70.25 W", *_CAMERA,
        "-XMP-mwg-rs:RegionInfo={AppliedToDimensions={W=120,H=80,Unit=pixel},RegionList=["
        "{Name=Ada,Type=Face,Area={X=0.5,Y=0.5,W=0.25,H=0.25,Unit=normalized}}]}",
    ],
    "iptc": [
        "-XMP:Rating=4", "-IPTC:CodedCharacterSet=UTF8", "-IPTC:ObjectName=The pier",
        "-IPTC:Caption-Abstract=Low tide", "-IPTC:CopyrightNotice=© Ada Ström",
        "-IPTC:By-line=Ada Ström", "-IPTC:Keywords=harbour", "-IPTC:City=Portland",
        "-IPTC:Sub-location=East End", "-IPTC:Province-State=Maine", "-IPTC:Headline=Ebb",
        "-IPTC:Country-PrimaryLocationName=USA", "-IPTC:Country-PrimaryLocationCode=USA",
        "-IPTC:Credit=Harbour Trust", "-IPTC:Source=Box 12", "-IPTC:By-lineTitle=Archivist",
        "-IPTC:SpecialInstructions=Ask first", "-IPTC:Writer-Editor=AS", "-IPTC:Urgency=2",
        "-IPTC:Category=SEA", "-IPTC:SupplementalCategories=Coast", "-IPTC:DateCreated=2019:07:04",
        "-IPTC:TimeCreated=18:30:05-04:00", "-IPTC:OriginalTransmissionReference=Job 7",
        *_PLACE, *_CAMERA,
    ],
    "exif": [
        "-EXIF:Rating=4", "-EXIF:Copyright=© Ada Ström",
        "-EXIF:Artist=Ada Ström; Bo", "-EXIF:XPTitle=The pier", "-EXIF:XPKeywords=harbour",
        "-EXIF:ModifyDate=2020:01:02 03:04:05", "-EXIF:Orientation#=6", "-EXIF:Make=Acme",
        "-EXIF:UserComment=Low tide", "-OffsetTimeOriginal=+09:00",
        "-GPSAltitude=12.5", "-GPSAltitudeRef#=0", *_PLACE, *_CAMERA,
    ],
}  # fmt: skip


def exiftool(path, *arguments):
    lines = "\n".join(arguments).encode()
    subprocess.run(["exiftool", "-@", "-", path], input=lines, check=True, capture_output=True)
    path.with_name(f"{path.name}_original").unlink(missing_ok=True)
    return path


def owned_photos(folder):
    """`xmp.jpg`, `iptc.jpg` and `exif.jpg`: different pictures, with no sidecar."""
    return [
        exiftool(paint(folder / f"{kind}.jpg", GREEN, RED, (0, 0, 30 * number, 20)), *arguments)
        for number, (kind, arguments) in enumerate(OWNERS_WORK.items(), 1)
    ]


def first_releases_sidecar(path, words):
    """A new sidecar as release 0.1.0 wrote them."""
    packet = xmp(words, words).replace('"adobe:ns:meta/"', '"adobe:ns:meta/" x:xmptk="Patchword"')
    path.write_text(re.sub(r"<([\w:]+)><rdf:(\w+)></rdf:\2></\1>", "", packet), encoding="utf-8")


def mwg_tags(*paths):
    """What a reader that follows the Metadata Working Group's rules sees in each file."""
    tags = ["-MWG:all", "-XMP:Title", "-GPSPosition"]
    command = ["exiftool", "-use", "MWG", "-json", "-n", *tags, *paths]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [{tag: value for tag, value in tags.items() if tag != "SourceFile"} for tags in found]


def import_in_darktable(folder, home, *, write_sidecars=False):
    """Each photo's facts, by file name, in a new darktable library made in `home`."""
    home.mkdir()
    writing = "on import" if write_sidecars else "never"
    subprocess.run(
        ["darktable-cli", folder, home / "$(FILE_NAME).jpg", "--core", "--disable-opencl",
         "--configdir", home, "--cachedir", home, "--library", home / "library.db",
         "--conf", f"write_sidecar_files={writing}"],
        env={**os.environ, "HOME": str(home)}, check=True, capture_output=True, timeout=300,
    )  # fmt: skip
    with closing(sqlite3.connect(home / "library.db")) as db:
        db.execute("ATTACH ? AS data", [str(home / "data.db")])
        return {name: _darktable_facts(db, key) for key, name in db.execute(_PHOTOS).fetchall()}


_PHOTOS = "SELECT id, filename FROM images"
_DARKTABLE_FIELDS = {0: "creator", 2: "title", 3: "caption", 4: "rights"}


def _darktable_facts(db, key):
    def rows(query):
        return db.execute(query, [key]).fetchall()

    ((stars, latitude, longitude, taken, turn),) = rows(
        """SELECT flags & 7, round(latitude, 5), round(longitude, 5), datetime_taken, orientation
        FROM images WHERE id = ?"""
    )
    tags = rows("SELECT name FROM tagged_images JOIN data.tags ON id = tagid WHERE imgid = ?")
    texts = rows("SELECT key, value FROM meta_data WHERE id = ?")
    return {
        "stars": stars,
        "place": (latitude, longitude),
        "taken": taken,
        "turn": turn,
        "labels": rows("SELECT color FROM color_labels WHERE imgid = ?"),
        "keywords": {name for (name,) in tags if not name.startswith("darktable|")},
        **{_DARKTABLE_FIELDS[field]: text for field, text in texts if field in _DARKTABLE_FIELDS},
    }
