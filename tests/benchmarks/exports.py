"""Each export and the writing of keywords, at two sizes of folder, and masks at full size.

    python tests/benchmarks/exports.py [--photos 100000] [--folder DIR] [JOB ...]

The folders are those of made_up_library.py. Each job runs in a process of its own, which is
stopped if it passes the cap on memory or on disk. Its output is deleted afterwards. Times are CPU
seconds. The large mask is a synthetic scene's, enlarged to 24 MP.
"""

import argparse
import io
import os
import shutil
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from made_up_library import kept_library
from measuring import in_own_process, peak_megabytes
from PIL import Image

from patchword_core.demo import draw_scene
from patchword_core.outlines.geometry.upsampling import upsample_labels
from patchword_core.store.stores import Stores
from patchword_core.workflows.export import FORMATS, plan_export, run_export
from patchword_core.workflows.keywords import KeywordOptions, undo_keywords, write_keywords

MOST_MEMORY_MB, MOST_DISK_MB = 1500, 2000


def export(format, stores, folder):
    done = run_export(plan_export(stores, folder, format, folder.with_name("out") / format))
    assert done.photos and not done.problems


def keywords(job, stores, folder):
    report = job(stores, folder)
    assert report.changes and not report.problems


JOBS = {
    **{format: partial(export, format) for format in FORMATS},
    "keywords": partial(keywords, partial(write_keywords, options=KeywordOptions(suggested=True))),
    "undo": partial(keywords, undo_keywords),
}


def disk_megabytes(root):
    """All that lies beside the photos or among them, in whole blocks where the system says."""
    statuses = (Path(top, name).stat() for top, _, names in os.walk(root) for name in names)
    return sum(getattr(s, "st_blocks", s.st_size / 512) * 512 for s in statuses) / 1e6


def keep_within_caps(root, before):
    """Free space is watched, being cheap to ask for. Others' files may be what took it."""
    free = shutil.disk_usage(root).free
    while True:
        time.sleep(1)
        if peak_megabytes() > MOST_MEMORY_MB:
            stop(f"{MOST_MEMORY_MB:,} MB of memory")
        if free - shutil.disk_usage(root).free > MOST_DISK_MB * 1e6:
            with suppress(FileNotFoundError):
                if (used := disk_megabytes(root) - before) > MOST_DISK_MB:
                    stop(f"{MOST_DISK_MB:,} MB of disk")
                free = shutil.disk_usage(root).free + used * 1e6


def stop(cap):
    print(f"The job passed its cap of {cap}.", file=sys.stderr, flush=True)
    os._exit(1)


def run_job(job, folder, disk_before):
    os.environ["PATCHWORD_HOME"] = str(folder.with_name("home"))
    threading.Thread(
        target=keep_within_caps, args=(folder.parent, disk_before), daemon=True
    ).start()
    start = time.process_time()
    JOBS[job](Stores(), folder)
    return time.process_time() - start, peak_megabytes()


def measure(job, folder):
    """CPU seconds, peak megabytes of memory, and megabytes added to the disk."""
    before = disk_megabytes(folder.parent)
    try:
        return *in_own_process(run_job, job, folder, before), disk_megabytes(folder.parent) - before
    finally:
        shutil.rmtree(folder.with_name("out"), ignore_errors=True)


def compare_sizes(jobs, photos, scratch):
    folders = [in_own_process(kept_library, scratch, size) for size in (photos // 10, photos)]
    print(f"| | {photos // 10:,} photos | {photos:,} photos | Time ratio | Disk, MB |")
    print("|---|--:|--:|--:|--:|")
    for job in jobs:
        small, large = (measure(job, folder) for folder in folders)
        cells = [f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak, _ in (small, large)]
        cells += f"{large[0] / small[0]:.1f}", f"{large[2]:,.0f}"
        print(f"| {job} | {' | '.join(cells)} |", flush=True)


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
    parser.add_argument("jobs", nargs="*", help=f"some of: {', '.join(JOBS)}")
    parser.add_argument("--photos", type=int, default=100_000, help="the larger size")
    parser.add_argument("--folder", type=Path, help="keep the libraries here, for later runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare_sizes(options.jobs or JOBS, options.photos, options.folder or Path(scratch))
    if not options.jobs:
        compare_enlargements()


if __name__ == "__main__":
    main()
