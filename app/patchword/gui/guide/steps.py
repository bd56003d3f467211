"""The next step: that of the work in hand, or else the first on the way to the goal."""

from collections.abc import Set
from dataclasses import replace

from patchword.gui.guide.routes import ENOUGH_FINISHED, Advice, is_new, route
from patchword.gui.library.filter import Like
from patchword.gui.state.session import Session
from patchword.gui.widgets.text import percent
from patchword_core.figures import spot_check_figures

_REVIEW = "Reject the wrong words and add any that are missing, then accept the rest."


def next_step(session: Session, facts: Set[str]) -> Advice:
    """The step to suggest. `facts`, as the commands need them, tell where the user is."""
    return _for_current_page(session, facts) or _wait(session) or _towards_goal(session)


def _for_current_page(session: Session, facts: Set[str]) -> Advice | None:
    if "outlining" in facts:
        return _outlining(session, facts)
    if "viewer" in facts:
        return _in_viewer(session)
    if "by-word" in facts:
        return _by_word(session)
    return _in_library(session) if "grid" in facts else None


def _wait(session: Session) -> Advice | None:
    folder, summary = session.folder, session.folder.overview.summary
    if session.batch.busy:
        return Advice(f"{session.batch_title}… You can look around and review meanwhile.")
    unread = not session.tracker.ready and is_new(summary)
    if not folder.surveyed or unread or session.model.loading.busy:
        return Advice("Reading the folder…")
    return None


def _towards_goal(session: Session) -> Advice:
    steps = list(route(session))
    left = [step for step in steps if step.command not in session.tracker.skipped] or steps[-1:]
    text = _spot_check_result(session) + left[0].text
    return replace(left[0], text=text, skipped_as=left[0].command if len(left) > 1 else "")


def _spot_check_result(session: Session) -> str:
    """A sentence with the result of a spot check that has just ended, or ""."""
    check = session.folder.overview.summary.spot_check
    if session.listing.shown.filter.show != "spot-check" or not check:
        return ""
    if check.checked < check.photos or not (check.precision and check.recall):
        return ""
    right, found = percent(check.precision.value), percent(check.recall.value)
    return f"{right} of the suggestions were right, and {found} of the true words found. "


def _outlining(session: Session, facts: Set[str]) -> Advice | None:
    tracker, view = session.tracker, session.photo.view
    too_few = tracker.finished < min(ENOUGH_FINISHED, session.folder.overview.summary.photos)
    if "needs-download" in facts:
        return Advice("Clicks need the download on the right. Boxes (N) and polygons (O) do not.")
    # No button here: it would change its meaning with every outline.
    if "draft" in facts:
        how = "Enter gives it the marked word" if "word-marked" in facts else "Type its word (T)"
        return Advice(f"Correct the outline if need be. {how}.")
    if "proposed" in facts and (too_few or tracker.goal != "cover"):
        return Advice("Right-click the wrong ones and add any others. Ctrl+Enter accepts the rest.")
    if view and view.drawn and not view.finished:
        return Advice("Outline any other objects. Ctrl+Enter then finishes the photo.")
    has_enough = tracker.about_regions and not too_few
    if has_enough and _towards_goal(session).command != "start_outlining":
        return Advice("Learning from your outlines…") if "learning" in facts else None
    if view and view.finished:
        return Advice("This photo is finished.")
    start = "Click an object to outline it." if "clicking" in facts else "Outline one object."
    so_far = f" Photos finished: {tracker.finished} of {ENOUGH_FINISHED}."
    return Advice(start + so_far * (tracker.about_regions and too_few))


def _in_viewer(session: Session) -> Advice | None:
    listing, view = session.listing, session.photo.view
    wanted, check = listing.shown.filter, session.folder.overview.summary.spot_check
    if wanted.word is not None:
        return Advice(f"Other photos wait for a decision on “{wanted.word}”.", "view_word", "Back")
    if view is None or (wanted.show == "all" and session.tracker.about_regions):
        return None
    place = ""
    if wanted.show == "spot-check" and check:
        place = f"Spot check: {check.checked:,} of {check.photos:,} reviewed. "
    if view.kind and not (view.reviewed or view.problem):
        if view.words:
            return Advice(place + _REVIEW, "accept_all")
        return Advice(f"{place}Add a word (T) if this photo shows one.", "nothing_here")
    if wanted.show != "all" and listing.row < len(listing.files) - 1:
        return Advice(f"{place}This photo needs no more decisions.", "next")
    return None


def _by_word(session: Session) -> Advice | None:
    shown = session.listing.shown
    if shown.candidates is not None:
        if shown.candidates.dry or not shown.files:
            return None
        text = f"Click the photos that show “{shown.filter.word}”. The rest will be rejected."
        return Advice(text, "decide_page", "Decide this page")
    if shown.files and shown.offer:
        return Advice(f"{shown.offer.reason} Reject any that do not belong.", "accept_offer")
    if shown.files:
        text = f"Reject any photo that does not show “{shown.filter.word}” (Delete), then go on."
        return Advice(text, "accept_in_view")
    if shown.shortage and session.folder.overview.summary.undescribed:
        return Advice(f"Pick more photos of “{shown.filter.word}” from candidates.", "find_more")
    if any(count.suggested for count in session.folder.overview.counts):
        return Advice("Other words still have suggestions.", "next_word")
    return None


def _in_library(session: Session) -> Advice | None:
    shown, summary = session.listing.shown, session.folder.overview.summary
    wanted = shown.filter
    if wanted.by_similarity and summary.undescribed and not shown.files:
        return Advice("Photos are found by their looks.", "describe")
    if wanted.like:
        return Advice(f"Most like {_subject(wanted.like)}, closest first.", "show_all")
    if not shown.files:
        narrowed = wanted.query or wanted.subfolder or wanted.dates
        return Advice("The list is narrowed to nothing.", "show_all") if narrowed else None
    if wanted.show == "probably-empty":
        text = "These look empty, surest first. Add a word (T) to any that is not, then go on."
        return Advice(text, "empty_in_view")
    if wanted.show == "spot-check" and summary.spot_check:
        return Advice(spot_check_figures(summary.spot_check), "open_photo")
    if wanted.awaits_review and shown.scope.bursts:
        text = "Press the key of the marked burst's species, or Space if it is right as it is."
        return Advice(text, "accept_bursts_in_view") if summary.unreviewed else None
    if wanted.awaits_review and summary.annotated:
        return Advice("Review these one at a time.", "open_photo")
    return None


def _subject(like: Like) -> str:
    name = like.files[0].rpartition("/")[2]
    if like.region:
        return f"a region of {name}"
    return name if len(like.files) == 1 else f"the {len(like.files):,} photos"
