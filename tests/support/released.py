"""What each release stored, with its photos in a folder that no test machine has."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from patchword_core.store.catalog.decisions import decisions_of

V1, V2, V3 = (Path(__file__).parents[1] / "released" / name for name in ("v1", "v2", "v3"))
COAST, RESERVE = Path("/photos/coast"), Path("/pictures/reserve")
# Those of that folder's settings that its work file has too.
RESERVE_SETTINGS = {
    "captions": {"language": "pl", "blank_is_empty": True},
    "generosity": 0.25,
    "own_words": "polar bear, low tide",
    "distinct_words": [["wood", "woods"]],
    "job": "counts",
    "skipped_steps": ["spot-check"],
    "gap_minutes": 45.0,
    "stacks": True,
    "keywords": {"style": "lightroom", "suggested": True, "embed": False, "sync": True},
    "has_inbox": True,
}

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


def work_in(library):
    """The user's work on a folder, as the catalog and a work file both hold it."""
    photos = library.recognise()
    with library.stores.catalog.reading() as db:
        decisions = decisions_of(db, photos)
    outlines, choices = library.outlines(), library.word_choices().by_word().values()
    # Kinds, counts and the details of shapes stand apart, since only 0.3.0 has recorded them.
    work = {
        "choices": sorted(list(one[:5]) for one in choices),
        "kinds": sorted([one.word, one.kind, one.judged] for one in choices),
    }
    for file, photo in zip(library.files, photos, strict=True):
        decided, drawn = sorted(decisions[photo].values()), outlines.get(file, ())
        view = library.photo(file, taught=False)
        work[file] = {
            "decisions": [list(one[:4]) for one in decided],
            "counts": [one.individuals for one in decided],
            "outlines": [
                [one.word, one.kind, one.denied, one.made, one.area.box, int(one.area.mask().sum())]
                for one in drawn
            ],
            "shapes": [[one.source, one.crowd, one.area.corners, one.area.bounds] for one in drawn],
            "empty": view.empty,
            "finished": view.finished,
        }
    return work


def stored_in_library(library):
    """A folder's stored work and predictions. Lessons are fitted afresh, so they are left out."""
    stored, vectors = work_in(library), library.photo_vectors()
    for row, file in enumerate(library.files):
        view = library.photo(file, taught=False)
        stored[file] |= {
            "words": sorted([word.word, word.state] for word in view.words),
            "scores": dict(view.scores),
            "shares": shares(view.segments),
            "objects": [[one.word, one.score, one.box, one.source] for one in view.objects],
            "vector": vectors.at(np.array([row]))[0, :4].tolist(),
            **{
                name: getattr(view, name)
                for name in ("width", "captured", "frame_time", "probably_empty", "done")
            },
        }
    return stored
