"""The licences of everything that went into a bundle, as one text file."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

_TEXTS = Path(__file__).parent / "licences"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# Wheels that come without the text of their licence. The LGPL is an addition to the GPL's text.
_LGPL = ("LGPL-3.0.txt", "GPL-3.0.txt")
_SUPPLIED = {
    "pyside6-essentials": _LGPL,
    "pi-heif": _LGPL,
    "shiboken6": _LGPL,
    "tokenizers": ("Apache-2.0.txt",),
    "flatbuffers": ("Apache-2.0.txt",),
}
_NEVER_BUNDLED = {"pillow-heif"}
_INTRODUCTION = """Patchword is under the MIT licence: see LICENSE.
This bundle also holds the software below, each part under its own licence.

Qt and PySide6 are used under the LGPL, version 3. They are separate, unmodified shared libraries
in the bundle's PySide6 folder, and you may replace them. Their source is at https://code.qt.io.

libheif and libde265, which pi-heif brings, are used under the LGPL, version 3, and LibRaw, which
rawpy brings, under the LGPL, version 2.1. They too are separate, unmodified shared libraries that
you may replace. Their source is at https://github.com/strukturag and https://www.libraw.org.

FFmpeg is used under the LGPL, version 2.1, as separate, unmodified shared libraries that you may
replace. It is built with decoders alone. Its source and its options are named below, under av.

Some packages bring GCC's runtime libraries. The GCC Runtime Library Exception lets any program use
them: https://www.gnu.org/licenses/gcc-exception-3.1.html.
"""


def write_notices(path: Path, sources: Iterable[str | None]) -> None:
    """`sources` are the paths of the files that were collected."""
    unclaimed = {os.path.normpath(source) for source in sources if source}
    sections = {f"Python {platform.python_version()}": _python_licence()}
    for package in sorted(distributions(), key=_name):
        files = {os.path.normpath(str(file.locate())) for file in package.files or ()}
        if files & unclaimed and _name(package) != "patchword":
            if _name(package) in _NEVER_BUNDLED:
                raise SystemExit(f"{package.name} is GPL and must not be bundled.")
            sections[f"{package.name} {package.version}"] = _package_licence(package)
        unclaimed -= files
    sections.update(_conda_licences(unclaimed))
    sections.update(_system_licences(unclaimed))
    rule = "=" * 100
    contents = "".join(f"  {title}\n" for title in sections)
    texts = [f"{rule}\n{title}\n{rule}\n\n{text}\n" for title, text in sections.items()]
    path.write_text("\n".join([_INTRODUCTION, contents, *texts]), encoding="utf-8")


def _name(package: Distribution) -> str:
    return package.name.lower().replace("_", "-")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _python_licence() -> str:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    # conda calls it LICENSE_PYTHON.txt on Windows.
    return _read(min(Path(folder).glob("LICENSE*.txt")))


def _package_licence(package: Distribution) -> str:
    own = [
        Path(str(file.locate()))
        for file in package.files or ()
        if _LICENCE_FILE.search(file.as_posix()) and file.suffix not in (".py", ".pyc", ".pyi")
    ]
    paths = own + [_TEXTS / name for name in _SUPPLIED.get(_name(package), ())]
    if not paths:
        raise SystemExit(f"{package.name} has no licence file. Supply one in {__file__}.")
    return "\n\n".join(dict.fromkeys(map(_read, paths)))


def _conda_licences(files: set[str]) -> Iterator[tuple[str, str]]:
    """conda's Python has OpenSSL, SQLite and the C runtime as packages of their own."""
    # On Windows, paths that differ only in case are equal.
    collected = set(map(Path, files))
    for record in sorted(Path(sys.base_prefix, "conda-meta").glob("*.json")):
        package = json.loads(record.read_bytes())
        own = {Path(sys.base_prefix, file) for file in package["files"]}
        if own & collected and package["name"] != "python":
            folder = Path(package["extracted_package_dir"], "info", "licenses")
            texts = [_read(path) for path in sorted(folder.rglob("*")) if path.is_file()]
            title = f"{package['name']} {package['version']} (from conda-forge)"
            yield title, "\n\n".join([f"Licence: {package['license']}", *texts])


def _system_licences(files: set[str]) -> Iterator[tuple[str, str]]:
    """The copyright files of the Debian packages whose libraries were copied."""
    libraries = [Path(file).resolve() for file in files if file.startswith(("/lib", "/usr/lib"))]
    if not libraries:
        return
    if shutil.which("dpkg-query") is None:
        raise SystemExit(
            "Build on Debian or Ubuntu, where system libraries' licences can be found."
        )
    patterns = [f"*/{library.parent.name}/{library.name}" for library in libraries]
    owners = subprocess.run(["dpkg-query", "-S", *patterns], capture_output=True, text=True).stdout
    cited = set()
    for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        text = _read(Path("/usr/share/doc", package, "copyright"))
        cited |= set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text))
        yield f"{package} (system library)", text
    for licence in filter(Path.exists, map(Path, sorted(cited))):
        yield f"{licence.name} (cited by a system library)", _read(licence)
