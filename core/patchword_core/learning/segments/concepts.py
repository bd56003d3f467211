"""Barnard's model I-2, made boostable: hidden concepts that emit both blobs and words.

P(w, b) = Σ_c P(w|c) P(b|c) P(c), where P(b|c) is a Gaussian with diagonal covariance.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.bags import Bags

_TINY = 1e-12
# exp() of anything lower leads to denormal products, which are many times slower.
_LOWEST_EXPONENT = -30.0


@dataclass(frozen=True, eq=False)
class Concepts:
    """C concepts: P(c) as `prior` (C), `means` and `variances` (C, D), and P(w|c) (C, words)."""

    prior: Floats
    means: Floats
    variances: Floats
    words: Floats
    temperature: float = 1.0

    @cached_property
    def _quadratic(self) -> tuple[Floats, Floats]:
        """log P(b|c) P(c) as weights on (b, b²) and an offset, so that it takes one product."""
        precision = 1 / self.variances
        spread = self.means**2 * precision + np.log(2 * np.pi * self.variances)
        weights = np.hstack([self.means * precision, -precision / 2]).T
        offset = np.log(self.prior) - spread.sum(axis=1) / 2
        return weights.astype(np.float32), offset.astype(np.float32)

    def log_joint(self, blobs: Floats) -> Floats:
        weights, offset = self._quadratic
        joint = np.hstack([blobs, blobs**2]) @ weights
        joint += offset
        return np.asarray(joint)

    def posterior(self, blobs: Floats) -> Floats:
        """Each blob's posterior over the concepts, P(c|b)."""
        odds = self.log_joint(blobs)
        odds -= odds.max(axis=1, keepdims=True)
        odds *= 1 / self.temperature
        np.exp(np.maximum(odds, _LOWEST_EXPONENT, out=odds), out=odds)
        odds *= 1 / odds.sum(axis=1, keepdims=True)
        return odds

    def in_photos(self, bags: Bags) -> Floats:
        """Each photo's distribution over the concepts, P(c|B) ∝ Σ_b P(c|b)."""
        return np.vstack([chunk.mean(self.posterior(chunk.blobs)) for _, chunk in bags.chunks()])


@dataclass(frozen=True, eq=False)
class Emphasis:
    """What the booster asks of one round.

    `photos` is D, scaled to a mean of 1. `captions` weighs each true word of each photo, and is
    0 elsewhere. `confusions` is q.
    """

    photos: Floats
    captions: sparse.csr_array
    confusions: Floats | None = None


def seed_concepts(blobs: Floats, seeds: Ints, words: int) -> Concepts:
    """Equal, narrow concepts at the blobs `seeds`, which know nothing of words yet."""
    count = len(seeds)
    return Concepts(
        prior=np.full(count, 1 / count, np.float32),
        means=blobs[seeds],
        variances=np.full((count, blobs.shape[1]), blobs.var(axis=0).mean() / 4 + 1e-6, np.float32),
        words=np.full((count, words), 1 / words, np.float32),
    )


def em_step(
    concepts: Concepts,
    bags: Bags,
    emphasis: Emphasis,
    *,
    variance_prior: float = 0.0,
    guided: bool = False,
    word_steps: int = 1,
) -> Concepts:
    """One step of EM; the defaults give plain I-2.

    `variance_prior` adds that many imaginary blobs with the pooled variance to each concept.
    `guided` lets a photo's words reweight its blobs' P(c|b).
    """
    count, dimensions = concepts.means.shape
    in_photo = np.empty((len(bags), count), np.float32)
    sums = np.zeros((count, 2 * dimensions))
    weights = emphasis.photos.astype(np.float32)
    named = emphasis.captions @ np.ascontiguousarray(concepts.words.T)
    guidance = named / (named.max(axis=1, keepdims=True) + _TINY) + 1e-3
    for photos, chunk in bags.chunks():
        belonging = concepts.posterior(chunk.blobs)
        if guided:
            belonging *= guidance[photos][chunk.owners]
            belonging *= 1 / belonging.sum(axis=1, keepdims=True)
        in_photo[photos] = chunk.mean(belonging)
        moments = np.hstack([chunk.blobs, chunk.blobs**2])
        sums += belonging.T @ (moments * weights[photos][chunk.owners, None])

    sizes = bags.sizes.astype(np.float32)
    mass = ((weights * sizes) @ in_photo)[:, None].astype(np.float64)
    means = sums[:, :dimensions] / mass
    scatter = np.maximum(sums[:, dimensions:] - mass * means**2, 0)
    pooled = scatter.sum(axis=0) / mass.sum()
    variances = (scatter + variance_prior * pooled) / (mass + variance_prior)
    return Concepts(
        prior=sizes @ in_photo / sizes.sum(),
        means=means.astype(np.float32),
        variances=np.maximum(variances, 1e-3 * bags.blobs.var(axis=0) + 1e-6).astype(np.float32),
        words=word_table(concepts.words, in_photo, emphasis, word_steps),
    )


def softened(concepts: Concepts, blobs: Floats, sureness: float) -> Concepts:
    """The same concepts at the temperature where the best one takes `sureness` of a mean blob.

    Diagonal Gaussians in many dimensions give one concept everything, and words then attach to
    single photos. Only finished concepts are softened: inside EM, heat makes them merge.
    """
    sample = blobs[:: max(1, len(blobs) // 300)]
    coldest, hottest = 1.0, 256.0
    for _ in range(8):
        trial = replace(concepts, temperature=(coldest * hottest) ** 0.5)
        if trial.posterior(sample).max(axis=1).mean() > sureness:
            coldest = trial.temperature
        else:
            hottest = trial.temperature
    return trial


def word_table(words: Floats, in_photo: Floats, emphasis: Emphasis, steps: int) -> Floats:
    """The table P(w|c) ∝ Σ_i [w ∈ Y_i] P(c|w, B_i), with P(c|w, B) ∝ P(w|c) P(c|B)."""
    if emphasis.confusions is not None:
        # The paper's 1 - q: concepts that speak a photo's confusing words explain less of it.
        in_photo = in_photo * (1 - emphasis.confusions @ words.T + 1e-6)
    by_word = emphasis.captions.tocsc()
    spans = [slice(*span) for span in zip(by_word.indptr, by_word.indptr[1:], strict=False)]
    evidence = [(in_photo[by_word.indices[span]], by_word.data[span]) for span in spans]
    table = words.T.copy()
    for _ in range(steps):
        for row, (photos, weights) in zip(table, evidence, strict=True):
            row *= (weights / (photos @ row + _TINY)) @ photos
        table += 1e-7
        table /= table.sum(axis=0)
    return table.T
