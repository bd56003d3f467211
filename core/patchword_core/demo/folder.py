"""Scenes saved as a folder of photos."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from PIL import ExifTags, Image

from patchword_core.demo.canvas import WORDS, Scene
from patchword_core.demo.landscape import SIZE, draw_scene
from patchword_core.files import replacing
from patchword_core.formats.masks import LABELS_FILE, Labels
from patchword_core.progress import Progress


def scene_file(seed: int) -> str:
    return f"scene-{seed:04}.jpg"


def write_scenes(
    folder: Path,
    seeds: Iterable[int],
    *,
    captions: bool,
    masks: Path | None = None,
    size: tuple[int, int] = SIZE,
    progress: Progress | None = None,
) -> list[str]:
    """Save a JPEG for each seed and return their names. `masks` gets the masks export's layout."""
    progress = progress or Progress()
    names = {scene_file(seed): seed for seed in seeds}
    table = io.StringIO()
    rows = csv.writer(table)
    rows.writerow(["file_name", "keywords"])
    progress.stage("Drawing scenes", len(names), "photos")
    for name, seed in names.items():
        scene = draw_scene(seed, size)
        save_scene(scene, folder / name, masks)
        rows.writerow([name, "; ".join(scene.words)])
        progress.advance()
    if captions:
        with replacing(folder / "captions.csv") as stream:
            stream.write(table.getvalue().encode())
    if masks is not None:
        save_labels(WORDS, masks)
    return list(names)


def save_scene(scene: Scene, path: Path, masks: Path | None, taken: str | None = None) -> None:
    """Save the photo and any mask. `taken` is a capture time, as EXIF spells it."""
    exif = Image.Exif()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    with replacing(path) as stream:
        details = exif.tobytes() if taken else b""
        Image.fromarray(scene.pixels).save(stream, "JPEG", quality=92, subsampling=0, exif=details)
    if masks is not None:
        with replacing(masks / f"{path.name}.png") as stream:
            Image.fromarray(scene.mask).save(stream, "PNG")


def save_labels(labels: tuple[str, ...], masks: Path) -> None:
    with replacing(masks / LABELS_FILE) as stream:
        stream.write(Labels(labels).text())
