"""Finding a new word's photos from one example, among Corel-5k's training photos with no captions.

    python tests/benchmarks/new_word.py [--examples 1]

For each word with 20 to 100 photos: one random example, then ten pages of the ten best candidates,
answered from the captions. The lessons' settings were chosen on words with 12 to 19 or 101 to 130.
"""

import argparse
import random
from collections import defaultdict
from statistics import mean

from data_sets import DATA, captions_in, home_of_its_own, linked

from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from patchword_core.workflows.describing import describe_photos

PAGES, PAGE = 10, 10


def search(library, word, example, truth, mistaken=()):
    """The share found, and the share found when the search first ran dry. Undone afterwards."""
    changes, found, when_dry = [library.decide([example], accept=[word])], 1, None
    for number in range(PAGES):
        candidates = library.candidates(word, PAGE)
        if candidates.dry and when_dry is None:
            when_dry = found / len(truth)
        page = [file for file, _ in candidates.ranked]
        yes = {
            file
            for at, file in enumerate(page, number * PAGE)
            if (file in truth) != (at in mistaken)
        }
        changes.append(library.decide_page(word, sorted(yes), sorted({*page} - yes)))
        found += len(truth.intersection(page))
    for change in reversed(changes):
        library.undo(change)
    return found / len(truth), when_dry


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--examples", type=int, default=1, help="searches for each word")
    examples = parser.parse_args().examples
    source, photos = DATA / "corel5k" / "train", defaultdict(set)
    captions = captions_in(source)
    for file, words in captions.items():
        for word in words:
            photos[word].add(file)
    words = sorted(word for word in photos if 20 <= len(photos[word]) <= 100)
    rng, alike, careful, careless = random.Random(0), [], [], []
    with home_of_its_own() as root:
        library = open_library(Stores(), linked(source, captions, root / "photos"))
        describe_photos(library)
        for word in words:
            truth = photos[word]
            for example in rng.sample(sorted(truth), examples):
                nearest = dict(library.similar([example], PAGES * PAGE))
                alike.append((1 + len(truth & nearest.keys())) / len(truth))
                careful.append(search(library, word, example, truth))
                slips = {start + rng.randrange(20) for start in range(0, PAGES * PAGE, 20)}
                careless.append(search(library, word, example, truth, slips)[0])
    losses = [right - wrong for (right, _), wrong in zip(careful, careless, strict=True)]
    dried = [end - dry for end, dry in careful if dry is not None]
    print(f"{len(words)} words, {len(careful)} searches. Mean share of a word's photos found:")
    print(f"  by similarity to the example alone  {mean(alike):.3f}")
    print(f"  by candidates                       {mean(end for end, _ in careful):.3f}")
    print(f"  with one decision in twenty wrong   {mean(careless):.3f}")
    print(
        f"Mistakes cost over a quarter of the photos in {sum(x > 0.25 for x in losses)} searches."
    )
    print(f"{len(dried)} searches ran dry, and then found {mean(dried):.3f} more.")


if __name__ == "__main__":
    main()
