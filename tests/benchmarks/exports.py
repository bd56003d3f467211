"""Each export and the writing of keywords, at two sizes of folder, and masks at full size.

    python tests/benchmarks/exports.py [--photos 100000] [--folder DIR] [--beside CHECKOUT]
        [JOB ...]

The folders are those of made_up_library.py. Each job runs in a process of its own, which is
stopped if it passes the cap on memory or on disk. Its output is deleted afterwards. Times are by
the clock, and memory is that of the job's own process, without its workers. The large mask is a
synthetic scene's, enlarged to 24 MP.

`--beside` times the jobs at one size, each with an earlier checkout and then with this one.
"""

import argparse
import io
import os
import shutil
import subprocess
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
    start = time.perf_counter()
    JOBS[job](Stores(), folder)
    return time.perf_counter() - start, peak_megabytes()


def measure(job, folder):
    """Seconds, peak megabytes of memory, and megabytes added to the disk."""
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


def in_checkout(checkout, code, home=""):
    """Run code beside a checkout's own copy of this script, and return what it prints."""
    paths = os.pathsep.join(str(checkout / part) for part in ("core", "resources"))
    return subprocess.check_output(
        [sys.executable, "-B", "-c", f"from exports import *\n{code}"],
        cwd=checkout / "tests/benchmarks",
        env=os.environ | {"PYTHONPATH": paths, "PATCHWORD_HOME": str(home)},
    )


def compare_checkouts(jobs, photos, scratch, earlier):
    """The earlier checkout makes the library, and this one upgrades a copy of its home."""
    root, ours = scratch.resolve() / str(photos), Path(__file__).resolve().parents[2]

    def seconds(checkout, home, job):
        timed = f"""
start = time.perf_counter()
if {job!r} in JOBS:
    JOBS[{job!r}](Stores(), Path({str(root / "photos")!r}))
    print(time.perf_counter() - start, peak_megabytes())"""
        figures = in_checkout(checkout, timed, root / home).split() or ("nan", "nan")
        # The next job must find no sidecars, and no record of this one.
        shutil.rmtree(root / "out", ignore_errors=True)
        records = (root / home / "data").glob("[ek]*.sqlite*")
        for path in (*(root / "photos").rglob("*.xmp"), *records):
            path.unlink()
        return map(float, figures)

    if not root.exists():
        in_checkout(earlier, f"kept_library(Path({str(root.parent)!r}), {photos})")
        shutil.copytree(root / "home", root / "home-old")
    # Neither upgrading nor indexing is to be timed.
    seconds(ours, "home", "counts")
    print(f"| {photos:,} photos | Earlier, s | Now, s | Times as fast | MB now |")
    print("|---|--:|--:|--:|--:|")
    for job in jobs:
        (before, _), (now, peak) = seconds(earlier, "home-old", job), seconds(ours, "home", job)
        print(f"| {job} | {before:.1f} | {now:.1f} | {before / now:.1f} | {peak:.0f} |", flush=True)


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
    parser.add_argument("--beside", type=Path, help="an earlier checkout to compare with")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sizes = options.photos, options.folder or Path(scratch)
        if options.beside:
            jobs = options.jobs or ("counts", "events", "csv", "coco", "yolo", "keywords")
            compare_checkouts(jobs, *sizes, options.beside.resolve())
        else:
            compare_sizes(options.jobs or JOBS, *sizes)
    if not (options.jobs or options.beside):
        compare_enlargements()


if __name__ == "__main__":
    main()
