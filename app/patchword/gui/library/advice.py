"""What to do next, in a sentence and a few buttons."""

from dataclasses import dataclass

from patchword.gui.state.filter import Like
from patchword.gui.state.session import Session
from patchword_core.figures import spot_check_result, unlike_warning
from patchword_core.phrasing import counted
from patchword_core.predictions import Lexicon

_DECISIONS_WORTH_TRAINING = 20
_MOST_LINES = 6


@dataclass(frozen=True)
class Advice:
    """A sentence, and the names of the commands to offer with it, the likeliest first."""

    text: str
    commands: tuple[str, ...] = ()


def next_step(session: Session) -> Advice | None:
    """For the banner above the photos."""
    folder, model = session.folder, session.model
    if session.listing.shown.filter.show == "problems" and (text := _passed_over_text(session)):
        return Advice(text)
    if like := session.listing.shown.filter.like:
        return Advice(f"Most like {_subject(like)}, closest first.", ("show_all",))
    if not folder.surveyed or session.batch.busy or model.loading.busy:
        return None
    summary, lexicon = folder.overview.summary, folder.overview.lexicon
    if session.listing.shown.filter.show == "spot-check" and summary.spot_check:
        return Advice(spot_check_result(summary.spot_check))
    if session.listing.shown.filter.show == "probably-empty":
        return Advice(
            "These look empty to the model, surest first. Some may still show something.",
            ("select_all", "nothing_here"),
        )
    if lexicon is not None and lexicon.kind == "suggested":
        return Advice(
            "Fix what is wrong in these suggestions. Then train a model of your own, "
            "which also names the regions of each photo.",
            ("train_from_suggestions",),
        )
    if model.lexicon is None or model.path is None:
        return None if summary.annotated or folder.reading.busy else _first_step(session)
    if lexicon is not None and lexicon.id != model.lexicon.id:
        return Advice(
            f"These words come from another model than “{model.path.stem}”. "
            "Annotating again keeps all your decisions.",
            ("annotate",),
        )
    if (waiting := summary.photos - summary.annotated - summary.problems) > 0:
        photos = counted(waiting, "photo")
        return Advice(f"“{model.path.stem}” has yet to look at {photos} here.", ("annotate",))
    return _improvement(session, model.lexicon)


def _improvement(session: Session, lexicon: Lexicon) -> Advice | None:
    """For a folder that the chosen model has annotated."""
    summary, model = session.folder.overview.summary, session.model
    if not summary.spot_check and (unlike := unlike_warning(summary.unfamiliar, summary.annotated)):
        return Advice(f"{unlike} A spot check measures it.", ("spot_check",))
    if summary.undescribed:
        photos = counted(summary.undescribed, "photo")
        return Advice(f"Your decisions will reach {photos} after another look.", ("describe",))
    if model.trainable and session.decisions.untrained >= _DECISIONS_WORTH_TRAINING:
        return Advice(
            "Suggestions here follow your decisions already. The model can learn from them too, "
            "for regions and for other folders.",
            ("train_again",),
        )
    regions = lexicon.regions
    if summary.annotated and not (regions.answers or regions.outlined):
        return Advice(
            "The regions are unchecked, and may be far off. Two minutes of questions teach them.",
            ("check_regions",),
        )
    return None


def _subject(like: Like) -> str:
    name = like.files[0].rpartition("/")[2]
    if like.region:
        return f"a region of {name}"
    return name if len(like.files) == 1 else f"the {len(like.files):,} photos"


def _first_step(session: Session) -> Advice:
    if session.folder.overview.counts:
        return Advice(
            "Some of these photos have words already. Train a model on them to annotate the rest.",
            ("train", "suggest"),
        )
    return Advice(
        "These photos have no words yet. Start with suggestions, a trained model, or one photo.",
        ("suggest", "choose_model", "new_word"),
    )


def why_empty(session: Session) -> Advice:
    """For a listing with no photos."""
    shown, summary = session.listing.shown, session.folder.overview.summary
    wanted, everything = shown.filter, ("show_all",)
    if not summary.photos:
        text = (
            f"There are no photos in this folder or its subfolders.\n{_passed_over_text(session)}"
        )
        return Advice(text.strip(), ("open",))
    if advice := _why_none_here(session):
        return advice
    if wanted.word is not None:
        done = f"No suggestions of “{wanted.word}” are left to review."
        if any(count.suggested for count in session.folder.overview.counts):
            return Advice(done, ("next_word",))
        return Advice(done, (*_ways_to_learn(session), *everything))
    if shown.unknown:
        terms = " or ".join(f"“{term}”" for term in shown.unknown)
        return Advice(
            f"No photo here has the word {terms}, or that name or year. "
            "After “Suggest words”, you can search this folder by any phrase.",
            (*everything, "suggest"),
        )
    if wanted.query:
        return Advice(f"No photo matches “{wanted.query}”.", everything)
    if wanted.show == "problems":
        fine = "Every photo that Patchword has looked at could be read."
        return Advice(_passed_over_text(session) or fine, everything)
    if wanted.show == "spot-check":
        check = summary.spot_check
        text = spot_check_result(check) if check else "This model has had no spot check here."
        return Advice(f"{text}\nMore photos narrow the ranges.", ("spot_check", *everything))
    if wanted.show == "probably-empty":
        return Advice("No undecided photo looks empty.", everything)
    if wanted.show == "empty":
        return Advice("No photo is marked as showing nothing.", everything)
    if not summary.annotated:
        start = "annotate" if session.model.path else "suggest"
        return Advice("There is nothing to review until photos have suggested words.", (start,))
    return Advice("Every photo has been reviewed.", (*_ways_to_learn(session), "keywords"))


def _why_none_here(session: Session) -> Advice | None:
    """For a listing by looks, or one within a subfolder or some dates."""
    shown, summary = session.listing.shown, session.folder.overview.summary
    wanted, everything = shown.filter, ("show_all",)
    if wanted.by_looks and summary.undescribed:
        if session.batch.busy:
            return Advice("Looking at the photos…")
        return Advice("Patchword has yet to look at these photos.", ("describe", *everything))
    if shown.candidates and (shown.candidates.ranked or session.decisions.saving.busy):
        return Advice("Finding the next page…")
    if wanted.subfolder or wanted.dates:
        where = ["in this folder"] * bool(wanted.subfolder) + ["at these dates"] * bool(
            wanted.dates
        )
        return Advice(f"Nothing to show {' and '.join(where)}.", everything)
    if wanted.by_looks:
        return Advice("No other photo is left to offer.", everything)
    return None


def what_was_passed_over(session: Session) -> list[str]:
    """A sentence for each part of the open folder whose photos are not listed."""
    if (library := session.folder.library) is None:
        return []
    contents = library.contents
    return [f"{each.file}: {each.reason}" for each in contents.problems] + contents.notes


def _passed_over_text(session: Session) -> str:
    lines = what_was_passed_over(session)
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [f"And {len(lines) - _MOST_LINES + 1:,} more."]
    return "\n".join(lines)


def _ways_to_learn(session: Session) -> tuple[str, ...]:
    lexicon = session.folder.overview.lexicon
    if lexicon is not None and lexicon.kind == "suggested":
        return ("train_from_suggestions",)
    return ("train_again",) if session.model.trainable else ("train",)
