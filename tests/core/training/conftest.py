import shutil

import pytest

from patchword_core import train
from patchword_core.workflows.demo_scenes import write_scenes

SIZE = (128, 96)


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """Captioned scenes, unseen ones with masks, a model, and the home that it was trained in."""
    root = tmp_path_factory.mktemp("studio")
    write_scenes(root / "train", range(50), captions=True, size=SIZE)
    write_scenes(root / "test", range(900, 912), captions=True, masks=root / "masks", size=SIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATCHWORD_HOME", str(root / "home"))
        train(root / "train", features="classic", jobs=1).save(root / "model.patchword")
    return root


@pytest.fixture
def scenes(studio, home, tmp_path):
    """A copy of the captioned scenes, whose features are cached."""
    shutil.copytree(studio / "home" / "cache", home / "cache", dirs_exist_ok=True)
    return shutil.copytree(studio / "train", tmp_path / "Récif 珊瑚")


@pytest.fixture
def model_path(studio, tmp_path):
    return shutil.copy(studio / "model.patchword", tmp_path / "model.patchword")
