"""Clicks until an object's outline reaches an IoU of 0.90, and SAM beside `transformers`."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from clicking import iou, next_click
from data_sets import DATA
from PIL import Image
from transformers_peer import add_peer_option, ask_peer

from patchword_core import Outliner
from patchword_core.extraction.backbones.sam.model import Point, Role, Sam
from patchword_core.places import Places

GOAL, MOST_CLICKS = 0.9, 20


def labelled(part, step=1):
    for path in sorted((DATA / "clicks" / part).glob("*.jpg"))[::step]:
        values = np.asarray(Image.open(DATA / "clicks" / f"{part}-masks" / f"{path.name}.png"))
        yield path, values == 1, values > 0


def count_clicks(part):
    counts, firsts = [], []
    for path, truth, scored in labelled(part):
        outliner, mask, reached = Outliner(path), np.zeros_like(truth), []
        while len(reached) < MOST_CLICKS and iou(mask, truth, scored) < GOAL:
            mask = outliner.click(*next_click(mask, truth, scored))
            reached.append(iou(mask, truth, scored))
        counts.append(len(reached))
        firsts.append(reached[0])
    print(f"{len(counts)} objects: {np.mean(counts):.2f} clicks to IoU {GOAL}")
    print(f"One click sufficed for {counts.count(1)}; the most needed was {max(counts)}")
    print(f"Mean IoU after the first click: {np.mean(firsts):.3f}")


def compare(peer, photos):
    """On one thread each. The masks are SAM's three readings of the first click."""
    cases = list(labelled("train", 80 // photos))[:photos]
    paths = [path for path, *_ in cases]
    points = [np.divide(next_click(t & False, t)[:2], t.shape[::-1]).tolist() for _, t, _ in cases]
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "logits.npy"
        theirs = ask_peer(peer, "outline", paths=paths, points=points, logits_file=file)
        reference = np.load(file) > 0
    print(f"transformers: {theirs[0]:.2f} s to encode, {1000 * theirs[1]:.0f} ms a click")
    for int8 in (False, True):
        sam, times, agreement = Sam.load(Places.of_user(), int8=int8), [], []
        for path, point, masks in zip(paths, points, reference, strict=True):
            pixels, start = np.asarray(Image.open(path).convert("RGB")), time.perf_counter()
            encoding, encoded = sam.encode(pixels), time.perf_counter()
            ours = sam.decode(encoding, [Point(*point, Role.INSIDE)])[0][1:] > 0
            times.append((encoded - start, time.perf_counter() - encoded))
            agreement += map(iou, ours, masks)
        encoding, click = np.median(times, axis=0)
        print(
            f"{'int8' if int8 else 'float32'}: {encoding:.2f} s to encode "
            f"({theirs[0] / encoding:.1f} times as fast), {1000 * click:.0f} ms a click; "
            f"mask IoU mean {np.mean(agreement):.4f}, least {min(agreement):.4f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["train", "test"], default="test")
    parser.add_argument("--compare", type=int, metavar="PHOTOS", help="time it beside the peer")
    add_peer_option(parser)
    arguments = parser.parse_args()
    if arguments.compare:
        compare(arguments.peer, arguments.compare)
    else:
        count_clicks(arguments.part)
