"""The entry point. It imports next to nothing, so that even an early Ctrl+C is quiet."""

import multiprocessing
import sys
from collections.abc import Sequence
from typing import NoReturn

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> NoReturn:
    try:
        multiprocessing.freeze_support()
        from patchword.cli.dispatch import run

        run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
