"""patchword evaluate"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from patchword.cli import terminal
from patchword.cli.caption_options import with_caption_options
from patchword.cli.figures import print_evaluation
from patchword.cli.options import AsJson, Folder, Jobs, ModelFile
from patchword_core.catalog.stores import Stores
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.phrasing import counted

if TYPE_CHECKING:
    from patchword_core.workflows.evaluate import Evaluation


@with_caption_options
def command(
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
    """Score a model on a captioned folder, beside the word-frequency baseline."""
    from patchword_core.model.model import load_model
    from patchword_core.workflows.evaluate import evaluate_model

    loaded = load_model(model)
    with terminal.progress_bar() as progress:
        evaluation = evaluate_model(
            Stores(),
            folder,
            loaded,
            masks=masks,
            captions=captions,
            workers=jobs,
            progress=progress,
        )
    if as_json:
        terminal.print_json(_record(evaluation))
    else:
        terminal.say(f"Scores on {counted(evaluation.quality.photos, 'photo')}:\n")
        print_evaluation(evaluation)
    if unknown := len(evaluation.unknown_words):
        terminal.tell(f"Not scored: {counted(unknown, 'word')} that the model does not know.")
    if seen := evaluation.trained_on:
        terminal.tell(f"The model was trained on {seen:,} of these photos, which flatters it.")
    if evaluation.pixels and (lacking := evaluation.quality.photos - evaluation.pixels.masks):
        terminal.tell(f"Left out of the pixel scores: {counted(lacking, 'photo')} with no mask.")
    terminal.finish(evaluation.problems)


def _record(evaluation: "Evaluation") -> dict[str, object]:
    quality = evaluation.quality
    return {
        "photos": quality.photos,
        "scenes": quality.scenes,
        **asdict(quality.model),
        "f1_range": quality.f1_range,
        **({"empty": asdict(quality.empty)} if quality.empty else {}),
        "top_n": evaluation.top_n,
        "calibration_error": evaluation.calibration_error,
        **(asdict(evaluation.pixels) if evaluation.pixels else {}),
        "baseline": {**asdict(quality.baseline), "top_n": evaluation.baseline_top_n},
        "words": [asdict(word) for word in quality.words],
    }
