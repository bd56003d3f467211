"""A model's figures on a set of photos, beside the word-frequency baseline."""

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.learning import metrics
from patchword_core.predictions import Lexicon
from patchword_core.records import Quality, WordQuality


def measure(
    lexicon: Lexicon, truth: Ints, scores: Floats, words_a_photo: float, model_labelled: bool
) -> Quality:
    """The baseline gives every photo the `words_a_photo` commonest words of training."""
    chosen = lexicon.choose(scores)
    commonest = metrics.top_n(lexicon.counts[None] * 1.0, np.array([max(1, round(words_a_photo))]))
    guessed = np.broadcast_to(commonest, truth.shape)
    columns = zip(
        *metrics.precision_and_recall(truth, chosen),
        metrics.average_precisions(truth, scores),
        *metrics.precision_and_recall(truth, guessed),
        strict=True,
    )
    examples = (truth == 1).sum(axis=0).tolist()
    return Quality(
        photos=len(truth),
        model=metrics.word_scores(truth, chosen, scores),
        baseline=metrics.word_scores(truth, guessed, np.broadcast_to(np.float32(0), truth.shape)),
        words=tuple(
            WordQuality(word, count, *map(float, figures))
            for word, count, figures in zip(lexicon.words, examples, columns, strict=True)
        ),
        model_labelled=model_labelled,
    )
