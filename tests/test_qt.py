import pytest


def test_the_windows_tests_can_run(pytestconfig):
    reason = "Qt's system libraries are missing, so tests/gui is left out; see docs/install.md"
    pytest.importorskip("PySide6.QtWidgets", reason=reason, exc_type=ImportError)
    assert pytestconfig.pluginmanager.has_plugin("pytestqt.plugin")
