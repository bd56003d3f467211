"""What in a folder's words is probably a slip, for the user to settle."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.library import Library
from patchword_core.progress import Progress
from patchword_core.store.catalog import images, results
from patchword_core.store.database import chunks
from patchword_core.vocabulary.matching import Duplicate, likely_duplicates
from patchword_core.vocabulary.spelling import word_key

REASONS = {
    "separator": "The same but for the separator",
    "nesting": "The same, under a parent",
    "plural": "Singular and plural",
    "spelling": "Spelled nearly alike",
}
# The model's doubt counts only for a word that it usually finds, on enough photos to tell.
_FEWEST_CAPTIONED, _USUAL_SCORE = 8, 0.3
# The share of its usual score below which a word is doubted.
_DOUBTED = 0.05

# A file, and its scores with the position of each name's.
_Scored = tuple[str, Mapping[str, int], Floats]


class Doubt(NamedTuple):
    """A caption's word, and the model's score for it without knowing the caption."""

    file: str
    word: str
    score: float


def find_duplicates(library: Library) -> list[Duplicate]:
    """The likely duplicates among the words, less the pairs that the user has called different."""
    counts = {count.word: count.photos for count in library.word_counts()}
    told = library.read_settings().distinct_words
    distinct = {frozenset(map(word_key, pair)) for pair in told}
    found = likely_duplicates(counts)
    return [one for one in found if frozenset(map(word_key, one[:2])) not in distinct]


def call_different(library: Library, pairs: Iterable[tuple[str, str]]) -> None:
    """Remember that the words of each pair, which look like duplicates, are not."""
    library.remember(distinct_words=(*library.read_settings().distinct_words, *pairs))


def find_doubts(library: Library, progress: Progress | None = None) -> list[Doubt]:
    """The caption words that the model doubts, most first, less those accepted in Patchword."""
    progress = progress or Progress()
    known = dict(zip(library.files, library.recognise(progress), strict=True))
    captions = {
        file: words
        for file, summary in zip(library.files, library.summaries(library.files), strict=True)
        if (words := [one for one in summary if one.in_caption])
    }
    numbers = {file: photo for file in captions if (photo := known[file])}
    progress.stage("Checking the captions", len(numbers), "photos")
    usual: defaultdict[str, list[float]] = defaultdict(list)
    found = []
    for file, positions, scores in _blind_scores(library, numbers):
        for one in (one for one in captions[file] if word_key(one.word) in positions):
            usual[one.word].append(score := float(scores[positions[word_key(one.word)]]))
            found += [] if one.decided else [Doubt(file, one.word, score)]
        progress.advance()
    medians = {
        word: float(np.median(scores))
        for word, scores in usual.items()
        if len(scores) >= _FEWEST_CAPTIONED and np.median(scores) >= _USUAL_SCORE
    }
    doubts = [one for one in found if one.score < _DOUBTED * medians.get(one.word, 0)]
    return sorted(doubts, key=lambda one: (one.score, one.file))


def _blind_scores(library: Library, numbers: Mapping[str, int]) -> Iterator[_Scored]:
    """Each photo's scores without its caption: held-out ones where the model was trained on it."""
    path = library.read_settings().model_file
    left = dict(numbers)
    for scored in _held_out(library, path, numbers) if path else ():
        del left[scored[0]]
        yield scored
    positions: dict[results.LexiconKey, dict[str, int]] = {}
    for some in chunks(list(left.items())):
        wanted = [photo for _, photo in some]
        with library.stores.catalog.reading() as db:
            listed, arrays = results.shortlists(db, wanted), results.word_arrays(db, wanted)
            new = {lexicon for lexicon, _ in listed.values()} - positions.keys()
            lexicons = {number: results.load_lexicon(db, number) for number in new}
        # Naming reads the catalog too, and one reading must not begin within another.
        positions |= {number: _positions(library.names_of(one)) for number, one in lexicons.items()}
        for file, photo in (pair for pair in some if pair[1] in listed):
            yield file, positions[listed[photo][0]], arrays[photo]["scores"]


def _held_out(library: Library, path: Path, numbers: Mapping[str, int]) -> Iterator[_Scored]:
    from patchword_core.model.format import fingerprint
    from patchword_core.model.model import load_model

    learned = load_model(path).learned
    positions, seen = _positions(library.names_of(learned.lexicon)), learned.seen
    rows = dict(zip(seen.fingerprints.tolist(), seen.scores, strict=False))
    with library.stores.catalog.reading() as db:
        fingerprints = {
            file: fingerprint(images.digest_of(db, photo)) for file, photo in numbers.items()
        }
    return ((file, positions, rows[one]) for file, one in fingerprints.items() if one in rows)


def _positions(names: Sequence[str]) -> dict[str, int]:
    """Each name's position. Merged words are left out: neither's score speaks for both."""
    keys = list(map(word_key, names))
    uses = Counter(keys)
    return {key: position for position, key in enumerate(keys) if uses[key] == 1}
