"""The order of SAM's tokens in both graphs, and its layers as maps of tokens.

Tokens run along a Z curve, so each aligned square with a side of 2, 4 or 8 is one run of them.
Windows, pooling and strided convolutions then need a reshape, and move no memory.
"""

from functools import cache

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.extraction.backbones.graph import Checkpoint, Linear

# The sides of the photo as the encoder sees it, of its masks, and of its grid of tokens.
PHOTO_SIDE, MASK_SIDE, GRID_SIDE = 1024, 256, 64


@cache
def token_numbers(side: int) -> Ints:
    """The token at each (row, column) of a square whose side is a power of two."""
    if side == 1:
        return np.zeros((1, 1), np.int32)
    quarter = token_numbers(side // 2)
    return np.block(
        [[quarter + (2 * row + column) * quarter.size for column in (0, 1)] for row in (0, 1)]
    )


@cache
def token_places(side: int) -> Ints:
    """Each token's place in the square, counted row by row."""
    return np.argsort(token_numbers(side), axis=None)


def convolution(file: Checkpoint, name: str) -> Linear:
    """A convolution whose stride is its size, 1 or 2, as a map from a run of tokens to one."""
    kernel = file.tensor(f"{name}.weight")
    weight = kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel))
    return Linear(weight, file.tensor(f"{name}.bias"))


def transposed_convolution(file: Checkpoint, name: str) -> Linear:
    """A 2×2 transposed convolution, as a map from one token to a run of four."""
    kernel = file.tensor(f"{name}.weight")
    weight = kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1)
    return Linear(weight, np.tile(file.tensor(f"{name}.bias"), 4))
