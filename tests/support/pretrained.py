"""Tiny models with the pretrained ones' structure, and access to the real ones."""

import json
import os
import string

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import save_file

from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones import weights
from patchword_core.extraction.backbones.published import DINOV2, SIGLIP
from patchword_core.places import Places
from patchword_core.progress import Progress

WIDTH, HIDDEN, LAYERS = 128, 256, 2
PIECES = ["<pad>", "</s>", "<unk>", "▁", "▁a", "▁photo", "▁of", *string.ascii_lowercase]


def require_real(model):
    """The real weights. Outside CI, a test skips where it cannot or should not download them."""
    in_ci = os.environ.get("CI") == "true"
    if not in_ci and model is SIGLIP and weights.bytes_to_download(Places.of_user(), model):
        pytest.skip("SigLIP is a large download: run `patchword suggest` once to include this test")
    try:
        return weights.fetch(Places.of_user(), model, Progress())
    except PatchwordError as error:
        if in_ci:
            raise
        pytest.skip(str(error))


def use_tiny_models(folder, monkeypatch):
    """Make this test's DINOv2 and SigLIP the tiny ones."""
    write_tiny_dinov2(folder / DINOV2.name)
    write_tiny_siglip(folder / SIGLIP.name)
    monkeypatch.setenv(weights.FOLDER_VARIABLE, str(folder))
    return folder


def picture(height, width, seed=0):
    """Smooth patches of colour that are the same on every machine."""
    coarse = np.random.RandomState(seed).randint(0, 256, (5, 7, 3)).astype(np.uint8)
    return np.array(Image.fromarray(coarse).resize((width, height), Image.Resampling.BILINEAR))


def cosine(a, b):
    a, b = np.asarray(a, float), np.asarray(b, float)
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


class _Tensors(dict):
    def __init__(self, seed):
        super().__init__()
        self._random = np.random.RandomState(seed)

    def add(self, name, *shape, spread=0.3, centre=0.0):
        self[name] = self._random.normal(centre, spread, shape).astype(np.float32)

    def linear(self, name, outputs, *inputs):
        self.add(f"{name}.weight", outputs, *inputs, spread=np.prod(inputs) ** -0.5)
        self.add(f"{name}.bias", outputs, spread=0.1)

    def norm(self, name):
        self.add(f"{name}.weight", WIDTH, centre=1.0)
        self.add(f"{name}.bias", WIDTH, spread=0.1)

    def mlp(self, name):
        self.linear(f"{name}.fc1", HIDDEN, WIDTH)
        self.linear(f"{name}.fc2", WIDTH, HIDDEN)

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        save_file(dict(self), folder / "model.safetensors")


def write_tiny_dinov2(folder, seed=0):
    tensors = _Tensors(seed)
    tensors.add("embeddings.cls_token", 1, 1, WIDTH)
    tensors.add("embeddings.mask_token", 1, WIDTH)
    tensors.add("embeddings.position_embeddings", 1, 1 + 37 * 37, WIDTH, spread=1.0)
    tensors.linear("embeddings.patch_embeddings.projection", WIDTH, 3, 14, 14)
    for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
        for part in ("attention.query", "attention.key", "attention.value", "output.dense"):
            tensors.linear(f"{layer}.attention.{part}", WIDTH, WIDTH)
        for n in (1, 2):
            tensors.norm(f"{layer}.norm{n}")
            tensors.add(f"{layer}.layer_scale{n}.lambda1", WIDTH, centre=0.7)
        tensors.mlp(f"{layer}.mlp")
    tensors.norm("layernorm")
    tensors.save(folder)


def write_tiny_siglip(folder):
    tensors = _Tensors(1)
    for tower in ("vision_model", "text_model"):
        for layer in (f"{tower}.encoder.layers.{n}" for n in range(LAYERS)):
            for part in ("q", "k", "v", "out"):
                tensors.linear(f"{layer}.self_attn.{part}_proj", WIDTH, WIDTH)
            tensors.norm(f"{layer}.layer_norm1")
            tensors.norm(f"{layer}.layer_norm2")
            tensors.mlp(f"{layer}.mlp")
    tensors.linear("vision_model.embeddings.patch_embedding", WIDTH, 3, 16, 16)
    tensors.add("vision_model.embeddings.position_embedding.weight", 196, WIDTH)
    tensors.norm("vision_model.post_layernorm")
    tensors.add("vision_model.head.probe", 1, 1, WIDTH, spread=1.0)
    tensors.add("vision_model.head.attention.in_proj_weight", 3 * WIDTH, WIDTH, spread=0.1)
    tensors.add("vision_model.head.attention.in_proj_bias", 3 * WIDTH, spread=0.1)
    tensors.linear("vision_model.head.attention.out_proj", WIDTH, WIDTH)
    tensors.norm("vision_model.head.layernorm")
    tensors.mlp("vision_model.head.mlp")
    tensors.add("text_model.embeddings.token_embedding.weight", len(PIECES), WIDTH, spread=2.0)
    tensors.add("text_model.embeddings.position_embedding.weight", 64, WIDTH)
    tensors.norm("text_model.final_layer_norm")
    tensors.linear("text_model.head", WIDTH, WIDTH)
    tensors.add("logit_scale", 1)
    tensors.add("logit_bias", 1)
    tensors.save(folder)
    (folder / "tokenizer.json").write_text(json.dumps(_TOKENIZER), encoding="utf-8")


_TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "normalizer": {"type": "Lowercase"},
    "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
    "model": {"type": "Unigram", "unk_id": 2, "vocab": [[piece, -1.0] for piece in PIECES]},
}
