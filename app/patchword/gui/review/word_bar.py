"""One word at a time: the bar above that word's suggested photos, or a page of candidates."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLabel, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.state.session import Session
from patchword.gui.theme import swatch
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.text import ElidedLabel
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
        self.finish = actions.button("decide_page")
        self._find_more = actions.button("find_more")
        moving = [self._find_more, actions.button("next_word")]
        deciding = [actions.button("select_all"), self.accept, self.reject]
        self._for_suggestions = [*moving, *deciding]
        self._for_candidates = [actions.button("next_page"), self.finish]
        above = hbox(self._dot, (self.word, 1), *moving, *self._for_candidates, spacing=4)
        below = hbox((self.hint, 1), *deciding, spacing=4)
        vbox(above, below, on=self, margins=(8, 2, 10, 6), spacing=4)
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
        candidates, selected = listing.shown.candidates, listing.selected_count()
        photos = listing.shown.photo_count
        for button in self._for_suggestions:
            button.setVisible(candidates is None)
        for button in self._for_candidates:
            button.setVisible(candidates is not None)
        if listing.shown.offer:
            self._find_more.hide()
        if candidates is not None:
            self.hint.say(
                f"{candidates.outlook} Click the photos that show it.",
                "warning" if candidates.dry else "muted",
            )
        elif photos and (offer := listing.shown.offer):
            more = f", and then {counted(offer.more, 'more group')}" * bool(offer.more)
            self.hint.say(f"{counted(photos, 'photo')}{more}.", "muted")
        else:
            order = ", best first" if listing.shown.scope.order == "score" else ""
            waiting = f"{counted(photos, 'photo')}{order}. Shift-click selects a run."
            self.hint.say(waiting if photos else listing.shown.shortage or "All done.", "muted")
        self.finish.setText(f"Accept {selected:,}, reject {photos - selected:,}")
        self.accept.setText(f"Accept {selected:,}" if selected else "Accept")
        self.reject.setText(f"Reject {selected:,}" if selected else "Reject")
