"""The words on offer in the editor, their number keys, and the one that is marked."""

from PySide6.QtCore import QObject, Signal

from patchword.gui.commands.definitions import WORD_KEYS
from patchword.gui.state.session import Session
from patchword_core.outlines.editing.likeliest import likeliest_words
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL, Area, word_or_background
from patchword_core.vocabulary.keys import key_names, with_keys_for

_RECENT = 8


class WordPalette(QObject):
    """The words to give. `labels` has those with `keys` first, then the likeliest others."""

    changed = Signal()
    wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.keys: dict[int, str] = {}
        self.label: str | None = None
        self._session = session
        self._keyed: tuple[str, ...] = ()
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
        self._number(sorted(words, key=str.casefold) if len(words) <= len(WORD_KEYS) else [])
        if area is not None or self.label not in self.labels:
            self.label = next(iter(words), None)
        self.changed.emit()

    def mark(self, label: str) -> None:
        """Mark a word. If it has no key, it gets one that is free."""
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

    def _number(self, wanted: list[str]) -> None:
        """Bring the keys up to date, and give one to each of some words while any is free."""
        folder, view = self._session.folder, self._session.photo.view
        if view is None or folder.library is None:
            return

        def names(words: tuple[str, ...]) -> list[str]:
            return key_names(words, view.renames, lambda name: name not in folder.overview.removed)

        # Review by burst gives keys too, and those given here may not be saved yet.
        kept = max(self._keyed, folder.library.settings.word_keys, key=len)
        self._keyed = with_keys_for(wanted, kept, names(kept), view.renames, len(WORD_KEYS))
        if self._keyed != kept:
            folder.remember(word_keys=self._keyed)
        pairs = zip(WORD_KEYS, names(self._keyed), strict=False)
        self.keys = {key: name for key, name in pairs if name}

    def _follow_renames(self) -> None:
        view, overview = self._session.photo.view, self._session.folder.overview
        if view is None or not self._session.folder.surveyed:
            return
        known, labels = {*overview.vocabulary, BACKGROUND_LABEL}, self.labels
        names = {old: old if old in known else view.renames.name(old) for old in labels}
        names = {old: new for old, new in names.items() if new not in overview.removed}
        if list(names.values()) != labels:
            self._number([])
            self._ranked = [names[old] for old in self._ranked if old in names]
            self._recent = [names[old] for old in self._recent if old in names]
            self.label = names.get(self.label or "")
            self.changed.emit()

    def _start_over(self) -> None:
        self.keys, self._keyed = {}, ()
        self._ranked, self.label, self._recent = [], None, []
