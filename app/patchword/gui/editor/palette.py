"""The words on offer in the editor, their number keys, and the one that is marked."""

from PySide6.QtCore import QObject, Signal

from patchword.gui.commands.definitions import WORD_KEYS
from patchword.gui.state.session import Session
from patchword_core.outlines.editing.likeliest import likeliest_words
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL, Area, word_or_background

_RECENT = 8


class WordPalette(QObject):
    """The words to give. `labels` has those with `keys` first, then the likeliest others.

    A word keeps its key for as long as the folder has the word.
    """

    changed = Signal()
    wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.keys: dict[int, str] = {}
        self.label: str | None = None
        self._session = session
        self._ranked: list[str] = []
        self._recent: list[str] = []
        session.folder.switched.connect(self._start_over)
        session.photo.changed.connect(self._follow_renames)

    @property
    def labels(self) -> list[str]:
        numbered = (word for _, word in sorted(self.keys.items()))
        return list(dict.fromkeys([*numbered, *self._ranked, BACKGROUND_LABEL]))

    def rank(self, area: Area | None) -> None:
        """Rank the words for an area and mark the likeliest, or with none for the photo."""
        if (view := self._session.photo.view) is None:
            return
        words = likeliest_words(view, area, self._recent, self._session.folder.overview.vocabulary)
        self._ranked = words = list(filter(word_or_background, words))
        if len(words) <= len(WORD_KEYS):
            self._number(sorted(words, key=str.casefold))
        if area is not None or self.label not in self.labels:
            self.label = next(iter(words), None)
        self.changed.emit()

    def mark(self, label: str) -> None:
        """Mark a word. If it has no key, it gets the first that is free."""
        self.label = label = word_or_background(label) or BACKGROUND_LABEL
        if label != BACKGROUND_LABEL:
            self._ranked = self._ranked if label in self._ranked else [label, *self._ranked]
            self._recent = list(dict.fromkeys([label, *self._recent]))[:_RECENT]
            self._number([label])
        self.changed.emit()

    def step(self, step: int) -> None:
        labels = self.labels
        at = labels.index(self.label) + step if self.label else 0
        self.label = labels[min(max(at, 0), len(labels) - 1)]
        self.changed.emit()

    def require(self) -> str | None:
        """The marked word. With none, the user is asked for one."""
        if self.label is None:
            self.wanted.emit()
        return self.label

    def _number(self, words: list[str]) -> None:
        new = [word for word in words if word not in self.keys.values()]
        free = [key for key in WORD_KEYS if key not in self.keys]
        self._set_keys(self.keys | dict(zip(free, new, strict=False)))

    def _set_keys(self, keys: dict[int, str]) -> None:
        if keys != self.keys:
            self.keys = keys
            self._session.folder.remember(word_keys=tuple(keys.get(key, "") for key in WORD_KEYS))

    def _follow_renames(self) -> None:
        view, overview = self._session.photo.view, self._session.folder.overview
        if view is None or not self._session.folder.surveyed:
            return
        known, labels = {*overview.vocabulary, BACKGROUND_LABEL}, self.labels
        names = {old: old if old in known else view.renames.name(old) for old in labels}
        names = {old: new for old, new in names.items() if new not in overview.removed}
        if list(names.values()) != labels:
            # Of two words that are merged, the earlier key stays.
            kept = {names[w]: key for key, w in sorted(self.keys.items())[::-1] if w in names}
            self._set_keys({key: word for word, key in kept.items()})
            self._ranked = [names[old] for old in self._ranked if old in names]
            self._recent = [names[old] for old in self._recent if old in names]
            self.label = names.get(self.label or "")
            self.changed.emit()

    def _start_over(self) -> None:
        library = self._session.folder.library
        stored = zip(WORD_KEYS, library.settings.word_keys if library else (), strict=False)
        self.keys = {key: word for key, word in stored if word}
        self._ranked, self.label, self._recent = [], None, []
