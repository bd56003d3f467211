"""The user's preferences, each in a JSON file of its own. A folder's are in the catalog."""

import json
from pathlib import Path
from typing import Any

from patchword_core.errors import PatchwordError
from patchword_core.files import replacing

DEFAULT_CACHE_LIMIT = 10 * 10**9
_RECENT_MODELS = 10


class Settings:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "remembered"

    def recent_models(self) -> list[Path]:
        return [path for path in map(Path, self._recall("recent-models") or ()) if path.is_file()]

    def remember_model(self, path: Path) -> None:
        latest = str(path.resolve())
        earlier = [other for other in self._recall("recent-models") or () if other != latest]
        self._remember("recent-models", [latest, *earlier][:_RECENT_MODELS])

    def workers(self) -> int | None:
        """The window's number of workers. None leaves it to the workflow."""
        count = self._recall("jobs")
        return count if isinstance(count, int) else None

    def remember_workers(self, count: int | None) -> None:
        self._remember("jobs", count)

    def cache_limit(self) -> int:
        limit = self._recall("cache-limit")
        return DEFAULT_CACHE_LIMIT if limit is None else int(limit)

    def remember_cache_limit(self, limit: int) -> None:
        self._remember("cache-limit", limit)

    def _recall(self, name: str) -> Any:
        path = self.folder / f"{name}.json"
        try:
            return json.loads(path.read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            raise PatchwordError(
                f"The setting in {path} cannot be read. Delete that file."
            ) from error

    def _remember(self, name: str, value: object) -> None:
        with replacing(self.folder / f"{name}.json") as stream:
            stream.write(json.dumps(value, indent=1).encode())
