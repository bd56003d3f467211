"""Where the time goes: CPU milliseconds for one 12 MP JPEG, and seconds in training on Corel-5k.

python tests/benchmarks/stages.py
"""

import tempfile
import time
from collections import Counter
from pathlib import Path

from data_sets import DATA
from reading import save_camera_photo
from threadpoolctl import threadpool_limits

from patchword_core.extraction.backbones.dinov2 import Dinov2
from patchword_core.extraction.features.classic import classic_features, gabor_texture
from patchword_core.extraction.features.patches import deep_blobs
from patchword_core.extraction.segmentation.pipeline import cut_segments, textured_segments
from patchword_core.images.loading import load_image
from patchword_core.options import TrainOptions
from patchword_core.places import Places
from patchword_core.progress import Progress, Step
from patchword_core.store.stores import Stores
from patchword_core.workflows.train import train_model

PHOTOS = 16


def training_stages():
    seconds, current = Counter(), ["Starting", time.perf_counter()]

    def listen(report):
        if isinstance(report, Step):
            seconds[current[0]] += time.perf_counter() - current[1]
            current[:] = report.stage, time.perf_counter()

    progress = Progress(listen)
    model = train_model(
        Stores(), [DATA / "corel5k" / "train"], TrainOptions(), progress=progress
    ).model
    progress.stage("Done")
    for stage, spent in seconds.items():
        print(f"{stage}: {spent:.1f} s")
    return model


def photo_stages(model, path):
    backbone, spent = Dinov2.load(Places.of_user()), Counter()

    def timed(stage, function, *arguments):
        start = time.process_time()
        result = function(*arguments)
        spent[stage] += time.process_time() - start
        return result

    features = model.extractor.prepare(Places.of_user(), Progress())(
        load_image(path, model.extractor.max_side)
    )
    for _ in range(PHOTOS):
        pixels = timed("Decoding", load_image, path, model.extractor.max_side).pixels
        _, grid = timed("Backbone", backbone.tokens, pixels)
        segments = timed("Segmentation", cut_segments, pixels, model.extractor.segments, grid)
        timed("Deep blobs", deep_blobs, grid, segments)
        texture = timed("(Classic features)", gabor_texture, pixels)
        segments = timed("(Classic segmentation)", textured_segments, pixels, 10, texture)
        timed("(Classic features)", classic_features, pixels, texture, segments)
    timed("CRF and MLBoost", model.predict, [features] * PHOTOS)
    for stage, seconds in spent.items():
        print(f"{stage}: {1000 * seconds / PHOTOS:.0f} ms")


def main():
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        model = training_stages()
        path = Path(folder) / "large.jpg"
        save_camera_photo(path)
        photo_stages(model, path)


if __name__ == "__main__":
    main()
