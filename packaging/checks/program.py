"""Running the program under test, and saying whether a claim about it holds."""

import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

_PATIENCE_SECONDS = 600


class Program:
    """A `patchword` program, run with an empty path and a home of its own."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path
        self.scratch = scratch
        (scratch / "empty").mkdir()
        wanted = ("SYSTEMROOT", "TEMP", "HF_", "SSL_", "HTTP", "NO_PROXY")
        self.environment = {
            **{
                name: value for name, value in os.environ.items() if name.upper().startswith(wanted)
            },
            **dict.fromkeys(("HOME", "USERPROFILE", "PATCHWORD_HOME"), str(scratch / "home")),
            "LANG": "C.UTF-8",
            "PATH": str(scratch / "empty"),
        }
        self.workers = 0

    def start(self, *arguments: object, window: bool = False, **options) -> psutil.Popen:
        without_console = self.path.with_stem("patchword-window")
        path = without_console if window and without_console.exists() else self.path
        command = [str(path), *map(str, arguments)]
        return psutil.Popen(command, cwd=self.scratch, env=self.environment, **options)

    def run(self, *arguments: object) -> str:
        """The command's output. `workers` becomes the number of worker processes that it had."""
        workers = set()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with tempfile.TemporaryFile() as output:
            process = self.start(*arguments, stdout=output)
            while process.poll() is None:
                if time.monotonic() > deadline:
                    process.kill()
                # Reading a worker's command interrupts it, which under Wine can spoil a write.
                with suppress(psutil.Error):
                    unknown = (child for child in process.children() if child.pid not in workers)
                    workers |= {child.pid for child in unknown if _is_worker(child)}
                time.sleep(0.25)
            confirm(process.returncode == 0, f"patchword {' '.join(map(str, arguments))}")
            self.workers = len(workers)
            output.seek(0)
            return output.read().decode()


def _is_worker(process: psutil.Process) -> bool:
    """A bundle starts them with multiprocessing, and an installed program with loky."""
    # Windows cannot give the command of a process that is starting or ending.
    with suppress(OSError, psutil.Error):
        return bool({"--multiprocessing-fork", "--process-name"} & set(process.cmdline()))
    return False


def copy_files(folder: Path, to: Path, *ignored: str) -> None:
    """Copy contents alone, as Wine 8 lacks the function by which Python copies their times."""
    shutil.copytree(
        folder, to, ignore=shutil.ignore_patterns(*ignored), copy_function=shutil.copyfile
    )


def confirm(holds: object, claim: str) -> None:
    print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
    if not holds:
        raise SystemExit(1)
