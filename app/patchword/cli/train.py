"""`patchword train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from patchword.cli import terminal
from patchword.cli.figures import print_objects, print_quality, print_regions
from patchword.cli.options import Jobs, with_caption_options
from patchword_core.figures import basis, cautions
from patchword_core.options import (
    MAX_CONCEPTS,
    MAX_ROUNDS,
    MAX_SEGMENTS,
    Background,
    CaptionOptions,
    Detail,
    EdgeMeasure,
    FeatureKind,
    Form,
    Graph,
    GroupBy,
    Segmenter,
    TrainOptions,
    Vote,
)
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices


def _advanced(explanation: str, most: int | None = None) -> Any:
    limits: dict[str, Any] = {"min": 1, "max": most, "metavar": "N"} if most else {}
    return typer.Option(help=explanation, **limits)


@with_caption_options
def train(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="FOLDER", help="Folders of captioned or reviewed photos."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    features: Annotated[
        FeatureKind,
        typer.Option(
            help="deep downloads 88 MB once, and classic nothing. best adds SigLIP: 815 MB more "
            "and three times slower, but better at rare English words."
        ),
    ] = "deep",
    min_count: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Learn words that at least N photos have."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="One seed gives one model.")] = 0,
    jobs: Jobs = None,
    all_words: Annotated[
        bool, typer.Option("--all-words", help="Ignore renamed, removed and left-out words.")
    ] = False,
    from_suggestions: Annotated[
        bool, typer.Option("--from-suggestions", help="Take unreviewed suggestions as captions.")
    ] = False,
    group_by: Annotated[
        GroupBy,
        typer.Option(
            help="What is held out together. auto finds copies, bursts, shoots and camera spots."
        ),
    ] = "auto",
    background: Annotated[
        Background, typer.Option(help="Whether photos show much that their captions leave out.")
    ] = "auto",
    detail: Annotated[
        Detail | None,
        typer.Option(
            help="fine finds smaller things, and is five times slower. tiles covers large frames "
            "at a steady scale, at about a second a megapixel. The default is normal, or what "
            "outlined objects need."
        ),
    ] = None,
    masks: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Masks for any of the first folder's photos, laid out as `export --format "
            "masks` does.",
        ),
    ] = None,
    segments: Annotated[int | None, _advanced("Segments a photo.", MAX_SEGMENTS)] = None,
    segmenter: Annotated[Segmenter, _advanced("Whose normalized cut to use.")] = "ncut",
    boosting: Annotated[Form, _advanced("MLBoost's form.")] = "default",
    concepts: Annotated[int | None, _advanced("MLBoost's concepts a round.", MAX_CONCEPTS)] = None,
    rounds: Annotated[int | None, _advanced("MLBoost's rounds.", MAX_ROUNDS)] = None,
    vote: Annotated[Vote | None, _advanced("How segments vote in MLBoost.")] = None,
    crf: Annotated[Form, _advanced("The CRF's form.")] = "default",
    edge_measure: Annotated[EdgeMeasure, _advanced("What weighs a word pair.")] = "cooccurrence",
    graph: Annotated[Graph, _advanced("Which word pairs the CRF joins.")] = "tree",
    *,
    captions: CaptionOptions,
) -> None:
    """Learn words from captions and decisions, write a model, and print its held-out quality."""
    from patchword_core.folder.collections import word_choices
    from patchword_core.training.kinds import kind_lines
    from patchword_core.training.sources import TrainingFolder
    from patchword_core.workflows.train import check_destination, save_training, train_from

    options = TrainOptions(
        features=features,
        min_count=min_count,
        seed=seed,
        segments=segments,
        segmenter=segmenter,
        boosting=boosting,
        concepts=concepts,
        rounds=rounds,
        vote=vote,
        crf=crf,
        edge_measure=edge_measure,
        graph=graph,
        from_suggestions=from_suggestions,
        background=background,
        detail=detail,
        group_by=group_by,
    )
    check_destination(output)
    stores = Stores()
    others = replace(captions, file=None)
    sources = [
        TrainingFolder(
            folders[0], replace(captions, masks=str(masks.absolute()) if masks else None)
        ),
        *(TrainingFolder(folder, others) for folder in folders[1:]),
    ]
    choices = word_choices(stores, *folders)
    if all_words:
        choices = WordChoices(kinds=choices.kinds, judged=choices.judged)
    if changed := len(choices):
        terminal.tell(f"Following your changes to {counted(changed, 'word')} (see --all-words).")
    with terminal.progress_bar() as progress:
        training = train_from(stores, sources, options, choices, jobs, progress)
    save_training(stores, training, output)

    quality, regions = training.model.quality, training.model.lexicon.regions
    if regions.objects:
        print_objects(regions.objects)
    if quality.measured:
        terminal.say(f"Held-out quality. {basis(quality)}\n")
        print_quality(quality)
        terminal.say("")
    if regions.words:
        print_regions(regions.words)
    terminal.say("\n".join(regions.notes))
    photos = counted(len(training.model.learned.seen.fingerprints), "photo")
    terminal.say(
        f"Learned {counted(len(quality.words), 'word')} from {photos}, and wrote {output}."
    )
    if lines := kind_lines(training.kinds):
        terminal.say("\n".join(lines))
        terminal.tell("To correct a kind, run `patchword words FOLDER --kind WORD KIND`.")
    if quality.model_labelled:
        terminal.say("This model and its figures rest on model-labelled captions.")
    by_objects = bool(regions.objects and regions.objects.scores)
    for caution in cautions(replace(quality, model_labelled=False), by_objects):
        terminal.tell(caution)
    if training.kept_spellings:
        terminal.tell(training.kept_spellings)
    if rare := training.rare_words:
        terminal.tell(
            f"Left out {counted(len(rare), 'rare word')}; --min-count 1 keeps every word."
        )
    terminal.finish(training.problems)
