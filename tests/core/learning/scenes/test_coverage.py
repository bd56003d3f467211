import numpy as np

from patchword_core.learning.scenes.coverage import most_typical


def test_the_next_photos_stand_for_what_is_not_outlined_yet():
    random = np.random.default_rng(0)
    kinds = np.repeat([0, 1, 2, 3], [30, 20, 10, 1])
    vectors = np.eye(8)[kinds] + random.normal(0, 0.05, (len(kinds), 8))
    chosen = most_typical(vectors[1:], vectors[:1], np.ones(len(kinds) - 1), 2)
    assert kinds[1:][chosen].tolist() == [1, 2]
