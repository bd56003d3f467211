"""`patchword annotate` and `suggest`, which give photos words from their pixels."""

import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import AllScores, AsJson, Folder, Generosity, Jobs, ModelFile
from patchword_core.errors import PatchwordError
from patchword_core.figures import unlike_warning
from patchword_core.phrasing import counted
from patchword_core.predictions import to_annotation
from patchword_core.records import (
    Annotation,
    Problem,
    object_records,
    rounded,
    score_records,
    segment_record,
)
from patchword_core.store.stores import Stores

if TYPE_CHECKING:
    from patchword_core.model.predicting import Predicts
    from patchword_core.workflows.annotate import Annotated as Result

Words = Annotated[
    str | None,
    typer.Option(
        "--words",
        metavar='"A,B,C"',
        help="Words or phrases to look for, best in English. Default: about 300 everyday ones.",
    ),
]
Download = Annotated[
    bool,
    typer.Option("--download", help="Download the pretrained model, if needed, without asking."),
]
Clear = Annotated[
    bool,
    typer.Option("--clear", help="Clear these suggestions. A trained model's are kept."),
]


def annotate(
    folder: Folder,
    model: ModelFile,
    as_json: AsJson = False,
    all_scores: AllScores = False,
    generosity: Generosity = None,
    jobs: Jobs = None,
) -> None:
    """Predict words and region names from pixels alone, and keep them in the catalog."""
    from patchword_core.folder.collections import remember_model
    from patchword_core.model.lazy_model import LazyModel

    stores, loaded = Stores(), LazyModel(model)
    if folder.is_dir():
        remember_model(stores, model, folder)
    _annotate(stores, folder, loaded, generosity, jobs, as_json, all_scores)


def suggest(
    folder: Folder,
    words: Words = None,
    as_json: AsJson = False,
    all_scores: AllScores = False,
    generosity: Generosity = None,
    download: Download = False,
    jobs: Jobs = None,
    clear: Clear = False,
) -> None:
    """Suggest words for photos that have no captions and no trained model."""
    from patchword_core.workflows.suggest import parse_words, prepare_suggester

    stores = Stores()
    if clear:
        _clear(stores, folder)
        return
    wanted = None if words is None else parse_words(words)
    if not download:
        _ask_before_downloading(stores, folder)
    with terminal.progress_bar() as progress:
        suggester = prepare_suggester(stores, folder, wanted, workers=jobs, progress=progress)
    _annotate(stores, folder, suggester, generosity, jobs, as_json, all_scores, suggester.named)


def _clear(stores: Stores, folder: Path) -> None:
    from patchword_core.library import Library
    from patchword_core.workflows.catalog import forget_suggested

    with terminal.progress_bar() as progress:
        count = forget_suggested(Library(stores, folder), progress)
    terminal.say(f"Cleared the general suggestions for {counted(count, 'photo')}.")


def _ask_before_downloading(stores: Stores, folder: Path) -> None:
    from patchword_core.workflows.annotate import require_photos
    from patchword_core.workflows.downloads import WEIGHTS_VARIABLE, needed_for_suggestions

    if (needed := needed_for_suggestions(stores)) is None:
        return
    require_photos(folder)  # A mistyped folder is not worth a download.
    need = f"Suggestions need {needed.title} ({needed.repository}), a {needed.size_text} download."
    someone_can_answer = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if not (someone_can_answer and typer.confirm(f"{need} Fetch it now?", err=True)):
        raise PatchwordError(
            f"{need} Add --download to fetch it, or name a folder that holds its files in "
            f"{WEIGHTS_VARIABLE}."
        )


def _annotate(
    stores: Stores,
    folder: Path,
    model: "Predicts",
    generosity: float | None,
    jobs: int | None,
    as_json: bool,
    all_scores: bool,
    naming: Callable[[Annotation], Annotation] = lambda seen: seen,
) -> None:
    """Print a record for each photo, put through `naming`, or else one sentence for them all."""
    from patchword_core.library import Library
    from patchword_core.workflows.annotate import annotate_folder

    library = Library(stores, folder)
    if generosity is not None:
        library.generosity = generosity
    generosity, contents = library.generosity, library.contents
    for note in contents.notes:
        terminal.tell(note)
    if contents.problems and not contents.photos:
        terminal.finish(contents.problems)
    as_json = as_json or all_scores
    problems, done, earlier, unfamiliar, lexicon = list(contents.problems), 0, 0, 0, model.lexicon
    with (
        terminal.progress_bar() as progress,
        closing(annotate_folder(stores, folder, model, workers=jobs, progress=progress)) as results,
    ):
        for result in results:
            if result.problem is not None:
                problems.append(Problem(result.file, result.problem))
            else:
                done += 1
                earlier += not result.fresh
                unfamiliar += result.unfamiliar
            if as_json:
                seen = None
                if not result.problem:
                    seen = naming(to_annotation(result.prediction(), lexicon, generosity))
                terminal.print_json(_record(result, seen, all_scores))
    if not as_json:
        reused = f" ({earlier:,} from an earlier run)" if earlier else ""
        terminal.say(f"Annotated {counted(done, 'photo')}{reused}.")
        if done:
            terminal.tell("See them with `patchword FOLDER`, `patchword search` or --json.")
    if warning := unlike_warning(unfamiliar, done - earlier):
        terminal.tell(f"{warning} `patchword spot-check FOLDER` measures it.")
    terminal.finish(problems)


def _record(result: "Result", seen: Annotation | None, all_scores: bool) -> dict[str, object]:
    record: dict[str, object] = {
        "file": result.file,
        "width": seen.width if seen else None,
        "height": seen.height if seen else None,
        "words": score_records(seen.words if seen else ()),
        "segments": list(map(segment_record, seen.segments if seen else ())),
        "problem": result.problem,
        "objects": object_records(seen.objects if seen else ()),
    }
    if seen and seen.frame_time is not None:
        record["frame_time"] = rounded(seen.frame_time)
    if all_scores:
        scores = seen.scores if seen else {}
        record["scores"] = {word: rounded(score) for word, score in scores.items()}
    return record
