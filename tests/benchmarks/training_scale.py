"""Learning's time and memory at two sizes, with 1,000 words.

    python tests/benchmarks/training_scale.py [--photos 50000]

The features are made up, in the deep ones' shapes: only their size matters here. Describing the
photos, which takes the same time for each, is left out. Each size runs in a process of its own,
on one thread.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from measuring import in_own_process, peak_megabytes
from threadpoolctl import threadpool_limits

from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.library.words import PhotoRecord
from patchword_core.options import TrainOptions
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.examples import Example
from patchword_core.training.fitting import Described, fit_model
from patchword_core.vocabulary.renames import WordChoices

WORDS = tuple(f"word {number}" for number in range(1000))
DESCRIBER = FeatureExtractor(1, "deep", 16, "ncut", ("made up",))


def made_up(count):
    rng = np.random.default_rng(0)
    looks = rng.standard_normal((len(WORDS), 384), np.float32)
    frequency = 1 / (np.arange(len(WORDS)) + 10)
    for number, shown in enumerate(
        rng.choice(len(WORDS), (count, 4), p=frequency / frequency.sum())
    ):
        blobs = (looks[shown.repeat(4)] + 2 * rng.standard_normal((16, 384), np.float32)) / 44
        vector = np.r_[blobs[::2].mean(axis=0), blobs[1::2].mean(axis=0), rng.random(125)]
        example = Example(
            Path(), str(number), PhotoRecord(tuple(WORDS[word] for word in set(shown)))
        )
        yield Described(
            example, number, number, vector.astype(np.float16), blobs.astype(np.float16)
        )


def learn(count):
    threadpool_limits(1)
    photos, start = list(made_up(count)), time.process_time()
    options = TrainOptions(group_by="none")
    model = fit_model(Stores(), photos, WORDS, DESCRIBER, options, WordChoices(), Progress()).model
    seconds, peak = time.process_time() - start, peak_megabytes()
    micro_f1 = model.quality.model.micro_f1
    print(f"{count:,} photos: {seconds:.0f} s of CPU, {peak / 1000:.2f} GB", end=", ")
    print(f"micro-F1 {micro_f1:.2f}")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=50_000)
    photos = parser.parse_args().photos
    small, large = (in_own_process(learn, count) for count in (photos // 10, photos))
    print(f"Ten times the photos took {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
