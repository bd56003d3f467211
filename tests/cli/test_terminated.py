import signal
import subprocess
import sys

import pytest

from support.cli import PATCHWORD
from support.painted import RED, annotate, paint

STALL = """
import time
from patchword_core.formats.tables import writing as tables
tables.write_csv = lambda *_: (print("writing", flush=True), time.sleep(60))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_a_terminated_command_leaves_no_temporary_file(tmp_path):
    annotate(paint(tmp_path / "photos/a.png", RED).parent)
    export = ["export", tmp_path / "photos", "--format", "csv", "-o", tmp_path / "out/a.csv"]
    command = [sys.executable, "-c", STALL + PATCHWORD[-1], *export]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert len(list((tmp_path / "out").iterdir())) == 1
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert list((tmp_path / "out").iterdir()) == []
