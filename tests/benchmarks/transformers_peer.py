"""What one would write with `transformers`, for annotating.py and suggestions.py to run.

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


if __name__ == "__main__":
    import torch

    tasks = {task.__name__: task for task in (annotate, suggest, vectors)}
    with torch.inference_mode():
        print(json.dumps(tasks[sys.argv[1]](**json.loads(sys.argv[2]))))
