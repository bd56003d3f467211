import shutil

import pytest

from support.released import V1, V2, V3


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
    return _installed(V2, home, tmp_path)


@pytest.fixture
def reserve(home, tmp_path):
    """The same for release 0.3.0, whose second collection, `harbour`, lies beside this one."""
    return _installed(V3, home, tmp_path) / "reserve"


def _installed(release, home, tmp_path):
    for part in ("data", "settings"):
        shutil.copytree(release / part, home / part)
    return shutil.copytree(release / "photos", tmp_path / "moved")
