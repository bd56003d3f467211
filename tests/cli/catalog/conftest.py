import pytest

from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.made_up import ColourModel, paint_stripes


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "Récif 珊瑚"
    paint_stripes(folder / "[b]Łódź.png", "otter")
    paint_stripes(folder / "north/swim.png", "otter", "water")
    paint_stripes(folder / "white.png", "polar bear")
    return folder


@pytest.fixture
def annotated(folder):
    list(annotate_folder(Stores(), folder, ColourModel()))
    return folder
