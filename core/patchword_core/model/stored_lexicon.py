"""A model file's words and their tree, which are read without loading the learners."""

from pathlib import Path

from patchword_core.arrays import Arrays
from patchword_core.files.model_file import Header, read_model_file, reporting_damage
from patchword_core.predictions import Lexicon


def read_lexicon(path: Path) -> Lexicon:
    with reporting_damage(path):
        return stored_lexicon(*read_model_file(path))


def stored_lexicon(header: Header, arrays: Arrays) -> Lexicon:
    words, counts, edges = tuple(header["words"]), arrays["counts"], arrays["edges"]
    spelt = all(isinstance(word, str) for word in words)
    if not spelt or len(counts) != len(words) or edges.max(initial=0) >= len(words):
        raise ValueError("the words do not match the arrays")
    return Lexicon(
        str(header["id"]),
        "trained",
        words,
        counts,
        arrays["thresholds"],
        edges,
        arrays["strengths"],
        header["choices"]["renamed"],
    )
