"""Use a built bundle as someone without Python would, and fail if any step does."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import openpyxl
import psutil

from patchword_core.demo import draw_scene, write_scenes
from patchword_core.workflows.export import FORMATS

PROGRAM = {"darwin": "Patchword.app/Contents/MacOS/patchword", "win32": "patchword.exe"}
TRAINING, UNSEEN, SIZE = range(60), range(100, 116), (240, 180)
PATIENCE_SECONDS = 600


class Bundle:
    """Runs the bundle's program with an empty path and a home of its own."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder = folder
        self.program = folder / PROGRAM.get(sys.platform, "patchword")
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

    def start(self, *arguments: object, **options) -> psutil.Popen:
        command = [str(self.program), *map(str, arguments)]
        return psutil.Popen(command, cwd=self.scratch, env=self.environment, **options)

    def run(self, *arguments: object) -> str:
        """The command's output. `workers` becomes the number of worker processes that it had."""
        workers = set()
        deadline = time.monotonic() + PATIENCE_SECONDS
        with tempfile.TemporaryFile() as output:
            process = self.start(*arguments, stdout=output)
            while process.poll() is None:
                if time.monotonic() > deadline:
                    process.kill()
                with suppress(psutil.Error):
                    workers |= {child.pid for child in process.children() if _is_worker(child)}
                time.sleep(0.1)
            confirm(process.returncode == 0, f"patchword {' '.join(map(str, arguments))}")
            self.workers = len(workers)
            output.seek(0)
            return output.read().decode()


def _is_worker(process: psutil.Process) -> bool:
    return "--multiprocessing-fork" in process.cmdline()


def confirm(holds: object, claim: str) -> None:
    print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
    if not holds:
        raise SystemExit(1)


def check_contents(bundle: Bundle) -> None:
    names = [path.name.lower() for path in bundle.folder.rglob("*")]
    forbidden = ("libheif", "pillow_heif", "x265", "libreadline", "virtualkeyboard")
    confirm(not [name for name in names for part in forbidden if part in name], "no GPL libraries")
    notices = (bundle.folder / "THIRD-PARTY-LICENCES.txt").read_text(encoding="utf-8").lower()
    confirm(all(f"  {name}" in notices for name in ("python", "numpy", "pyside6")), "licences")


def check_commands(bundle: Bundle, features: str) -> None:
    write_scenes(bundle.scratch / "captioned", TRAINING, captions=True, size=SIZE)
    names = write_scenes(bundle.scratch / "Récif 珊瑚", UNSEEN, captions=False, size=SIZE)
    bundle.run("--version")
    confirm("write-keywords" in bundle.run("--help"), "every command loads")
    bundle.run("train", "captioned", "-o", "model.patchword", "--features", features, "--jobs", 2)
    output = bundle.run("annotate", "Récif 珊瑚", "-m", "model.patchword", "--json", "--jobs", 2)
    confirm(bundle.workers == 2, "two worker processes ran")
    found = [{each["word"] for each in json.loads(line)["words"]} for line in output.splitlines()]
    truth = [set(draw_scene(seed, SIZE).words) for seed in UNSEEN]
    right = sum(len(words & true) for words, true in zip(found, truth, strict=True))
    f1 = 2 * right / sum(map(len, found + truth))
    confirm(f1 > 0.6, f"unseen scenes get their words (micro-F1 {f1:.2f})")
    bundle.run("review", "Récif 珊瑚", names[0], "--accept", "otter")
    confirm(bundle.run("search", "Récif 珊瑚", "otter").split() == names[:1], "search finds it")
    for name in FORMATS:
        bundle.run("export", "Récif 珊瑚", "--format", name, "-o", f"export-{name}")
    bundle.run("write-keywords", "Récif 珊瑚")


def check_caption_readers(bundle: Bundle) -> None:
    """These need data files of their own, which a bundle can lose without a word."""
    (name,) = write_scenes(bundle.scratch / "one", [0], captions=False, size=SIZE)
    table = f"file,caption\n{name},Nous regardons les bateaux sous une étoile.\n"
    (bundle.scratch / "french.csv").write_text(table, "cp1252")
    scanned = bundle.run("scan", "one", "--captions", "french.csv", "--language", "fr", "--json")
    words = set(json.loads(scanned)["words"])
    confirm({"bateau", "étoile"} <= words and "nous" not in words, "French in a code page is read")
    book = openpyxl.Workbook()
    book.active.append(["file", "caption"])
    book.active.append([name, "Two geese are standing beside the boats."])
    book.save(bundle.scratch / "sentences.xlsx")
    scanned = bundle.run("scan", "one", "--captions", "sentences.xlsx", "--json")
    confirm('"goose"' in scanned and '"the"' not in scanned, "sentences become words")


def check_window(bundle: Bundle) -> None:
    with virtual_display() as display:
        bundle.environment["DISPLAY"] = display
        window = bundle.start("Récif 珊瑚", stderr=subprocess.PIPE)
        try:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "Patchword"]
            subprocess.run(search, env=os.environ | {"DISPLAY": display}, check=True, timeout=120)
            time.sleep(5)
            confirm(window.poll() is None, "the window opens and stays")
            loaded = [Path(mapping.path) for mapping in window.memory_maps()]
            outside = [str(path) for path in loaded if not path.is_relative_to(bundle.folder)]
            borrowed = [path for path in outside if "python" in path or "Qt6" in path]
            confirm(not borrowed, "it loads no Python or Qt from outside the bundle")
        finally:
            with suppress(psutil.NoSuchProcess):
                window.terminate()
            complaints = window.communicate()[1].decode()
            print(complaints, end="", file=sys.stderr)
    confirm("Traceback" not in complaints, "it raises no error")


@contextmanager
def virtual_display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", nargs="?", type=Path, default=Path("dist/patchword"))
    parser.add_argument("--features", choices=("classic", "deep"), default="classic")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(encoding="utf-8")
    if sys.platform == "linux" and not (shutil.which("Xvfb") and shutil.which("xdotool")):
        parser.error("checking the window needs Xvfb and xdotool")
    with tempfile.TemporaryDirectory() as scratch:
        bundle = Bundle(arguments.bundle.resolve(), Path(scratch))
        check_contents(bundle)
        check_commands(bundle, arguments.features)
        check_caption_readers(bundle)
        if sys.platform == "linux":
            check_window(bundle)


if __name__ == "__main__":
    main()
