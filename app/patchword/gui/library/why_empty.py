"""Why a listing has no photos."""

from patchword.gui.state.session import Session
from patchword_core.figures import spot_check_figures

_MOST_LINES = 6


def why_empty(session: Session) -> str:
    shown, summary = session.listing.shown, session.folder.overview.summary
    wanted, check = shown.filter, summary.spot_check
    if not summary.photos:
        none = "There are no photos in this folder or its subfolders."
        return f"{none}\n{passed_over_text(session)}".strip()
    if reason := _why_none_here(session):
        return reason
    if wanted.word is not None:
        return f"No suggestions of “{wanted.word}” are left to review."
    if shown.unknown:
        terms = " or ".join(f"“{term}”" for term in shown.unknown)
        return (
            f"No photo here has the word {terms}, or that name or year. "
            "After “Suggest words”, you can search this folder by any phrase."
        )
    if wanted.query:
        return f"No photo matches “{wanted.query}”."
    reasons = {
        "problems": passed_over_text(session)
        or "Every photo that Patchword has looked at could be read.",
        "spot-check": f"{spot_check_figures(check)}\nAnother spot check narrows the ranges."
        if check
        else "This model has had no spot check here.",
        "probably-empty": "No undecided photo looks empty.",
        "empty": "No photo is marked as showing nothing.",
    }
    nothing = "There is nothing to review until photos have suggested words."
    return reasons.get(
        wanted.show, "Every photo has been reviewed." if summary.annotated else nothing
    )


def passed_over_text(session: Session) -> str:
    """A line for each part of the open folder whose photos are not listed."""
    library = session.folder.library
    lines = library.contents.passed_over if library else []
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 1], f"And {len(lines) - _MOST_LINES + 1:,} more."]
    return "\n".join(lines)


def _why_none_here(session: Session) -> str:
    """For a listing by looks, or one within a subfolder or some dates."""
    shown = session.listing.shown
    wanted = shown.filter
    if wanted.by_looks and session.folder.overview.summary.undescribed:
        busy = session.batch.busy
        return "Looking at the photos…" if busy else "Patchword has yet to look at these photos."
    if shown.candidates and (shown.candidates.ranked or session.decisions.saving.busy):
        return "Finding the next page…"
    places = {"in this folder": wanted.subfolder, "at these dates": wanted.dates}
    if where := " and ".join(place for place, chosen in places.items() if chosen):
        return f"Nothing to show {where}."
    return "No other photo is left to offer." if wanted.by_looks else ""
