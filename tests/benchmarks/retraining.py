"""The time and memory of `patchword train` on Corel-5k: the first time, and with features cached.

    python tests/benchmarks/retraining.py [--home EMPTY_FOLDER]

Memory is the peak of the resident sizes of the command and its two workers, added up.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil
from data_sets import DATA


def train(home):
    command = [sys.executable, "-c", "from patchword.cli.main import main; main()", "train"]
    command += [DATA / "corel5k" / "train", "-o", f"{home}/corel.patchword", "--jobs", "2"]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command, env={**os.environ, "PATCHWORD_HOME": home}, stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    if process.returncode:
        sys.exit(process.returncode)
    return time.perf_counter() - start, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", help="keep the cache here, for other benchmarks")
    with tempfile.TemporaryDirectory() as scratch:
        home = parser.parse_args().home or scratch
        (first, first_peak), (again, again_peak) = train(home), train(home)
    print(f"first: {first:.0f} s, {first_peak / 1e9:.2f} GB")
    print(f"again: {again:.0f} s, {again_peak / 1e9:.2f} GB, {again / first:.3f} of the first")


if __name__ == "__main__":
    main()
