"""How far a user has come with the demo's corrections, by what the catalog holds."""

from dataclasses import dataclass

import numpy as np

from patchword_core.demo import WORDS
from patchword_core.demo.extras import BOULDERS, BURST, ON_THE_BOULDER, TENTS
from patchword_core.library import Library, PhotoView


@dataclass(frozen=True)
class Corrections:
    """What has been done, and the files to do it on. `word` is what the user called the tent."""

    burst_decided: bool
    has_background: bool
    word: str | None
    has_found_more: bool
    has_brushed: bool
    another_tent: str
    burst: str = BURST[0]
    boulder: str = BOULDERS[0]
    tent: str = TENTS[0]

    @staticmethod
    def boulder_in(view: PhotoView) -> int:
        """The region that most of the first boulder has."""
        return int(view.segments_at(*np.array(ON_THE_BOULDER)[:, None])[0, 0])


def read_corrections(library: Library) -> Corrections | None:
    """The corrections so far, or None for a folder that lacks the scenes, as 0.1.0's does."""
    if not {*BURST, *BOULDERS, *TENTS} <= set(library.files):
        return None
    in_burst, *in_tents = (
        [one.word for one in words if one.state == "accepted"]
        for words in library.summaries([BURST[0], *TENTS])
    )
    word = next((one for words in in_tents for one in words if one not in WORDS), None)
    named = [file for file, words in zip(TENTS, in_tents, strict=True) if word in words]
    outlines = [one for some in library.outlines().values() for one in some if not one.denied]
    return Corrections(
        burst_decided=bool(in_burst),
        has_background=any(one.word is None for one in outlines),
        word=word,
        has_found_more=len(named) > 1,
        has_brushed=any(one.word and one.kind == "drawn" for one in outlines),
        another_tent=(named[1:] or TENTS[1:])[0],
    )
