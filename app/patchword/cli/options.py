"""Arguments and options that several commands share."""

import math
from pathlib import Path
from typing import Annotated

import typer


def _a_number(value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise typer.BadParameter("give a number from -1 to 1.")
    return value


Folder = Annotated[
    Path, typer.Argument(metavar="FOLDER", help="A folder of photos, read with its subfolders.")
]
Files = Annotated[list[str], typer.Argument(metavar="FILE", help="Photos in FOLDER, or *.jpg.")]
ModelFile = Annotated[
    Path, typer.Option("--model", "-m", metavar="MODEL", help="A model file made by `train`.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", min=1, metavar="N", help="Worker processes. Default: one a core."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
AllScores = Annotated[
    bool, typer.Option("--all-scores", help="Print JSON with a score for every word.")
]
Generosity = Annotated[
    float | None,
    typer.Option(
        "--generosity",
        min=-1,
        max=1,
        metavar="G",
        callback=_a_number,
        help="From -1 (fewer, surer words) to 1 (more words). Starts at 0, and is remembered "
        "for the folder.",
    ),
]
