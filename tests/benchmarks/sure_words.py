"""How often the words that the inbox calls sure are right, and what share of suggestions they are.

    python tests/benchmarks/sure_words.py [SET ...]

A model is trained on each set's training folder with the default options. Its test photos then come
to a folder as new ones. In the rows marked "reviewed" they come in two halves: the user has
decided every suggestion for the first, and the figures are of the second.
"""

import argparse
import random

from data_sets import DATA, captions_in, home_of_its_own, linked

from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.train import train_model

SETS = ("msrc", "nwpu", "corel5k", "everyday", "missouri")


def arrive(source, files, folder, model):
    linked(source, files, folder)
    for _ in annotate_folder(Stores(), folder, model, workers=1):
        pass
    return open_library(Stores(), folder)


def split(suggestions, truth, *, right):
    return {
        word: [file for file in files if (word in truth[file]) == right]
        for word, files in suggestions.items()
    }


def count(suggestions):
    return sum(map(len, suggestions.values()))


def report(title, inbox, truth):
    sure, doubtful = count(inbox.sure), count(inbox.doubtful)
    of_sure, of_doubtful = (
        f"{count(split(each, truth, right=True)) / count(each):.3f}" if each else "none"
        for each in (inbox.sure, inbox.doubtful)
    )
    share = sure / (sure + doubtful)
    print(f"| {title} | {sure + doubtful} | {share:.0%} | {of_sure} | {of_doubtful} |", flush=True)


def measure(name):
    source = DATA / name / "test"
    with home_of_its_own():
        model = train_model(Stores(), [DATA / name / "train"], TrainOptions(), workers=1).model
        truth = captions_in(source)
    # A subfolder, such as a site, comes whole.
    batches = sorted({file.partition("/")[0] for file in truth})
    earlier = set(random.Random(0).sample(batches, len(batches) // 2))
    first = [file for file in truth if file.partition("/")[0] in earlier]
    for title, reviewed in ((name, []), (f"{name}, reviewed", first)):
        with home_of_its_own() as scratch:
            (folder := scratch / "photos").mkdir()
            open_library(Stores(), folder).finish()
            if reviewed:
                library = arrive(source, reviewed, folder, model)
                inbox = library.inbox()
                for each in (inbox.sure, inbox.doubtful):
                    library.decide_words(*(split(each, truth, right=r) for r in (True, False)))
                library.finish()
            library = arrive(source, sorted(truth.keys() - set(reviewed)), folder, model)
            report(title, library.inbox(), truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=SETS)
    print("| | Suggestions | Sure | Precision of the sure | Of the doubtful |")
    print("|---|--:|--:|--:|--:|")
    for name in parser.parse_args().sets:
        measure(name)


if __name__ == "__main__":
    main()
