"""Which words to offer for a part of a photo."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from patchword_core.library import PhotoView
from patchword_core.outlines.geometry.outline import Area

# Added to the model's shares. A photo with one outlined boat is likely to hold more.
_OUTLINED_HERE, _IN_THE_PHOTO, _USED_LAST = 0.5, 0.25, 0.1


def likeliest_words(
    view: PhotoView, area: Area | None, recent: Sequence[str], vocabulary: Sequence[str]
) -> list[str]:
    """Every word, best first. `recent` are those that the user gave lately, the latest first."""
    merit = dict.fromkeys([*recent, *vocabulary, *view.scores], 0.0)
    gains = [(word, _USED_LAST / age) for age, word in enumerate(recent, 1)]
    gains += [(each.word, _IN_THE_PHOTO * each.score) for each in view.words]
    gains += [(word, 0.01 * score) for word, score in view.scores.items()]
    here = {each.word for each in view.drawn if each.word and not each.denied}
    gains += [(word, _OUTLINED_HERE) for word in here]
    if area and view.segments:
        window, inside = area.cells(view.segment_map.shape)
        under = Counter(dict(enumerate(np.bincount(view.segment_map[window][inside]).tolist())))
        for segment, cells in under.most_common(5):
            shares = view.distribution(segment)
            weight = cells / under.total() / max(sum(each.score for each in shares), 0.2)
            gains += [(each.word, weight * each.score) for each in shares]
    for word, gain in gains:
        merit[word] = merit.get(word, 0.0) + gain
    return sorted(merit, key=lambda word: (word in view.rejected, -merit[word]))
