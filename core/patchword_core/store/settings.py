"""Small values that are remembered between runs, each in a JSON file of its own."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from patchword_core.atomic import replacing
from patchword_core.errors import PatchwordError
from patchword_core.options import CaptionOptions
from patchword_core.predictions import check_generosity

DEFAULT_CACHE_LIMIT = 10 * 10**9
_RECENT_MODELS = 10
_OF_A_FOLDER = ("model", "caption-options", "generosity", "own-words", "distinct-words")


def folder_key(folder: Path) -> str:
    """What a folder's settings and word choices are filed under."""
    path = os.path.normcase(folder.resolve())
    return hashlib.sha256(path.encode(errors="surrogatepass")).hexdigest()[:24]


def folder_keys(folder: Path) -> list[str]:
    """Those of the folder and of each one above it, nearest first."""
    folder = folder.resolve()
    return [folder_key(place) for place in (folder, *folder.parents)]


class Settings:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "remembered"

    def recent_models(self) -> list[Path]:
        return [path for path in map(Path, self._recall("recent-models") or ()) if path.is_file()]

    def folder_model(self, folder: Path) -> Path | None:
        path = self._inherited("model", folder)
        return Path(path) if path and Path(path).is_file() else None

    def remember_model(self, path: Path, folder: Path | None = None) -> None:
        latest = str(path.resolve())
        earlier = [other for other in self._recall("recent-models") or () if other != latest]
        self._remember("recent-models", [latest, *earlier][:_RECENT_MODELS])
        if folder is not None:
            self._remember("model", latest, folder)

    def caption_options(self, folder: Path) -> CaptionOptions | None:
        stored = self._recall("caption-options", folder)
        return CaptionOptions.from_json(stored) if stored else None

    def remember_caption_options(self, folder: Path, options: CaptionOptions) -> None:
        stored = asdict(options)
        if options.file is not None and Path(options.file).exists():
            stored["file"] = str(Path(options.file).resolve())
        self._remember("caption-options", stored, folder)

    def generosity(self, folder: Path) -> float:
        return float(self._inherited("generosity", folder) or 0)

    def remember_generosity(self, folder: Path, value: float) -> None:
        check_generosity(value)
        self._remember("generosity", value, folder)

    def own_words(self, folder: Path) -> str:
        """What the user last typed as the words to suggest."""
        return str(self._recall("own-words", folder) or "")

    def remember_own_words(self, folder: Path, typed: str) -> None:
        self._remember("own-words", typed, folder)

    def distinct_words(self, folder: Path) -> list[list[str]]:
        """Pairs that look like duplicates, and that the user has said are not."""
        return list(self._recall("distinct-words", folder) or ())

    def remember_distinct_words(self, folder: Path, pair: Sequence[str]) -> None:
        self._remember("distinct-words", [*self.distinct_words(folder), list(pair)], folder)

    def came_from(self, folder: Path) -> Path | None:
        """The folder's earlier place, if its settings have been taken over from there."""
        path = self._recall("came-from", folder)
        return Path(path) if path else None

    def remember_came_from(self, folder: Path, earlier: Path | None) -> None:
        self._remember("came-from", earlier and str(earlier), folder)

    def handed_on(self, folder: Path) -> object:
        """Where the folder's settings were last copied to, and what they were then."""
        return self._recall("handed-on", folder)

    def remember_handed_on(self, folder: Path, note: object) -> None:
        self._remember("handed-on", note, folder)

    def own(self, folder: Path) -> dict[str, object]:
        """The folder's settings, without those that it has from the folders above."""
        values = {name: self._recall(name, folder) for name in _OF_A_FOLDER}
        return {name: value for name, value in values.items() if value is not None}

    def forget(self, folder: Path) -> None:
        for name in self.own(folder):
            self._remember(name, None, folder)

    def copy(self, pairs: Iterable[tuple[Path, Path]], old: Path, new: Path) -> None:
        """Give each pair's second folder what it lacks of the first's. `old` has become `new`."""

        def moved(value: object) -> object:
            is_inside = isinstance(value, str) and Path(value).is_relative_to(old)
            return str(new / Path(str(value)).relative_to(old)) if is_inside else value

        for source, target in pairs:
            for name, value in self.own(source).items():
                if isinstance(value, dict):
                    value = {key: moved(each) for key, each in value.items()}
                if self._recall(name, target) is None:
                    self._remember(name, moved(value), target)

    def workers(self) -> int | None:
        """The window's setting. None leaves the number to the workflow."""
        count = self._recall("jobs")
        return count if isinstance(count, int) else None

    def remember_workers(self, count: int | None) -> None:
        self._remember("jobs", count)

    def cache_limit(self) -> int:
        limit = self._recall("cache-limit")
        return DEFAULT_CACHE_LIMIT if limit is None else int(limit)

    def remember_cache_limit(self, limit: int) -> None:
        self._remember("cache-limit", limit)

    def _recall(self, name: str, about: Path | None = None) -> Any:
        path = self._file(name, about)
        try:
            return json.loads(path.read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            raise PatchwordError(
                f"The setting in {path} cannot be read. Delete that file."
            ) from error

    def _remember(self, name: str, value: object, about: Path | None = None) -> None:
        with replacing(self._file(name, about)) as stream:
            stream.write(json.dumps(value, indent=1).encode())

    def _inherited(self, name: str, folder: Path) -> Any:
        """A subfolder follows the nearest folder above it that has a value."""
        folder = folder.resolve()
        values = (self._recall(name, place) for place in (folder, *folder.parents))
        return next((value for value in values if value is not None), None)

    def _file(self, name: str, about: Path | None) -> Path:
        return self.folder / (f"{name}-{folder_key(about)}.json" if about else f"{name}.json")
