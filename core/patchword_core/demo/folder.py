"""Scenes saved as a folder of photos."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from patchword_core.atomic import replacing
from patchword_core.demo.canvas import WORDS
from patchword_core.demo.landscape import draw_scene
from patchword_core.files.exports.masks import LABELS_FILE, Labels
from patchword_core.progress import Progress


def write_scenes(
    folder: Path,
    seeds: Iterable[int],
    *,
    captions: bool,
    masks: Path | None = None,
    size: tuple[int, int] = (480, 360),
    progress: Progress | None = None,
) -> list[str]:
    """Save a JPEG for each seed and return their names. `masks` gets the masks export's layout."""
    progress = progress or Progress()
    names = {f"scene-{seed:04}.jpg": seed for seed in seeds}
    table = io.StringIO()
    rows = csv.writer(table)
    rows.writerow(["file_name", "keywords"])
    progress.stage("Drawing scenes", len(names), "photos")
    for name, seed in names.items():
        scene = draw_scene(seed, size)
        with replacing(folder / name) as stream:
            Image.fromarray(scene.pixels).save(stream, "JPEG", quality=92, subsampling=0)
        if masks is not None:
            with replacing(masks / f"{name}.png") as stream:
                Image.fromarray(scene.mask).save(stream, "PNG")
        rows.writerow([name, "; ".join(scene.words)])
        progress.advance()
    if captions:
        with replacing(folder / "captions.csv") as stream:
            stream.write(table.getvalue().encode())
    if masks is not None:
        with replacing(masks / LABELS_FILE) as stream:
            stream.write(Labels(WORDS).text())
    return list(names)
