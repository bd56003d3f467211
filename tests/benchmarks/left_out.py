"""Learning from captions that leave words out, scored against complete ones.

    python tests/benchmarks/left_out.py msrc [--seeds N] [--complete]
    python tests/benchmarks/left_out.py everyday

MSRC's six backdrops are kept in one training caption in four, and its other words in nine of ten.
`everyday` has what people's sentences name, and uses --features best. "Offered" is what the library
then suggests for the training photos, beside their captions.
"""

import argparse
import csv
import json

import numpy as np
from data_sets import DATA, captions_in, home_of_its_own, linked

from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.evaluate import evaluate_model
from patchword_core.workflows.train import train_model

BACKDROPS = {"grass", "sky", "tree", "road", "water", "building"}


def pairs(captions):
    return {(file, word) for file, words in captions.items() for word in words}


def thinned(captions, seed):
    rng = np.random.default_rng(seed)
    return {
        file: [word for word in words if rng.random() < (0.25 if word in BACKDROPS else 0.9)]
        for file, words in captions.items()
    }


def everyday_truth():
    coco = json.loads((DATA / "everyday" / "train-objects.json").read_text())
    files = {image["id"]: image["file_name"] for image in coco["images"]}
    names = {category["id"]: category["name"] for category in coco["categories"]}
    return {(files[one["image_id"]], names[one["category_id"]]) for one in coco["annotations"]}


def suggested(folder, model):
    for _ in annotate_folder(Stores(), folder, model, workers=1):
        pass
    library = open_library(Stores(), folder)
    return {
        (view.file, one.word)
        for view in library.views(library.files)
        for one in view.words
        if one.state == "suggested"
    }


def report(title, given, true, words):
    given, true = ({pair for pair in some if pair[1] in words} for some in (given, true))
    right = len(given & true)
    print(
        f"  {title}: {right} right of {len(given)} given and {len(true)} true; "
        f"precision {right / max(len(given), 1):.3f}, recall {right / max(len(true), 1):.3f}"
    )


def run(name, captions, truth, features):
    captions = {file: words for file, words in captions.items() if words}
    with home_of_its_own() as scratch:
        folder = linked(DATA / name / "train", captions, scratch / "train")
        with (folder / "captions.csv").open("w", newline="") as table:
            rows = [(file, ";".join(words)) for file, words in captions.items()]
            csv.writer(table).writerows([("file_name", "keywords"), *rows])
        model = train_model(Stores(), [folder], TrainOptions(features=features), workers=1).model
        missing = {pair for pair in truth - pairs(captions) if pair[0] in captions}
        report("Offered", suggested(folder, model), missing, model.words)

        true = captions_in(DATA / name / "test")
        scores = evaluate_model(Stores(), DATA / name / "test", model, workers=1).quality.model
        print(f"  Test: F1 {scores.f1:.3f}, micro-F1 {scores.micro_f1:.3f}, ", end="")
        print(f"mAP {scores.mean_average_precision:.3f}")
        if name == "msrc":
            given = suggested(linked(DATA / name / "test", true, scratch / "test"), model)
            report("Backdrops", given, pairs(true), BACKDROPS)
            report("Other words", given, pairs(true), set(model.words) - BACKDROPS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=["msrc", "everyday"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--complete", action="store_true")
    arguments = parser.parse_args()
    with home_of_its_own():
        captions = captions_in(DATA / arguments.data / "train")
    if arguments.data == "everyday":
        run("everyday", captions, everyday_truth(), "best")
    elif arguments.complete:
        run("msrc", captions, pairs(captions), "deep")
    else:
        for seed in range(arguments.seeds):
            print(f"Seed {seed}")
            run("msrc", thinned(captions, seed), pairs(captions), "deep")


if __name__ == "__main__":
    main()
