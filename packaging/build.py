"""Build a bundle that needs no Python, for the system that this runs on."""

import argparse
import platform
import shutil
import subprocess
import sys
from importlib.metadata import files, version
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent
ICON = PROJECT / "resources" / "patchword_resources" / "icons" / "patchword.svg"
SYSTEM = {"linux": "linux", "darwin": "macos", "win32": "windows"}[sys.platform]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=PROJECT, help="where build/ and dist/ go")
    parser.add_argument("--no-archive", action="store_true", help="leave the bundle as a folder")
    arguments = parser.parse_args()
    if any("x264" in file.name for file in files("av")):
        parser.error("this wheel of PyAV holds GPL code. Install one that lgpl_av.py has made.")
    work, dist = arguments.into.resolve() / "build", arguments.into.resolve() / "dist"
    work.mkdir(parents=True, exist_ok=True)

    draw_icon(work / "patchword.png")
    places = ["--workpath", str(work), "--distpath", str(dist)]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", *places, HERE / "patchword.spec"],
        check=True,
    )
    bundle = dist / "patchword"
    if SYSTEM == "macos":
        shutil.rmtree(bundle)
        bundle.mkdir()
        (dist / "Patchword.app").rename(bundle / "Patchword.app")
    extras = [PROJECT / "LICENSE", work / "THIRD-PARTY-LICENCES.txt"]
    if SYSTEM == "linux":
        extras += [ICON, HERE / "patchword.desktop", HERE / "add-to-menu.sh"]
    for extra in extras:
        shutil.copy(extra, bundle)
    print(bundle if arguments.no_archive else archive(bundle))


def draw_icon(path: Path) -> None:
    """PyInstaller turns this into the format that Windows or macOS wants."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(1024, 1024))
    if not reader.read().save(str(path)):
        raise SystemExit(f"Could not draw the icon: {reader.errorString()}")


def archive(bundle: Path) -> str:
    name = f"patchword-{version('patchword')}-{SYSTEM}-{platform.machine().lower()}"
    # A zip would lose the links and the permission to run.
    kind = "zip" if SYSTEM == "windows" else "gztar"
    return shutil.make_archive(str(bundle.with_name(name)), kind, bundle.parent, bundle.name)


if __name__ == "__main__":
    main()
