"""A network with one hidden layer, for rows whose class is known only to be one of a set."""

from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats

_HIDDEN = 128
_BATCH = 256
_RATE = 4e-3
_WARM_UP = 20
_DECAY = 0.05
_DROPOUT = 0.3


@dataclass(frozen=True, eq=False)
class Network:
    """P(class | row) = softmax(max(row @ first + first_bias, 0) @ second + second_bias)."""

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    @classmethod
    def fit(cls, rows: Floats, allowed: Bools, weights: Floats, steps: int, seed: int) -> "Network":
        """Minimise −Σ weight · log P(an allowed class | row) with AdamW.

        `rows` is (N, D), `allowed` (N, classes) and `weights` (N).
        """
        rng, width = np.random.default_rng(seed), rows.shape[1]
        sample = rows[:: max(1, len(rows) // 2000)]
        centre, spread = sample.mean(axis=0), sample.std(axis=0).mean() + np.float32(1e-6)
        network = cls(
            rng.standard_normal((width, _HIDDEN), np.float32) * 0.5 * width**-0.5,
            np.zeros(_HIDDEN, np.float32),
            np.zeros((_HIDDEN, allowed.shape[1]), np.float32),
            np.zeros(allowed.shape[1], np.float32),
        )
        parameters = network.first, network.first_bias, network.second, network.second_bias
        moments = [(np.zeros_like(each), np.zeros_like(each)) for each in parameters]
        # Windows on one table of dropped inputs cost far less than fresh random numbers.
        kept = (rng.random((8 * _BATCH, width), np.float32) >= _DROPOUT) / (spread * (1 - _DROPOUT))
        batches = rng.choice(len(rows), (steps, _BATCH), p=weights / weights.sum())
        for step, batch in enumerate(batches, 1):
            inputs = (rows[batch] - centre) * kept[rng.integers(7 * _BATCH) :][:_BATCH]
            rate = _RATE * min(1, step / _WARM_UP) * (1 - step / (steps + 1))
            slopes = network._slopes(inputs, allowed[batch])
            for values, slope, (mean, square) in zip(parameters, slopes, moments, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope * slope - square)
                values *= 1 - rate * _DECAY
                values -= rate * (1 - 0.99**step) ** 0.5 * mean / (np.sqrt(square) + 1e-8)
        first = network.first / spread
        return cls(first, network.first_bias - centre @ first, network.second, network.second_bias)

    def __call__(self, rows: Floats) -> Floats:
        return self.output(self.hidden(rows))

    def hidden(self, rows: Floats) -> Floats:
        """Linear in `rows`, so it may be interpolated in their place."""
        return np.asarray(rows @ self.first + self.first_bias)

    def output(self, hidden: Floats) -> Floats:
        logits = np.maximum(hidden, 0) @ self.second + self.second_bias
        odds = np.exp(np.maximum(logits - logits.max(axis=-1, keepdims=True), -30))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def _slopes(self, inputs: Floats, allowed: Bools) -> tuple[Floats, ...]:
        hidden = np.maximum(self.hidden(inputs), 0)
        believed = self.output(hidden)
        wanted = believed * allowed
        errors = (believed - wanted / wanted.sum(axis=1, keepdims=True)) / len(inputs)
        back = (errors @ self.second.T) * (hidden > 0)
        return inputs.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)
