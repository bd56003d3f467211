"""`patchword annotate`."""

from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from patchword.cli import terminal
from patchword.cli.options import AllScores, AsJson, Folder, Generosity, Jobs, ModelFile

if TYPE_CHECKING:
    from patchword_core.predictions import Lexicon
    from patchword_core.records import Annotation, Problem, WordScore
    from patchword_core.workflows.annotate import Annotated


def command(
    folder: Folder,
    model: ModelFile,
    as_json: AsJson = False,
    all_scores: AllScores = False,
    generosity: Generosity = None,
    jobs: Jobs = None,
) -> None:
    """Predict words and region names from pixels alone, and keep them in the catalog."""
    from patchword_core.workflows import preferences
    from patchword_core.workflows.annotate import annotate_folder
    from patchword_core.workflows.model import load_model

    loaded = load_model(model)
    if folder.is_dir():
        preferences.remember_model(model, folder)
        if generosity is not None:
            preferences.remember_generosity(folder, generosity)
    with (
        terminal.progress_bar() as progress,
        closing(annotate_folder(folder, loaded, jobs=jobs, progress=progress)) as results,
    ):
        problems = report_annotations(
            results,
            loaded.lexicon,
            preferences.generosity(folder),
            as_json=as_json,
            all_scores=all_scores,
        )
    terminal.finish(problems)


def report_annotations(
    results: Iterable["Annotated"],
    lexicon: "Lexicon",
    generosity: float,
    *,
    as_json: bool,
    all_scores: bool,
) -> list["Problem"]:
    """Print a record for each photo, or else one sentence for them all."""
    from patchword_core.predictions import to_annotation
    from patchword_core.records import Problem

    problems, done, earlier = [], 0, 0
    for result in results:
        if result.problem is not None:
            problems.append(Problem(result.file, result.problem))
        else:
            done += 1
            earlier += not result.fresh
        if as_json or all_scores:
            seen = (
                None if result.problem else to_annotation(result.prediction(), lexicon, generosity)
            )
            terminal.print_json(_record(result, seen, all_scores))
    if not (as_json or all_scores):
        reused = f" ({earlier:,} from an earlier run)" if earlier else ""
        terminal.say(f"Annotated {terminal.plural(done, 'photo')}{reused}.")
        if done:
            terminal.tell("See them with `patchword FOLDER`, `patchword search` or --json.")
    return problems


def _record(result: "Annotated", seen: "Annotation | None", all_scores: bool) -> dict[str, object]:
    record: dict[str, object] = {
        "file": result.file,
        "width": seen.width if seen else None,
        "height": seen.height if seen else None,
        "words": _scored(seen.words if seen else ()),
        "segments": [
            {
                "id": segment.id,
                "area": _rounded(segment.area),
                "box": segment.box,
                "labels": _scored(segment.labels),
            }
            for segment in (seen.segments if seen else ())
        ],
        "problem": result.problem,
    }
    if all_scores:
        scores = seen.scores if seen else {}
        record["scores"] = {word: _rounded(score) for word, score in scores.items()}
    return record


def _scored(words: Iterable["WordScore"]) -> list[dict[str, object]]:
    return [{"word": word.word, "score": _rounded(word.score)} for word in words]


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")
