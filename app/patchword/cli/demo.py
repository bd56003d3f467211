"""patchword demo"""

from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.display import show_window, why_no_window
from patchword.cli.figures import print_evaluation
from patchword_core.catalog.stores import Stores


def command(
    no_window: Annotated[bool, typer.Option("--no-window", help="Only print the scores.")] = False,
) -> None:
    """Draw synthetic scenes, train on some, and annotate the rest. Works offline."""
    from patchword_core.workflows.demo import TRAINING_SEEDS, run_demo

    with terminal.progress_bar() as progress:
        demo = run_demo(Stores(), progress)
    terminal.say(
        f"Trained on the captions of {len(TRAINING_SEEDS)} synthetic scenes, drawn by code. "
        f"Scores on {demo.evaluation.quality.photos} that it had not seen:\n"
    )
    print_evaluation(demo.evaluation)
    terminal.say(f"\nScenes: {demo.folder}\nModel:  {demo.model_path}")
    if no_window:
        return
    if reason := why_no_window():
        terminal.tell(reason)
        return
    terminal.flush()
    raise typer.Exit(show_window(demo.folder, demo.model_path))
