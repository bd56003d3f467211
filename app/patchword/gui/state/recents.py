"""The folders opened lately."""

from pathlib import Path

from patchword.gui.state.settings import settings

_MOST = 8


def recent_folders() -> list[Path]:
    """The recent folders, newest first. Missing ones stay: a drive may only be unplugged."""
    stored = settings().value("folders/recent", [], list)
    return [Path(entry) for entry in stored] if isinstance(stored, list) else []


def remember_folder(folder: Path) -> None:
    recent = [folder, *(other for other in recent_folders() if other != folder)]
    # One object, so that the file is written once.
    stored = settings()
    stored.setValue("folders/recent", [str(path) for path in recent[:_MOST]])
    stored.setValue("folders/open", str(folder))


def last_folder() -> Path | None:
    """The folder that was open when the window closed."""
    stored = settings().value("folders/open")
    return Path(str(stored)) if stored else None


def forget_last_folder() -> None:
    settings().remove("folders/open")
