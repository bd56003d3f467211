"""The demo: draw synthetic scenes, train on some, then score and annotate the others."""

from dataclasses import dataclass
from pathlib import Path

from patchword_core.catalog.stores import Stores
from patchword_core.demo import write_scenes
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.model.options import TrainOptions
from patchword_core.progress import Progress
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.evaluate import Evaluation, evaluate_model
from patchword_core.workflows.train import TrainingFolder, save_training, train_from

TRAINING_SEEDS = range(150)
UNSEEN_SEEDS = range(1000, 1036)


@dataclass(frozen=True)
class Demo:
    folder: Path
    model_path: Path
    evaluation: Evaluation


def run_demo(stores: Stores, progress: Progress, workers: int | None = None) -> Demo:
    root = stores.places.data / "demo"
    captioned, unseen = root / "Synthetic scenes, captioned", root / "Synthetic scenes"
    answers, model_path = root / "answers", root / "demo.patchword"
    write_scenes(captioned, TRAINING_SEEDS, captions=True, progress=progress)
    write_scenes(unseen, UNSEEN_SEEDS, captions=True, masks=answers, progress=progress)
    # In the folder, the true words would show in the window as already accepted.
    true_words = CaptionOptions(file=str((unseen / "captions.csv").replace(answers / "words.csv")))

    sources = [TrainingFolder(captioned, CaptionOptions())]
    training = train_from(
        stores, sources, TrainOptions(features="classic"), WordChoices(), workers, progress
    )
    save_training(stores, training, model_path)
    for _ in annotate_folder(stores, unseen, training.model, workers=workers, progress=progress):
        pass
    stores.settings.remember_model(model_path, unseen)
    evaluation = evaluate_model(
        stores,
        unseen,
        training.model,
        masks=answers,
        captions=true_words,
        workers=workers,
        progress=progress,
    )
    return Demo(unseen, model_path, evaluation)
