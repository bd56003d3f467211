"""The commands that find photos by their looks: similar ones, and more for a word."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from patchword.gui.jobs.job import Job
from patchword.gui.state.filter import Filter, Like
from patchword.gui.state.session import Session
from patchword.gui.window.workspace import Workspace
from patchword_core.progress import Progress

if TYPE_CHECKING:
    from patchword.gui.dialogs.look import LookDialog


class Finding(QObject):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._session, self._workspace = session, workspace
        self._loading = Job(self)
        session.folder.switched.connect(self._loading.drop)
        session.more_wanted.connect(self.find_more)

    def handlers(self) -> dict[str, Callable[[], object]]:
        listing = self._session.listing
        return {
            "similar": self._find_similar,
            "new_word": partial(self._loading.run, _load_dialogs, self._ask_for_word),
            "find_more": lambda: self.find_more(listing.filter.word or ""),
            "next_page": listing.next_page,
            "describe": partial(self._once_seen, "Look at the photos", (), lambda: None),
        }

    def find_more(self, word: str) -> None:
        wanted = self._here(word=word, more=True)
        self._once_seen("Find more", (), partial(self._workspace.narrow, wanted))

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
        """Within the chosen subfolder and dates."""
        now = self._session.listing.filter
        return replace(now, query="", show="all", word=word, more=more, like=like)

    def _ask_for_word(self, dialogs: ModuleType) -> None:
        session, files = self._session, self._workspace.inspector.files()
        dialog = dialogs.NewWordDialog(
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
        """Start looking at the photos that have no vector. A first look is asked about."""
        session = self._session

        def ask(dialogs: ModuleType) -> None:
            dialog = dialogs.LookDialog(session.stores, title, "", self._unseen(), self._workspace)
            self._open(dialog, first, then)

        if self._unseen():
            self._loading.run(_load_dialogs, ask)
        else:
            session.describe("deep", first)
            then()

    def _open(self, dialog: "LookDialog", first: Sequence[str], then: Callable[[], object]) -> None:
        dialog.requested.connect(lambda features: self._session.describe(features, first))
        dialog.requested.connect(lambda: then())
        dialog.open()

    def _unseen(self) -> int:
        summary = self._session.folder.overview.summary
        none = summary.undescribed + summary.problems == summary.photos
        return summary.undescribed if none and not self._session.batch.busy else 0


def _load_dialogs(_: Progress) -> ModuleType:
    """They bring the code for downloads, which is too slow to load on the window's thread."""
    from patchword.gui.dialogs import look

    return look
