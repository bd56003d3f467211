import shutil
import sys
import threading
import traceback
from dataclasses import dataclass
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from patchword.gui.jobs.job import stop_all_jobs
from patchword_core.demo import write_scenes
from patchword_core.library import PhotoView
from patchword_core.model.model import Model
from patchword_core.options import TrainOptions
from patchword_core.outlines.editing import clicks
from patchword_core.store.database import Database
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.downloads import DINOV2, Download
from support.colour_sam import ColourSam
from support.window import User

SCENE_SIZE = (240, 180)


@dataclass(frozen=True)
class Trained:
    model_path: Path
    training_folder: Path
    folder: Path
    cache: Path


@pytest.fixture(autouse=True)
def no_leaked_work(qapp):
    yield
    assert stop_all_jobs(), "a job ignored its cancel"
    # One that a test left open would take the next tests' keys.
    while dialog := QApplication.activeModalWidget():
        dialog.hide()


@pytest.fixture(autouse=True)
def slow_calls(monkeypatch):
    """Fails a test in which the window's code uses SQLite or inference on the window's thread."""
    calls = []

    def watched(function):
        def call(*arguments, **options):
            if threading.current_thread() is threading.main_thread():
                calls.extend(
                    f"{frame.f_code.co_qualname} reaches {function.__qualname__}"
                    for frame, _ in traceback.walk_stack(sys._getframe())
                    if frame.f_globals.get("__name__", "").startswith("patchword.gui")
                )
            return function(*arguments, **options)

        return call

    slow = [(Database, "_connection"), (Model, "predict"), (PhotoView.segments, "func")]
    for owner, name in slow:
        monkeypatch.setattr(owner, name, watched(getattr(owner, name)))
    yield calls
    assert not calls


@pytest.fixture(autouse=True)
def no_backbone(monkeypatch):
    """Keeps the editor from the real DINOv2, where that has been downloaded."""
    missing = Download(88_000_000, (DINOV2,))
    monkeypatch.setattr("patchword.gui.editor.panel.needed_for_training", lambda *_, **__: missing)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A small real model, and scenes that it has not seen. Copy a folder before changing it."""
    from patchword_core.workflows.train import save_training, train_model

    root = tmp_path_factory.mktemp("trained")
    result = Trained(root / "coast.patchword", root / "train", root / "new", root / "cache")
    write_scenes(result.training_folder, range(48), captions=True, size=SCENE_SIZE)
    write_scenes(result.folder, range(1000, 1016), captions=False, size=SCENE_SIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATCHWORD_HOME", str(root))
        training = train_model(
            Stores(), [result.training_folder], TrainOptions(features="classic"), workers=1
        )
        save_training(Stores(), training, result.model_path)
        list(annotate_folder(Stores(), result.folder, training.model, workers=1))
    return result


@pytest.fixture
def scenes(trained, home, tmp_path):
    """This test's own copy of the unseen scenes, with their features in its cache."""
    shutil.copytree(trained.cache, home / "cache", dirs_exist_ok=True)
    return shutil.copytree(trained.folder, tmp_path / "scenes").resolve()


@pytest.fixture
def user(qtbot, no_leaked_work):
    """Someone at the main window, which shows the welcome screen."""
    user = User(qtbot)
    yield user
    user.quit()


@pytest.fixture
def reviewer(user, scenes, trained):
    """Someone looking at the library of annotated scenes."""
    user.annotate(scenes, trained.model_path)
    return user


@pytest.fixture
def sam(monkeypatch):
    sam = ColourSam()
    monkeypatch.setattr(clicks, "load_sam", lambda *_, **__: sam)
    monkeypatch.setattr("patchword.gui.editor.panel.needed_for_clicks", lambda _: None)
    yield sam
    sam.gate.set()
