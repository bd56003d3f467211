"""Run every case in ../shared/data/ordinary and ../shared/data/labels with the `patchword` on PATH.

    python tests/ordinary_cases.py [--data FOLDER] [CASE ...]

A case has a `check.py`, or the words that `scan` must give in its `expected.json`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def cases_in(data):
    return [one for kind in ("ordinary", "labels") for one in sorted((data / kind).iterdir())]


def fault_in(case, program):
    """What is wrong with a case's result, or "" if it passes."""
    if (case / "check.py").exists():
        done = run(sys.executable, case / "check.py", program)
        return (done.stdout + done.stderr).strip().splitlines()[-1] if done.returncode else ""
    expected = json.loads((case / "expected.json").read_text("utf-8"))["words"]
    done = run(program, "scan", case, "--json")
    found = {row["file"]: row["words"] for row in map(json.loads, done.stdout.splitlines())}
    return "" if found == expected and not done.returncode else f"{found} {done.stderr.strip()}"


def run(*command):
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"PATCHWORD_HOME": home}
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", check=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    args = parser.parse_args()
    if not (args.data / "ordinary").is_dir():
        print(f"Skipped: the cases are other people's, and {args.data} does not have them.")
        return 0
    every = cases_in(args.data)
    if unknown := set(args.cases) - {case.name for case in every}:
        parser.error(f"no such case: {', '.join(unknown)}")
    failed = 0
    for case in every:
        if case.name in args.cases or not args.cases:
            fault = fault_in(case.resolve(), shutil.which("patchword"))
            print(f"FAIL {case.name}: {fault[:200]}" if fault else f"ok   {case.name}", flush=True)
            failed += bool(fault)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
