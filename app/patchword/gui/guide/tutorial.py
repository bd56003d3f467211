"""The demo's tutorial: deciding a burst, marking background, a new word and the brush."""

from collections.abc import Callable, Set
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from patchword.gui.commands.actions import Actions
from patchword.gui.guide.routes import Advice
from patchword.gui.jobs.job import Job
from patchword.gui.library.filter import Filter
from patchword.gui.state.session import Session
from patchword.gui.window.workspace import PageName, Workspace
from patchword_core.library import Library, quote
from patchword_core.places import DEMO_FOLDER
from patchword_core.store.stores import Stores

if TYPE_CHECKING:
    from patchword_core.workflows.demo.corrections import Corrections

_BRUSH_SIZE = 7
# As window.ini has it.
_SKIPPED_AS = "tour"


class _Step(NamedTuple):
    text: str
    label: str = ""
    act: Callable[[], object] | None = None


def _read(stores: Stores, library: Library) -> "Corrections | None":
    if library.folder != (stores.places.demo / DEMO_FOLDER).resolve():
        return None
    from patchword_core.workflows.demo.corrections import read_corrections

    return read_corrections(library)


class Tutorial(QObject):
    """The tutorial's state. It follows what is saved, so the user may leave and come back."""

    changed = Signal()

    def __init__(self, session: Session, workspace: Workspace, actions: Actions) -> None:
        super().__init__(workspace)
        self._session, self._workspace, self._actions = session, workspace, actions
        self._made: Corrections | None = None
        self._step: _Step | None = None
        # The photo to open once the list has it, its page, and what to do when it is read.
        self._going: tuple[str, PageName, Callable[[], object] | None] | None = None
        self._reading = Job(self)
        session.folder.switched.connect(self._start_over)
        session.listing.selection.selectionChanged.connect(self._follow_picks)
        session.folder.updated.connect(self._update)
        session.listing.listed.connect(self._arrive)
        session.photo.changed.connect(self._arrive)

    def advice(self, facts: Set[str]) -> Advice | None:
        """The tutorial's next step, or None where the usual advice serves."""
        session, made = self._session, self._made
        is_on = made and not session.batch.busy and _SKIPPED_AS not in session.tracker.skipped
        step = self._step = self._next(made, facts) if made and is_on else None
        return step and Advice(
            step.text, "tutorial" if step.act else "", step.label, skipped_as=_SKIPPED_AS
        )

    def take_step(self) -> None:
        if self._step and self._step.act:
            self._step.act()

    def _next(self, made: "Corrections", facts: Set[str]) -> _Step | None:
        if not made.burst_decided:
            return self._burst(made, facts)
        if not made.has_background:
            return self._background(made, facts)
        if made.word is None or not made.has_found_more:
            return self._new_word(made, facts)
        if not made.has_brushed:
            return self._brush(made.tent, made.word, facts)
        return self._last_steps(made.word)

    def _burst(self, made: "Corrections", facts: Set[str]) -> _Step:
        frames, word = self._session.listing.frames(), made.burst_word
        if "grid" in facts and made.burst in frames and len(frames) > 1:
            return _Step(
                f"1 of 4: these {len(frames)} frames are a stack, so one decision serves them all.",
                f"Accept “{word}”",
                partial(self._session.decisions.decide, "accept", frames, [word]),
            )
        return _Step(
            "The model has found these words and their regions. Four kinds of correction teach it "
            "more. The first is for a burst.",
            "Show the burst",
            partial(self._show, made.burst, "grid", stacked=True),
        )

    def _background(self, made: "Corrections", facts: Set[str]) -> _Step:
        if self._is_viewing(made.boulder, facts) and "region" in facts:
            return _Step(
                "2 of 4: none of the words is for a boulder. Say that it is background (0).",
                "It is background",
                self._actions["background"].trigger,
            )
        return _Step(
            "The whole burst is decided. Next, something that none of the words is for.",
            "Show a boulder",
            partial(self._show, made.boulder, "photo", self._select_boulder),
        )

    def _new_word(self, made: "Corrections", facts: Set[str]) -> _Step | None:
        if made.word is not None and "paged" in facts:
            return _Step(
                f"3 of 4: these are the likeliest photos for “{made.word}”. Click each one that "
                "shows it. The rest will be rejected.",
                "Decide this page",
                self._actions["decide_page"].trigger if self._session.listing.selected() else None,
            )
        if made.word is not None:
            more = partial(self._session.more_wanted.emit, made.word)
            return _Step(f"3 of 4: other photos show “{made.word}” too.", "Find more", more)
        if self._is_viewing(made.tent, facts):
            return _Step(
                "3 of 4: no caption had a tent. Name this one, and Patchword looks for the others.",
                "New word…",
                self._actions["new_word"].trigger,
            )
        return _Step(
            "The boulder is background now. Next, a word that the model has never met.",
            "Show a tent",
            partial(self._show, made.tent, "photo"),
        )

    def _brush(self, file: str, word: str, facts: Set[str]) -> _Step:
        if "outlining" in facts:
            return _Step(f"4 of 4: paint over the “{word}”. A rough stroke is enough.")
        return _Step(
            f"One example found more of “{word}”. Last, show the model where in a photo it is.",
            "Take the brush",
            partial(self._show, file, "photo", partial(self._take_brush, word)),
        )

    def _last_steps(self, word: str) -> _Step:
        session, lexicon = self._session, self._session.folder.overview.lexicon
        if not (lexicon and lexicon.regions.outlined):
            return _Step(
                "The model can now apply your stroke and your background to every photo.",
                "Learn from the outlines",
                self._actions["learn_regions"].trigger,
            )
        if session.listing.shown.filter.query != quote(word):
            return _Step(
                f"It has learned. See how it outlines “{word}” in photos that you did not paint.",
                "Show them",
                partial(self._show_others, word),
            )
        return _Step(
            "That is the whole loop: train, annotate, correct, and the rest improves. ← and → "
            "show the others.",
            "Use your own photos",
            self._actions["close"].trigger,
        )

    def _is_viewing(self, file: str, facts: Set[str]) -> bool:
        return "viewer" in facts and self._session.listing.current == file

    def _show(
        self,
        file: str,
        page: PageName,
        then: Callable[[], object] | None = None,
        *,
        stacked: bool = False,
        query: str = "",
    ) -> None:
        self._workspace.narrow(Filter(query))
        self._going = file, page, then
        self._session.listing.set_stacked(stacked)

    def _show_others(self, word: str) -> None:
        if self._made is not None:
            self._show(self._made.another_tent, "photo", query=quote(word))

    def _arrive(self) -> None:
        listing, photo = self._session.listing, self._session.photo
        if self._going is None or (listing.shown.filter, listing.shown.scope) != (
            listing.filter,
            listing.scope,
        ):
            return
        (file, page, then), self._going = self._going, None
        listing.reveal(file)
        self._workspace.turn_to(page)
        if then and photo.stale:
            self._going = file, page, then
        elif then:
            then()

    def _select_boulder(self) -> None:
        photo = self._session.photo
        if self._made and photo.view and photo.view.segments:
            photo.select_segment(self._made.boulder_in(photo.view))

    def _take_brush(self, word: str) -> None:
        editor = self._workspace.editor
        editor.take(editor.tools["brush"])
        editor.words.mark(word)
        editor.set_size(_BRUSH_SIZE)

    def _follow_picks(self) -> None:
        if self._made is not None:
            self.changed.emit()

    def _start_over(self) -> None:
        self._reading.drop()
        self._made = self._going = None

    def _update(self) -> None:
        stores, library = self._session.stores, self._session.folder.library
        if library and library.folder.name == DEMO_FOLDER and self._session.folder.surveyed:
            self._reading.run_next(lambda _: _read(stores, library), self._take)

    def _take(self, made: "Corrections | None") -> None:
        self._made = made
        self.changed.emit()
