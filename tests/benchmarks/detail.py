"""Fine detail and tiles beside an earlier release: CPU time to annotate, and the regions' IoU.

    python tests/benchmarks/detail.py {nwpu,camvid} {fine,tiles} CHECKOUT [--every N] [--mosaics N]

Each release learns from the photos that `regions.py` has masks for, and annotates the test photos
with one worker. They take turns on parts of the folder, and start-up is left out. Objects are not
learned, since release 0.2.0 has none. --mosaics also takes some frames of 4 × 4 of NWPU's photos.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from data_sets import DATA, linked
from regions import few_masks, write_mosaics

from patchword_core.folder.listing import find_photos

PROGRAM = """
from patchword_core.workflows import train
if hasattr(train, "Outlined"):
    train.Outlined.read = lambda *_: None
from patchword.cli.main import main
main()
"""
TURNS = 3


class Release:
    def __init__(self, checkout, home):
        parts = (str(checkout / part) for part in ("app", "core", "resources"))
        self.env = os.environ | {"PYTHONPATH": os.pathsep.join(parts), "PATCHWORD_HOME": str(home)}
        self.model = home / "model.patchword"

    def run(self, *arguments):
        """The command's output, and its CPU seconds."""
        command, start = [sys.executable, "-c", PROGRAM, *arguments, "--jobs", "1"], os.times()
        output = subprocess.run(command, env=self.env, capture_output=True, check=True).stdout
        return output, sum(os.times()[2:4]) - sum(start[2:4])

    def seconds(self, folder):
        return self.run("annotate", folder, "-m", self.model)[1]

    def iou(self, folder, masks):
        output, _ = self.run("evaluate", folder, "-m", self.model, "--masks", masks, "--json")
        return json.loads(output)["mean_iou"]


def compare(releases, source, masks, files, scratch):
    parts = [files[turn::TURNS] for turn in range(min(TURNS, len(files)))]
    folders = [linked(source, part, scratch / str(turn)) for turn, part in enumerate(parts)]
    seconds = dict.fromkeys(releases, 0.0)
    for folder in folders:
        for name, release in releases.items():
            seconds[name] += release.seconds(folder) - release.start_up
    whole = linked(source, files, scratch / "whole")
    for name, release in releases.items():
        print(
            f"{len(files)} of {source.name}, {name}: {seconds[name]:.1f} s, "
            f"{seconds['earlier'] / seconds[name]:.2f}×, IoU {release.iou(whole, masks):.3f}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=["nwpu", "camvid"])
    parser.add_argument("detail", choices=["fine", "tiles"])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--every", type=int, default=1, help="use every nth test photo")
    parser.add_argument("--mosaics", type=int, default=0)
    options = parser.parse_args()
    root = DATA / options.data
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        masks = Path(few_masks(root, scratch))
        files = [mask.relative_to(masks).with_suffix("") for mask in masks.rglob("*.png")]
        outlined = linked(root / "train", files, scratch / "outlined")
        # The time for one small photo stands for the start-up.
        small = linked(
            DATA / "corel5k" / "test", find_photos(DATA / "corel5k" / "test")[:1], scratch / "small"
        )
        checkouts = {"earlier": options.checkout, "now": Path(__file__).parents[2]}
        releases = {name: Release(one, scratch / name) for name, one in checkouts.items()}
        for release in releases.values():
            release.model.parent.mkdir()
            release.run(
                "train", outlined, "--masks", masks, "--detail", options.detail, "-o", release.model
            )
            release.start_up = release.seconds(small)
        tests = find_photos(root / "test")[:: options.every]
        compare(releases, root / "test", root / "test-masks", tests, scratch / "parts")
        if options.mosaics:
            write_mosaics(root, scratch)
            some = find_photos(scratch / "mosaics")[: options.mosaics]
            compare(
                releases, scratch / "mosaics", scratch / "mosaics-masks", some, scratch / "large"
            )


if __name__ == "__main__":
    main()
