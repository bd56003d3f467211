"""Where the catalog, the models, the cache and the settings live."""

import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import platformdirs

MODEL_SUFFIX = ".patchword"
WORK_SUFFIX = ".patchwork"
DEMO_FOLDER = "Synthetic scenes"


@dataclass(frozen=True)
class Places:
    """One user's three folders. `data` holds their own work, and `cache` what can be made again."""

    data: Path
    cache: Path
    settings: Path

    @classmethod
    def of_user(cls) -> "Places":
        if home := os.environ.get("PATCHWORD_HOME"):
            root = Path(home).expanduser().absolute()
            return cls(root / "data", root / "cache", root / "settings")
        return cls(
            platformdirs.user_data_path("patchword", appauthor=False),
            platformdirs.user_cache_path("patchword", appauthor=False),
            platformdirs.user_config_path("patchword", appauthor=False),
        )

    @property
    def demo(self) -> Path:
        return self.data / "demo"

    def unused_model_path(self, photos: Path) -> Path:
        """A place among the user's models, named after the folder of photos."""
        name = photos.name or "model"
        stems = (name if number == 1 else f"{name}-{number}" for number in count(1))
        paths = (self.data / "models" / f"{stem}{MODEL_SUFFIX}" for stem in stems)
        return next(path for path in paths if not path.exists())
