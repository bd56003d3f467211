"""How many decisions bring the camera traps' test frames to their right words.

    python tests/benchmarks/review_effort.py

A simulated reviewer goes through the tiles by name. A decision is one key or click that changes
something: accepting all, nothing here, accepting or rejecting a word, or opening a stack.

A stack is decided by what most of its frames show. If some differ, the reviewer then opens it and
decides each run of those as a selection, at one more decision for selecting it.
"""

import shutil
from collections import Counter
from itertools import groupby

from data_sets import DATA, captions_in, home_of_its_own, linked

from patchword_core.folder.collections import remember_captions
from patchword_core.library import Scope, open_library
from patchword_core.options import CaptionOptions, TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.train import train_model

TRAPS = DATA / "missouri"


def settle(library, files, wanted, live):
    """Decide the files by the first one's words. Returns the number of decisions."""
    if not wanted:
        library.mark_empty(files)
        return 1
    decisions = 1
    while True:
        shown = [word.word for word in library.photo(files[0], taught=live).words]
        if missing := [word for word in wanted if word not in shown]:
            library.decide(files, accept=missing[:1])
        elif wrong := [word for word in shown if word not in wanted]:
            library.decide(files, reject=wrong[:1])
        else:
            library.decide(files, accept=shown, how="all")
            return decisions
        decisions += 1


def review(library, truth, stacked, live):
    tiles = library.tiles(library.files, Scope(stacked=stacked))
    decisions = odd = 0
    for tile in tiles.files:
        frames = tiles.stacks.get(tile, (tile,))
        ((usual, count),) = Counter(truth[file] for file in frames).most_common(1)
        decisions += settle(library, frames, usual, live) + (count < len(frames))
        odd += len(frames) - count
        for wanted, run in groupby(frames, truth.get):
            if wanted != usual:
                decisions += 1 + settle(library, list(run), wanted, live)
    for view in library.views():
        assert view.reviewed, view.file
        assert {word.word for word in view.words} == set(truth[view.file]), view.file
    return len(tiles.files), odd, decisions


def main():
    truth = captions_in(TRAPS / "test")
    with home_of_its_own() as root:
        folder = linked(TRAPS / "train", captions_in(TRAPS / "train"), root / "train")
        shutil.copy(TRAPS / "train" / "captions.csv", folder)
        remember_captions(Stores(), folder, CaptionOptions(blank_is_empty=True))
        model = train_model(Stores(), [folder], TrainOptions(rounds=1, background="no")).model
    print("| Stacks | Live learning | Tiles | Frames unlike their stack | Decisions |")
    print("|---|---|--:|--:|--:|")
    for stacked in (False, True):
        for live in (False, True):
            with home_of_its_own() as root:
                folder = linked(TRAPS / "test", truth, root / "test")
                list(annotate_folder(Stores(), folder, model))
                figures = review(open_library(Stores(), folder), truth, stacked, live)
            cells = ["Yes" if on else "No" for on in (stacked, live)] + list(map(str, figures))
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
