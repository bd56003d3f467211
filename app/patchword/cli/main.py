"""The entry point. It imports next to nothing, so that even an early Ctrl+C is quiet."""

import multiprocessing
import sys
from collections.abc import Sequence
from typing import NoReturn

from patchword.termination import on_termination

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> NoReturn:
    try:
        multiprocessing.freeze_support()
        on_termination(lambda number, _: sys.exit(128 + number))
        from patchword.cli.dispatch import run

        run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
