"""Writes reference.npz from `transformers`, so that the tests need no PyTorch.

PYTHONPATH=tests python tests/core/extraction/backbones/make_reference.py
"""

import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.torch import load_file

from patchword_core.extraction.backbones.published import DINOV2, SIGLIP
from support import pretrained
from support.pretrained import picture

TINY = {
    "hidden_size": pretrained.WIDTH,
    "num_hidden_layers": pretrained.LAYERS,
    "num_attention_heads": 2,
}


def tiny_models(folder):
    pretrained.write_tiny_dinov2(folder / "dinov2")
    transformers.Dinov2Config(**TINY, mlp_ratio=2, image_size=518).save_pretrained(
        folder / "dinov2"
    )
    pretrained.write_tiny_siglip(folder / "siglip")
    tower = TINY | {"intermediate_size": pretrained.HIDDEN}
    text = tower | {"vocab_size": len(pretrained.PIECES)}
    siglip = transformers.SiglipModel(
        transformers.SiglipConfig(text_config=text, vision_config=tower)
    )
    siglip.load_state_dict(load_file(folder / "siglip" / "model.safetensors"))
    return transformers.AutoModel.from_pretrained(folder / "dinov2"), siglip.eval()


def as_batch(pixels, mean, deviation):
    return torch.tensor((pixels / 255 - mean) / deviation).float().permute(2, 0, 1)[None]


def reference(name, dinov2, siglip, token_ids):
    for shape, size in {"square": (224, 224), "oblong": (182, 280)}.items():
        batch = as_batch(picture(*size), [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
        yield f"{name}-{shape}", dinov2(batch).last_hidden_state[0, ::37]
    vectors = siglip(pixel_values=as_batch(picture(224, 224), 0.5, 0.5), input_ids=token_ids)
    yield f"{name}-image", vectors.image_embeds[0]
    yield f"{name}-text", vectors.text_embeds[0]


def main():
    torch.set_grad_enabled(False)
    ids = [pretrained.PIECES.index(piece) for piece in ["▁a", "▁photo", "▁of", "▁", *"fox"]]
    with tempfile.TemporaryDirectory() as folder:
        tiny = tiny_models(Path(folder))
        values = dict(reference("tiny", *tiny, torch.tensor([ids + [1] * (64 - len(ids))])))
    real = [transformers.AutoModel.from_pretrained(m.repository) for m in (DINOV2, SIGLIP)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(SIGLIP.repository)
    text = tokenizer(["A photo of Polar bear, café."], padding="max_length", return_tensors="pt")
    values |= reference("real", *real, text.input_ids)
    halves = {name: tensor.numpy().astype(np.float16) for name, tensor in values.items()}
    np.savez(Path(__file__).with_name("reference.npz"), **halves)


if __name__ == "__main__":
    main()
