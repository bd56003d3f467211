"""What training and annotating do to the machine, as its kernel sees it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from patchword_core.demo import write_scenes
from patchword_core.extraction.backbones.published import DINOV2
from support.cli import PATCHWORD
from support.pretrained import require_real

CALLS = "socket,openat,mkdir,mkdirat,rename,renameat,renameat2"
WRITING = re.compile(r"O_WRONLY|O_RDWR|O_CREAT|(mkdir|rename)\w*\(")
XDG_PARENTS = {".", ".cache", ".config", ".local", ".local/share"}


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("strace"), reason="needs strace")
def test_train_and_annotate_open_no_connection_and_write_only_their_own_files(tmp_path):
    home, temporary, out, photos = (tmp_path / name for name in ("home", "tmp", "out", "photos"))
    for folder in (home, temporary, out):
        folder.mkdir()
    write_scenes(photos / "train", range(20), captions=True, size=(96, 72))
    write_scenes(photos / "new", range(20, 22), captions=False, size=(96, 72))
    # Built from nothing, since CI's own variables could turn some telemetry off.
    environment = {
        "HOME": home,
        "TMPDIR": temporary,
        "PATCHWORD_WEIGHTS": require_real(DINOV2).folder,
        "PYTHONDONTWRITEBYTECODE": "1",
    } | {name: os.environ[name] for name in os.environ if name.startswith(("PATH", "PYTHON"))}
    log, model = tmp_path / "calls.log", out / "coast.patchword"
    strace = ["strace", "-fA", "--seccomp-bpf", "-e", f"trace={CALLS}", "-o", log]
    for command in (
        ["train", photos / "train", "-o", model, "--jobs", "2"],
        ["annotate", photos / "new", "-m", model],
    ):
        subprocess.run([*strace, *PATCHWORD, *command], env=environment, check=True, cwd=out)

    calls = log.read_text().splitlines()
    assert [call for call in calls if "AF_INET" in call] == []
    written = {
        Path(path) for call in calls if WRITING.search(call) for path in re.findall('"(.*?)"', call)
    }
    assert model in written
    elsewhere = {path for path in written if not path.is_relative_to(home)}
    assert [p for p in elsewhere if not any(map(p.is_relative_to, (out, temporary, "/dev")))] == []
    in_home = {path.relative_to(home).as_posix() for path in written - elsewhere} - XDG_PARENTS
    assert [p for p in in_home if not re.match(r"\.(cache|config|local/share)/patchword", p)] == []
    assert (list(out.iterdir()), list(temporary.iterdir())) == ([model], [])
