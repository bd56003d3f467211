"""How many decisions bring the camera traps' test frames to their right words.

    python tests/benchmarks/review_effort.py [MODEL]

A simulated reviewer goes through the tiles by name, as the window lays them out for a survey. A
decision is one key, click or drag that changes something. Each run of frames that is wrongly shown
as empty, or as not empty, takes one click or drag. Then each burst takes one key.

By page, only a burst whose suggestion is wrong takes a key, and one more accepts the 15 tiles in
view. Lessons change the suggestions as the review goes on. Without a MODEL, one is trained.
"""

import shutil
import sys
from itertools import groupby
from pathlib import Path

from data_sets import DATA, captions_in, home_of_its_own, linked

from patchword_core.folder.collections import remember_captions
from patchword_core.library import Scope, open_library
from patchword_core.model.model import load_model
from patchword_core.options import CaptionOptions, TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.train import train_model

TRAPS = DATA / "missouri"
BY_BURST = Scope(stacked=True, bursts=True)
PAGE = 15


def wrong_runs(burst, truth):
    """The runs of frames that are wrongly shown as empty or not, as corrections."""
    runs = groupby(burst.frames, lambda file: (file in burst.vacant, not truth[file]))
    return [dict.fromkeys(run, is_empty) for (shown, is_empty), run in runs if shown != is_empty]


def review_page(library, page, truth, in_bulk):
    """Decide some tiles. Returns the numbers of keys and of drags."""
    runs = [run for burst in library.bursts(page) for run in wrong_runs(burst, truth)]
    corrections, keys = {file: vacant for run in runs for file, vacant in run.items()}, 0
    while page:
        bursts = [burst.with_vacant(corrections) for burst in library.bursts(page)]
        wrong = [one for one in bursts if one.as_shown() != {f: truth[f] for f in one.frames}]
        if in_bulk and not wrong:
            library.give_species(
                {f: words for one in bursts for f, words in one.as_shown().items()}
            )
            return keys + 1, len(runs)
        burst = (wrong if in_bulk else bursts)[0]
        if species := {word for file in burst.frames for word in truth[file]}:
            library.give_species(burst.as_species(*species))
        else:
            library.mark_empty(burst.frames)
        del page[burst.lead]
        keys += 1
    return keys, len(runs)


def review(library, truth, in_bulk):
    """Decide every tile. Returns the numbers of tiles, keys and drags."""
    tiles = library.tiles(library.files, BY_BURST)
    pages = [
        {tile: tiles.stacks.get(tile, (tile,)) for tile in tiles.files[start : start + PAGE]}
        for start in range(0, len(tiles.files), PAGE)
    ]
    keys, drags = zip(*(review_page(library, page, truth, in_bulk) for page in pages), strict=True)
    for view in library.views():
        assert view.reviewed, view.file
        assert {word.word for word in view.words} == set(truth[view.file]), view.file
    assert len(library.tiles(library.files, BY_BURST).files) == len(tiles.files)
    return len(tiles.files), sum(keys), sum(drags)


def trained():
    with home_of_its_own() as root:
        folder = linked(TRAPS / "train", captions_in(TRAPS / "train"), root / "train")
        shutil.copy(TRAPS / "train" / "captions.csv", folder)
        remember_captions(Stores(), folder, CaptionOptions(blank_is_empty=True))
        return train_model(Stores(), [folder], TrainOptions()).model


def main():
    model = load_model(Path(sys.argv[1])) if sys.argv[1:] else trained()
    truth = captions_in(TRAPS / "test")
    print("| | Tiles | Keys | Clicks or drags on frames | Decisions |\n|---|--:|--:|--:|--:|")
    for name, in_bulk in (("Burst by burst", False), ("By page", True)):
        with home_of_its_own() as root:
            folder = linked(TRAPS / "test", truth, root / "test")
            list(annotate_folder(Stores(), folder, model))
            tiles, keys, drags = review(open_library(Stores(), folder), truth, in_bulk)
        print(f"| {name} | {tiles} | {keys} | {drags} | {keys + drags} |", flush=True)


if __name__ == "__main__":
    main()
