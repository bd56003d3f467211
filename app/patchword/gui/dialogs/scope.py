"""Whether a dialog acts on the whole folder or on the photos in view."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox

from patchword_core.phrasing import counted


class ScopeBox(QCheckBox):
    """A tick box that limits a dialog to `shown`, the photos that a search or filter left."""

    def __init__(self, shown: Sequence[str] | None) -> None:
        super().__init__(f"Only the {counted(len(shown or ()), 'photo')} now shown")
        self._shown = shown
        if not shown:
            self.hide()

    def files(self) -> Sequence[str] | None:
        return self._shown if self.isChecked() else None
