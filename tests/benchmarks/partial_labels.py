"""What partly labelled photos add to 500 captioned ones, on Corel-5k's 50 commonest words.

    python tests/benchmarks/partial_labels.py

The decisions on the other training photos are taken from their true captions.
"""

import numpy as np
from data_sets import described, extractor_for, truth_of, vectors_of, vocabulary

from patchword_core import TreeCRF
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.scoring.metrics import UNKNOWN, word_scores

CAPTIONED = 500


def main():
    train, test = (described(f"corel5k/{part}", "deep") for part in ("train", "test"))
    words = vocabulary(train)[:50]
    scaling = Scaling.fit(vectors_of(train), False, extractor_for("deep").vector_blocks)
    order = np.random.default_rng(0).permutation(len(train))
    X, truth = scaling(vectors_of(train))[order], truth_of(train, words)[order]
    for title, count, states in (
        ("Captions alone", 0, []),
        ("One word accepted", 1, [1]),
        ("Five words accepted", 5, [1]),
        ("One word accepted or rejected", 1, [0, 1]),
    ):
        is_known = (np.arange(len(words)) < count) & np.isin(truth, states)
        is_known[:CAPTIONED] = True
        rows = is_known.any(axis=1)
        crf = TreeCRF().fit(X[rows], np.where(is_known, truth, UNKNOWN)[rows])
        scores = crf.predict_proba(scaling(vectors_of(test)))
        found = word_scores(truth_of(test, words), scores >= crf.thresholds_, scores)
        print(
            f"{title}, {rows.sum():,} photos: mAP {found.mean_average_precision:.3f}, "
            f"F1 {found.f1:.3f}, micro-F1 {found.micro_f1:.3f}"
        )


if __name__ == "__main__":
    main()
