"""Where the catalog, the models, the cache and the settings live."""

import os
from itertools import count
from pathlib import Path

import platformdirs

MODEL_SUFFIX = ".patchword"


def data_folder() -> Path:
    """The user's own work: the catalog with its decisions, and saved models."""
    return _place("data", platformdirs.user_data_path("patchword", appauthor=False))


def cache_folder() -> Path:
    """What can be computed or downloaded again."""
    return _place("cache", platformdirs.user_cache_path("patchword", appauthor=False))


def settings_folder() -> Path:
    return _place("settings", platformdirs.user_config_path("patchword", appauthor=False))


def unused_model_path(photos: Path) -> Path:
    """A place among the user's models, named after the folder of photos."""
    name = photos.name or "model"
    stems = (name if number == 1 else f"{name}-{number}" for number in count(1))
    paths = (data_folder() / "models" / f"{stem}{MODEL_SUFFIX}" for stem in stems)
    return next(path for path in paths if not path.exists())


def _place(name: str, per_user: Path) -> Path:
    home = os.environ.get("PATCHWORD_HOME")
    folder = Path(home).expanduser().absolute() / name if home else per_user
    folder.mkdir(parents=True, exist_ok=True)
    return folder
