"""Each export and the writing of keywords, at two sizes of folder, and masks at full size.

    python tests/benchmarks/exports.py [--photos 10000]

The photos and the model are the made-up ones of library_scale.py. Each job runs in a process of
its own, whose peak memory is shown. A machine's speed drifts, so the small size is the mean of one
run just before the large one and one just after. The large mask is a synthetic scene's, enlarged
to 24 MP.
"""

import argparse
import io
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from library_scale import MadeUpModel, draw
from measuring import in_own_process, peak_megabytes
from PIL import Image

from patchword_core.catalog.stores import Stores
from patchword_core.demo import draw_scene
from patchword_core.files.exports.upsampling import upsample_labels
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.export import FORMATS, plan_export, run_export
from patchword_core.workflows.keywords import KeywordOptions, undo_keywords, write_keywords


def seconds_and_megabytes(job, folder):
    os.environ["PATCHWORD_HOME"] = str(folder.parent)
    start = time.perf_counter()
    job(folder)
    return time.perf_counter() - start, peak_megabytes()


def prepare(photos, folder):
    list(draw(folder, range(photos)))
    list(annotate_folder(Stores(), folder, MadeUpModel(), workers=1))


def export(format, folder):
    run_export(plan_export(Stores(), folder, format, folder.with_name(format)))


JOBS = {
    **{f"export {format}": partial(export, format) for format in FORMATS},
    "write-keywords": partial(write_keywords, Stores(), options=KeywordOptions(suggested=True)),
    "write-keywords --undo": undo_keywords,
}


def compare_sizes(photos, scratch):
    sizes = {"before": photos // 10, "large": photos, "after": photos // 10}
    folders = [Path(scratch, name, "photos") for name in sizes]
    for folder, size in zip(folders, sizes.values(), strict=True):
        in_own_process(seconds_and_megabytes, partial(prepare, size), folder)
    print(f"| | {photos // 10:,} photos | {photos:,} photos | time ratio |\n|---|--:|--:|--:|")
    for name, job in JOBS.items():
        before, large, after = (in_own_process(seconds_and_megabytes, job, f) for f in folders)
        small = np.mean([before, after], axis=0)
        cells = [f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in (small, large)]
        print(f"| {name} | {' | '.join(cells)} | {large[0] / small[0]:.1f} |", flush=True)


def compare_enlargements():
    truth = draw_scene(18, (3000, 2000)).mask
    small = Image.fromarray(truth).resize((300, 200), Image.Resampling.NEAREST)
    ways = {
        "nearest cell": lambda size: np.array(small.resize(size, Image.Resampling.NEAREST)),
        "smooth": lambda size: upsample_labels(np.array(small), *size),
    }
    print("\n| Mask | 24 MP with its PNG, s | Wrong pixels at ten times the size |\n|---|--:|--:|")
    for name, enlarge in ways.items():
        start = time.perf_counter()
        Image.fromarray(enlarge((6000, 4000))).save(io.BytesIO(), "PNG")
        seconds = time.perf_counter() - start
        print(f"| {name} | {seconds:.2f} | {(enlarge((3000, 2000)) != truth).mean():.2%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=10_000, help="the larger size")
    photos = parser.parse_args().photos
    with tempfile.TemporaryDirectory() as scratch:
        compare_sizes(photos, scratch)
    compare_enlargements()


if __name__ == "__main__":
    main()
