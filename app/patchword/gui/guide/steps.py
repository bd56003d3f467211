"""What the row above the photos says, and which buttons it has."""

from collections.abc import Set
from dataclasses import replace

from patchword.gui.guide.goals import GOALS
from patchword.gui.guide.routes import ENOUGH_FINISHED, Advice, route
from patchword.gui.library.filter import Filter, Like
from patchword.gui.library.filter_menu import dates_title, stars_title
from patchword.gui.library.sidebar import LISTS
from patchword.gui.state.session import Session
from patchword.gui.widgets.text import percent
from patchword_core.figures import spot_check_figures
from patchword_core.library import Scope
from patchword_core.phrasing import counted


def next_step(session: Session, facts: Set[str]) -> Advice:
    """The step of the work in hand, or else the first on the way to the goal.

    `facts`, as the commands need them, tell where the user is.
    """
    return _for_current_page(session, facts) or _wait(session) or _towards_goal(session)


def page_buttons(session: Session, facts: Set[str]) -> list[str]:
    """The commands that have a button for as long as this page is on show, whatever the step."""
    view, shown = session.photo.view, session.listing.shown
    if "outlining" in facts:
        return ["finish"]
    if "viewer" in facts:
        is_review = view and (view.kind or view.words) and shown.filter.word is None
        buttons = {
            "start_outlining": session.tracker.about_regions,
            "nothing_here": is_review and session.tracker.is_survey and "bursts" not in facts,
            "accept_all": is_review,
        }
        return [name for name, is_wanted in buttons.items() if is_wanted]
    if "paged" in facts:
        return ["next_page", "reject_page", "decide_page"]
    if "by-word" in facts:
        return ["find_more"] * (not shown.offer) + ["next_word", "accept", "reject"]
    return []


def button_labels(session: Session) -> dict[str, str]:
    """The texts of the buttons that say how many photos they decide."""
    picked, photos = session.listing.selected_count(), session.listing.shown.photo_count
    if not picked:
        return {}
    return {
        "accept": f"Accept {picked:,}",
        "reject": f"Reject {picked:,}",
        "decide_page": f"Accept {picked:,}, reject {photos - picked:,}",
    }


def on_show(session: Session, facts: Set[str]) -> tuple[str, str]:
    """A title for what is on show, and a line to go under it."""
    listing, wanted = session.listing, session.listing.filter
    if "inspector" not in facts:
        return "Label tree", "Words that go together"
    title = "Similar photos" if wanted.like else LISTS[wanted.show].title
    if wanted.word is not None:
        title = session.folder.short(wanted.word)
    elif wanted.query:
        title = wanted.query if wanted.show == "all" else f"{title}: {wanted.query}"
    tiles, photos = len(listing.files), listing.shown.photo_count
    amount = counted(photos, "photo")
    if wanted != listing.shown.filter:
        amount = "Searching…"
    elif listing.scope.stacked and not listing.shown.scope.stacked:
        amount = "Finding stacks…"
    elif "viewer" in facts:
        amount = f"{listing.row + 1:,} of {tiles:,}"
    elif (selected := listing.selected_count()) > len(listing.frames()):
        amount = f"{selected:,} of {photos:,} selected"
    elif listing.shown.stacks:
        amount += f" in {counted(tiles, 'burst' if session.bursts.active else 'tile')}"
    dates, stars = wanted.dates and dates_title(wanted.dates), stars_title(wanted.stars)
    limits = (wanted.subfolder.rpartition("/")[2], dates, stars)
    return title, " · ".join(filter(None, (amount, *limits)))


def _for_current_page(session: Session, facts: Set[str]) -> Advice | None:
    if "outlining" in facts:
        return _outlining(session, facts)
    if "viewer" in facts:
        return _in_viewer(session)
    if "by-word" in facts:
        return _by_word(session)
    return _in_library(session) if "grid" in facts else None


def _wait(session: Session) -> Advice | None:
    tracker, summary = session.tracker, session.folder.overview.summary
    if session.batch.busy:
        return Advice(f"{session.batch_title}… You can look around and review meanwhile.")
    if tracker.chosen is None and summary.photos:
        jobs = tuple(f"job_{goal}" for goal in GOALS)
        return Advice("What is this folder for?", f"job_{tracker.latest}", others=jobs)
    if not tracker.ready or session.updater.plan is None or session.model.loading.busy:
        return Advice("Reading the folder…")
    return None


