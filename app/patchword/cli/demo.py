"""`patchword demo`."""

from typing import TYPE_CHECKING, Annotated

import typer

from patchword.cli import terminal
from patchword.cli.display import show_window, why_no_window
from patchword.cli.figures import print_evaluation
from patchword_core.store.stores import Stores

if TYPE_CHECKING:
    from patchword_core.workflows.demo.rehearsal import Rehearsal


def demo(
    no_window: Annotated[bool, typer.Option("--no-window", help="Only print the results.")] = False,
) -> None:
    """Draw synthetic scenes, train on some, then annotate and correct the rest. Works offline."""
    from patchword_core.workflows.demo import preparing
    from patchword_core.workflows.demo.rehearsal import rehearse

    stores = Stores()
    with terminal.progress_bar() as progress:
        demo = preparing.prepare_demo(stores, progress)
        evaluation = preparing.score_demo(stores, demo, progress)
        rehearsal = rehearse(stores, demo, progress)
    terminal.say(
        f"Trained on the captions of {len(preparing.TRAINING_SEEDS)} synthetic scenes, drawn by "
        f"code. Scores on {evaluation.quality.photos} that it had not seen:\n"
    )
    print_evaluation(evaluation)
    _print_rehearsal(rehearsal)
    terminal.say(f"\nScenes: {demo.folder}\nModel:  {demo.model_path}")
    if no_window:
        return
    if reason := why_no_window():
        terminal.tell(reason)
        return
    terminal.flush()
    raise typer.Exit(show_window(demo.folder, demo.model_path))


def _print_rehearsal(done: "Rehearsal") -> None:
    terminal.say(
        "\nThen four corrections, made here by code. In the window they are yours to make.\n"
        f"  A burst     One decision settled a stack of {done.stacked} frames.\n"
        f"  Background  One boulder was marked as none of the words. Of the other boulders' area,\n"
        f"              {done.boulders_named[0]:.0%} had a word before learning, and "
        f"{done.boulders_named[1]:.0%} after.\n"
        f"  A new word  One photo was called a tent. The first {done.offered} candidates held "
        f"{done.found} of the other {done.offered}.\n"
        "  An outline  One brush stroke covered that tent. The IoU of the other tents was\n"
        f"              {done.tent_iou[0]:.2f} before learning, and {done.tent_iou[1]:.2f} after."
    )
