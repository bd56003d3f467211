"""The commands that find photos by similarity, and the dialogs that they open."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from patchword.gui.library.filter import Filter, Like
from patchword.gui.state.session import Session
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.download import DownloadNotice
from patchword.gui.widgets.layouts import fill
from patchword.gui.window.workspace import Workspace
from patchword_core.errors import PatchwordError
from patchword_core.options import FeatureKind
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.matching import meant
from patchword_core.vocabulary.spelling import checked_word
from patchword_core.workflows.downloads import Download, needed_for_training


class Finding(QObject):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._session, self._workspace = session, workspace
        self._listed_word: str | None = None
        session.more_wanted.connect(self.find_more)
        session.listing.listed.connect(self._offer_candidates)

    def handlers(self) -> dict[str, Callable[[], object]]:
        listing = self._session.listing
        return {
            "similar": self._find_similar,
            "new_word": self._ask_for_word,
            "find_more": lambda: self.find_more(listing.filter.word or ""),
            "next_page": listing.next_page,
        }

    def find_more(self, word: str) -> None:
        wanted = self._here(word=word, more=True)
        self._once_seen("Find more", (), partial(self._workspace.narrow, wanted))

    def _offer_candidates(self) -> None:
        """On coming to a word that has too few examples to be suggested, list its candidates."""
        listing, summary = self._session.listing, self._session.folder.overview.summary
        earlier, self._listed_word = self._listed_word, listing.shown.filter.word
        has_come = listing.filter == listing.shown.filter and self._listed_word != earlier
        is_described = summary.undescribed + summary.problems < summary.photos
        if has_come and listing.shown.shortage and is_described:
            listing.narrow(replace(listing.filter, more=True))

    def _find_similar(self) -> None:
        photo, files = self._session.photo, self._workspace.inspector.files()
        if self._workspace.page == "photo" and photo.view and photo.segment is not None:
            like = Like((photo.view.file,), (photo.view, photo.segment))
        else:
            like = Like(tuple(files))
        show = partial(self._workspace.narrow, self._here(like=like))
        self._once_seen("Find similar", like.files, show)

    def _here(
        self, word: str | None = None, *, more: bool = False, like: Like | None = None
    ) -> Filter:
        """A new filter that keeps only the chosen subfolder and dates."""
        now = self._session.listing.filter
        return replace(now, query="", show="all", word=word, more=more, like=like)

    def _ask_for_word(self) -> None:
        session, files = self._session, self._workspace.inspector.files()
        dialog = NewWordDialog(
            session.stores,
            len(files),
            self._unseen(),
            session.folder.overview.vocabulary,
            self._workspace,
        )

        def start() -> None:
            session.decisions.decide("accept", files, [dialog.word])
            self._workspace.narrow(self._here(word=dialog.word, more=True))

        self._open(dialog, files, start)

    def _once_seen(self, title: str, first: Sequence[str], then: Callable[[], object]) -> None:
        """Start describing the photos that have no vector. The first time, ask the user."""
        if unseen := self._unseen():
            dialog = DescribeDialog(self._session.stores, title, "", unseen, self._workspace)
            self._open(dialog, first, then)
        else:
            self._session.describe("deep", first)
            then()

    def _open(
        self, dialog: "DescribeDialog", first: Sequence[str], then: Callable[[], object]
    ) -> None:
        dialog.requested.connect(lambda features: self._session.describe(features, first))
        dialog.requested.connect(lambda: then())
        dialog.open()

    def _unseen(self) -> int:
        summary = self._session.folder.overview.summary
        none = summary.undescribed + summary.problems == summary.photos
        return summary.undescribed if none and not self._session.batch.busy else 0


class DescribeDialog(Dialog):
    """Asks before describing a folder's `unseen` photos, which are 0 unless none is described."""

    requested = Signal(str)

    def __init__(
        self, stores: Stores, title: str, introduction: str, unseen: int, parent: QWidget
    ) -> None:
        if unseen:
            introduction += (
                f" Patchword first looks at the {counted(unseen, 'photo')} here, once, and shows "
                "results as it goes."
            )
        super().__init__(title, introduction.strip(), parent)
        self._unseen = unseen
        self.download = DownloadNotice(stores, self._needed)
        self.classic = QCheckBox("Do without the download, and go by colour and texture alone")
        fill(self.body, self.download, self.classic)
        self.main = self.add_main_button("Find", self._request)
        self.close_button.setText("Cancel")
        self.download.changed.connect(self.update_controls)
        self.classic.toggled.connect(self.download.refresh)
        self.download.refresh()
        self.resize(480, 0)

    def update_controls(self) -> None:
        self.classic.setVisible(self.download.download is not None or self.classic.isChecked())
        self.main.setText(self.download.button_text("Find"))

    @property
    def _features(self) -> FeatureKind:
        return "classic" if self.classic.isChecked() else "deep"

    def _needed(self, stores: Stores) -> Download | None:
        return needed_for_training(stores, self._features) if self._unseen else None

    def _request(self) -> None:
        self.accept()
        self.requested.emit(self._features)


class NewWordDialog(DescribeDialog):
    """Asks for a new word. "cow" stands for "animal|cow" if `vocabulary` has that."""

    def __init__(
        self, stores: Stores, examples: int, unseen: int, vocabulary: Sequence[str], parent: QWidget
    ) -> None:
        subject = "this photo shows" if examples == 1 else f"these {examples:,} photos show"
        introduction = (
            f"Name what {subject}. Then pick the right ones from a page of candidates, and the "
            "next page is better."
        )
        super().__init__(stores, "New word", introduction, unseen, parent)
        self.word, self._vocabulary = "", vocabulary
        self.field = QLineEdit(placeholderText="The word")
        self.field.setAccessibleName("The word")
        self.body.insertWidget(0, self.field)
        self.field.setFocus()

    def _request(self) -> None:
        try:
            typed = checked_word(self.field.text())
            self.word = meant(typed, self._vocabulary) or typed
        except PatchwordError as error:
            self.notice.complain(str(error))
        else:
            super()._request()
