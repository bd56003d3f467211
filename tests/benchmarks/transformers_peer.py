"""What one would write with `transformers`, for the benchmarks that have it as their peer.

It runs in a process of its own, in any Python that has torch, transformers and scikit-learn, and
prints one JSON value. Imports, loading the model and a first batch are left out of its times.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

BATCH = 16
DINOV2, SIGLIP = "facebook/dinov2-small", "google/siglip-base-patch16-224"
SAM = "facebook/sam2.1-hiera-tiny"


def add_peer_option(parser):
    parser.add_argument("--peer", default=sys.executable, help="a Python that has transformers")


def ask_peer(python, task, **arguments):
    request = json.dumps(arguments, default=str)
    done = subprocess.run([python, __file__, task, request], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"The peer failed. Install torch and transformers, or give --peer.\n{done.stderr}")
    return json.loads(done.stdout)


def _open(path, draft=False):
    with Image.open(path) as image:
        if draft:
            image.draft("RGB", (256, 256))
        return ImageOps.exif_transpose(image).convert("RGB")


def _load(repository):
    import transformers

    # The Pillow processors need no torchvision.
    kind = "BitImageProcessorPil" if repository == DINOV2 else "SiglipImageProcessorPil"
    processor = getattr(transformers, kind).from_pretrained(repository)
    model = transformers.AutoModel.from_pretrained(repository)
    return model, lambda images: processor(images=images, return_tensors="pt").pixel_values


def _photos_a_second(folder, cores, work, draft=False):
    import torch

    torch.set_num_threads(cores)
    paths = sorted(Path(folder).glob("*.jpg"))
    work([_open(path, draft) for path in paths[:2]])
    start = time.perf_counter()
    for first in range(0, len(paths), BATCH):
        work([_open(path, draft) for path in paths[first : first + BATCH]])
    return len(paths) / (time.perf_counter() - start)


def annotate(folder, cores, words):
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier

    model, prepare = _load(DINOV2)
    # Only the classifier's size bears on its speed.
    random = np.random.default_rng(0)
    classifier = OneVsRestClassifier(LogisticRegression())
    classifier.fit(random.normal(size=(40, 384)), random.random((40, words)) < 0.5)

    def work(images):
        return classifier.predict_proba(model(prepare(images)).pooler_output.numpy())

    return [_photos_a_second(folder, cores, work, draft) for draft in (False, True)]


def suggest(folder, cores):
    model, prepare = _load(SIGLIP)
    return _photos_a_second(folder, cores, lambda images: model.vision_model(prepare(images)))


def vectors(paths, texts):
    from transformers import AutoTokenizer

    model, prepare = _load(SIGLIP)
    tokens = AutoTokenizer.from_pretrained(SIGLIP)(texts, padding="max_length", return_tensors="pt")
    found = model(pixel_values=prepare(list(map(_open, paths))), input_ids=tokens.input_ids)
    return found.image_embeds.tolist(), found.text_embeds.tolist()


def outline(paths, points, logits_file):
    """Median seconds to encode and to decode. `points` run from 0 to 1."""
    import torch
    from transformers import Sam2Model

    torch.set_num_threads(1)
    model, times, logits = Sam2Model.from_pretrained(SAM), [], []
    for path, point in zip(paths, points, strict=True):
        # What its processor does, which would need torchvision.
        square = np.asarray(_open(path).resize((1024, 1024), Image.Resampling.BILINEAR))
        scaled = (square / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        batch, start = torch.tensor(scaled).float().permute(2, 0, 1)[None], time.perf_counter()
        embeddings, encoded = model.get_image_embeddings(batch), time.perf_counter()
        found = model(
            image_embeddings=embeddings, input_points=torch.tensor([[[point]]]) * 1024 - 0.5
        )
        times.append((encoded - start, time.perf_counter() - encoded))
        logits.append(found.pred_masks[0, 0].numpy())
    np.save(logits_file, logits)
    return np.median(times, axis=0).tolist()


if __name__ == "__main__":
    import torch

    tasks = {task.__name__: task for task in (annotate, suggest, vectors, outline)}
    with torch.inference_mode():
        print(json.dumps(tasks[sys.argv[1]](**json.loads(sys.argv[2]))))
