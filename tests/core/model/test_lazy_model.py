import shutil
import subprocess
import sys

import pytest

from patchword_core import PatchwordError
from patchword_core.model.lazy_model import LazyModel
from support.cli import PATCHWORD, run
from support.released import V1


def test_a_folder_that_is_done_is_answered_without_the_learners(tmp_path):
    folder = shutil.copytree(V1 / "photos", tmp_path / "photos")
    arguments = ["annotate", str(folder), "-m", str(V1 / "model.patchword"), "--json"]
    first = run(*arguments, "--jobs", "1").out
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    command = [sys.executable, "-c", f"{report}\n{PATCHWORD[-1]}", *arguments]
    again = subprocess.run(command, capture_output=True, text=True, check=True)
    assert again.stdout == first != ""
    assert not {"sklearn", "onnxruntime", "scipy"} & set(again.stderr.split())


def test_a_model_that_is_replaced_before_it_is_needed_is_refused(tmp_path):
    path = shutil.copy(V1 / "model.patchword", tmp_path / "mine.patchword")
    model = LazyModel(path)
    shutil.copy(V1 / "paper-model.patchword", path)
    with pytest.raises(PatchwordError, match="was replaced"):
        model.predict([])
