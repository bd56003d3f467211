"""What a 30-second 1080p clip costs beside 30 of its frames, in CPU time and memory.

python tests/benchmarks/clips.py [--features classic]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import in_own_process, peak_megabytes
from PIL import Image

from patchword_core.extraction.extracting import extract
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.options import TrainOptions
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from support.clips import write_clip

SECONDS, RATE = 30, 30
# Cameras and phones write a keyframe each second or so. x264's own default is the hard case.
KEYFRAME_EVERY = (30, 250)


def frames(step=1):
    """A textured view that pans, so that every frame has to be decoded in earnest."""
    cells = np.random.default_rng(0).integers(0, 255, (90, 240, 3), np.uint8)
    view = np.asarray(Image.fromarray(cells).resize((2880, 1080), Image.Resampling.BICUBIC))
    for number in range(0, SECONDS * RATE, step):
        yield np.ascontiguousarray(view[:, number : number + 1920])


def cost(folder, files, features):
    """The CPU seconds and peak megabytes of describing some files, once the model is loaded."""
    stores = Stores()
    options = TrainOptions(features=features)
    extractor = FeatureExtractor.for_training(stores.places, options, Progress())
    list(extract(stores, folder, ["first.jpg"], extractor, workers=1))
    start = time.process_time()
    assert all(one.features for one in extract(stores, folder, files, extractor, workers=1))
    return time.process_time() - start, peak_megabytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", default="deep")
    features = parser.parse_args().features
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root, "photos")
        folder.mkdir()
        Image.new("RGB", (64, 64), "teal").save(folder / "first.jpg")
        jobs = {"30 frames as JPEG": [f"{number}.jpg" for number in range(SECONDS)]}
        for file, pixels in zip(*jobs.values(), frames(RATE), strict=True):
            Image.fromarray(pixels).save(folder / file, quality=90)
        for gap in KEYFRAME_EVERY:
            options = {"preset": "superfast", "g": str(gap), "threads": "1"}
            write_clip(folder / f"{gap}.mp4", frames(), RATE, "libx264", options=options)
            jobs[f"H.264, a keyframe every {gap}"] = [f"{gap}.mp4"]
        for number, (name, files) in enumerate(jobs.items()):
            os.environ["PATCHWORD_HOME"] = str(Path(root, f"home{number}"))
            seconds, megabytes = in_own_process(cost, folder, files, features)
            print(f"{name}: {seconds:.1f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
