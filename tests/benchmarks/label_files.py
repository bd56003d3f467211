"""Scanning a YOLO data set, at one size and at ten times that.

    python tests/benchmarks/label_files.py [--files 10000]

The photos are tiny, so the label files are much of the work. Each has a box and a polygon.
"""

import argparse
import io
import tempfile
import time
from pathlib import Path

from PIL import Image

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.store.stores import Stores

CLASSES = 80
POLYGON = " ".join(f"0.{100003 * n % 999983:06}" for n in range(60))


def fill(folder, files):
    Image.new("RGB", (12, 8)).save(photo := io.BytesIO(), "JPEG")
    for kind in ("images", "labels"):
        (folder / kind / "train").mkdir(parents=True)
    (folder / "data.yaml").write_text(f"names: {[f'word {n}' for n in range(CLASSES)]}")
    for number in range(files):
        (folder / f"images/train/{number}.jpg").write_bytes(photo.getvalue())
        objects = f"{number % CLASSES} 0.5 0.5 0.2 0.3\n{number % 7} {POLYGON}\n"
        (folder / f"labels/train/{number}.txt").write_text(objects)


def cpu_seconds(files):
    with tempfile.TemporaryDirectory() as scratch:
        fill(Path(scratch), files)
        start = time.process_time()
        scan = scan_folder(Stores(), Path(scratch))
        seconds = time.process_time() - start
    assert len(scan.captioned) == len(scan.shapes) == files
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    files = parser.parse_args().files
    # The first scan loads libraries.
    cpu_seconds(10)
    # The machine's speed drifts, so the small size is timed before the large one and after.
    before, large, after = (cpu_seconds(size) for size in (files, 10 * files, files))
    small = (before + after) / 2
    print(f"{files:,} files: {small:.1f} CPU s. {10 * files:,}: {large:.1f}, {large / small:.1f}×.")


if __name__ == "__main__":
    main()
