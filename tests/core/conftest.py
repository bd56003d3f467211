import hashlib
import shutil

import pytest

from patchword_core import train
from patchword_core.demo import write_scenes
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.made_up import ColourModel, StripeDescriber, paint_stripes

SCENE_SIZE = (128, 96)


@pytest.fixture
def model(tmp_path):
    return ColourModel(StripeDescriber(log=tmp_path / "calls.log"))


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "Récif 珊瑚"
    paint_stripes(folder / "both.png", "otter", "seal")
    paint_stripes(folder / "north/0001.png", "otter")
    paint_stripes(folder / "south/0001.png", "seal")
    paint_stripes(folder / "swim.jpg", "otter", "water", quality=95)
    paint_stripes(folder / "white.png", "polar bear", "Birds|Tern")
    return folder


@pytest.fixture
def library(folder, model):
    list(annotate_folder(Stores(), folder, model))
    return open_library(Stores(), folder)


@pytest.fixture
def hashed(monkeypatch):
    """The files that are hashed from here on."""
    names, digest = [], hashlib.file_digest

    def counting(stream, name):
        names.append(stream.name)
        return digest(stream, name)

    monkeypatch.setattr(hashlib, "file_digest", counting)
    return names


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """Captioned scenes, unseen ones with masks, a model, and the home that it was trained in."""
    root = tmp_path_factory.mktemp("studio")
    write_scenes(root / "train", range(50), captions=True, size=SCENE_SIZE)
    write_scenes(
        root / "test", range(900, 912), captions=True, masks=root / "masks", size=SCENE_SIZE
    )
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
