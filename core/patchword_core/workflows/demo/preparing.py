"""Drawing the demo's scenes, training on some, and annotating and scoring the others."""

from dataclasses import dataclass
from pathlib import Path

from patchword_core.demo import write_scenes
from patchword_core.demo.extras import write_extras
from patchword_core.folder.collections import remember_model
from patchword_core.model.model import load_model
from patchword_core.options import CaptionOptions, TrainOptions
from patchword_core.places import DEMO_FOLDER
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.sources import TrainingFolder
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.evaluate import Evaluation, evaluate_model
from patchword_core.workflows.train import save_training, train_from

TRAINING_SEEDS = range(150)
UNSEEN_SEEDS = range(1000, 1036)


@dataclass(frozen=True)
class Demo:
    """Where the demo keeps its things. `folder` has the scenes that the model has not seen."""

    root: Path

    @property
    def folder(self) -> Path:
        return self.root / DEMO_FOLDER

    @property
    def model_path(self) -> Path:
        return self.root / "demo.patchword"

    @property
    def answers(self) -> Path:
        """The plain scenes' masks and captions, and a subfolder with the extras' masks."""
        return self.root / "answers"


def prepare_demo(stores: Stores, progress: Progress, workers: int | None = None) -> Demo:
    demo = Demo(stores.places.demo)
    captioned = demo.root / f"{DEMO_FOLDER}, captioned"
    write_scenes(captioned, TRAINING_SEEDS, captions=True, progress=progress)
    write_scenes(demo.folder, UNSEEN_SEEDS, captions=True, masks=demo.answers, progress=progress)
    # In the folder, the true words would show in the window as already accepted.
    (demo.folder / "captions.csv").replace(demo.answers / "words.csv")
    write_extras(demo.folder, demo.answers / "extras", progress)

    sources = [TrainingFolder(captioned, CaptionOptions())]
    training = train_from(
        stores, sources, TrainOptions(features="classic"), WordChoices(), workers, progress
    )
    save_training(stores, training, demo.model_path)
    list(annotate_folder(stores, demo.folder, training.model, workers=workers, progress=progress))
    remember_model(stores, demo.model_path, demo.folder)
    return demo


def score_demo(stores: Stores, demo: Demo, progress: Progress) -> Evaluation:
    """Evaluate the demo's model on the plain scenes."""
    captions = CaptionOptions(file=str(demo.answers / "words.csv"))
    model = load_model(demo.model_path)
    return evaluate_model(stores, demo.folder, model, demo.answers, captions, progress=progress)
