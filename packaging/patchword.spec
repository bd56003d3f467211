# PyInstaller's recipe. Run it through build.py, which draws the icon that it needs.
import runpy
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

here, work = Path(SPECPATH), Path(workpath)
icon = str(work.parent / "patchword.png") if sys.platform != "linux" else None

EXCLUDED = [
    # pillow-heif's wheels and GNU readline are GPL.
    "pillow_heif", "_pillow_heif", "readline",
    # On Windows these ask for libraries that the wheel does not hold, and whose licences it lacks.
    "imagecodecs._heif", "imagecodecs._jetraw", "imagecodecs._jpegxs",
    # Optional imports of our dependencies.
    "IPython", "PIL.ImageQt", "PIL.ImageTk", "PyQt5", "PyQt6", "hypothesis", "jax", "matplotlib",
    "mypy", "pandas", "pytest", "_pytest", "setuptools", "tensorflow", "tkinter", "torch",
]
# Qt's virtual keyboard is GPL. The others bring in Qt Quick, GTK or drivers that nothing here uses.
UNUSED_QT = (
    "virtualkeyboard", "qt6qml", "qt6quick", "qt6pdf", "qpdf", "qgtk3", "eglfs", "egldevice",
    "qvnc", "qlinuxfb", "qvkkhr", "qminimalegl", "plugins/generic/", "plugins/tls/",
    "plugins/networkinformation/", "/translations/", "opengl32sw",
)

analysis = Analysis(
    [str(here / "entry.py")],
    # Commands, and the core's public names, are imported by name when first used.
    hiddenimports=[
        *collect_submodules("patchword"),
        *collect_submodules("patchword_core"),
        "patchword_resources",
        # Their compiled modules import each other, which PyInstaller cannot see.
        *collect_submodules("av"),
        *collect_submodules("imagecodecs"),
    ],
    datas=[
        *collect_data_files("patchword_resources"),
        *collect_data_files("stop_words"),
        *copy_metadata("patchword"),
    ],
    excludes=EXCLUDED,
)


def is_used(name):
    path = Path(name).as_posix().lower()
    if path.endswith("direct_url.json"):  # names the builder's own folder
        return False
    is_qt = "qt" in path or "pyside6" in path
    return not (is_qt and any(part in path for part in UNUSED_QT))


notices = runpy.run_path(str(here / "notices.py"))
libraries = runpy.run_path(str(here / "libraries.py"))
binaries = libraries["still_needed"]([entry for entry in analysis.binaries if is_used(entry[0])])
linked = {entry[0] for entry in binaries}
datas = [
    (name, source, kind)
    for name, source, kind in analysis.datas
    if is_used(name) and (kind != "SYMLINK" or sys.platform != "linux" or source in linked)
]
sources = [source for _, source, kind in [*analysis.pure, *binaries, *datas] if kind != "SYMLINK"]
notices["write_notices"](work.parent / "THIRD-PARTY-LICENCES.txt", sources)

archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(
        archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon
    )


# Windows and macOS need a second program to open the window without a console.
programs = [program("patchword", console=True)]
if sys.platform != "linux":
    programs.append(program("patchword-window", console=False))
folder = COLLECT(*programs, binaries, datas, name="patchword")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Patchword.app",
        icon=icon,
        version=version("patchword"),
        info_plist={"CFBundleExecutable": "patchword-window", "LSBackgroundOnly": False},
    )
