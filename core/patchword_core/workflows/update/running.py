"""Carrying out the ways of an update. No model's file is ever overwritten."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from patchword_core.library import Library
from patchword_core.model.lazy_model import LazyModel
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.options import TrainOptions
from patchword_core.phrasing import counted, some
from patchword_core.predictions import Lexicon
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.vocabulary.word_lists import starter_vocabulary
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.update.comparison import Comparison, compare, compare_regions
from patchword_core.workflows.update.plan import CACHED_SHARE, START_SECONDS

if TYPE_CHECKING:
    from patchword_core.model.predicting import Predicts

# Fewer new photos than this say more about starting a run than about its pace.
_ENOUGH_TO_TIME = 20


@dataclass(frozen=True)
class Successor:
    """A new model's file, beside the `earlier` one's. With a `doubt`, the user must choose."""

    path: Path
    earlier: Path
    changes: tuple[str, ...]
    doubt: str
    problems: tuple[Problem, ...] = ()


def look(
    library: Library,
    model: Path | None,
    words: Sequence[str] | None,
    progress: Progress,
    on_ready: Callable[["Predicts"], object] = lambda _: None,
) -> str:
    """Give the photos that lack them a model's words, and general suggestions of `words`.

    `on_ready` gets each predictor before it starts. Returns a sentence on what was done.
    """
    stores, folder, workers = library.stores, library.folder, library.stores.settings.workers()
    fresh, unreadable = set[str](), set[str]()

    def run(predictor: "Predicts") -> None:
        on_ready(predictor)
        for photo in annotate_folder(stores, folder, predictor, workers=workers, progress=progress):
            if photo.problem or photo.fresh:
                (unreadable if photo.problem else fresh).add(photo.file)

    new, start = len(library.undescribed()), time.monotonic()
    if model is not None:
        run(LazyModel(model))
    if words is not None:
        from patchword_core.workflows.suggest import prepare_suggester

        run(prepare_suggester(stores, folder, words, workers=workers, progress=progress))
    if left := set(library.undescribed()) - unreadable:
        from patchword_core.workflows.describing import describe_photos

        describe_photos(library, workers=workers, progress=progress)
        fresh |= left
    if new >= _ENOUGH_TO_TIME:
        work = new + CACHED_SHARE * max(0, len(fresh) - new)
        library.remember(seconds_a_photo=max(1, time.monotonic() - start - START_SECONDS) / work)
    failed = f" {len(unreadable):,} could not be read: see Problems." * bool(unreadable)
    return f"Looked at {counted(len(fresh), 'photo')}.{failed}"


def words_behind(general: Lexicon) -> Sequence[str]:
    """The list from which general suggestions came. The starter's words may have been respelled."""
    starter = starter_vocabulary()
    is_starter = len(general.words) <= len(starter) < 2 * len({*general.words} & {*starter})
    return starter if is_starter else general.words


def learn(
    library: Library, model: Path, missing: Collection[Path], progress: Progress
) -> Successor:
    """Train a model's successor on all that it learned from, less what is `missing`, and here."""
    from patchword_core.workflows.train_again import train_again

    stores, workers = library.stores, library.stores.settings.workers()
    again = train_again(
        stores, model, library.folder, workers=workers, progress=progress, without=missing
    )
    of_words = Comparison((), "The two could not be tested on the same unseen scenes.")
    if again.comparable:
        of_words = compare(again.before, again.after)
    of_regions = compare_regions(read_lexicon(model), again.training.model.lexicon)
    lost = f"It no longer knows {some(again.lost)}." * bool(again.lost)
    doubt = " ".join(filter(None, (of_words.doubt, of_regions.doubt, lost)))
    changes = *of_words.changes, *of_regions.changes
    return Successor(again.path, model, changes, doubt, again.training.problems)


def learn_outlines(library: Library, model: Path, progress: Progress) -> Successor:
    """Teach a model the folder's outlines and answers, which leaves its words as they are."""
    from patchword_core.model.model import load_model
    from patchword_core.workflows.learn_regions import learn_regions
    from patchword_core.workflows.train_again import successor_path

    step, earlier = library.latest_step(), load_model(model)
    workers = library.stores.settings.workers()
    taught = learn_regions(library, earlier, workers=workers, progress=progress)
    taught.save(path := successor_path(model))
    library.remember(outlines_step=step)
    return Successor(path, model, *compare_regions(earlier.lexicon, taught.lexicon))


def learn_from_guesses(library: Library, progress: Progress) -> Path:
    """Train a first model with the unreviewed suggestions as captions. Returns its file."""
    from patchword_core.workflows.train import save_training, train_model

    stores, options = library.stores, TrainOptions(from_suggestions=True)
    workers = stores.settings.workers()
    training = train_model(stores, [library.folder], options, workers=workers, progress=progress)
    save_training(stores, training, path := stores.places.unused_model_path(library.folder))
    return path
