"""The entry point. It imports next to nothing, so that even an early Ctrl+C is quiet."""

import atexit
import gc
import multiprocessing
import sys
from collections.abc import Sequence
from typing import NoReturn

from patchword.termination import on_termination

INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main(argv: Sequence[str] | None = None) -> NoReturn:
    try:
        multiprocessing.freeze_support()
        # Searching the libraries' objects for garbage would be a quarter of a short command's time.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        on_termination(lambda number, _: sys.exit(128 + number))
        from patchword.cli.dispatch import run

        run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
