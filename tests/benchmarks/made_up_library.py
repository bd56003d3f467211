"""A large annotated folder, written straight into the catalog in a fraction of annotating's time.

The photos are 32×24 noise, in bursts of four, with vectors of the deep features' size. The model
has 1,000 words in a tree, and gives a photo four segments and about five suggestions. One photo in
ten has two decisions, so that nearly every word has a lesson, and one in twenty has a caption.
"""

import hashlib
import io
import os

import measuring  # noqa: F401 - it puts `support` on the path
import numpy as np
from PIL import Image

from patchword_core.library import open_library
from patchword_core.predictions import Lexicon, Prediction
from patchword_core.store.catalog import decisions, images, results
from patchword_core.store.stores import Stores
from support.catalog_rows import add_photo

WORDS, SEGMENTS, WIDTH, BURST, ROLL = 1000, 4, 893, 4, 1000
LEXICON = Lexicon(
    id="made-up",
    kind="trained",
    words=tuple(f"word{number}" for number in range(WORDS)),
    counts=np.full(WORDS, 100),
    thresholds=np.full(WORDS, 0.3),
    edges=np.array([(word // 4, word) for word in range(1, WORDS)]),
    strengths=np.ones(WORDS - 1),
)
USUAL = -1.2 * np.log(np.arange(1, WORDS + 1))
_SEGMENT_MAP = np.tile(np.arange(32) * SEGMENTS // 32, (24, 1))


def prediction(odds, rng):
    scores, edges = 1 / (1 + np.exp(-odds)), np.full(WORDS - 1, 0.1)
    distributions = rng.random((SEGMENTS, WORDS), np.float32) * 2 / WORDS
    return Prediction(32, 24, scores, odds, edges, _SEGMENT_MAP, distributions, np.arange(SEGMENTS))


def write_captions(folder, files):
    rows = [f"{file},word{n % 9}; word{9 + n % 900}\n" for n, file in enumerate(files[::20])]
    (folder / "captions.csv").write_text("file_name,keywords\n" + "".join(rows))


def kept_library(scratch, count):
    """The folder of photos, beside its home. It is made only if `scratch` lacks it."""
    root = scratch.resolve() / str(count)
    os.environ["PATCHWORD_HOME"] = str(root / "home")
    if not (root / "photos").exists():
        make_library(root / "photos", count)
        # As annotating in the window would have done.
        open_library(Stores(), root / "photos").vocabulary()
    return root / "photos"


def make_library(folder, count):
    rng, stores = np.random.default_rng(0), Stores()
    looks = rng.standard_normal((WORDS, WIDTH), np.float32) / np.float32(WIDTH**0.5)
    files = [f"roll{at // ROLL:03}/{at:06}.jpg" for at in range(count)]
    folder.mkdir(parents=True)
    for start in range(0, count, ROLL):
        (folder / files[start]).parent.mkdir()
        scenes = rng.standard_normal((ROLL // BURST, WIDTH), np.float32).repeat(BURST, axis=0)
        vectors = scenes + 0.2 * rng.standard_normal(scenes.shape, np.float32)
        odds, added, edits = USUAL + 2 * vectors @ looks.T, {}, decisions.Edits()
        with stores.catalog.writing() as db:
            lexicon = results.add_lexicon(db, LEXICON)
            for at, vector, own in zip(range(start, count), vectors, odds, strict=False):
                photo, predicted = _add_photo(db, folder, files[at], rng), prediction(own, rng)
                images.set_capture_times(db, {photo: 1.5e9 + at // BURST * 3600 + at % BURST})
                shortlist = results.shortlist(predicted.scores, LEXICON)
                results.store(db, photo, lexicon, results.PackedPrediction.of(predicted), shortlist)
                added[photo] = vector / np.linalg.norm(vector)
                for word, accepted in _decided(own) if at % 10 == 1 else ():
                    made = decisions.Decision(word, accepted, 1.0 + at, "single")
                    edits.words.append(decisions.WordEdit(photo, word, None, made))
            decisions.apply(db, edits)
        stores.vectors("made-up").add(added)
    write_captions(folder, files)


def _add_photo(db, folder, file, rng):
    jpeg = io.BytesIO()
    Image.fromarray(rng.integers(0, 256, (24, 32, 3), "u1")).save(jpeg, "JPEG")
    (folder / file).write_bytes(jpeg.getvalue())
    digest = hashlib.sha256(jpeg.getvalue()).hexdigest()
    signature = images.Signature(32, 24, 256, b"", rng.bytes(12 * 12 * 3), b"")
    return add_photo(db, folder, file, digest, signature)


def _decided(odds):
    surprising = np.argmax(odds - USUAL)
    return [(f"word{surprising}", True), (f"word{(surprising + 1) % WORDS}", False)]
