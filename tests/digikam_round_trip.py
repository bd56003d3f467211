"""Write and then sync keywords, let the real digiKam rewrite the photos, and list what was lost.

    xvfb-run -a python tests/digikam_round_trip.py

It needs digiKam, xdotool and ExifTool, takes two minutes, and exits with 1 if anything is wrong.
digiKam and Patchword get homes of their own in a temporary folder. Clicks are aimed for 7.9.
"""

import os
import sys
import tempfile
from pathlib import Path

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.library import Library, open_library
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.hierarchy import leaf
from patchword_core.workflows.keywords import KeywordOptions, write_keywords
from support.digikam import DigiKam, wait_for
from support.exiftool import exiftool_tags
from support.managers import OWNERS_WORK, exiftool, first_releases_sidecar
from support.painted import GREEN, RED, paint

WORDS = ["gull", "Birds|Tern", "AC/DC"]
AS_DIGIKAM_NAMES_THEM = {"harbour", "gull", "Tern", "AC\\DC"}
WINDOWS = ["-XMP-microsoft:LastKeywordXMP=harbour", *OWNERS_WORK["xmp"]]
PHOTOS = {
    **{f"sidecar-{kind}.jpg": work for kind, work in OWNERS_WORK.items()},
    **{f"embedded-{kind}.jpg": work for kind, work in OWNERS_WORK.items()},
    "sidecar-windows.jpg": WINDOWS,
    "embedded-windows.jpg": WINDOWS,
    "embedded-beside-a-sidecar.jpg": OWNERS_WORK["xmp"],
    "completed.jpg": OWNERS_WORK["xmp"],
    "control.jpg": OWNERS_WORK["xmp"],
}
# Keyword lists are checked in digiKam's database. The rest is digiKam's own bookkeeping.
NOT_COMPARED = ("Keyword", "Subject", "XMPToolkit", "RecordVersion", "IPTCDigest")


def named(*beginnings):
    return [name for name in PHOTOS if name.startswith(beginnings)]


def write(folder):
    stores = Stores()
    Library(stores, folder).decide(list(PHOTOS), accept=WORDS)

    first_releases_sidecar(folder / "completed.jpg.xmp", ["harbour"])
    write_keywords(stores, folder, KeywordOptions(), files=named("side", "completed"))
    exiftool(folder / "embedded-beside-a-sidecar.jpg", "-o", "%d%f.%e.xmp")
    write_keywords(stores, folder, KeywordOptions(embed=True), files=named("embedded"))
    # This one must lose its metadata, or digiKam has not done what the others are tested against.
    first_releases_sidecar(folder / "control.jpg.xmp", ["harbour", "gull"])


def sync(folder):
    library = open_library(Stores(), folder)
    library.decide(library.files, reject=["gull", "AC/DC"])
    library.reword(lambda words: (words.rename("Tern", "Birds|Sterna"), words.remove("harbour")))
    for embed, files in ((False, named("side")), (True, named("embedded", "completed"))):
        write_keywords(Stores(), folder, KeywordOptions(sync=True, embed=embed), files=files)


def through(digikam, paths, file, tag):
    """Reread until the file has the tag, and then write. Returns each photo's tags."""
    digikam.hand_over()
    digikam.choose("reread")
    wait_for("the reread", lambda: tag in digikam.tags(file))
    digikam.settle()
    digikam.choose("write")
    wait_for("the write", lambda: all(b"digiKam:" in path.read_bytes() for path in paths))
    digikam.settle()
    return {name: digikam.tags(name) for name in PHOTOS}


def losses(before, after):
    return [
        f"{tag} was {value!r}, is {after.get(tag)!r}"
        for tag, value in before.items()
        if after.get(tag) != value and not any(part in tag for part in NOT_COMPARED)
    ]


def main(root):
    os.environ["PATCHWORD_HOME"] = str(root / "patchword")
    folder = root / "photos"
    paths = [
        exiftool(paint(folder / name, GREEN, RED, (0, 0, 10 * number, 40)), *work)
        for number, (name, work) in enumerate(PHOTOS.items(), 1)
    ]
    before = exiftool_tags(*paths)
    digikam = DigiKam(root / "digikam", folder)
    with digikam.showing_album():
        wait_for("the first scan", lambda: len(digikam.stars()) == len(PHOTOS))
        write(folder)
        written = through(digikam, paths, "control.jpg", "gull")
        sync(folder)
        synced = through(digikam, paths, "sidecar-xmp.jpg", "Sterna")
    failed, stars, words = False, digikam.stars(), scan_folder(Stores(), folder).captioned
    # Only --embed reaches the list that Windows keeps inside a photo, and digiKam leaves it alone.
    words["sidecar-exif.jpg"] = tuple(set(words["sidecar-exif.jpg"]) - {"harbour"})
    for name, old, new in zip(PHOTOS, before, exiftool_tags(*paths), strict=True):
        lost = losses(old, new)
        lost += [f"the tag {word}" for word in AS_DIGIKAM_NAMES_THEM - written[name]]
        for place, tags in (("digiKam", synced[name]), ("the file", set(map(leaf, words[name])))):
            if tags & {*AS_DIGIKAM_NAMES_THEM, "AC/DC", "Sterna"} != {"Sterna"}:
                lost.append(f"the sync, since {place} has {sorted(tags)}")
        lost += ["its stars in digiKam"] * (stars[name] != 4)
        if name == "control.jpg":
            print(f"{name}, with a sidecar of keywords only, should lose much: {len(lost)} losses")
            failed |= "XMP-dc:Rights" in new
        else:
            print(f"{name}: {'lost ' + '; '.join(lost) if lost else f'kept all {len(old)} fields'}")
            failed |= bool(lost)
    return int(failed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
