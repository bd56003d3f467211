"""Take a folder's work to another system and back, and compare every export at each end.

python tests/work_between_systems.py COMMAND...

COMMAND runs the other system's Python on this one's files, as `.ci/windows --python` does.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

import pytest
from PIL import Image

from patchword_core.demo import write_scenes
from patchword_core.options import FORMATS
from support.cli import run
from support.folders import snapshot

SIZE = (160, 120)
PHOTOS = "Récif 珊瑚"
# A Mac spells an accent as a letter of its own.
SUBFOLDERS = ("Łódź/nord", unicodedata.normalize("NFD", "été"))


def main(other_python):
    with tempfile.TemporaryDirectory() as scratch:
        here, there, back = (Path(scratch, name) for name in ("here", "there", "back"))
        begin(here)
        carry(here, there)
        subprocess.run([*other_python, __file__, "--go-on", there], check=True)
        compare(here / "saved", there / "loaded", "Work saved here loads there")
        carry(there, back)
        load(back)
        compare(there / "saved", back / "loaded", "Work saved there loads here")
        table = (back / "loaded" / "csv").read_text(encoding="utf-8")
        if not all(word in table for word in ("loutre d’été", "海藻", "Himmel über")):
            sys.exit("FAILED: the last export lacks the work of one of the systems.")


def begin(computer):
    os.environ["PATCHWORD_HOME"] = str(computer / "home")
    photos, model = computer / PHOTOS, computer / "reef.patchword"
    write_scenes(computer / "captioned", range(30), captions=True, size=SIZE)
    for number, name in enumerate(SUBFOLDERS):
        seeds = range(100 + 3 * number, 103 + 3 * number)
        write_scenes(photos / name, seeds, captions=False, size=SIZE)
    write_scenes(photos, [110], captions=False, masks=computer / "masks", size=SIZE)
    command("train", computer / "captioned", "-o", model, "--features", "classic", "--jobs", 1)
    command("annotate", photos, "-m", model, "--jobs", 1)
    command("read-outlines", photos, computer / "masks")
    command("review", photos, *files(photos)[::2], "--accept", "loutre d’été", "--reject", "sky")
    command("words", photos, "--rename", "loutre d’été", "Animaux|loutre d’été")
    save(computer)


def go_on(computer):
    load(computer)
    photos = computer / PHOTOS
    command("review", photos, *files(photos)[1::2], "--accept", "海藻")
    command("words", photos, "--rename", "sky", "Himmel über")
    save(computer)


def carry(computer, other):
    """The photos and the work file, as a memory stick takes them: with new times."""
    shutil.copytree(computer / PHOTOS, other / PHOTOS, copy_function=shutil.copyfile)
    shutil.copyfile(computer / "saved.patchwork", other / "brought.patchwork")


def load(computer):
    os.environ["PATCHWORD_HOME"] = str(computer / "home")
    command("load-work", computer / PHOTOS, computer / "brought.patchwork", "--jobs", 1)
    export(computer / PHOTOS, computer / "loaded")


def save(computer):
    command("save-work", computer / PHOTOS, "-o", computer / "saved.patchwork")
    export(computer / PHOTOS, computer / "saved")


def export(photos, folder):
    for name in FORMATS:
        command("export", photos, "--format", name, "-o", folder / name)


def files(photos):
    return sorted(path.relative_to(photos).as_posix() for path in photos.rglob("*.jpg"))


def command(*arguments):
    result = run(*arguments)
    if result.code:
        sys.exit(f"FAILED: patchword {arguments[0]} on {sys.platform}\n{result.err}")


def compare(saved, loaded, claim):
    before, after = snapshot(saved), snapshot(loaded)
    unlike = before.keys() ^ after.keys() or {
        name for name in before if content(name, before[name], near) != content(name, after[name])
    }
    if unlike:
        sys.exit(f"FAILED: {claim}, but these exported files differ: {sorted(unlike)}")
    print(f"{claim}: {len(before)} files in {len(FORMATS)} formats are the same.")


def content(name, data, number=float):
    """Systems pack a PNG's pixels differently, and JSON shows the last digits of their sums."""
    if name.endswith(".png"):
        image = Image.open(io.BytesIO(data))
        return image.size, image.getpalette(), image.tobytes()
    if name in ("coco", "jsonl"):
        texts = [data] if name == "coco" else data.splitlines()
        return [json.loads(text, parse_float=number) for text in texts]
    return data


def near(text):
    return pytest.approx(float(text), abs=1e-4, rel=0)


if __name__ == "__main__":
    if sys.argv[1] == "--go-on":
        go_on(Path(sys.argv[2]))
    else:
        main(sys.argv[1:])
