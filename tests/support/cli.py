"""Running the `patchword` command from a test."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from patchword.cli.main import main

PATCHWORD = [sys.executable, "-c", "from patchword.cli.main import main; main()"]


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


def run(*arguments):
    """Run a command in this process. `PATCHWORD` starts one in a process of its own."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            return Result(stop.code, out.getvalue(), err.getvalue())
