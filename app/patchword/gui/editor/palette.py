"""The words on offer in the editor, and the one that is marked."""

from PySide6.QtCore import QObject, Signal

from patchword.gui.state.session import Session
from patchword_core.outlines.editing.likeliest import likeliest_words
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL, Area, word_or_background

_RECENT = 8


class WordPalette(QObject):
    """The words to give. `labels` has the likeliest first, and the background last."""

    changed = Signal()
    wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.labels = [BACKGROUND_LABEL]
        self.label: str | None = None
        self._session = session
        self._recent: list[str] = []
        session.folder.switched.connect(self._start_over)
        session.photo.changed.connect(self._follow_renames)

    def rank(self, area: Area | None) -> None:
        """Rank the words for an area and mark the likeliest, or with none for the photo."""
        if (view := self._session.photo.view) is None:
            return
        words = likeliest_words(view, area, self._recent, self._session.folder.overview.vocabulary)
        words = list(filter(word_or_background, words))
        self.labels = [*words, BACKGROUND_LABEL]
        if area is not None or self.label not in self.labels:
            self.label = next(iter(words), None)
        self.changed.emit()

    def mark(self, label: str) -> None:
        """Mark a word. A new one goes first, and the others keep their order."""
        self.label = label = word_or_background(label) or BACKGROUND_LABEL
        if label not in self.labels:
            self.labels = [label, *self.labels]
        self._recent = list(dict.fromkeys([label, *self._recent]))[:_RECENT]
        self.changed.emit()

    def step(self, step: int) -> None:
        at = self.labels.index(self.label) + step if self.label else 0
        self.label = self.labels[min(max(at, 0), len(self.labels) - 1)]
        self.changed.emit()

    def require(self) -> str | None:
        """The marked word. With none, the user is asked for one."""
        if self.label is None:
            self.wanted.emit()
        return self.label

    def _follow_renames(self) -> None:
        if (view := self._session.photo.view) is None:
            return
        known = {*self._session.folder.overview.vocabulary, BACKGROUND_LABEL}
        names = {old: old if old in known else view.renames.name(old) for old in self.labels}
        if (labels := list(dict.fromkeys(names.values()))) != self.labels:
            self.labels, self.label = labels, names.get(self.label or "")
            self._recent = [names.get(old, old) for old in self._recent]
            self.changed.emit()

    def _start_over(self) -> None:
        self.labels, self.label, self._recent = [BACKGROUND_LABEL], None, []
