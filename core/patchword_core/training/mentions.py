"""Which of the examples' absences are denials, and which only a caption's silence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.learning.words.omissions import Mention
from patchword_core.training.examples import Example
from patchword_core.training.targets import Wording, truth_matrix


def mention_matrix(
    examples: Sequence[Example], wording: Wording, words: Sequence[str], truth: Ints
) -> Ints:
    """The `Mention` of each cell of the examples' `truth`."""
    mentions = np.where(truth == 1, np.int8(Mention.NAMED), np.int8(Mention.SILENT))
    for row, example in zip(mentions, examples, strict=True):
        record = example.record
        if not example.may_leave_out:
            row[:] = Mention.CHECKED
        elif record.decisions:
            undecided = replace(example, record=record._replace(decisions=()))
            written, settled = truth_matrix(
                [undecided, replace(example, complete=False)], wording, words
            )
            row[(settled == 1) & (written == 0)] = Mention.ADDED
            row[settled == 0] = Mention.CHECKED
    return mentions
