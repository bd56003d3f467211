"""The commands for moving around and reviewing, and the facts that enable them."""

from collections.abc import Callable
from functools import partial

from patchword.gui.commands.actions import Actions
from patchword.gui.commands.definitions import PAGES, RANKS, SPECIES_KEYS
from patchword.gui.library.filter import Filter
from patchword.gui.review.decisions import Verdict
from patchword.gui.state.session import Session
from patchword.gui.viewer.canvas import ZOOM_STEP
from patchword.gui.window.workspace import Workspace


class Navigation:
    def __init__(self, session: Session, workspace: Workspace, actions: Actions) -> None:
        self._session, self._workspace, self._actions = session, workspace, actions

    def handlers(self) -> dict[str, Callable[[], object]]:
        workspace, decisions = self._workspace, self._session.decisions
        inspector, viewer, listing = workspace.inspector, workspace.viewer, self._session.listing
        return {
            **workspace.editor.handlers(),
            **{f"view_{page}": partial(workspace.turn_to, page) for page in PAGES},
            **{f"rank_{rank}": partial(inspector.segment.name_by_rank, rank) for rank in RANKS},
            **{f"species_{key}": partial(self._give_species, key) for key in SPECIES_KEYS},
            "count_more": partial(inspector.count.step, 1),
            "count_fewer": partial(inspector.count.step, -1),
            "open_photo": workspace.show_photo,
            "back": self._back,
            "show_all": partial(workspace.narrow, Filter()),
            "select_all": workspace.library.grid.selectAll,
            "previous": partial(self._step, -1),
            "next": partial(self._step, 1),
            "zoom_in": partial(self._zoom, 1),
            "zoom_out": partial(self._zoom, -1),
            "fit": partial(self._zoom, 0),
            "overlay": self._toggle_overlay,
            "heat": inspector.toggle_heat,
            "segments": self._toggle_segments,
            "background": inspector.segment.mark_background,
            "undo": self._undo,
            "redo": decisions.redo,
            "accept": partial(self._decide, "accept"),
            "reject": partial(self._decide, "reject"),
            "clear": partial(self._decide, "clear"),
            "accept_all": self._accept_all,
            "nothing_here": self._nothing_here,
            "add_word": inspector.field.setFocus,
            "word_up": partial(inspector.step_word, -1),
            "word_down": partial(inspector.step_word, 1),
            "next_region": partial(viewer.step_segment, 1),
            "previous_region": partial(viewer.step_segment, -1),
            "rename": self._rename,
            "decide_page": self._decide_page,
            "reject_page": self._decide_page,
            "stacks": lambda: listing.set_stacked(self._actions["stacks"].isChecked()),
            "open_stack": listing.toggle_stack,
            "next_word": workspace.next_word,
        }

    def facts(self) -> set[str]:
        """What holds now, in the terms of the commands' `needs`."""
        session, overview = self._session, self._session.folder.overview
        page = self._workspace.page if session.path else None
        view, shown, current = session.photo.view, session.listing.shown, session.listing.current
        editing = self._workspace.editor.facts()
        is_looking = session.photo.segment is None and self._workspace.editor.tool is None
        is_by_burst = session.bursts.active and page != "tree" and is_looking
        facts = {
            **editing,
            "folder": session.path,
            "photos": overview.summary.photos,
            "words": overview.counts or overview.summary.annotated,
            "annotated": overview.counts and overview.summary.annotated,
            "online": session.folder.library and session.folder.library.contents.online,
            "model": session.model.path,
            "idle": not session.batch.busy,
            "undo": session.decisions.undo_label or editing["draft"],
            "redo": session.decisions.redo_label,
            "photo": current,
            "stack": current in shown.stacks or current in shown.opened,
            "some-word": overview.counts,
            "paged": page == "word" and shown.filter.paged,
            "picked": session.listing.selection.spans,
            "unpicked": not session.listing.selection.spans,
            "suggestions": page == "word" and not shown.filter.paged,
            "regions": view and view.segments,
            "region": session.photo.segment is not None,
            "survey": session.tracker.is_survey,
            "tools": session.path and (session.tracker.about_regions or editing["outlining"]),
            "bursts": is_by_burst,
            "whole": page == "photo" or (page == "grid" and is_by_burst),
            "deciding": page in ("photo", "word"),
            "grid": page == "grid",
            "viewer": page == "photo",
            "by-word": page == "word",
            "thumbnails": page in ("grid", "word"),
            "inspector": page in ("grid", "photo", "word"),
            "zoomable": page is not None,
        }
        return {fact for fact, holds in facts.items() if holds}

    def _back(self) -> None:
        photo, workspace = self._session.photo, self._workspace
        if workspace.editor.tool is not None:
            workspace.editor.escape()
            return
        is_selected = photo.segment is not None or photo.object is not None
        if workspace.page == "photo" and (is_selected or photo.heat_word):
            by_word = not is_selected and self._session.listing.filter.word is not None
            photo.focus_word(None)
            if not by_word:
                return
        if workspace.page == "grid":
            workspace.narrow(Filter())
        elif workspace.page == "word":
            workspace.turn_to("grid")
        else:
            workspace.show_thumbnails()
        workspace.focus_page()

    def _undo(self) -> None:
        if not self._workspace.editor.step_back():
            self._session.decisions.undo()

    def _step(self, step: int) -> None:
        self._session.listing.go_to(self._session.listing.row + step)

    def _zoom(self, step: int) -> None:
        workspace = self._workspace
        if workspace.page in ("grid", "word"):
            workspace.library.grid.zoom(step)
        elif (
            canvas := workspace.tree.canvas if workspace.page == "tree" else workspace.viewer.canvas
        ):
            if step:
                canvas.zoom_by(ZOOM_STEP**step)
            else:
                canvas.fit()

    def _toggle_overlay(self) -> None:
        self._workspace.viewer.set_overlay_shown(not self._actions["overlay"].isChecked())

    def _toggle_segments(self) -> None:
        self._session.photo.show_segments(self._actions["segments"].isChecked())

    def _decide(self, verdict: Verdict) -> None:
        if self._workspace.page == "word":
            self._decide_for_selected(verdict)
        elif (one := self._session.photo.object) is None:
            self._workspace.inspector.decide(verdict)
        elif verdict == "accept":
            self._workspace.editor.objects.accept(one)
        elif verdict == "reject" or not one.is_guess:
            self._workspace.editor.objects.remove([one])

    def _accept_all(self) -> None:
        if self._session.bursts.active:
            self._session.bursts.accept(self._workspace.inspector.tiles())
        else:
            self._workspace.inspector.accept_all()
        self._go_on()

    def _give_species(self, key: str) -> None:
        if word := self._session.bursts.keys.get(key):
            self._session.bursts.give(self._workspace.inspector.tiles(), word)
            self._go_on()

    def _go_on(self) -> None:
        listing = self._session.listing
        listing.go_past([] if self._workspace.page == "photo" else listing.selection.spans)

    def _nothing_here(self) -> None:
        """Mark the photos as empty, or take that back for one photo that is marked already."""
        view, tiles = self._session.photo.view, self._workspace.inspector.tiles()
        files = self._session.listing.shown.frames(tiles)
        empty = not (view and view.empty and files == self._session.listing.frames())
        self._session.decisions.mark_empty(files, empty)
        if empty and (self._workspace.page == "photo" or self._session.bursts.active):
            self._go_on()

    def _rename(self) -> None:
        if self._session.photo.segment is None:
            self._workspace.viewer.step_segment(1)
        self._workspace.inspector.segment.field.setFocus()

    def _decide_page(self) -> None:
        listing = self._session.listing
        photos, picked = listing.photos(), listing.selected()
        if (word := listing.shown.filter.word) is not None:
            listing.remove(page=True)
            self._session.decisions.decide_page(word, picked, sorted({*photos} - {*picked}))

    def _decide_for_selected(self, verdict: Verdict) -> None:
        listing = self._session.listing
        files, word = listing.selected(), listing.shown.filter.word
        if files and word is not None:
            listing.remove()
            self._session.decisions.decide(verdict, files, [word])
