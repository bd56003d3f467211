"""Whether some photos show one thing, as a subject's do, or unlike things, as an outing's do."""

import numpy as np

from patchword_core.arrays import Bools, Floats

# Two parts of one thing's photos have a cosine above this. Those of an outing have about 0.
ONE_THING = 0.2
SMALLEST_PART, MOST_PHOTOS = 3, 200
# Vectors are centred as if the photos were this share of all, lest a common subject seem varied.
_SHARE = 0.2


def least_cosine(vectors: Floats, rest: Floats, present: Bools) -> float:
    """The least cosine between the means of two parts of N photos, or 1 if they have no parts.

    `rest` is the mean vector of other photos. Each word in `present` (N, words) that only some have
    cuts them in two. Failing that, their first principal axis does.
    """
    mean = vectors.mean(axis=0)
    cuts = list(filter(_is_cut, present.T[present.any(axis=0)]))
    if not cuts:
        axis = np.linalg.eigh((vectors - mean) @ (vectors - mean).T)[1][:, -1]
        cuts = list(filter(_is_cut, [axis > 0]))
    centred = vectors - (_SHARE * mean + (1 - _SHARE) * rest)
    products, cosines = centred @ centred.T, [1.0]
    # Leaving out each photo's product with itself keeps a few photos from seeming unlike.
    np.fill_diagonal(products, np.nan)
    for cut in cuts:
        squares = np.prod([np.nanmean(products[np.ix_(part, part)]) for part in (cut, ~cut)])
        cosines.append(products[np.ix_(cut, ~cut)].mean() / np.sqrt(np.maximum(squares, 1e-12)))
    return float(min(cosines))


def _is_cut(cut: Bools) -> bool:
    return bool(SMALLEST_PART <= cut.sum() <= len(cut) - SMALLEST_PART)
