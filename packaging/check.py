"""Use a built bundle, or an installed Patchword, as a user would. Fails if any step does."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from checks.commands import check_commands
from checks.contents import check_contents
from checks.media import check_media
from checks.program import Program
from checks.window import check_window

PROGRAM = {"darwin": "Patchword.app/Contents/MacOS/patchword", "win32": "patchword.exe"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "target",
        nargs="?",
        type=Path,
        default=Path("dist/patchword"),
        help="a bundle's folder, or an installed `patchword` program",
    )
    parser.add_argument("--features", choices=("classic", "deep"), default="classic")
    parser.add_argument("--screenshots", type=Path, help="a folder for pictures of the window")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(encoding="utf-8")
    if sys.platform == "linux" and not (shutil.which("Xvfb") and shutil.which("xdotool")):
        parser.error("checking the window needs Xvfb and xdotool")
    target = arguments.target.resolve()
    bundle = target if target.is_dir() else None
    with tempfile.TemporaryDirectory(prefix="Zoë 珊瑚 ") as scratch:
        path = bundle / PROGRAM.get(sys.platform, "patchword") if bundle else target
        program = Program(path, Path(scratch))
        check_commands(program, arguments.features)
        check_media(program)
        if sys.platform != "darwin":
            check_window(program, bundle, arguments.screenshots)
        if bundle:
            # Last, as it imports Qt, whose folder of DLLs the programs that we start would inherit.
            check_contents(bundle, path)


if __name__ == "__main__":
    main()
