"""Which suggestions are sure: those of a word that has proved right at such a score."""

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.scoring.precision import sure_scores, tally
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.state import IndexState
from patchword_core.store.catalog import results

_SCENE_SECONDS = 60


def are_sure(state: IndexState, folder: FolderFiles, rows: Ints, words: Ints) -> Bools:
    """Whether the suggestion of each word for its row is sure.

    It goes by the stored prediction, since that is what was measured. So a word that only a lesson
    or an offer gives is never sure.
    """
    numbers, offsets, wanted = state.rows.numbers, state.rows.offsets, np.unique(rows)
    sure: set[tuple[int, int]] = set()
    with folder.catalog.reading() as db:
        stored = results.shortlists(db, folder.photos[wanted].tolist())
    for offset in numbers.lexicons.keys() & set(offsets[wanted].tolist()):
        lowest = sure_scores(_held_out(state, offset), _decided(state, folder, offset))
        slots = numbers.slots[offset:]
        for row in wanted[offsets[wanted] == offset].tolist():
            key, shortlist = stored.get(folder.photos[row], ((), results.NO_SHORTLIST))
            # A run may have given the photo another model's prediction just now.
            is_current = state.naming.lexicons().get(key) is numbers.lexicons[offset]
            if is_current and shortlist.familiar:
                entries = np.frombuffer(shortlist.entries, results.ENTRY)
                own = slots[entries["word"]]
                sure.update((row, word) for word in own[entries["score"] >= lowest[own]].tolist())
    return np.array(
        [pair in sure for pair in zip(rows.tolist(), words.tolist(), strict=True)], bool
    )


def _held_out(state: IndexState, offset: int) -> Floats:
    """A model's own tally, by the words' numbers here."""
    numbers, none = state.rows.numbers, np.zeros(0, int)
    counts = tally(none, np.zeros(0), none > 0, none, len(numbers.spellings))
    if len(own := numbers.lexicons[offset].named.held_out):
        np.add.at(counts, numbers.slots[offset : offset + len(own)], own)
    return counts


def _decided(state: IndexState, folder: FolderFiles, offset: int) -> Floats:
    """The tally of what the user has said of a model's suggestions, in spot checks or otherwise."""
    numbers = state.rows.numbers
    with folder.catalog.reading() as db:
        since = results.added_at(db, numbers.lexicons[offset].named)
    said = state.lessons.examples()
    said = said[(said["offset"] == offset) & (said["made"] > since)]
    said = said[said["seen"] | ~said["accepted"]]
    # Somebody who passes over wrong words, and never rejects one, says nothing about precision.
    if said["accepted"][said["predicted"] > 0].all():
        said = said[:0]
    times = folder.capture_times()[said["row"]]
    scenes = np.where(np.isnan(times), -1 - said["row"], times // _SCENE_SECONDS)
    return tally(said["word"], said["predicted"], said["accepted"], scenes, len(numbers.spellings))
