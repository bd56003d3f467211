"""The photos that a model's quality is measured on, and the measuring.

Review teaches a model but cannot score it: people decide on what was suggested, and so on what the
model already finds. Captions are the ground truth. With hardly any, words that were accepted one at
a time serve, and never those accepted in bulk, which may be guesses that nobody saw.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.holdout import repeat_weights, shared_words
from patchword_core.learning.scoring.metrics import UNKNOWN
from patchword_core.learning.scoring.precision import BANDS, tally
from patchword_core.learning.scoring.quality import GroundTruth, measure
from patchword_core.learning.words.fitting import HeldOut
from patchword_core.options import FEWEST_PHOTOS
from patchword_core.predictions import Lexicon
from patchword_core.records import Quality, SiteQuality
from patchword_core.training.examples import Example
from patchword_core.training.groups import FEWEST_SITES, Sites, TrainingGroups
from patchword_core.training.targets import Wording, truth_matrix


@dataclass(frozen=True, eq=False)
class EvaluationSet:
    """The `rows` of the examples that are scored, and their truth. `sites` cover all examples."""

    rows: Ints
    ground_truth: GroundTruth
    sites: Sites | None
    accepted_in_bulk: bool

    @classmethod
    def of(
        cls,
        examples: Sequence[Example],
        wording: Wording,
        words: Sequence[str],
        grouped: TrainingGroups,
    ) -> "EvaluationSet":
        def truth_of(some: Sequence[Example]) -> Ints:
            return truth_matrix(some, wording, words)

        def are_enough(some: Sequence[Example]) -> bool:
            return bool((truth_of(some) == 1).any(axis=1).sum() >= FEWEST_PHOTOS)

        rows = np.flatnonzero([bool(one.record.caption or one.record.blank) for one in examples])
        checked, in_bulk = [examples[row].as_checked() for row in rows.tolist()], False
        if not are_enough(checked):
            rows = np.flatnonzero([one.words == one.as_checked().words for one in examples])
            checked = [examples[row] for row in rows.tolist()]
            if in_bulk := len(checked) < len(examples) and not are_enough(checked):
                rows, checked = np.arange(len(examples)), list(examples)
        truth = truth_of(checked)
        empty = np.array([one.is_empty for one in checked])
        weights = repeat_weights(truth, grouped.bursts[rows])
        sites = grouped.sites
        if sites and not shared_words(truth, sites.labels[rows]).any():
            sites = None
        return cls(rows, GroundTruth(truth, empty, grouped.groups[rows], weights), sites, in_bulk)

    @property
    def site_labels(self) -> Ints | None:
        return self.sites.labels if self.sites else None

    def tally(self, held_out: Sequence[HeldOut], is_survey: bool) -> Floats:
        """How often each word was right at each score: for a survey, at held-out sites."""
        truth, groups = self.ground_truth.truth, self.ground_truth.groups
        scores = held_out[-1 if is_survey else 0].scores[self.rows]
        is_known = (truth != UNKNOWN) & (not self.accepted_in_bulk)
        rows, words = cells = np.nonzero(is_known & (scores >= BANDS[0]))
        return tally(words, scores[cells], truth[cells] == 1, groups[rows], truth.shape[1])

    def quality(
        self, lexicon: Lexicon, held_out: Sequence[HeldOut], words_a_photo: float, is_survey: bool
    ) -> Quality:
        """The model's quality. `held_out` is scored without each group, then each site.

        A survey's model is for new sites, so its overall figures are theirs, given enough of them.
        """
        ground_truth = self.ground_truth
        scores, presence = held_out[0].scores[self.rows], held_out[0].presence[self.rows]
        if self.accepted_in_bulk or not shared_words(ground_truth.truth, ground_truth.groups).any():
            unscored = measure(lexicon, ground_truth, 0 * scores, presence, words_a_photo)
            return replace(unscored, measured=False, f1_range=None, empty=None)
        quality = measure(lexicon, ground_truth, scores, presence, words_a_photo)
        if self.sites is None:
            return quality
        labels, scores = self.sites.labels[self.rows], held_out[1].scores[self.rows]
        shared = shared_words(ground_truth.truth, labels)
        truth = np.where(shared, ground_truth.truth, np.int8(UNKNOWN))
        by_site = replace(ground_truth, truth=truth, groups=labels)
        new = measure(lexicon, by_site, scores, presence, words_a_photo)
        site = SiteQuality(self.sites.kind, len(np.unique(labels)), int(shared.sum()), new.model)
        if is_survey and site.count >= FEWEST_SITES:
            quality = replace(
                quality, model=new.model, baseline=new.baseline, f1_range=new.f1_range
            )
        return replace(quality, new_site=site)
