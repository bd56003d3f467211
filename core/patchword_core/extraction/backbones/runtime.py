"""Caches built graphs on disk, and runs them with one session a process."""

import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from patchword_core.arrays import Floats, Pixels
from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones.weights import Weights
from patchword_core.files import replacing
from patchword_core.places import Places
from patchword_core.progress import Progress

# Part of every cache key: raise it when a change to the graphs changes their results.
GRAPH_VERSION = 2
_GPU_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
_SMALLEST_GRAPH = """
    <ir_version: 8, opset_import: ["" : 17]> probe (float[1] x) => (float[1] y) { y = Neg(x) }"""
_one_directml_run = threading.Lock()


@cache
def _onnxruntime() -> Any:
    import onnxruntime

    # Some builds for Windows ignore ORT_DISABLE_TELEMETRY.
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def gpu_providers() -> list[str]:
    listed = _onnxruntime().get_available_providers()
    return [name for name in _GPU_PROVIDERS if name in listed and _loads(name)]


@cache
def _loads(provider: str) -> bool:
    """Whether a provider starts. One is listed even if its card or its libraries are missing."""
    from onnx.parser import parse_model

    model = parse_model(_SMALLEST_GRAPH).SerializeToString()
    try:
        session = _onnxruntime().InferenceSession(model, providers=[provider])
    except Exception:  # ONNX Runtime's errors share no narrower base.
        return False
    return provider in session.get_providers()


def graph_variant(int8: bool | None = None) -> str:
    """A name for everything but the weights that changes a graph's results."""
    return f"{'int8' if _quantized(int8) else 'float'}-v{GRAPH_VERSION}"


def graph_path(places: Places, kind: str, weights: Weights, int8: bool | None) -> Path:
    return places.cache / "graphs" / f"{kind}-{weights.sha256[:16]}-{graph_variant(int8)}.onnx"


def _quantized(int8: bool | None) -> bool:
    """Whether to use int8. Unless the caller chooses, a CPU does and a GPU does not."""
    return not gpu_providers() if int8 is None else int8


def cached_graph(
    places: Places,
    kind: str,
    weights: Weights,
    build: Callable[[Weights, bool], bytes],
    int8: bool | None,
    progress: Progress,
) -> Path:
    path = graph_path(places, kind, weights, int8)
    if not path.is_file():
        progress.stage("Preparing the pretrained model")
        graph = build(weights, _quantized(int8))
        with replacing(path) as stream:
            stream.write(graph)
    return path


def open_session(graph: Path, threads: int = 1) -> Any:
    options = _onnxruntime().SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads sleep, so that they take nothing from the window.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # A plan is kept for each input shape, and photos come in many shapes.
    options.enable_mem_pattern = False
    providers = [*gpu_providers(), "CPUExecutionProvider"]
    try:
        return _onnxruntime().InferenceSession(graph, options, providers=providers)
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        graph.unlink(missing_ok=True)
        raise PatchwordError(
            f"Could not load {graph} ({error}). Try again, and it will be built afresh."
        ) from error


_shared_session = lru_cache(maxsize=2)(open_session)


def infer(session: Any, feed: Mapping[str, Floats]) -> list[Floats]:
    """A session's outputs. DirectML, unlike the other providers, allows one run at a time."""
    with _one_directml_run if "DmlExecutionProvider" in session.get_providers() else nullcontext():
        return list(session.run(None, feed))


def run(graph: Path, **inputs: Floats) -> Floats:
    """The graph's first output for one item. In a batch, int8 scales would depend on the rest."""
    feed = {name: values[None] for name, values in inputs.items()}
    return np.asarray(infer(_shared_session(graph), feed)[0][0])


def cut_into_patches(pixels: Pixels, rows: int, columns: int, side: int) -> Floats:
    """Resize to the grid and give each patch as a row of (y, x, channel) values in 0–255."""
    from PIL import Image

    image = Image.fromarray(pixels).resize((columns * side, rows * side), Image.Resampling.BICUBIC)
    patches = np.asarray(image).reshape(rows, side, columns, side * 3).swapaxes(1, 2)
    return patches.astype(np.float32, order="C").reshape(rows * columns, -1)
