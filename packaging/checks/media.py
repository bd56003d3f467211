"""Clips, HEIC and scientific TIFF, which each need a decoder that a bundle can lose."""

import json
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from checks.program import Program, confirm, copy_files

# A bundle's builder has no encoder for these. Each shows `picture` of its place in this list, and
# the clips have sound, which the bundle cannot decode.
_SAMPLES = ("h264.mp4", "hevc.mov", "still.heic")
_FOLDER = "Vidéos 動画"


def picture(seed: int) -> np.ndarray:
    return (
        np.random.RandomState(seed).randint(0, 256, (2, 3, 3), np.uint8).repeat(48, 0).repeat(48, 1)
    )


def check_media(program: Program) -> None:
    """Needs the model that `check_commands` trains."""
    folder = program.scratch / _FOLDER
    copy_files(Path(__file__).with_name("samples"), folder)
    names = (*_SAMPLES, "deep.tif")
    deep = picture(len(_SAMPLES)).astype(np.uint16) * 257
    tifffile.imwrite(folder / names[-1], deep, photometric="rgb", compression="lzw")
    for seed in range(2 * len(names)):
        Image.fromarray(picture(seed)).save(folder / f"{seed}.png")
    output = program.run("annotate", _FOLDER, "-m", "model.patchword", "--json", "--jobs", 1)
    read = {json.loads(line)["file"] for line in output.splitlines()}
    for seed, name in enumerate(names):
        nearest = program.run("similar", _FOLDER, name).split()[0]
        confirm(
            name in read and nearest == f"{seed}.png", f"{name} is read, and looks as it should"
        )
