"""How well a word is learned from 5, 10, 20 or 50 examples, on Corel-5k with deep features.

    python tests/benchmarks/examples_a_word.py

The words are those with at least 50 training photos. They are learned about ten at a time, from
that many photos of each and 500 photos of none of them.
"""

import numpy as np
from data_sets import described, extractor_for, save_plot, truth_of, vectors_of, vocabulary
from matplotlib.figure import Figure

from patchword_core import TreeCRF
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.scoring.metrics import word_scores

EXAMPLES = (5, 10, 20, 50)
WORDS_AT_ONCE = 10
OTHER_PHOTOS = 500


def trial(X, Y, test_X, examples, rng):
    """A few words at a time, so that each has its examples and no more."""
    chosen, scores = [], []
    for group in np.array_split(np.arange(Y.shape[1]), Y.shape[1] // WORDS_AT_ONCE):
        words, order = Y[:, group], rng.permutation(len(Y))
        rows, counts = list(order[~words[order].any(axis=1)][:OTHER_PHOTOS]), np.zeros(len(group))
        for row in order[words[order].any(axis=1)]:
            if (counts + words[row] <= examples).all():
                rows.append(row)
                counts += words[row]
        model = TreeCRF().fit(X[rows], words[rows])
        chosen.append(model.predict(test_X) == 1)
        scores.append(model.predict_proba(test_X))
    return np.hstack(chosen), np.hstack(scores)


def main():
    train, test = described("corel5k/train", "deep"), described("corel5k/test", "deep")
    words = vocabulary(train)
    Y, test_Y = truth_of(train, words), truth_of(test, words)
    rng = np.random.default_rng(0)
    common = rng.permutation(np.flatnonzero(Y.sum(axis=0) >= max(EXAMPLES)))
    scaling = Scaling.fit(vectors_of(train), False, extractor_for("deep").vector_blocks)
    X, test_X = scaling(vectors_of(train)), scaling(vectors_of(test))
    rows = []
    for examples in EXAMPLES:
        trials = [trial(X, Y[:, common], test_X, examples, rng) for _ in range(2)]
        scores = [word_scores(test_Y[:, common], *result) for result in trials]
        rows.append(np.mean([(s.mean_average_precision, s.f1) for s in scores], axis=0))
        print(
            f"{examples} examples, {len(common)} words: mAP {rows[-1][0]:.3f} F1 {rows[-1][1]:.3f}"
        )
    figure = Figure(figsize=(5.5, 3.4))
    axes = figure.subplots()
    axes.plot(EXAMPLES, rows, "o-", label=["Mean average precision", "F1 of chosen words"])
    axes.set(xlabel="Examples a word", ylabel="Corel-5k test", ylim=(0, 0.8), xticks=EXAMPLES)
    axes.legend(frameon=False, loc="lower right")
    save_plot(figure, "examples-a-word.png")


if __name__ == "__main__":
    main()
