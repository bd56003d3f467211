import numpy as np
import pytest
from sklearn import metrics as reference

from patchword_core.learning.scoring import metrics


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 1, 50)])
def test_the_measures_equal_scikit_learns(weights):
    rng = np.random.default_rng(0)
    truth, scores = rng.integers(0, 2, (50, 7)), rng.random((50, 7)).round(1)
    chosen = scores > 0.6
    found = metrics.word_scores(truth, chosen, scores, weights)
    precision = reference.precision_score(truth, chosen, average="macro", sample_weight=weights)
    recall = reference.recall_score(truth, chosen, average="macro", sample_weight=weights)
    assert vars(found) == pytest.approx(
        {
            "precision": precision,
            "recall": recall,
            "f1": 2 * precision * recall / (precision + recall),
            "n_plus": 7,
            "mean_average_precision": reference.average_precision_score(
                truth, scores, sample_weight=weights
            ),
            "macro_f1": reference.f1_score(truth, chosen, average="macro", sample_weight=weights),
            "micro_f1": reference.f1_score(truth, chosen, average="micro", sample_weight=weights),
            "hamming_loss": reference.hamming_loss(truth, chosen, sample_weight=weights),
        }
    )


def test_pixel_scores_and_top_n_by_hand():
    # The last column is "unlabelled".
    assert metrics.pixel_scores(np.array([[6, 2, 0], [0, 1, 1]])) == pytest.approx((0.7, 0.625))
    present = np.array([[1, 1, 0], [0, 0, 0], [0, 0, 1]]) == 1
    assert metrics.top_n_scores(present, np.tile([0.5, 0.1, 0.4], (3, 1))).tolist() == [0.5, 0]
