"""What the window remembers between runs."""

from PySide6.QtCore import QSettings

from patchword_core.places import Places


def settings() -> QSettings:
    return QSettings(str(Places.of_user().settings / "window.ini"), QSettings.Format.IniFormat)
