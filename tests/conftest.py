import os
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

try:
    import_module("PySide6.QtWidgets")
except ImportError:
    # test_qt.py then skips, and says why.
    collect_ignore = ["gui"]
else:
    os.environ["PYTEST_QT_API"] = "pyside6"
    pytest_plugins = ["pytestqt.plugin"]


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has its own catalog, cache and settings."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PATCHWORD_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder
