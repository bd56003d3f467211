"""`patchword annotate`."""

from patchword.cli import terminal
from patchword.cli.annotations import annotate_and_print
from patchword.cli.options import AllScores, AsJson, Folder, Generosity, Jobs, ModelFile
from patchword_core.store.stores import Stores


def command(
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
    with terminal.progress_bar() as progress:
        problems = annotate_and_print(
            stores,
            folder,
            loaded,
            generosity,
            jobs,
            progress,
            as_json=as_json,
            all_scores=all_scores,
        )
    terminal.finish(problems)
