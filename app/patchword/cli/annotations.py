"""Running over a folder and printing what was found, for annotate and suggest."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from patchword.cli import terminal
from patchword_core.figures import unlike_warning
from patchword_core.phrasing import counted
from patchword_core.predictions import to_annotation
from patchword_core.progress import Progress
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
    from patchword_core.workflows.annotate import Annotated


def annotate_and_print(
    stores: Stores,
    folder: Path,
    model: "Predicts",
    generosity: float | None,
    jobs: int | None,
    progress: Progress,
    *,
    as_json: bool,
    all_scores: bool,
    naming: Callable[[Annotation], Annotation] = lambda seen: seen,
) -> list[Problem]:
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
        return contents.problems
    problems, done, earlier, unfamiliar, lexicon = list(contents.problems), 0, 0, 0, model.lexicon
    with closing(
        annotate_folder(stores, folder, model, workers=jobs, progress=progress)
    ) as results:
        for result in results:
            if result.problem is not None:
                problems.append(Problem(result.file, result.problem))
            else:
                done += 1
                earlier += not result.fresh
                unfamiliar += result.unfamiliar
            if as_json or all_scores:
                seen = (
                    None
                    if result.problem
                    else naming(to_annotation(result.prediction(), lexicon, generosity))
                )
                terminal.print_json(_record(result, seen, all_scores))
    if not (as_json or all_scores):
        reused = f" ({earlier:,} from an earlier run)" if earlier else ""
        terminal.say(f"Annotated {counted(done, 'photo')}{reused}.")
        if done:
            terminal.tell("See them with `patchword FOLDER`, `patchword search` or --json.")
    if warning := unlike_warning(unfamiliar, done - earlier):
        terminal.tell(f"{warning} `patchword spot-check FOLDER` measures it.")
    return problems


def _record(result: "Annotated", seen: Annotation | None, all_scores: bool) -> dict[str, object]:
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
