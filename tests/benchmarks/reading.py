"""Loading a photo beside plain Pillow, listing a folder beside os.walk, and scanning one.

    python tests/benchmarks/reading.py [--files 20000]

The photo is scikit-image's coffee cup, enlarged to 12 megapixels with grain added, and stored
sideways. The folder holds hard links to it, so the disk's cache serves every read.
"""

import argparse
import os
import tempfile
import timeit
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from skimage import data

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.folder.listing import find_photos
from patchword_core.images.loading import load_image
from patchword_core.store.stores import Stores

SIDE = 320
PHOTOS_A_FOLDER = 500


def save_camera_photo(path):
    smooth = np.asarray(Image.fromarray(data.coffee()).resize((4000, 3000)))
    grain = np.random.default_rng(0).integers(0, 9, (3000, 4000, 1), np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.minimum(smooth, 246) + grain).save(path, quality=92, exif=exif)


def fill(folder, photo, files):
    names = [f"{number // PHOTOS_A_FOLDER}/{number}.jpg" for number in range(files)]
    for number, name in enumerate(names):
        path = folder / name
        # File systems limit the links to one file.
        if number % PHOTOS_A_FOLDER == 0:
            path.parent.mkdir(parents=True)
            path.write_bytes(photo.read_bytes())
            first = path
        else:
            path.hardlink_to(first)
    rows = "".join(f"{name},cup; word{number % 200}\n" for number, name in enumerate(names))
    (folder / "captions.csv").write_text(f"file_name,keywords\n{rows}")


def turn_then_shrink(path):
    with Image.open(path) as image:
        upright = ImageOps.exif_transpose(image)
        upright.thumbnail((SIDE, SIDE))
        return np.asarray(upright)


def shrink_then_turn(path):
    with Image.open(path) as image:
        image.thumbnail((SIDE, SIDE))
        return np.asarray(ImageOps.exif_transpose(image))


def compare(title, repeats, work):
    print(title)
    times = {name: min(timeit.repeat(job, number=1, repeat=repeats)) for name, job in work.items()}
    first = next(iter(times.values()))
    for name, seconds in times.items():
        print(f"  {name:44}{seconds * 1000:10,.0f} ms{seconds / first:8.2f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    files = parser.parse_args().files
    with tempfile.TemporaryDirectory() as scratch:
        photo, folder = Path(scratch, "photo.jpg"), Path(scratch, "photos")
        save_camera_photo(photo)
        fill(folder, photo, files)
        loading = {
            "load_image": lambda: load_image(photo, SIDE),
            "Pillow: thumbnail, then exif_transpose": lambda: shrink_then_turn(photo),
            "Pillow: exif_transpose, then thumbnail": lambda: turn_then_shrink(photo),
        }
        compare(f"A JPEG of 12 MP and {photo.stat().st_size / 1e6:.1f} MB to {SIDE} px", 7, loading)
        listing = {
            "find_photos": lambda: find_photos(folder),
            "os.walk": lambda: list(os.walk(folder)),
        }
        compare(f"Listing {files:,} files", 5, listing)
        scanning = {
            "scan_folder": lambda: scan_folder(Stores(), folder),
            "scan_folder, check_pixels=False": lambda: scan_folder(
                Stores(), folder, check_pixels=False
            ),
        }
        compare(f"Scanning {files:,} such photos and their captions.csv", 1, scanning)


if __name__ == "__main__":
    main()
