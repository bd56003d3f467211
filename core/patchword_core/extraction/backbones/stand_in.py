"""What the pretrained encoders would cost here, timed on a block of made-up weights."""

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from patchword_core.extraction.backbones import runtime
from patchword_core.extraction.backbones.graph import Block, Graph, Linear, Mlp, Norm

DINOV2_WIDTH, SIGLIP_WIDTH = 384, 768
_BLOCKS = 12
_TIMED_TOKENS = {DINOV2_WIDTH: (256, 1024), SIGLIP_WIDTH: (64, 196)}
# Windows counts a thread's time in ticks of 16 ms.
_SHORTEST_TIMING = 0.04


def cpu_seconds(work: Callable[[], object]) -> float:
    """This thread's time for one call, which other work on the machine hardly changes."""
    start, calls = time.thread_time(), 0
    while (spent := time.thread_time() - start) < _SHORTEST_TIMING or not calls:
        work()
        calls += 1
    return spent / calls


def encoder_seconds(width: int, tokens: int) -> float:
    """One pass on one thread. Attention makes each token dearer the more there are."""
    return tokens * float(np.polyval(_seconds_a_token(width), tokens))


@cache
def _seconds_a_token(width: int) -> tuple[float, ...]:
    """As a line in the number of tokens."""
    rng, graph = np.random.default_rng(0), Graph(int8=not runtime.gpu_providers())

    def linear(inputs: int, outputs: int) -> Linear:
        return Linear((rng.random((inputs, outputs), np.float32) - 0.5) / 20, np.zeros(outputs))

    norm, square = Norm(np.ones(width, np.float32), np.zeros(width)), linear(width, width)
    mlp = Mlp(norm, linear(width, 4 * width), "Gelu", linear(4 * width, width))
    # Products with the same input and weights would be computed only once.
    block = Block(norm, square, square.scaled(np.array(2)), linear(width, width), square, mlp)
    with TemporaryDirectory() as folder:
        path = Path(folder, "block.onnx")
        path.write_bytes(graph.serialize({"x": width}, graph.encoder("x", [block])))
        session = runtime.open_session(path)

    def timed(tokens: int) -> float:
        feed = {"x": rng.standard_normal((1, tokens, width), np.float32)}
        runtime.infer(session, feed)
        return _BLOCKS * cpu_seconds(lambda: runtime.infer(session, feed)) / tokens

    counts = _TIMED_TOKENS[width]
    return tuple(np.polyfit(counts, list(map(timed, counts)), 1))
