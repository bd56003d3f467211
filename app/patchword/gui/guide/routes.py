"""The steps that are left on the way to each goal, in order."""

from collections.abc import Iterator
from dataclasses import dataclass

from patchword.gui.state.session import Session
from patchword_core.figures import SPOT_CHECK_SIZE, spot_check_figures, unlike_warning
from patchword_core.phrasing import counted
from patchword_core.records import SpotCheck
from patchword_core.workflows.update.plan import UpdatePlan


@dataclass(frozen=True)
class Advice:
    """A step to suggest: a sentence or two, and the command that acts on them, if any.

    The command's button is lit, and reads `label` or else the command's own text. `others` get
    plain buttons. A step that has another behind it can be skipped, and `skipped_as` is the name by
    which that is remembered. With `species_keys`, those stand in place of the text.
    """

    text: str
    command: str = ""
    label: str = ""
    skipped_as: str = ""
    others: tuple[str, ...] = ()
    species_keys: bool = False


# So many finished photos teach the regions, and can measure a word that two of them show.
ENOUGH_FINISHED = 5
# With a spot check's precision and recall both this high, counts can do without a review.
_TRUSTED = 0.9


def route(session: Session, plan: UpdatePlan) -> Iterator[Advice]:
    tracker, overview, library = session.tracker, session.folder.overview, session.folder.library
    if overview.summary.photos == overview.summary.problems:
        if library and library.contents.online:
            yield Advice("These photos are kept online, and not on this computer.", "download")
        yield Advice("This folder has no photo that can be read.", "open")
        return
    if slips := tracker.duplicates:
        example = f"such as “{slips[0].word}” for “{slips[0].better}”"
        text = f"{counted(len(slips), 'word')} may be misspelt or doubled, {example}."
        yield Advice(text, "tidy", "Tidy up…")
    if _updates_first(session, plan):
        yield _update(session, plan)
    if tracker.about_regions:
        yield from _to_regions(session, plan)
    elif overview.counts or overview.summary.annotated:
        yield from _to_words(session)
    else:
        yield Advice("Name what one photo shows, and find the others like it.", "new_word")
        return
    yield from _afterwards(session, plan) if tracker.delivered else [_delivery(session)]


def _updates_first(session: Session, plan: UpdatePlan) -> bool:
    """Whether photos still lack words. Learning from a review waits until the review is over."""
    tracker = session.tracker
    # With no words yet, outlines come first: the last folder's model may be of other things.
    if plan.kind == "suggest" or not session.folder.overview.counts:
        return plan.is_due and not tracker.about_regions
    if plan.kind == "wizard" and tracker.about_regions:
        # Words that come from outlines are learned unasked.
        return not 0 < tracker.finished < ENOUGH_FINISHED
    if plan.kind == "wizard":
        return not (plan.general or plan.detected)
    return plan.kind == "look" or (plan.unseen > 0 and not tracker.about_regions)


def _update(session: Session, plan: UpdatePlan) -> Advice:
    text = f"Update words {plan.sentence[0].lower()}{plan.sentence[1:]}"
    if model := session.updater.borrowed_model:
        text = f"No words yet. Update words asks whether to use “{model.stem}” or general words."
    return Advice(text, "update", skipped_as=f"update-{plan.kind}")


def _to_words(session: Session) -> Iterator[Advice]:
    overview, counting = session.folder.overview, session.tracker.goal == "counts"
    summary, check = overview.summary, overview.summary.spot_check
    if check and check.checked < check.photos:
        yield Advice(spot_check_figures(check), "spot_check", "Go on checking")
    elif not check and (unlike := unlike_warning(summary.unfamiliar, summary.annotated)):
        yield Advice(unlike, "spot_check")
    elif not check and counting and summary.annotated and summary.unreviewed > SPOT_CHECK_SIZE:
        text = f"Review {SPOT_CHECK_SIZE} random photos, to see how far the counts can be trusted."
        yield Advice(text, "spot_check")
    if not (counting and _is_trusted(check)):
        yield from _reviews(session)


def _is_trusted(check: SpotCheck | None) -> bool:
    if check is None or check.checked < check.photos:
        return False
    return all(figure and figure.value >= _TRUSTED for figure in (check.precision, check.recall))


def _reviews(session: Session) -> Iterator[Advice]:
    overview, summary = session.folder.overview, session.folder.overview.summary
    if not (summary.annotated and summary.unreviewed):
        return
    if session.tracker.goal == "counts":
        text = f"{counted(summary.unreviewed, 'photo')} left to review. One key serves a burst."
        yield Advice(text, "review_bursts")
        return
    if summary.probably_empty:
        text = f"The model finds nothing in {counted(summary.probably_empty, 'photo')}."
        yield Advice(text, "review_empty")
    waiting = [count.suggested for count in overview.waiting]
    if waiting:
        amount = f"{counted(sum(waiting), 'suggestion')} of {counted(len(waiting), 'word')}"
        yield Advice(f"The model has {amount}.", "view_word", "Review them")


def _to_regions(session: Session, plan: UpdatePlan) -> Iterator[Advice]:
    tracker, overview, lexicon = session.tracker, session.folder.overview, session.model.lexicon
    finished, is_cover = tracker.finished, tracker.goal == "cover"
    if finished < min(ENOUGH_FINISHED, overview.summary.photos):
        why = "teach the regions and measure the cover" if is_cover else "have the rest proposed"
        so_far = f" {finished} so far." * bool(finished)
        yield Advice(f"Outline {ENOUGH_FINISHED} photos, to {why}.{so_far}", "start_outlining")
    if is_cover and lexicon is not None:
        regions = lexicon.regions
        if plan.kind in ("outlines", "learn"):
            yield _update(session, plan)
        elif not (regions.answers or regions.outlined):
            text = "The regions may be far off. Two minutes of questions teach them."
            yield Advice(text, "check_regions")


def _delivery(session: Session) -> Advice:
    goal, finished = session.tracker.goal, session.tracker.finished
    if goal == "cover":
        return Advice("See how much of each photo and folder each word covers.", "cover")
    if goal == "data-set":
        exact = f"Export the {counted(finished, 'finished photo')}, or outline more first."
        rough = "Export the model's regions. Without outlines, they are rough."
        return Advice(exact if finished else rough, "export")
    left = session.folder.overview.summary.unreviewed
    state = f"{counted(left, 'photo')} still unreviewed." if left else "Every photo is reviewed."
    if goal == "counts" and session.folder.overview.summary.dated:
        return Advice(f"{state} See each site's independent events.", "events")
    if goal == "counts":
        return Advice(f"{state} See each folder's counts.", "counts")
    return Advice(f"{state} Write the accepted words for your photo manager.", "keywords")


def _afterwards(session: Session, plan: UpdatePlan) -> Iterator[Advice]:
    lexicon = session.folder.overview.lexicon
    if session.tracker.goal == "data-set":
        text = "Exported. More outlines make a larger data set."
        yield Advice(text, "start_outlining", "Outline more")
    elif session.tracker.goal == "cover" and lexicon and lexicon.regions.is_poor:
        text = "The regions match your outlines poorly."
        yield Advice(f"{text} For small things, choose more detail under More options.", "train")
        yield Advice(f"{text} More outlines may help.", "start_outlining", "Outline more")
    elif plan.is_due:
        yield _update(session, plan)
    yield Advice("This folder is done.", "open", "Open another…")
