"""ExifTool, as an independent reader of what Patchword writes."""

import json
import os
import shutil
import subprocess

import pytest

needs_exiftool = pytest.mark.skipif(
    shutil.which("exiftool") is None and not os.environ.get("CI"),
    reason="ExifTool is not installed",
)


def exiftool_tags(*paths):
    """Each file's own tags as ExifTool reads them, without those about the file on disk."""
    command = ["exiftool", "-json", "-a", "-G1", "-struct", "-b", "-n", "--System:all", *paths]
    found = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return [{tag: value for tag, value in tags.items() if tag != "SourceFile"} for tags in found]
