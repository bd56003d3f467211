"""The grid, with the reason why it is empty."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.library.grid import PhotoGrid
from patchword.gui.state.session import Session
from patchword.gui.widgets.layouts import vbox
from patchword.gui.widgets.text import Label
from patchword_core.figures import spot_check_figures

_MOST_LINES = 6


class LibraryPage(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.grid = PhotoGrid(session)
        self.passed_over, self.empty = Label(role="warning", wrap=True), Label(wrap=True)
        self.passed_over.setContentsMargins(12, 4, 12, 8)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        vbox(self.passed_over, (self.grid, 1), on=self, margins=0, spacing=0)
        # It lies over the grid, which keeps the keyboard while photos come and go.
        vbox(self.empty, on=self.grid, margins=(80, 0, 80, 80))
        self.setFocusProxy(self.grid)
        self.grid.addActions(
            actions.named(
                "view_photo",
                "open_stack",
                "similar",
                "new_word",
                "add_word",
                "nothing_here",
                "select_all",
                "reveal",
            )
        )
        for signal in (
            session.listing.listed,
            session.listing.filter_changed,
            session.folder.updated,
            session.folder.activity_changed,
            session.batch.changed,
        ):
            signal.connect(self._explain)

    def _explain(self) -> None:
        session, listing = self._session, self._session.listing
        beside_problems = listing.files and listing.shown.filter.show == "problems"
        self.passed_over.say(_passed_over_text(session) if beside_problems else "")
        self.empty.say("" if listing.files else _why_empty(session))


def _why_empty(session: Session) -> str:
    shown, summary = session.listing.shown, session.folder.overview.summary
    wanted, check = shown.filter, summary.spot_check
    if not summary.photos:
        none = "There are no photos in this folder or its subfolders."
        return f"{none}\n{_passed_over_text(session)}".strip()
    if reason := _why_none_here(session):
        return reason
    if wanted.word is not None:
        word = session.folder.short(wanted.word)
        return shown.shortage or f"No suggestions of “{word}” are left to review."
    if shown.unknown:
        terms = " or ".join(f"“{term}”" for term in shown.unknown)
        return (
            f"No photo here has the word {terms}, or that name or year. "
            "Any phrase can be searched for once the general model, or yours with the most "
            "accurate features, has looked at these photos."
        )
    if wanted.query:
        return f"No photo matches “{wanted.query}”."
    reasons = {
        "problems": _passed_over_text(session)
        or "Every photo that Patchword has looked at could be read.",
        "spot-check": f"{spot_check_figures(check)}\nAnother spot check narrows the ranges."
        if check
        else "This model has had no spot check here.",
        "probably-empty": "No undecided photo looks empty.",
        "empty": "No photo is marked as showing nothing.",
        "finished": "No photo is outlined all over yet.",
        "unfinished": "Every photo is finished.",
    }
    nothing = "There is nothing to review until photos have suggested words."
    return reasons.get(
        wanted.show, "Every photo has been reviewed." if summary.annotated else nothing
    )


def _passed_over_text(session: Session) -> str:
    """A line for each part of the open folder whose photos are not listed."""
    library = session.folder.library
    lines = library.contents.passed_over if library else []
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 1], f"And {len(lines) - _MOST_LINES + 1:,} more."]
    return "\n".join(lines)


def _why_none_here(session: Session) -> str:
    """Why a listing by similarity, subfolder or dates is empty. For any other, ""."""
    shown = session.listing.shown
    wanted = shown.filter
    if wanted.by_similarity and session.folder.overview.summary.undescribed:
        busy = session.batch.busy
        return "Looking at the photos…" if busy else "Patchword has yet to look at these photos."
    if shown.candidates and (shown.candidates.ranked or session.decisions.saving.busy):
        return "Finding the next page…"
    places = {
        "in this folder": wanted.subfolder,
        "at these dates": wanted.dates,
        "with these stars": wanted.stars,
    }
    if where := " and ".join(place for place, chosen in places.items() if chosen):
        return f"Nothing to show {where}."
    return "No other photo is left to offer." if wanted.by_similarity else ""
