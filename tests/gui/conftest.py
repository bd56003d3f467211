import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from patchword.gui.jobs.job import stop_all_jobs
from patchword_core.catalog.stores import Stores
from patchword_core.demo import write_scenes
from patchword_core.model.options import TrainOptions
from patchword_core.workflows.annotate import annotate_folder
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
