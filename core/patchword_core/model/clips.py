"""A clip's prediction. Its sampled frames are predicted as one burst, and then pooled."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from patchword_core.arrays import Arrays
from patchword_core.extraction.frames import frames_of, is_of_clip
from patchword_core.predictions import Prediction

# Predicts frames from their features and the number of each one's burst.
Predict = Callable[[Sequence[Arrays], Sequence[int]], list[Prediction]]


def predict_photos(
    predict: Predict, features: Sequence[Arrays], runs: Sequence[int]
) -> list[Prediction]:
    """One prediction for each still picture or clip. A clip is a burst of its own."""
    are_still = [not is_of_clip(photo) for photo in features]
    stills = list(compress(features, are_still))
    predicted = iter(predict(stills, list(compress(runs, are_still))) if stills else ())
    return [
        next(predicted) if is_still else _predict_clip(predict, frames_of(photo))
        for photo, is_still in zip(features, are_still, strict=True)
    ]


def _predict_clip(predict: Predict, frames: Sequence[Arrays]) -> Prediction:
    """Each word as in the frame that shows it best, and all else from the clip's best frame.

    That is the frame with the most sure words, by the sum of its squared scores.
    """
    predictions = predict(frames, [0] * len(frames))
    scores = np.array([one.scores for one in predictions])
    nodes = np.array([one.node_potentials for one in predictions])
    surest, best = scores.argmax(axis=0), int(np.square(scores).sum(axis=1).argmax())
    words = np.arange(nodes.shape[1])
    return replace(
        predictions[best],
        scores=scores.max(axis=0),
        node_potentials=nodes[surest[words], words],
        presence=max(one.presence for one in predictions),
        frame_time=float(frames[best]["frame_time"]),
    )
