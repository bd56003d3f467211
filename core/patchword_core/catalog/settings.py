"""Small values that are remembered between runs, each in a JSON file of its own."""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from patchword_core.atomic import replacing
from patchword_core.errors import PatchwordError
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.model.options import WordChoices
from patchword_core.places import settings_folder
from patchword_core.predictions import check_generosity

_RECENT_MODELS = 10


def recall(name: str, about: Path | str | None = None) -> Any:
    """The value last remembered under this name, or None."""
    path = _file(name, about)
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise PatchwordError(f"The setting in {path} cannot be read. Delete that file.") from error


def remember(name: str, value: object, about: Path | str | None = None) -> None:
    with replacing(_file(name, about)) as stream:
        stream.write(json.dumps(value, indent=1).encode())


def recent_models() -> list[Path]:
    return [path for path in map(Path, recall("recent-models") or ()) if path.is_file()]


def folder_model(folder: Path) -> Path | None:
    path = _inherited("model", folder)
    return Path(path) if path and Path(path).is_file() else None


def remember_model(path: Path, folder: Path | None = None) -> None:
    latest = str(path.resolve())
    earlier = [other for other in recall("recent-models") or () if other != latest]
    remember("recent-models", [latest, *earlier][:_RECENT_MODELS])
    if folder is not None:
        remember("model", latest, folder)


def word_choices(folder: Path) -> WordChoices:
    stored = recall("word-choices", folder)
    return WordChoices(tuple(stored["left_out"]), stored["renamed"]) if stored else WordChoices()


def remember_word_choices(folder: Path, choices: WordChoices) -> None:
    stored = {"left_out": choices.left_out, "renamed": dict(choices.renamed)}
    remember("word-choices", stored, folder)


def caption_options(folder: Path) -> CaptionOptions | None:
    stored = recall("caption-options", folder)
    return CaptionOptions.from_json(stored) if stored else None


def remember_caption_options(folder: Path, options: CaptionOptions) -> None:
    stored = asdict(options)
    if options.file is not None and Path(options.file).exists():
        stored["file"] = str(Path(options.file).resolve())
    remember("caption-options", stored, folder)


def generosity(folder: Path) -> float:
    return float(_inherited("generosity", folder) or 0)


def remember_generosity(folder: Path, value: float) -> None:
    check_generosity(value)
    remember("generosity", value, folder)


def chosen_workers() -> int | None:
    """The window's setting. None leaves the number to the workflow."""
    count = recall("jobs")
    return count if isinstance(count, int) else None


def choose_workers(count: int | None) -> None:
    remember("jobs", count)


def _inherited(name: str, folder: Path) -> Any:
    """A subfolder follows the nearest folder above it that has a value."""
    folder = folder.resolve()
    values = (recall(name, place) for place in (folder, *folder.parents))
    return next((value for value in values if value is not None), None)


def _file(name: str, about: Path | str | None) -> Path:
    if about is not None:
        subject = os.path.normcase(about.resolve()) if isinstance(about, Path) else about
        name += "-" + hashlib.sha256(subject.encode(errors="surrogatepass")).hexdigest()[:24]
    return settings_folder() / "remembered" / f"{name}.json"
