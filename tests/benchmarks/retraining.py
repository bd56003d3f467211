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
    start, peak, cpu = time.perf_counter(), 0, {}
    process = psutil.Popen(
        command, env={**os.environ, "PATCHWORD_HOME": home}, stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        time.sleep(0.2)
    if process.returncode:
        sys.exit(process.returncode)
    return time.perf_counter() - start, sum(cpu.values()), peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", help="keep the cache here, for other benchmarks")
    with tempfile.TemporaryDirectory() as scratch:
        home = parser.parse_args().home or scratch
        first, again = train(home), train(home)
    for name, (seconds, cpu, peak) in (("first", first), ("again", again)):
        print(f"{name}: {seconds:.0f} s, {cpu:.0f} s of CPU, {peak / 1e9:.2f} GB")
    print(
        f"again / first: {again[0] / first[0]:.3f} by the clock, {again[1] / first[1]:.3f} by CPU"
    )


if __name__ == "__main__":
    main()
