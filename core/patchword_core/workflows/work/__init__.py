"""Carrying a folder's work to another computer, and merging it there."""

from patchword_core.workflows.work.loading import Loaded, OtherFolder, load_work
from patchword_core.workflows.work.saving import Saved, WouldLoseWork, save_work

__all__ = ["Loaded", "OtherFolder", "Saved", "WouldLoseWork", "load_work", "save_work"]
