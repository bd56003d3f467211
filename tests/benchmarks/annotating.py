"""Annotating 12-megapixel JPEGs, beside its own floor, an earlier release and `transformers`.

    python tests/benchmarks/annotating.py [--model MODEL] [--earlier CHECKOUT] [--peer PYTHON]

Patchword runs as the `annotate` command, in an empty home: it gives words and named segments, and
stores them. The floor only decodes and runs the backbone, in one process a core. The script gives
only words. The photos are MSRC's, enlarged, with grain added. Each release trains its own default
model on MSRC, unless --model gives this one another.

Start-up is left out by taking the difference of two folder sizes. All take turns in each round.
On a busy machine, --cpu-time counts all processes' CPU time in place of the clock.
"""

import argparse
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import median

import joblib
import numpy as np
from data_sets import DATA
from PIL import Image
from transformers_peer import ask_peer

from patchword_core.extraction.backbones.dinov2 import Dinov2
from patchword_core.extraction.recipes import RECIPES
from patchword_core.images.loading import load_image
from patchword_core.places import Places

MSRC = DATA / "msrc"
FEW = 16
CPU_TIME = "--cpu-time" in sys.argv


def clock():
    return sum(os.times()[:4]) if CPU_TIME else time.perf_counter()


def enlarge(count, many, few):
    grain = np.random.default_rng(0).integers(0, 9, (3000, 4000, 1), np.uint8)
    for folder in (many, few):
        folder.mkdir()
    for number, path in enumerate(sorted((MSRC / "test").glob("*.jpg"))[:count]):
        with Image.open(path) as small:
            smooth = np.asarray(small.resize((4000, 3000), Image.Resampling.BILINEAR))
        Image.fromarray(np.minimum(smooth, 246) + grain).save(many / path.name, quality=92)
        if number < FEW:
            shutil.copy(many / path.name, few)


class Release:
    """The command of one checkout, or of the installed Patchword."""

    def __init__(self, scratch, checkout, model, cores):
        self._scratch, self._cores, self._env = scratch, cores, dict(os.environ)
        if checkout:
            parts = (str(checkout / part) for part in ("app", "core", "resources"))
            self._env["PYTHONPATH"] = os.pathsep.join(parts)
        self._model, self._first_home = model or scratch / "msrc.patchword", scratch / "home"
        if not (scratch / "msrc.patchword").exists():
            self._run(self._first_home, "train", MSRC / "train", "-o", scratch / "msrc.patchword")

    def seconds(self, folder):
        with tempfile.TemporaryDirectory(dir=self._scratch) as home:
            shutil.copytree(self._first_home / "cache" / "graphs", Path(home, "cache", "graphs"))
            return self._run(home, "annotate", folder, "-m", self._model)

    def seconds_when_done(self, folder):
        arguments = "annotate", folder, "-m", self._model
        return median([self._run(self._first_home, *arguments) for _ in range(6)][1:])

    def _run(self, home, *arguments):
        program = [sys.executable, "-c", "from patchword.cli.main import main; main()"]
        start = clock()
        subprocess.run(
            [*program, *arguments, "--jobs", str(self._cores)],
            env=self._env | {"PATCHWORD_HOME": str(home)},
            capture_output=True,
            check=True,
        )
        return clock() - start


@cache
def backbone():
    return Dinov2.load(Places.of_user())


def decode_and_look(path):
    start = time.process_time()
    backbone().tokens(load_image(path, RECIPES[max(RECIPES)].max_side).pixels)
    return time.process_time() - start


def floor_seconds(pool, folder):
    start = time.perf_counter()
    seconds = sum(pool.map(decode_and_look, sorted(folder.iterdir())))
    return seconds if CPU_TIME else time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=144)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cores", type=int, default=joblib.cpu_count())
    parser.add_argument("--cpu-time", action="store_true")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--earlier", type=Path, help="a checkout of an earlier release")
    parser.add_argument("--peer", help="a Python that has torch and transformers")
    parser.add_argument("--folder", type=Path, help="keeps the photos and models for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = options.folder or Path(temporary)
        many, few = scratch / str(options.photos), scratch / f"{FEW} of {options.photos}"
        if not many.exists():
            enlarge(options.photos, many, few)
        releases = {"Patchword": Release(scratch / "now", None, options.model, options.cores)}
        if options.earlier:
            earlier = Release(scratch / "earlier", options.earlier, None, options.cores)
            releases["The earlier release"] = earlier
        rates = measure(releases, many, few, options)
        print(f"{options.photos} photos less {FEW}, {options.cores} cores, photos a second")
        for name, found in rates.items():
            ratios = [our / its for our, its in zip(rates["Patchword"], found, strict=True)]
            each = ", ".join(f"{ratio:.2f}" for ratio in ratios)
            print(f"  {name:38}{median(found):6.1f}; Patchword is {median(ratios):.2f}× ({each})")
        for name, release in releases.items() if options.rounds else ():
            print(f"{name}, on {FEW} photos that are done: {release.seconds_when_done(few):.2f} s")


def measure(releases, many, few, options):
    rates = {}
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(options.cores, context) as pool:
        timers = {name: release.seconds for name, release in releases.items()}
        timers["Decoding and the backbone alone"] = partial(floor_seconds, pool)
        floor_seconds(pool, few)
        for _ in range(options.rounds):
            for name, seconds in timers.items():
                rate = (options.photos - FEW) / (seconds(many) - seconds(few))
                rates.setdefault(name, []).append(rate)
            if options.peer:
                found = ask_peer(
                    options.peer, "annotate", folder=few, cores=options.cores, words=21
                )
                for name, rate in zip(("The script", "With draft decoding"), found, strict=True):
                    rates.setdefault(name, []).append(rate)
    return rates


if __name__ == "__main__":
    main()
