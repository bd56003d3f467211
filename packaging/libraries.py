"""Which of Linux's shared libraries a bundle should carry."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path

Entry = tuple[str, str, str]

# These must match the desktop's own graphics drivers, fonts and keyboard data.
_THE_DESKTOPS_OWN = (
    "libstdc++.", "libgcc_s.", "libgbm.", "libX11.", "libX11-xcb.", "libfontconfig.",
    "libfreetype.", "libxkbcommon", "libglib-2", "libgthread-2", "libdbus-1.",
)  # fmt: skip


def still_needed(binaries: list[Entry]) -> list[Entry]:
    """Drop the system libraries that only a left-out plugin or library asked for."""
    if sys.platform != "linux":
        return binaries
    packages = Path(sysconfig.get_path("platlib")).resolve()
    optional = {
        name: source
        for name, source, kind in binaries
        if kind == "BINARY"
        and not name.startswith("libpython")
        and not Path(source).resolve().is_relative_to(packages)
    }
    waiting = [source for name, source, _ in binaries if name not in optional]
    while waiting:
        for name in _needed_by(waiting.pop()):
            if name in optional and not name.startswith(_THE_DESKTOPS_OWN):
                waiting.append(optional.pop(name))
    return [entry for entry in binaries if entry[0] not in optional]


def _needed_by(library: str) -> list[str]:
    headers = subprocess.run(["objdump", "-p", library], capture_output=True, text=True, check=True)
    return re.findall(r"^\s*NEEDED\s+(\S+)", headers.stdout, re.MULTILINE)
