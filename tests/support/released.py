"""What release 0.1.0 stored, with its photos in a folder that no test machine has."""

import sys
from pathlib import Path

import pytest

V1 = Path(__file__).parents[1] / "released" / "v1"
COAST = Path("/photos/coast")

needs_posix_paths = pytest.mark.skipif(
    sys.platform == "win32", reason="the stored paths have no drive and use forward slashes"
)
