import os
import sys
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

# Windows' numbers for these errors.
MORE_DATA, PRIVILEGE_NOT_HELD = 234, 1314

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    # Off screen, Qt knows none of Windows' fonts, and draws every letter as a wide box.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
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


@pytest.fixture(autouse=sys.platform == "win32")
def links_or_skip(monkeypatch):
    """A test that needs a symbolic link skips where Windows makes none."""

    def symlink_to(path, *arguments, real=Path.symlink_to, **options):
        # pytest links to each test's newest temporary folder, and does not mind if it cannot.
        if path.name.endswith("current"):
            return
        try:
            real(path, *arguments, **options)
        except OSError as error:
            if error.winerror == PRIVILEGE_NOT_HELD:
                pytest.skip("links need a privilege on Windows")
            raise
        if not path.is_symlink():
            pytest.skip("Wine makes no symbolic links")

    monkeypatch.setattr(Path, "symlink_to", symlink_to)


@pytest.fixture(autouse=sys.platform == "win32")
def long_real_paths(monkeypatch):
    """Wine 8 cannot give a real path of over 260 characters. With no links, it is the full one."""
    real = os.path._getfinalpathname

    def final_path(path):
        try:
            return real(path)
        except OSError as error:
            if error.winerror != MORE_DATA:
                raise
            return os.path.abspath(path)  # noqa: PTH100 - it also drops ".."

    monkeypatch.setattr(os.path, "_getfinalpathname", final_path)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder
