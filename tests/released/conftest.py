import shutil

import pytest

from support.released import V1


@pytest.fixture
def photos(home, tmp_path):
    """The released photos in another folder, and the catalog that knows them."""
    (home / "data").mkdir()
    shutil.copy(V1 / "catalog.sqlite", home / "data")
    return shutil.copytree(V1 / "photos", tmp_path / "moved")
