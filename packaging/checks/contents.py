"""What a bundle must hold, and what it must not."""

import ast
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import requires
from pathlib import Path
from types import ModuleType

from packaging.requirements import Requirement
from PyInstaller.archive.readers import CArchiveReader

from checks.program import confirm

_GPL = ("pillow_heif", "x264", "x265", "libreadline", "virtualkeyboard")
_LGPL_FFMPEG = b"license: LGPL version 2.1 or later"


def check_contents(folder: Path, program: Path) -> None:
    names = [path.name.lower() for path in folder.rglob("*")]
    confirm(not [name for name in names for part in _GPL if part in name], "no GPL libraries")
    # FFmpeg records its options, so this also finds an encoder that was linked into it.
    builds = {path.read_bytes() for path in folder.rglob("*avcodec*") if path.is_file()}
    is_lgpl = all(_LGPL_FFMPEG in build and b"--enable-lib" not in build for build in builds)
    confirm(builds and is_lgpl, "FFmpeg is under the LGPL, and holds no other library")

    notices = (folder / "THIRD-PARTY-LICENCES.txt").read_text(encoding="utf-8")
    listed = set(map(_plain, re.findall(r"^  (\S+) \d", notices, re.MULTILINE)))
    needed = [each.name for each in map(Requirement, requires("patchword")) if not each.marker]
    unlisted = [name for name in ("Python", *needed) if _plain(name) not in listed]
    confirm(not unlisted, f"each dependency has its licence {unlisted or ''}")
    confirm("ffmpeg.org/releases" in notices, "and FFmpeg's source is named")

    # Most imports run on first use, so no walk through the program would reach them all.
    missing = sorted(set(_imported()) - _bundled(folder, program))
    confirm(not missing, f"every module that the source imports is there {missing or ''}")


def _plain(name: str) -> str:
    return name.lower().replace("_", "-")


def _bundled(folder: Path, program: Path) -> set[str]:
    archive = CArchiveReader(str(program))
    (inner,) = (name for name in archive.toc if name.endswith(".pyz"))
    modules = set(archive.open_embedded_archive(inner).toc)
    for path in folder.rglob("*"):
        if path.suffix in (".so", ".pyd", ".py"):
            parts = (*path.parent.parts, path.name.partition(".")[0])
            modules |= {".".join(parts[start:]) for start in range(len(parts))}
    return modules


def _imported() -> Iterator[str]:
    """Patchword's modules, and those of other packages that define what it imports from them."""
    for package in ("patchword", "patchword_core"):
        root = Path(import_module(package).__file__).parent
        for path in root.rglob("*.py"):
            parts = (package, *path.relative_to(root).with_suffix("").parts)
            yield ".".join(parts).removesuffix(".__init__")
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from filter(_is_foreign, (alias.name for alias in node.names))
                elif isinstance(node, ast.ImportFrom) and _is_foreign(node.module):
                    yield from (_home(node.module, alias.name) for alias in node.names)


def _is_foreign(module: str) -> bool:
    top = module.partition(".")[0]
    return not (top in sys.stdlib_module_names or top.startswith("patchword"))


def _home(module: str, name: str) -> str:
    """Where a name is defined. scikit-image and others load that module only when asked."""
    found = getattr(__import__(module, fromlist=[name]), name)
    home = found.__name__ if isinstance(found, ModuleType) else getattr(found, "__module__", None)
    return home if home in sys.modules and _is_foreign(home) else module
