"""Kill train, annotate, review and write-keywords at random moments, and check what is left.

    python tests/benchmarks/kills.py [--kills 50] [--seed 0]

After each kill every database is sound, the model loads, no sidecar has lost anything, every
confirmed decision stands, and no worker is left running. The first failure ends the run.
"""

import argparse
import os
import random
import sys
import tempfile
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from support.killing import kill_at_random

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PATCHWORD_HOME"] = str(Path(scratch, "home"))
        kills = kill_at_random(Path(scratch), options.kills, random.Random(options.seed), jobs=2)
        for number, (command, seconds) in enumerate(kills, start=1):
            print(f"{number:3} {command:15} killed after {seconds:6.3f} s", flush=True)
    print(f"{options.kills} kills: nothing damaged and nothing lost.")


if __name__ == "__main__":
    main()
