import numpy as np

from patchword_core.learning.bags import Bags
from patchword_core.learning.patches.locating import discriminativeness
from patchword_core.learning.vectors import unit

PHOTOS, WORDS, PROTOTYPES = 120, 8, 12


def made_up(named_prototypes):
    """Each photo has two words, which share its first `named_prototypes`. The rest are ground."""
    rng = np.random.default_rng(0)
    words = np.array([rng.choice(WORDS, 2, replace=False) for _ in range(PHOTOS)])
    kinds = rng.integers(WORDS, WORDS + 30, (PHOTOS, PROTOTYPES))
    kinds[:, :named_prototypes] = np.tile(words, named_prototypes // 2)
    blobs = rng.normal(size=(WORDS + 30, 48))[kinds.ravel()] + rng.normal(0, 0.4, (kinds.size, 48))
    present = (words[:, :, None] == np.arange(WORDS)).any(axis=1)
    return (
        Bags(unit(blobs), np.full(PHOTOS, PROTOTYPES)),
        np.full(kinds.size, 1 / PROTOTYPES),
        present,
        kinds,
    )


def test_a_words_own_look_is_the_most_particular_to_it():
    embeddings, shares, present, kinds = made_up(2)
    found = discriminativeness(embeddings, shares, present, np.arange(PHOTOS)) > 0.8
    assert (found == (kinds.reshape(-1, 1) == np.arange(WORDS))).all()
