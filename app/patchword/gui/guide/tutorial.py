"""The demo's tutorial: deciding a burst, marking background, a new word and the brush."""

from collections.abc import Callable, Set
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from patchword.gui.guide.goals import TOUR
from patchword.gui.guide.routes import Advice
from patchword.gui.jobs.job import Job
from patchword.gui.library.filter import Filter
from patchword.gui.state.session import Session
from patchword.gui.window.workspace import Workspace
from patchword_core.library import Library, quote
from patchword_core.places import DEMO_FOLDER
from patchword_core.store.stores import Stores

if TYPE_CHECKING:
    from patchword_core.workflows.demo.corrections import Corrections

_BRUSH_SIZE = 7


def _read(stores: Stores, library: Library) -> "Corrections | None":
    if library.folder != (stores.places.demo / DEMO_FOLDER).resolve():
        return None
    from patchword_core.workflows.demo.corrections import read_corrections

    return read_corrections(library)


class Tutorial(QObject):
    """The tutorial's state. It follows what is saved, so the user may leave and come back."""

    changed = Signal()

    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._session, self._workspace = session, workspace
        self._made: Corrections | None = None
        self._move: Callable[[], object] = lambda: None
        # The photo to open once the list has it, and what to do when it is read.
        self._going: tuple[str, Callable[[], object] | None] | None = None
        self._reading = Job(self)
        session.folder.switched.connect(self._start_over)
        session.folder.updated.connect(self._update)
        session.listing.listed.connect(self._arrive)
        session.photo.changed.connect(self._arrive)

    def advice(self, facts: Set[str]) -> Advice | None:
        """The tutorial's next step, or None where the usual advice serves."""
        session, made = self._session, self._made
        if made is None or session.batch.busy or TOUR in session.tracker.skipped:
            return None
        return replace(self._next(made, facts), skipped_as=TOUR)

    def take_step(self) -> None:
        self._move()

    def _lead(self, text: str, label: str, move: Callable[[], object]) -> Advice:
        """A step that decides nothing. Decisions are left to the window's own buttons."""
        self._move = move
        return Advice(text, "tutorial", label)

    def _next(self, made: "Corrections", facts: Set[str]) -> Advice:
        if not made.burst_decided:
            return self._burst(made, facts)
        if not made.has_background:
            return self._background(made, facts)
        if made.word is None or not made.has_found_more:
            return self._new_word(made, facts)
        if not made.has_brushed:
            return self._brush(made.tent, made.word, facts)
        return self._last_steps(made, made.word)

    def _burst(self, made: "Corrections", facts: Set[str]) -> Advice:
        frames = self._session.listing.frames()
        if "viewer" in facts and made.burst in frames and len(frames) > 1:
            text = f"1 of 4: these {len(frames)} frames are a stack, so one decision serves all."
            return Advice(text, "accept_all")
        return self._lead(
            "The model has found these words and their regions. Four corrections teach it more.",
            "Show a burst",
            partial(self._show, made.burst, stacked=True),
        )

    def _background(self, made: "Corrections", facts: Set[str]) -> Advice:
        if self._is_viewing(made.boulder, facts) and "region" in facts:
            return Advice("2 of 4: no word is for a boulder, so it is background.", "background")
        return self._lead(
            "The whole burst is decided. Next, something that none of the words is for.",
            "Show a boulder",
            partial(self._show, made.boulder, self._select_boulder),
        )

    def _new_word(self, made: "Corrections", facts: Set[str]) -> Advice:
        if made.word is not None and "paged" in facts:
            text = f"3 of 4: these are the likeliest for “{made.word}”. Click each that shows it."
            return Advice(text, "decide_page")
        if made.word is not None:
            more = partial(self._session.more_wanted.emit, made.word)
            return self._lead(f"3 of 4: other photos show “{made.word}” too.", "Find them", more)
        if self._is_viewing(made.tent, facts):
            text = "3 of 4: no caption had a tent. Name this one, and Patchword looks for others."
            return Advice(text, "new_word")
        return self._lead(
            "The boulder is background now. Next, a word that the model has never met.",
            "Show a tent",
            partial(self._show, made.tent),
        )

    def _brush(self, file: str, word: str, facts: Set[str]) -> Advice:
        if "outlining" in facts:
            return Advice(f"4 of 4: paint over the “{word}”. A rough stroke is enough.")
        return self._lead(
            f"One example found more of “{word}”. Last, show the model where in a photo it is.",
            "Take the brush",
            partial(self._show, file, partial(self._take_brush, word)),
        )

    def _last_steps(self, made: "Corrections", word: str) -> Advice:
        lexicon = self._session.folder.overview.lexicon
        if not (lexicon and lexicon.regions.outlined):
            text = "The model can now apply your stroke and your background to every photo."
            return self._lead(text, "Apply them", self._session.updater.learn_outlines)
        if self._session.listing.shown.filter.query != quote(word):
            return self._lead(
                f"It has learned. See how it outlines “{word}” in photos that you did not paint.",
                "Show them",
                partial(self._show, made.another_tent, query=quote(word)),
            )
        text = "That is the whole loop: correct a few photos, and Update words improves the rest."
        return Advice(text, "close", "Use your own photos")

    def _is_viewing(self, file: str, facts: Set[str]) -> bool:
        return "viewer" in facts and self._session.listing.current == file

    def _show(
        self,
        file: str,
        then: Callable[[], object] | None = None,
        *,
        stacked: bool = False,
        query: str = "",
    ) -> None:
        self._workspace.narrow(Filter(query))
        self._going = file, then
        self._session.listing.set_stacked(stacked)

    def _arrive(self) -> None:
        listing, photo = self._session.listing, self._session.photo
        if self._going is None or (listing.shown.filter, listing.shown.scope) != (
            listing.filter,
            listing.scope,
        ):
            return
        (file, then), self._going = self._going, None
        listing.reveal(file)
        self._workspace.turn_to("photo")
        if then and photo.stale:
            self._going = file, then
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
