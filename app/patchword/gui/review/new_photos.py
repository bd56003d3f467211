"""The page of new photos: accept the sure words, check the doubtful ones, and write them."""

from collections.abc import Callable, Set
from functools import partial

from PySide6.QtCore import QObject, Signal

from patchword.gui.guide.routes import Advice
from patchword.gui.jobs.job import Job
from patchword.gui.library.filter import Filter
from patchword.gui.review.sheet import SheetDialog
from patchword.gui.state.session import Session
from patchword.gui.window.workspace import Workspace
from patchword_core.library import FilesByWord, Inbox
from patchword_core.phrasing import counted

_NEW = Filter(show="new")


class NewPhotos(QObject):
    """The `inbox` is None until it has been read, which is only while its page is on show."""

    changed = Signal()

    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._session, self._workspace = session, workspace
        self.inbox: Inbox | None = None
        self._accepted: FilesByWord | None = None
        self._is_on_show = self._has_looked = self._has_checked = False
        self._reading, self._finishing = Job(self), Job(self)
        for job in (self._reading, self._finishing):
            job.failed.connect(partial(session.failed.emit, "New photos"))
        self._finishing.ended.connect(session.folder.refresh)
        session.folder.updated.connect(self._read)
        session.listing.filter_changed.connect(self._follow_filter)

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "show_new": partial(self._workspace.narrow, _NEW),
            "accept_sure": self._accept_sure,
            "check_doubtful": self._check_doubtful,
            "finish_new": self._finish,
        }

    def advice(self, facts: Set[str]) -> Advice | None:
        session = self._session
        if "grid" not in facts or session.batch.busy:
            return None
        if self._is_on_show:
            return self._next_step(self.inbox) if self.inbox else Advice("")
        if (new := session.folder.overview.summary.new) and session.listing.filter == Filter():
            return Advice(f"{counted(new, 'new photo')} since you last finished.", "show_new")
        return None

    def _next_step(self, inbox: Inbox) -> Advice:
        sure, doubtful = _total(inbox.sure), _total(inbox.doubtful)
        others = ("finish_new", *["accept_sure"] * bool(sure), *["check_doubtful"] * bool(doubtful))
        if inbox.unseen:
            text = f"Patchword has yet to look at {counted(inbox.unseen, 'photo')}."
            return Advice(text, "update", others=others)
        # Each step teaches, and so may bring a few more words. Only an undo leads back.
        if sure and self._accepted in (None, inbox.sure):
            text = (
                f"{sure:,} of {counted(sure + doubtful, 'word')} are sure: "
                "such words have proved right at least 9 times in 10."
            )
            return Advice(text, "accept_sure", f"Accept {sure:,} sure", others=others)
        if doubtful and not self._has_checked:
            text = f"{counted(doubtful, 'word')} could be wrong."
            return Advice(text, "check_doubtful", others=others)
        wordless = f"{counted(inbox.wordless, 'photo')} got no word. " * bool(inbox.wordless)
        if inbox.wordless == inbox.photos:
            return Advice(f"{wordless}Add any that fit (T).", others=others)
        return Advice(f"{wordless}Write the keywords, and you are done.", "keywords", others=others)

    def _follow_filter(self) -> None:
        wanted = self._session.listing.filter
        if (wanted.show == "new" and wanted.word is None) != self._is_on_show:
            self._is_on_show = not self._is_on_show
            self._reading.drop()
            self.inbox = self._accepted = None
            self._has_looked = self._has_checked = False
            self._read()

    def _read(self) -> None:
        folder = self._session.folder
        if self._session.batch.busy:
            self.inbox = None
        elif self._is_on_show and (library := folder.library):
            scope = folder.scope
            self._reading.run_next(lambda _: library.inbox(scope), self._take)

    def _take(self, inbox: Inbox) -> None:
        session, self.inbox = self._session, inbox
        if not session.folder.overview.summary.new:
            self._workspace.narrow(Filter())
        elif inbox.unseen and session.folder.overview.lexicon and not self._has_looked:
            # Looking only suggests, so it needs no asking. If it is stopped, it stays stopped.
            self._has_looked = True
            session.updater.look()
        self.changed.emit()

    def _accept_sure(self) -> None:
        if self.inbox and (sure := self.inbox.sure):
            self._accepted, label = sure, f"Accept {counted(_total(sure), 'sure word')}"
            self._session.decisions.record(label, lambda it: it.decide_words(sure, {}, "unseen"))

    def _check_doubtful(self) -> None:
        session, scope = self._session, self._session.folder.scope
        if library := session.folder.library:
            dialog = SheetDialog(
                session,
                "The doubtful words",
                lambda: library.inbox(scope).doubtful,
                self._workspace,
            )
            dialog.accepted.connect(self._note_checked)
            dialog.open()

    def _note_checked(self) -> None:
        self._has_checked = True

    def _finish(self) -> None:
        folder = self._session.folder
        if library := folder.library:
            scope = folder.scope
            self._finishing.save(lambda _: library.finish(scope))


def _total(words: FilesByWord) -> int:
    return sum(map(len, words.values()))
