"""What a model's figures mean, in the sentences that the commands and the window both show."""

from patchword_core.phrasing import counted, some
from patchword_core.records import FEWEST_SCENES, Quality, Range, SpotCheck, WordQuality

NOT_MEASURABLE = "not yet measurable"
SPOT_CHECK_SIZE = 40
# At training, a twentieth of the photos are unfamiliar by definition.
_UNLIKE_SHARE = 0.35
_FEWEST_TO_COMPARE = 10
_FEW_SCENES = 30
# A model is better than guessing if its mAP is this many times guessing's.
_BETTER = 1.25


def span(figures: Range) -> str:
    return f"{100 * figures[0]:.0f}–{figures[1]:.0%}"


def how_often_named(word: WordQuality) -> str:
    return f"about {word.naming_rate:.0%}" if word.naming_rate < 1 else ""


def basis(quality: Quality) -> str:
    """What a model's own figures rest on."""
    photos = counted(quality.photos, "photo")
    if quality.scenes is None or quality.group_by == "none":
        return f"Tested on {photos}, each held out from the learning that scored it."
    if quality.group_by != "auto":
        scenes = counted(quality.scenes, "scene")
        return f"Tested on {photos} in {scenes}. Each {quality.group_by} is held out as one scene."
    return (
        f"Tested on {photos} in {counted(quality.scenes, 'independent scene')}. A scene's copies, "
        "bursts and shots from the same spot are held out together."
    )


def findings(quality: Quality) -> list[str]:
    """The figures that do not fit the table of words."""
    lines = []
    if left_out := [word.word for word in quality.words if word.naming_rate < 1]:
        bounds = "precision, F1 and mAP are only lower bounds"
        if "f1" not in quality.lower_bounds:
            bounds = "precision is only a lower bound, and the rest cover only what stands out"
        lines.append(
            f"The training captions leave out words that are in the photo: {some(left_out)}. The "
            "model allows for that, but a right word counts as wrong wherever a caption lacks it. "
            f"Against such captions {bounds}. A spot check gives true figures."
        )
    if site := quality.new_site:
        where = {
            "folder": "In a new folder, such as another site",
            "day": "On a new day",
            "site": "At a new site",
        }[site.kind]
        lines.append(
            f"{where}, it scored F1 {site.scores.f1:.0%}: that is with each of "
            f"{counted(site.count, site.kind)} held out in turn, for the "
            f"{counted(site.words, 'word')} found in more than one."
        )
        if site.scores == quality.model:
            lines[-1] += " The overall figures are these."
    if empty := quality.empty:
        lines.append(
            f"Of {counted(empty.photos, 'empty photo')}, {empty.given_a_word:.0%} got a word and "
            f"{empty.found:.0%} were called probably empty. So were {empty.mistaken:.0%} of the "
            "photos that show something."
        )
    return lines


def cautions(quality: Quality, by_objects: bool = False) -> list[str]:
    """Reasons to distrust a model or its own figures, gravest first.

    A model that is measured `by_objects` is not judged by its words, which every photo may have.
    """
    if quality.accepted_in_bulk and not quality.measured:
        return [
            "This model cannot measure itself: its words were accepted many at a time, and may be "
            "a model's own guesses. Caption some photos, or annotate a folder and spot-check it."
        ]
    if not quality.measured:
        why = "all its photos are one scene" if quality.scenes == 1 else "no word is in two scenes"
        return [
            f"This model cannot measure itself: {why}. Add photos from other places or days, or "
            "annotate a folder and spot-check it."
        ]
    lines = []
    if quality.model_labelled:
        lines.append(
            "This model rests on model-labelled captions. Its figures show how well it agrees "
            "with those suggestions, not how often it is right."
        )
    if quality.accepted_in_bulk:
        lines.append(
            "An earlier Patchword made these figures from words that were accepted many at a time, "
            "which flatters them. Train it again."
        )
    if quality.group_by == "none":
        lines.append("Photos were held out one at a time, so bursts or copies flatter the figures.")
    scenes = quality.scenes or quality.photos
    guessing = quality.baseline.mean_average_precision
    # With few scenes, luck alone lifts mAP by about this much.
    luck = 2 * (guessing * (1 - guessing) / scenes) ** 0.5
    least = max(_BETTER * guessing, guessing + luck)
    if quality.model.mean_average_precision < least and not by_objects:
        lines.append("The model is little better than guessing. More captioned photos may help.")
    if quality.scenes is None:
        lines.append(
            "An earlier Patchword made these figures, and bursts or copies flatter them. Train "
            "it again for figures that allow for those."
        )
    elif scenes < _FEW_SCENES:
        lines.append(f"With only {counted(scenes, 'scene')} to test on, these figures are rough.")
    if few := sum(not word.measurable for word in quality.words):
        lines.append(
            f"{counted(few, 'word')} of {len(quality.words):,} cannot be measured alone yet: that "
            f"takes captions in {FEWEST_SCENES} independent scenes."
        )
    return lines


def unlike_warning(unfamiliar: int, photos: int) -> str | None:
    """A warning, if so many photos are `unfamiliar` that the model's figures may not hold."""
    if photos < _FEWEST_TO_COMPARE or unfamiliar < _UNLIKE_SHARE * photos:
        return None
    return (
        f"{unfamiliar / photos:.0%} of these photos are unlike the ones that the model learned "
        "from, so its quality figures may not hold here."
    )


def spot_check_result(check: SpotCheck) -> str:
    how = " Decide on each suggestion and add any missing word, or mark nothing here."
    return spot_check_figures(check) + how * (check.checked < check.photos)


def spot_check_figures(check: SpotCheck) -> str:
    sentences = [f"Spot check: {check.checked:,} of {counted(check.photos, 'photo')} reviewed."]
    for estimate, meaning in (
        (check.precision, "of the suggestions here are right"),
        (check.recall, "of the true words are found"),
    ):
        if estimate:
            sentences.append(f"{estimate.value:.0%} {meaning} (likely {span(estimate.range)}).")
    return " ".join(sentences)


def trust_in_counts(unreviewed: int, check: SpotCheck | None) -> str:
    if not unreviewed:
        return "Every count rests on captions or on your decisions."
    measured = "A spot check measures how often they are right here."
    if check and check.checked:
        measured = spot_check_figures(check)
    photos = counted(unreviewed, "unreviewed photo")
    return f"The suggested counts are the model's guesses for {photos}. {measured}"
