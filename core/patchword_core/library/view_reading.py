"""Making photos' views from the catalog, with each segment named as the user would have it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.library.folder_files import NOT_KNOWN, FolderFiles
from patchword_core.library.naming import Naming
from patchword_core.library.view import NEVER, PhotoView
from patchword_core.library.words import PhotoWords, ReviewedWord, read_words, standing
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.outlines.geometry.overlay import OutlineOverlay, overlay_outlines
from patchword_core.predictions import (
    BACKGROUND,
    UNLABELLED,
    Lexicon,
    Prediction,
    probably_empty,
)
from patchword_core.store.catalog import images, results
from patchword_core.store.catalog.outlines import outlines_of
from patchword_core.store.catalog.photos import FileRecord
from patchword_core.store.database import Connection
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key

# Lays the lessons over the words of some rows.
Teach = Callable[[Sequence[int], Sequence[PhotoWords]], list[PhotoWords]]

# A segment whose word is rejected takes another of the photo's words only if it is this likely.
_RUNNER_UP = 0.1
_NOTHING = np.zeros(0, np.float32)
_NO_LEXICON = Lexicon(
    "", "trained", (), np.zeros(0, int), _NOTHING, np.zeros((0, 2), int), _NOTHING
)


def read_views(
    folder: FolderFiles,
    files: Sequence[str],
    generosity: float,
    teach: Teach | None,
    naming: Naming | None = None,
) -> list[PhotoView]:
    """The files' views, under the folder's naming unless another is given."""
    rows = folder.rows(files)
    headers = folder.headers.at(rows)
    with folder.catalog.reading() as db:
        records = [
            one if one and not one.missing else None for one in folder.recogniser.records(db, files)
        ]
        numbers = [one.photo if one and not one.problem else NOT_KNOWN for one in records]
        naming, outlines = naming or folder.naming(db), outlines_of(db, numbers)
        found = read_words(db, numbers, headers, naming)
        predictions = [_prediction(db, *pair) for pair in zip(records, headers, strict=True)]
        # A detector's boxes show where the trained model has none.
        twice = [n for n, (key, _) in results.shortlists(db, numbers).items() if len(key) > 1]
        boxed = {photo: objects for photo, _, objects, _ in results.objects_of(db, twice)}
        predictions = [
            replace(one, objects=boxed[n]) if n in boxed else one
            for n, one in zip(numbers, predictions, strict=True)
        ]
        # A prediction has only its own words' scores, and not those that it borrows.
        unscored = [
            n
            for n, one in zip(numbers, found, strict=True)
            if one.scores is None and one.lexicon and one.lexicon.named.borrowed
        ]
        joined = results.word_arrays(db, unscored)
        times = images.capture_times(db, numbers)
    views = []
    for at, words in enumerate(teach(rows, found) if teach else found):
        renames = words.lexicon.renames if words.lexicon else naming.renames
        if words.scores is None:
            own = predictions[at].scores
            words = words._replace(
                scores=joined[numbers[at]]["scores"] if numbers[at] in joined else own
            )
        drawn = [each for each in outlines[numbers[at]] if each.kind != "answer"]
        named = standing(drawn, words.settled, renames)
        record = records[at]
        problem = (record if record and (record.image or record.problem) else headers[at]).problem
        captured = headers[at].time or times.get(numbers[at])
        parts = predictions[at], words, words.shown(generosity), named, renames, generosity
        views.append(make_view(files[at], headers[at], captured, problem, *parts))
    return views


def _prediction(db: Connection, record: FileRecord | None, header: PhotoInfo) -> Prediction:
    if not (record and record.is_read):
        return _blank(header.size)
    if stored := results.load(db, record.photo):
        return stored.unpack()
    return _blank(images.signature_of(db, record.photo)[:2])


def make_view(
    file: str,
    header: PhotoInfo,
    captured: float | None,
    problem: str | None,
    prediction: Prediction,
    words: PhotoWords,
    shown: tuple[ReviewedWord, ...],
    outlines: Sequence[Outline],
    renames: Renames,
    generosity: float,
) -> PhotoView:
    overlay = overlay_outlines(prediction, [each for each in outlines if each.kind != "others"])
    lexicon = words.lexicon.named.own if words.lexicon else _NO_LEXICON
    names, codes = _names(overlay, lexicon, words, shown)
    closed = {word_key(each.word or "") for each in outlines if each.kind == "others"}
    for segment, name in enumerate(names if closed else ()):
        own = overlay.outlines.get(segment)
        if name and word_key(name) in closed and (own is None or own.denied):
            names[segment], codes[segment] = None, UNLABELLED
    if codes.tolist() != overlay.prediction.segment_words.tolist():
        overlay = replace(overlay, prediction=replace(overlay.prediction, segment_words=codes))
    return PhotoView(
        file=file,
        width=prediction.width or None,
        height=prediction.height or None,
        captured=captured,
        site=header.site(file),
        problem=problem,
        kind=lexicon.kind if words.lexicon else None,
        words=shown,
        rejected=words.rejected,
        empty=words.empty,
        probably_empty=bool(
            not (shown or words.empty) and probably_empty(np.array(words.shortlist.presence))
        ),
        drawn=tuple(outlines),
        keywords=header.keywords,
        renames=renames,
        _words=words,
        _generosity=generosity,
        names=tuple(names),
        overlay=overlay,
        _lexicon=lexicon,
    )


def _names(
    overlay: OutlineOverlay, lexicon: Lexicon, words: PhotoWords, shown: Sequence[ReviewedWord]
) -> tuple[list[str | None], Ints]:
    """Each segment's name, and for those without one UNLABELLED or BACKGROUND."""
    prediction, rejected = overlay.prediction, words.barred
    codes = prediction.segment_words.copy()
    names = [lexicon.words[code] if code >= 0 else None for code in codes.tolist()]
    for segment, name in enumerate(names):
        own = overlay.outlines.get(segment)
        if own and not own.denied:
            names[segment], codes[segment] = own.word, 0 if own.word else BACKGROUND
        elif words.empty:
            names[segment], codes[segment] = None, BACKGROUND
        elif own and own.kind == "drawn":
            # What was rubbed out must not come back under another word.
            names[segment] = None
            codes[segment] = UNLABELLED if prediction.background is None else BACKGROUND
        elif own or name in rejected:
            barred = (*rejected, own.word if own else None)
            has = [one.word for one in shown]
            names[segment], codes[segment] = _next_best(prediction, segment, lexicon, barred, has)
    return names, codes


def _next_best(
    prediction: Prediction,
    segment: int,
    lexicon: Lexicon,
    barred: Sequence[str | None],
    shown: Sequence[str],
) -> tuple[str | None, int]:
    background = 0.0 if prediction.background is None else prediction.background[segment]
    allowed = ~lexicon.among(barred)
    chances = prediction.distributions[segment] * allowed * (1 - background)
    best = chances.max(initial=0)
    if background > max(best, NEVER):
        return None, BACKGROUND
    if best >= _RUNNER_UP and (word := lexicon.words[chances.argmax()]) in shown:
        return word, int(chances.argmax())
    return None, UNLABELLED


def _blank(size: tuple[int, int] | None) -> Prediction:
    size = size or (0, 0)
    no_map, no_words = np.zeros((0, 0), np.int32), np.zeros(0, np.int32)
    return Prediction(*size, _NOTHING, _NOTHING, _NOTHING, no_map, _NOTHING.reshape(0, 0), no_words)
