"""How general suggestions and phrases do beside a model of the user's nested words.

    python tests/benchmarks/own_words.py

A model with best features learns MSRC's training photos, captioned `Animals|Cow` and so on. It
annotates the test photos, which are then searched by phrase and given general suggestions.
"""

import time

from data_sets import DATA, captions_in, home_of_its_own, linked

from patchword_core.folder.collections import remember_model
from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.suggest import prepare_suggester
from patchword_core.workflows.suggest.phrases import phrase_search
from patchword_core.workflows.train import save_training, train_model

PARENTS = {
    "Animals": "cow sheep bird cat dog",
    "Vehicles": "car aeroplane bicycle boat",
    "Nature": "grass tree sky water flower",
    "Town": "building road sign",
    "Things": "book chair",
    "People": "face body",
}
NESTED = {word: f"{top}|{word.title()}" for top, some in PARENTS.items() for word in some.split()}
# The starter words that repeat one of those, or a parent.
REPEATS = {*NESTED, "airplane", "flowers", "people"}
PHRASES = {"cattle in a field": "cow", "a parked vehicle": "car", "a kitten": "cat"}


def annotated_test_photos(stores, scratch):
    captions = captions_in(DATA / "msrc" / "train")
    train = linked(DATA / "msrc" / "train", captions, scratch / "train")
    rows = [f"{file},{';'.join(map(NESTED.get, words))}" for file, words in captions.items()]
    (train / "captions.csv").write_text("\n".join(["file,keywords", *rows]), encoding="utf-8")
    training = train_model(stores, [train], TrainOptions(features="best"), workers=1)
    save_training(stores, training, model := scratch / "nested.patchword")
    folder = linked(DATA / "msrc" / "test", captions_in(DATA / "msrc" / "test"), scratch / "test")
    remember_model(stores, model, folder)
    list(annotate_folder(stores, folder, training.model, workers=1))
    return folder


def measure(stores, folder):
    library, truth = open_library(stores, folder), captions_in(DATA / "msrc" / "test")
    before, phrases = library.word_counts(), phrase_search(library)
    for phrase, word in PHRASES.items():
        found = library.search(f'"{phrase}"', phrases=phrases).files
        right = sum(word in truth[file] for file in found)
        wanted = sum(word in words for words in truth.values())
        print(f"“{phrase}” finds {len(found)} photos, with {right} of the {wanted} of {word}")
    suggester = prepare_suggester(stores, folder, workers=1)
    start = time.process_time()
    list(annotate_folder(stores, folder, suggester, workers=1))
    print(f"Suggesting took {time.process_time() - start:.1f} CPU seconds")
    after = library.word_counts()
    general = [count for count in after if count not in before]
    repeats = sum(count.suggested for count in general if count.word in REPEATS)
    print(f"{repeats} of {sum(count.suggested for count in general)} general suggestions repeat")
    print(f"{sum(count not in after for count in before)} of the model's words changed")


if __name__ == "__main__":
    with home_of_its_own() as scratch:
        measure(Stores(), annotated_test_photos(Stores(), scratch))
