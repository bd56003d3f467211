import os
import random
import signal
import subprocess
import sys
import time

import pytest

from patchword_core.library import Library
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.cli import PATCHWORD
from support.killing import COMMANDS, kill_at_random
from support.made_up import ColourModel, StripeDescriber, paint_stripes, words_of

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")

ANNOTATE_SLOWLY = """
import pathlib, sys, types
from support.made_up import ColourModel, StripeDescriber
model = ColourModel(StripeDescriber(log=pathlib.Path(sys.argv.pop(1)), seconds=0.1))
sys.modules["patchword_core.model.lazy_model"] = types.SimpleNamespace(LazyModel=lambda _: model)
"""


def start_annotating(folder, log, prelude=""):
    # A test run in the background would hand on its deafness to Ctrl+C.
    listening = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    script = listening + ANNOTATE_SLOWLY + prelude + PATCHWORD[-1]
    return subprocess.Popen(
        [sys.executable, "-c", script, log, "annotate", folder, "-m", "any", "--jobs", "2"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


@pytest.fixture
def crowded(annotated):
    for number in range(60):
        paint_stripes(annotated / f"new/{number}.png", "seal")
    return annotated


@pytest.mark.parametrize("how", [pytest.param("Ctrl+C", marks=on_posix), "kill"])
def test_a_stopped_run_leaves_no_workers_and_resumes(crowded, model_with_log, how):
    extractor = model_with_log.extractor
    process = start_annotating(crowded, extractor.log)
    while len(extractor.calls()) < 20:
        assert process.poll() is None
        time.sleep(0.02)
    if how == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    # Workers share these pipes, so an orphan would hold them open.
    _, errors = process.communicate(timeout=60)
    if how == "Ctrl+C":
        assert process.returncode == 130
        assert all(line.startswith(b"Annotating") for line in errors.splitlines())
    before = len(extractor.calls())
    list(annotate_folder(Stores(), crowded, model_with_log, workers=1))
    assert len(extractor.calls()) - before <= 60 - 10


@pytest.fixture
def model_with_log(tmp_path):
    return ColourModel(StripeDescriber(log=tmp_path / "calls.log"))


def test_the_window_and_two_commands_work_at_once(crowded, model_with_log):
    window = Library(Stores(), crowded)
    annotating = start_annotating(crowded, model_with_log.extractor.log)
    reviewing = subprocess.Popen([*PATCHWORD, "review", crowded, "new/7.png", "--accept", "kelp"])
    decided = set()
    while annotating.poll() is None:
        decided.add(f"word {len(decided)}")
        window.decide(["new/7.png"], accept=[f"word {len(decided) - 1}"])
        window.word_counts()
        time.sleep(0.05)
    annotating.communicate()
    assert (annotating.returncode, reviewing.wait()) == (0, 0)
    assert set(words_of(window.photo("new/7.png"), "accepted")) == decided | {"kelp"}
    assert window.summary().annotated == 63


@on_posix
@pytest.mark.parametrize("room", [0, 150_000])
def test_a_full_disk_is_a_sentence_and_damages_nothing(crowded, model_with_log, room):
    Library(Stores(), crowded).decide(["white.png"], accept=["kelp"])
    # No file may grow past `room` bytes, which a process meets as it would a full disk.
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))\n"
    process = start_annotating(crowded, os.devnull, limit)
    errors = process.communicate(timeout=60)[1].decode()
    assert process.returncode == 1
    assert errors.splitlines()[-1].startswith("Error: ")
    assert "Traceback" not in errors
    assert all(
        done.problem is None
        for done in annotate_folder(Stores(), crowded, model_with_log, workers=1)
    )
    assert Library(Stores(), crowded).search("kelp").files == ["white.png"]


def test_a_few_seeded_kills(tmp_path):
    kills = kill_at_random(tmp_path, len(COMMANDS), random.Random(0), jobs=1)
    assert [command for command, _ in kills] == list(COMMANDS)
