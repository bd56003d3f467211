"""The demo's corrections made by code, through the same calls as the window's, and their effect.

They go into a catalog of their own, so that the user finds them all still to do.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from patchword_core.demo import extras
from patchword_core.library import Library, Scope, open_library
from patchword_core.model.model import Model, load_model
from patchword_core.outlines.editing.edits import Editing
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.demo.corrections import Corrections
from patchword_core.workflows.demo.preparing import Demo
from patchword_core.workflows.evaluate import evaluate_masks
from patchword_core.workflows.learn_regions import learn_regions


@dataclass(frozen=True)
class Rehearsal:
    """The effect of the corrections. One decision reached `stacked` frames.

    The other figures are on scenes left uncorrected. There are `offered` other tents, and `found`
    are among as many first candidates. The pairs are before and after learning: the share of the
    boulders' area that has a word, and the tents' IoU.
    """

    stacked: int
    offered: int
    found: int
    boulders_named: tuple[float, float]
    tent_iou: tuple[float, float]


def rehearse(stores: Stores, demo: Demo, progress: Progress) -> Rehearsal:
    # Windows deletes no file that is still open, as the mapped vectors may be.
    with TemporaryDirectory(ignore_cleanup_errors=True) as data:
        apart = Stores(replace(stores.places, data=Path(data)))
        try:
            return _go_round(apart, demo, progress)
        finally:
            apart.close()


def _go_round(stores: Stores, demo: Demo, progress: Progress) -> Rehearsal:
    model = load_model(demo.model_path)
    list(annotate_folder(stores, demo.folder, model, progress=progress))
    library = open_library(stores, demo.folder, progress)

    stacks = library.tiles(library.files, Scope(stacked=True)).stacks
    frames = stacks.get(extras.BURST[0], extras.BURST[:1])
    library.decide(frames, accept=[extras.BURST_WORD])

    view = library.photo(extras.BOULDERS[0]).joined
    library.mark_background(view, Corrections.boulder_in(view))

    example, *others = extras.TENTS
    library.decide([example], accept=[extras.NEW_WORD])
    offered = library.candidates(extras.NEW_WORD, len(others)).ranked
    found = sum(file in others for file, _ in offered)

    stroke = np.array(extras.TENT_STROKE, float)
    Editing(library, example).paint(extras.NEW_WORD, stroke, extras.TENT_BRUSH, apart=False)
    taught = learn_regions(library, model, progress=progress)
    before, after = (_scores(library, demo, each, progress) for each in (model, taught))
    return Rehearsal(len(frames), len(others), found, (before[0], after[0]), (before[1], after[1]))


def _scores(library: Library, demo: Demo, model: Model, progress: Progress) -> tuple[float, float]:
    masks = demo.answers / "extras"
    pixels = evaluate_masks(library.stores, demo.folder, model, masks, progress=progress).pixels
    tents = next(each for each in pixels.regions if each.word == extras.NEW_WORD)
    return pixels.background_named or 0.0, tents.iou or 0.0
