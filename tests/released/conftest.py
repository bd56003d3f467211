import shutil

import pytest

from support.released import V1, V2


@pytest.fixture
def data(home):
    (home / "data").mkdir()
    return home / "data"


@pytest.fixture
def photos(data, tmp_path):
    """Release 0.1.0's photos in another folder, and the catalog that knows them."""
    shutil.copy(V1 / "catalog.sqlite", data)
    return shutil.copytree(V1 / "photos", tmp_path / "moved")


@pytest.fixture
def coast(home, tmp_path):
    """Release 0.2.0's photos in another folder, and the whole home that knows them."""
    for part in ("data", "settings"):
        shutil.copytree(V2 / part, home / part)
    return shutil.copytree(V2 / "photos", tmp_path / "moved")
