import hashlib

import pytest

from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.library import open_library
from support.made_up import ColourModel, StripeDescriber, paint_stripes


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
    list(annotate_folder(folder, model))
    return open_library(folder)


@pytest.fixture
def hashed(monkeypatch):
    """The files that are hashed from here on."""
    names, digest = [], hashlib.file_digest

    def counting(stream, name):
        names.append(stream.name)
        return digest(stream, name)

    monkeypatch.setattr(hashlib, "file_digest", counting)
    return names
