"""Reads layers from a safetensors file, one tensor at a time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from patchword_core.arrays import Floats
from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones.graph import Linear, Norm


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self._path = path

    def tensor(self, name: str) -> Floats:
        try:
            with safe_open(self._path, "numpy") as file:
                return np.asarray(file.get_tensor(name), np.float32)
        except (SafetensorError, OSError) as error:
            raise PatchwordError(
                f"Could not read {self._path} ({error}). Delete it and fetch it again."
            ) from error

    def rows(self, name: str, indices: Sequence[int]) -> Floats:
        """Rows of a table that is too large to read for a few of them."""
        with safe_open(self._path, "numpy") as file:
            table = file.get_slice(name)
            return np.concatenate([table[i : i + 1] for i in indices], dtype=np.float32)

    def layers(self, prefix: str) -> list[str]:
        """The names `prefix.0`, `prefix.1` and so on that the file has."""
        with safe_open(self._path, "numpy") as file:
            names = file.keys()
        inside = (name.removeprefix(f"{prefix}.") for name in names if name.startswith(prefix))
        return [f"{prefix}.{n}" for n in sorted({int(name.partition(".")[0]) for name in inside})]

    def norm(self, name: str) -> Norm:
        return Norm(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def linear(self, name: str) -> Linear:
        return Linear(self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias"))

    def patch_embedding(self, name: str, mean: Floats, deviation: Floats) -> Linear:
        """A patch convolution as a map from raw patches, with the channels' scaling folded in."""
        kernel = self.tensor(f"{name}.weight")
        linear = Linear(
            kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel)), self.tensor(f"{name}.bias")
        )
        repeats = len(linear.weight) // 3
        return linear.after(
            Norm(np.tile(1 / (255 * deviation), repeats), np.tile(-mean / deviation, repeats))
        )
