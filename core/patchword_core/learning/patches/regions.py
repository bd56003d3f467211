"""The part of a model that knows where its words are, beyond MLBoost's names for the cut."""

from dataclasses import dataclass, field, replace

import numpy as np

from patchword_core.arrays import Arrays, Floats, Ints
from patchword_core.learning.patches.classifier import PatchClassifier, PatchExamples
from patchword_core.learning.patches.painting import Painted, name_painted
from patchword_core.predictions import UNLABELLED, Prediction
from patchword_core.region_quality import RegionQuality

# Keeps a score's log-odds finite.
_SUREST = 0.99


@dataclass(frozen=True, eq=False)
class RegionModel:
    """With no `classifier`, the regions are the cut's segments as MLBoost names them.

    `added_words` are known from outlines alone, and follow the CRF's words in the vocabulary.
    """

    quality: RegionQuality = field(default_factory=RegionQuality)
    added_words: tuple[str, ...] = ()
    examples: PatchExamples | None = None
    classifier: PatchClassifier | None = None

    def applied(
        self, boosted: Prediction, features: Arrays, support: Floats, unplaced: Ints
    ) -> Prediction:
        """From a prediction by the CRF and MLBoost alone. No segment gets an `unplaced` word."""
        prediction = self._painted(boosted, features, support) if self.classifier else boosted
        names = prediction.segment_words
        return replace(
            prediction, segment_words=np.where(np.isin(names, unplaced), UNLABELLED, names)
        )

    def _painted(self, boosted: Prediction, features: Arrays, support: Floats) -> Prediction:
        assert self.classifier is not None
        painted, known = painted_from(features), len(boosted.scores)
        distributions, background, names = name_painted(
            painted,
            self.classifier,
            np.pad(support, (0, len(self.added_words)), constant_values=1),
            boosted.distributions,
            boosted.segment_words,
        )
        # The CRF does not know the added words, so a photo has one if a segment does.
        chances = distributions[:, known:] * (1 - background)[:, None]
        added = chances.max(axis=0).clip(1 - _SUREST, _SUREST).astype(np.float32)
        return replace(
            boosted,
            scores=np.concatenate([boosted.scores, added]),
            node_potentials=np.concatenate([boosted.node_potentials, np.log(added / (1 - added))]),
            segment_map=painted.segment_map,
            distributions=distributions.astype(np.float32),
            segment_words=names,
            background=background.astype(np.float32),
        )


def painted_features(painted: Painted) -> Arrays:
    return {
        "painted_map": painted.segment_map,
        "painted_probabilities": painted.probabilities.astype(np.float32),
        "painted_within": painted.within,
    }


def painted_from(features: Arrays) -> Painted:
    return Painted(*(features[f"painted_{name}"] for name in ("map", "probabilities", "within")))


def without_painting(features: Arrays) -> Arrays:
    return {name: array for name, array in features.items() if not name.startswith("painted_")}
