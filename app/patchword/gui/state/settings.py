"""What the window remembers between runs."""

from PySide6.QtCore import QSettings

from patchword_core.places import settings_folder


def settings() -> QSettings:
    return QSettings(str(settings_folder() / "window.ini"), QSettings.Format.IniFormat)