def _towards_goal(session: Session) -> Advice:
    plan = session.updater.plan
    steps = list(route(session, plan)) if plan else [Advice("")]
    for step in steps[:-1]:
        if (name := step.skipped_as or step.command) not in session.tracker.skipped:
            return replace(step, text=_spot_check_result(session) + step.text, skipped_as=name)
    return replace(steps[-1], text=_spot_check_result(session) + steps[-1].text, skipped_as="")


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
    if "draft" in facts:
        how = (
            "Enter gives it the marked word"
            if "word-marked" in facts
            else "Give its word on the right"
        )
        return Advice(f"Correct the outline if need be. {how}.")
    if "proposed" in facts and (too_few or tracker.goal != "cover"):
        return Advice("Right-click the wrong ones and add any others.", "finish")
    if view and view.drawn and not view.finished:
        return Advice("Outline any other objects. The rest will count as background.", "finish")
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
        text = f"Other photos wait for a decision on “{session.folder.short(wanted.word)}”."
        return Advice(text, "view_word", "Back")
    if view is None or (wanted.show == "all" and session.tracker.about_regions):
        return None
    place = ""
    if wanted.show == "spot-check" and check:
        place = f"Spot check: {check.checked:,} of {check.photos:,} reviewed. "
    if view.kind and not (view.reviewed or view.problem):
        if session.bursts.active and not place:
            return Advice("", "accept_all", species_keys=True)
        how = "Reject the wrong words, and add any that are missing (T)."
        return Advice(place + (how if view.words else "Add any word that fits (T)."), "accept_all")
    if wanted.show != "all" and listing.row < len(listing.files) - 1:
        return Advice(f"{place}This photo needs no more decisions.", "next")
    return None


def _by_word(session: Session) -> Advice | None:
    shown = session.listing.shown
    word = f"“{session.folder.short(shown.filter.word or '')}”"
    if shown.candidates is not None:
        if not shown.files:
            return None
        return Advice(f"Click the photos that show it. {shown.candidates.outlook}", "decide_page")
    if shown.files and shown.offer:
        more = f" {counted(shown.offer.more, 'more group')} to come." * bool(shown.offer.more)
        text = f"{shown.offer.reason} Reject any that do not belong.{more}"
        return Advice(text, "accept_in_view", "Accept them all")
    if shown.files and shown.filter.word in session.folder.gone_through:
        step = _after_word(session) or _wait(session) or _towards_goal(session)
        text = f"Your decisions have brought these since. {step.text}"
        return replace(step, text=text, others=(*step.others, "accept_in_view"))
    if shown.files:
        return Advice(f"Reject any photo that does not show {word}.", "accept_in_view")
    if shown.shortage and session.folder.overview.summary.undescribed:
        return Advice(f"Pick more photos of {word} from candidates.", "find_more")
    return _after_word(session)


def _after_word(session: Session) -> Advice | None:
    word = session.listing.shown.filter.word
    if any(one.word != word for one in session.folder.overview.waiting):
        return Advice("Other words still have suggestions.", "next_word")
    if session.folder.scope != Scope():
        return Advice("You have gone through these photos.", "show_all")
    return None


def _in_library(session: Session) -> Advice | None:
    shown, summary = session.listing.shown, session.folder.overview.summary
    wanted = shown.filter
    if wanted.like:
        return Advice(f"Most like {_subject(wanted.like)}, closest first.", "show_all")
    if not shown.files:
        is_narrowed = wanted != Filter(show=wanted.show)
        return Advice("The list is narrowed to nothing.", "show_all") if is_narrowed else None
    if wanted.show == "probably-empty":
        text = "These look empty, surest first. Add a word (T) to any that is not."
        return Advice(text, "empty_in_view")
    if wanted.show == "spot-check" and summary.spot_check:
        return Advice(spot_check_figures(summary.spot_check), "open_photo")
    if wanted.awaits_review and shown.scope.bursts:
        keys = Advice("", "accept_bursts_in_view", species_keys=True)
        return keys if summary.unreviewed else None
    if wanted.awaits_review and summary.annotated:
        return Advice("Review these one at a time.", "open_photo")
    return None


def _subject(like: Like) -> str:
    name = like.files[0].rpartition("/")[2]
    if like.region:
        return f"a region of {name}"
    return name if len(like.files) == 1 else f"the {len(like.files):,} photos"
