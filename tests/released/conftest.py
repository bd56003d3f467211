import shutil

import pytest

from support.released import V1


@pytest.fixture
def data(home):
    (home / "data").mkdir()
    return home / "data"


@pytest.fixture
def photos(data, tmp_path):
    """The released photos in another folder, and the catalog that knows them."""
    shutil.copy(V1 / "catalog.sqlite", data)
    return shutil.copytree(V1 / "photos", tmp_path / "moved")
