"""One word at a time: the bar above that word's suggested photos."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.state.session import Session
from patchword.gui.theme import swatch
from patchword.gui.widgets import ElidedLabel
from patchword_core.phrasing import counted


class WordBar(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self._dot = QLabel()
        self.word = ElidedLabel(role="title")
        self.hint = ElidedLabel(role="muted")
        self.accept = actions.button("accept_photos")
        self.reject = actions.button("reject_photos")
        text = QVBoxLayout()
        text.setSpacing(0)
        text.addWidget(self.word)
        text.addWidget(self.hint)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 6, 10, 8)
        layout.addWidget(self._dot)
        layout.addLayout(text, 1)
        layout.addWidget(actions.button("select_all"))
        layout.addWidget(self.accept)
        layout.addWidget(self.reject)
        layout.addSpacing(10)
        layout.addWidget(actions.button("next_word"))
        session.listing.listed.connect(self._update)
        session.listing.selection.selectionChanged.connect(self._update)
        self.hide()

    def _update(self) -> None:
        listing = self._session.listing
        if (word := listing.shown.filter.word) is None:
            return
        dot = swatch(self._session.folder.colour(word))
        self._dot.setPixmap(dot.pixmap(QSize(24, 24), self.devicePixelRatioF()))
        self.word.setText(word)
        waiting = counted(len(listing.files), "photo")
        self.hint.setText(
            f"{waiting}, best first. Shift-click selects a run." if listing.files else "All done."
        )
        selected = listing.selected_count()
        self.accept.setText(f"Accept {selected:,}" if selected else "Accept")
        self.reject.setText(f"Reject {selected:,}" if selected else "Reject")
