"""Arguments and options that several commands share."""

import inspect
import math
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, cast, get_args

import typer

from patchword_core.options import CaptionOptions, SourceKind, Style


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


# typer takes no list of literals.
_Kind = StrEnum("_Kind", list(get_args(SourceKind)))  # type: ignore[misc]


def _option(flag: str, metavar: str | None, explanation: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=explanation)


def _caption_options(
    caption_file: Annotated[
        Path | None,
        _option("--captions", "FILE", "Read only this caption file, or this folder of them."),
    ] = None,
    sources: Annotated[
        list[_Kind] | None,
        _option(
            "--source",
            "KIND",
            f"Read only this kind of caption: {', '.join(_Kind)}. May be repeated.",
        ),
    ] = None,
    folder_names: Annotated[
        bool, _option("--folder-names", None, "Also take the subfolders' names as words.")
    ] = False,
    caption_style: Annotated[
        Style,
        _option("--caption-style", None, "Keywords are kept whole; sentences are cut into words."),
    ] = "auto",
    language: Annotated[
        str,
        _option("--language", "CODE", "The language of sentences, if it is not recognised."),
    ] = "en",
    file_column: Annotated[
        str | None,
        _option("--file-column", "COLUMN", "The heading or number of the photos' column."),
    ] = None,
    word_columns: Annotated[
        list[str] | None,
        _option(
            "--word-column",
            "COLUMN",
            "The heading or number of a column of words, or a range such as 3-20. May be repeated.",
        ),
    ] = None,
    separator: Annotated[
        str | None,
        _option("--separator", "CHARACTERS", "What stands between the keywords of a cell or line."),
    ] = None,
    encoding: Annotated[
        str | None,
        _option("--encoding", "NAME", "The encoding of caption files, such as cp1250."),
    ] = None,
    blank_is_empty: Annotated[
        bool,
        _option(
            "--blank-is-empty", None, "A photo that is listed with no words shows none of them."
        ),
    ] = False,
) -> CaptionOptions:
    # The options are remembered, and used again from another working folder.
    if caption_file is not None and caption_file.exists():
        caption_file = caption_file.absolute()
    return CaptionOptions(
        file=None if caption_file is None else str(caption_file),
        sources=tuple(cast(SourceKind, str(kind)) for kind in sources or ()),
        folder_names=folder_names,
        style=caption_style,
        language=language,
        file_column=file_column,
        word_columns=tuple(word_columns or ()),
        separator=separator,
        encoding=encoding,
        blank_is_empty=blank_is_empty,
    )


def with_caption_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options about captions, in place of its `captions` parameter."""
    added = inspect.signature(_caption_options).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "captions"]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *added.values())]

    @wraps(command)
    def run(**arguments: Any) -> None:
        captions = _caption_options(**{name: arguments.pop(name) for name in added})
        command(**arguments, captions=captions)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
