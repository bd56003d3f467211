"""`patchword evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from patchword.cli import terminal
from patchword.cli.figures import print_evaluation, print_object_scores, print_pixel_scores
from patchword.cli.options import AsJson, Folder, Jobs, ModelFile, with_caption_options
from patchword_core.options import CaptionOptions
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores

if TYPE_CHECKING:
    from patchword_core.workflows.evaluate import EmptyEvaluation, Evaluation


@with_caption_options
def evaluate(
    folder: Folder,
    model: ModelFile,
    masks: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="True masks, laid out as `export --format masks` does."),
    ] = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    *,
    captions: CaptionOptions,
) -> None:
    """Score a model on a folder's captions or masks, beside the word-frequency baseline."""
    from patchword_core.model.model import load_model
    from patchword_core.workflows.evaluate import EmptyEvaluation, Evaluation, evaluate_folder

    stores, loaded = Stores(), load_model(model)
    with terminal.progress_bar() as progress:
        evaluation = evaluate_folder(stores, folder, loaded, masks, captions, jobs, progress)
    if isinstance(evaluation, Evaluation):
        _report(evaluation, as_json)
    elif isinstance(evaluation, EmptyEvaluation):
        _report_empty(evaluation, as_json)
    elif as_json:
        terminal.print_json({"photos": evaluation.pixels.masks, **asdict(evaluation.pixels)})
    else:
        terminal.say(f"Scores on {counted(evaluation.pixels.masks, 'mask')}:\n")
        print_pixel_scores(evaluation.pixels)
    if seen := evaluation.trained_on:
        terminal.tell(f"Left out: {counted(seen, 'photo')} that the model learned from, or copies.")
    terminal.finish(evaluation.problems)


def _report(evaluation: "Evaluation", as_json: bool) -> None:
    if as_json:
        terminal.print_json(_record(evaluation))
    else:
        terminal.say(f"Scores on {counted(evaluation.quality.photos, 'photo')}:\n")
        if evaluation.objects:
            print_object_scores(evaluation.objects)
        print_evaluation(evaluation)
    if unknown := len(evaluation.unknown_words):
        terminal.tell(f"Not scored: {counted(unknown, 'word')} that the model does not know.")
    if evaluation.pixels and (lacking := evaluation.quality.photos - evaluation.pixels.masks) > 0:
        terminal.tell(f"Left out of the pixel scores: {counted(lacking, 'photo')} with no mask.")


def _report_empty(found: "EmptyEvaluation", as_json: bool) -> None:
    if as_json:
        shares = {"given_a_word": found.given_a_word, "found": found.found, "mistaken": None}
        terminal.print_json({"photos": found.photos, "empty": {"photos": found.photos, **shares}})
        return
    terminal.say(
        f"Of {counted(found.photos, 'empty photo')}, {found.given_a_word:.0%} got a word and "
        f"{found.found:.0%} were called probably empty. No photo has a word to score."
    )
    if found.words:
        terminal.say("")
        rows = sorted(found.words.items(), key=lambda row: -row[1])
        terminal.print_table(["Word", "Empty photos given it"], list(map(list, rows)))


def _record(evaluation: "Evaluation") -> dict[str, object]:
    quality = evaluation.quality
    return {
        "photos": quality.photos,
        "scenes": quality.scenes,
        **asdict(quality.model),
        "f1_range": quality.f1_range,
        "lower_bounds": quality.lower_bounds,
        **({"empty": asdict(quality.empty)} if quality.empty else {}),
        "top_n": evaluation.top_n,
        "calibration_error": evaluation.calibration_error,
        **(asdict(evaluation.pixels) if evaluation.pixels else {}),
        **({"objects": asdict(evaluation.objects)} if evaluation.objects else {}),
        "baseline": {**asdict(quality.baseline), "top_n": evaluation.baseline_top_n},
        "words": [asdict(word) for word in quality.words],
    }
