import pytest

from patchword_core.workflows.annotate import annotate_folder
from support.made_up import ColourModel, paint


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "Récif 珊瑚"
    paint(folder / "[b]Łódź.png", "otter")
    paint(folder / "north/swim.png", "otter", "water")
    paint(folder / "white.png", "polar bear")
    return folder


@pytest.fixture
def annotated(folder):
    list(annotate_folder(folder, ColourModel()))
    return folder
