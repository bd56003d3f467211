"""What each release stored, with its photos in a folder that no test machine has."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from patchword_core.store.catalog.decisions import decisions_of

V1, V2 = (Path(__file__).parents[1] / "released" / name for name in ("v1", "v2"))
COAST = Path("/photos/coast")

needs_posix_paths = pytest.mark.skipif(
    sys.platform == "win32", reason="stored on Linux, under paths that Windows cannot have"
)


def recorded(path):
    return json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))


def assert_holds(found, expected, where=""):
    """All that was recorded is still so. A later release may have more fields."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value, f"{where}/{name}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for number, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{where}/{number}")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, abs=1e-4, rel=0), where
    else:
        assert found == expected, where


def stored_in_model(model):
    return {
        "words": model.words,
        "quality": asdict(model.quality),
        "regions": asdict(model.lexicon.regions),
    }


def shares(segments):
    """Of the photo, by the regions' names."""
    areas = Counter()
    for segment in segments:
        areas["(background)" if segment.background else segment.word or "(none)"] += segment.area
    return areas


def stored_in_library(library):
    """A folder's stored work and predictions. Lessons are fitted afresh, so they are left out."""
    photos = library.recognise()
    with library.stores.catalog.reading() as db:
        decisions = decisions_of(db, photos)
    outlines, vectors = library.outlines(), library.photo_vectors()
    choices = library.word_choices()
    # The releases knew no kinds, which are a choice's last two parts.
    assert not (choices.kinds or choices.judged)
    stored = {"choices": sorted(list(one[:-2]) for one in choices.by_word().values())}
    for row, (file, photo) in enumerate(zip(library.files, photos, strict=True)):
        view = library.photo(file, taught=False)
        stored[file] = {
            # Nor did they know a decision's count, which is its last part.
            "decisions": sorted(list(one[:-1]) for one in decisions[photo].values()),
            "words": sorted([word.word, word.state] for word in view.words),
            "scores": dict(view.scores),
            "shares": shares(view.segments),
            "outlines": [
                [one.word, one.kind, one.denied, one.made, one.area.box, int(one.area.mask().sum())]
                for one in outlines.get(file, ())
            ],
            "vector": vectors.at(np.array([row]))[0, :4].tolist(),
            **{
                name: getattr(view, name)
                for name in ("width", "captured", "empty", "probably_empty", "done", "finished")
            },
        }
    return stored
