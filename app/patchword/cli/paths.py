"""`~` and wildcards in paths. A Unix shell expands them, and Windows leaves that to the program.

Words and queries are never expanded.
"""

import glob
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from patchword_core.vocabulary.spelling import word_key

if TYPE_CHECKING:
    from patchword_core.library import Library


def expanded(path: Path) -> Path:
    return path.expanduser() if path.parts[:1] == ("~",) else path


def with_expanded_paths(command: Callable[..., None]) -> Callable[..., None]:
    """The command, given its paths with `~` expanded, and its lists of paths with wildcards too."""

    def expand(value: object) -> object:
        if isinstance(value, list) and value and isinstance(value[0], Path):
            return [one for path in map(expanded, value) for one in _matches(path) or [path]]
        return expanded(value) if isinstance(value, Path) else value

    @wraps(command)
    def run(**arguments: Any) -> None:
        command(**{name: expand(value) for name, value in arguments.items()})

    return run


def photos_named(library: "Library", typed: Sequence[str]) -> list[str]:
    """The files that some names or patterns mean, within the folder or else from here."""
    files: list[str] = []
    photos = set(library.contents.photos)
    for name in typed:
        path = expanded(Path(name))
        if within := _matches(path, library.folder):
            # Windows and macOS find a subfolder however it is spelled, and keep that spelling.
            keys = set(map(word_key, photos))
            within = [one for one in within if word_key(one.as_posix()) in keys]
        matches = [] if name in photos else within or _matches(path)
        files += (library.find(one.as_posix()) for one in matches or [path])
    return list(dict.fromkeys(files))


def _matches(pattern: Path, folder: Path = Path()) -> list[Path]:
    """What `*` and `?` match. Brackets are common in names, and mean themselves."""
    if not {"*", "?"} & {*str(pattern)} or (folder / pattern).exists():
        return []
    # `Path.glob` takes no absolute pattern.
    return sorted(map(Path, glob.glob(str(pattern).replace("[", "[[]"), root_dir=folder)))  # noqa: PTH207
