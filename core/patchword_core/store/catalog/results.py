"""Each photo's predictions: the latest of a trained model, and the latest of `suggest`.

They are read as one. The trained model speaks for its own words, and `suggest` for the others.
"""

import json
import struct
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache, lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from patchword_core.arrays import Arrays, Floats, Ints
from patchword_core.predictions import JOINED, NO_OBJECTS, Lexicon, Objects, Prediction
from patchword_core.region_quality import RegionQuality
from patchword_core.store.catalog.decisions import touch
from patchword_core.store.database import Connection, select_among
from patchword_core.store.packing import has_array, pack, unpack
from patchword_core.vocabulary.respelling import own_spellings

ENTRY = np.dtype([("word", "<u4"), ("score", "<f4")])
# The numbers of the lexicons of a photo's predictions, the trained one's first.
LexiconKey = tuple[int, ...]
_NO_WORDS = dict.fromkeys(("scores", "node_potentials", "edge_potentials"), np.zeros(0, np.float32))


class Shortlist(NamedTuple):
    """The words of one prediction that the most generous setting would choose, as ENTRY bytes.

    `doubt` is the summed entropy of the photo's words, in nats. A later `serial` is a later run.
    `presence` and `familiar` are the prediction's. A `sampled` photo was drawn for a spot check.
    """

    serial: int
    doubt: float
    entries: bytes
    presence: float = 1.0
    familiar: bool = True
    sampled: bool = False

    def scores(self) -> dict[int, float]:
        """Each listed word's score, by its position. For one photo, NumPy is far slower."""
        return dict(struct.iter_unpack("<If", self.entries))


NO_SHORTLIST = Shortlist(0, 0.0, b"")


def shortlist(scores: Floats, lexicon: Lexicon, rest: Shortlist = NO_SHORTLIST) -> Shortlist:
    """The shortlist of some scores. `rest` has the fields that do not follow from them."""
    words = np.flatnonzero(lexicon.choose(scores, generosity=1.0))
    entries: NDArray[Any] = np.empty(len(words), ENTRY)
    entries["word"], entries["score"] = words, scores[words]
    open_scores = scores[(scores > 0) & (scores < 1)]
    entropy = -open_scores * np.log(open_scores) - (1 - open_scores) * np.log1p(-open_scores)
    return rest._replace(doubt=float(entropy.sum()), entries=entries.tobytes())


def add_lexicon(db: Connection, lexicon: Lexicon) -> int:
    names = ("counts", "thresholds", "edges", "strengths", "held_out")
    db.execute(
        "INSERT INTO lexicons VALUES (NULL, ?, ?, ?, ?, ?, ?, (SELECT latest FROM counter)) "
        "ON CONFLICT (name) DO UPDATE SET renamed = excluded.renamed",
        (
            lexicon.id,
            lexicon.kind,
            json.dumps(lexicon.words),
            pack({name: getattr(lexicon, name) for name in names}),
            json.dumps(dict(lexicon.renamed or {})),
            json.dumps(asdict(lexicon.regions)),
        ),
    )
    return int(db.execute("SELECT id FROM lexicons WHERE name = ?", (lexicon.id,)).fetchone()[0])


def added_at(db: Connection, lexicon: Lexicon) -> float:
    """The step after which a decision cannot be one that the lexicon's model has learned from."""
    query = "SELECT added FROM lexicons WHERE name = ? AND kind = 'trained'"
    return next((step for (step,) in db.execute(query, (lexicon.own.id,))), 0.0)


def has_lexicon(db: Connection, key: LexiconKey) -> bool:
    return len(list(select_among(db, "SELECT 1 FROM lexicons WHERE id IN ({})", key))) == len(key)


def trained_lexicons(db: Connection, collection: int) -> list[Lexicon]:
    """The lexicons of the trained models that have annotated a collection's photos."""
    query = (
        "SELECT DISTINCT lexicon FROM shortlists JOIN photos ON photos.id = photo "
        "WHERE collection = ? AND kind = 'trained' ORDER BY lexicon"
    )
    return [_lexicon(db, number) for (number,) in db.execute(query, (collection,)).fetchall()]


def load_lexicon(db: Connection, key: LexiconKey) -> Lexicon:
    first = _lexicon(db, key[0])
    if not len(borrowed := _borrowed(db, key)):
        return first
    second = _lexicon(db, key[1])
    return replace(
        first,
        id=first.id + JOINED + second.id,
        words=first.words + tuple(second.words[word] for word in borrowed),
        counts=np.r_[first.counts, second.counts[borrowed]],
        thresholds=np.r_[first.thresholds, second.thresholds[borrowed]],
        borrowed=len(borrowed),
    )


class PackedPrediction(NamedTuple):
    word_arrays: bytes
    distributions: bytes
    segment_arrays: bytes

    @classmethod
    def of(cls, prediction: Prediction) -> "PackedPrediction":
        words = {
            name: getattr(prediction, name).astype(np.float32)
            for name in ("scores", "node_potentials", "edge_potentials")
        }
        if prediction.presence < 1:
            words["presence"] = np.array(prediction.presence)
        # The largest part by far, and three significant digits are all that anyone reads.
        distributions = {"distributions": prediction.distributions.astype(np.float16)}
        id_type = np.min_scalar_type(len(prediction.distributions))
        segments = {
            "size": np.array([prediction.width, prediction.height], np.int64),
            "segment_map": prediction.segment_map.astype(id_type),
            "segment_words": prediction.segment_words.astype(np.int32),
        }
        if prediction.background is not None:
            segments["background"] = prediction.background.astype(np.float32)
        if prediction.frame_time is not None:
            segments["frame_time"] = np.array(prediction.frame_time)
        if prediction.objects:
            segments |= {f"object_{name}": part for name, part in vars(prediction.objects).items()}
        return cls(pack(words, compress=False), pack(distributions, compress=False), pack(segments))

    def unpack(self) -> Prediction:
        """The prediction. A part that was not read gives arrays of no words."""
        segments = unpack(self.segment_arrays)
        words = unpack(self.word_arrays) if self.word_arrays else _NO_WORDS
        width, height = segments["size"].tolist()
        distributions = (
            unpack(self.distributions)["distributions"].astype(np.float32)
            if self.distributions
            else np.zeros((len(segments["segment_words"]), 0), np.float32)
        )
        return Prediction(
            width=width,
            height=height,
            segment_map=segments["segment_map"].astype(np.int32),
            segment_words=segments["segment_words"],
            background=segments.get("background"),
            distributions=distributions,
            scores=words["scores"],
            node_potentials=words["node_potentials"],
            edge_potentials=words["edge_potentials"],
            presence=float(words.get("presence", 1)),
            objects=_objects(segments),
            frame_time=float(segments["frame_time"]) if "frame_time" in segments else None,
        )


def store(
    db: Connection, photo: int, lexicon: int, packed: PackedPrediction, short: Shortlist
) -> None:
    """Save a prediction in place of the photo's earlier one of the same kind."""
    (kind,) = db.execute("SELECT kind FROM lexicons WHERE id = ?", (lexicon,)).fetchone()
    forget(db, [photo], kind)
    prediction = db.execute("INSERT INTO predictions VALUES (NULL, ?, ?, ?)", packed).lastrowid
    row = photo, kind, prediction, lexicon, *short[1:]
    db.execute("INSERT INTO shortlists VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def forget(db: Connection, photos: Sequence[int], kind: str | None = None) -> set[int]:
    """Delete the photos' predictions, of one kind or of both. Returns the photos that had any."""
    had = set()
    for photo in photos:
        for (prediction,) in db.execute(
            "DELETE FROM shortlists WHERE photo = ? AND kind = coalesce(?, kind) "
            "RETURNING prediction",
            (photo, kind),
        ).fetchall():
            had.add(photo)
            # A copy of the folder may share it.
            db.execute(
                "DELETE FROM predictions WHERE id = ? "
                "AND NOT EXISTS (SELECT 1 FROM shortlists WHERE prediction = predictions.id)",
                (prediction,),
            )
    return had


def set_sampled(db: Connection, photos: Sequence[int]) -> None:
    db.executemany("UPDATE shortlists SET sampled = 1 WHERE photo = ?", zip(photos))
    touch(db, photos)


def load(db: Connection, photo: int, lexicon: int | None = None) -> PackedPrediction | None:
    """The prediction with one lexicon, or by default the one that has the photo's segments."""
    row = db.execute(
        "SELECT word_arrays, distributions, segment_arrays "
        "FROM shortlists JOIN predictions ON id = prediction "
        "WHERE photo = ? AND lexicon = coalesce(?, lexicon) ORDER BY kind DESC",
        (photo, lexicon),
    ).fetchone()
    return PackedPrediction._make(row) if row else None


def trained_segments(
    db: Connection, photos: Sequence[int], with_distributions: bool
) -> dict[int, tuple[LexiconKey, float, PackedPrediction]]:
    """Each photo's presence and packed segments, if its only prediction is a trained model's."""
    distributions = "distributions" if with_distributions else "x''"
    columns = f"kind, presence, x'', {distributions}, segment_arrays"
    return {
        photo: (key, rows[0][1], PackedPrediction._make(rows[0][2:]))
        for photo, key, rows in _by_photo(db, columns, photos, "predictions ON id = prediction")
        if len(rows) == 1 and rows[0][0] == "trained"
    }


def word_arrays(db: Connection, photos: Sequence[int]) -> dict[int, Arrays]:
    """Each photo's scores, potentials and any presence, by their names in a Prediction."""
    found, borrowed = {}, cache(partial(_borrowed, db))
    for photo, key, rows in _by_photo(db, "word_arrays", photos, "predictions ON id = prediction"):
        found[photo] = arrays = unpack(rows[0][0])
        for (packed,) in rows[1:]:
            for name, values in unpack(packed).items():
                if name in ("scores", "node_potentials"):
                    arrays[name] = np.r_[arrays[name], values[borrowed(key)]]
    return found


def objects_of(
    db: Connection, photos: Sequence[int]
) -> Iterator[tuple[int, LexiconKey, Objects, tuple[int, int]]]:
    """Each photo that has objects, with its lexicon's key, those objects and its (rows, columns).

    They are the trained model's if it found any, and else the suggested ones.
    """
    places = cache(partial(_places, db))
    joined = "predictions ON id = prediction"
    for photo, key, rows in _by_photo(db, "segment_arrays", photos, joined):
        for is_second, (packed,) in enumerate(rows):
            if not has_array(packed, "object_words"):
                continue
            found = _objects(arrays := unpack(packed))
            if is_second:
                found = replace(found, words=places(key)[found.words])
                found = Objects(*(part[found.words >= 0] for part in vars(found).values()))
            if found:
                width, height = arrays["size"].tolist()
                yield photo, key, found, (height, width)
                break


def shortlists(db: Connection, photos: Sequence[int]) -> dict[int, tuple[LexiconKey, Shortlist]]:
    """Each annotated photo's shortlist, with the key of its lexicon."""
    found, positions = {}, cache(partial(_positions, db))
    for photo, key, rows in _by_photo(db, ", ".join(Shortlist._fields), photos):
        short = Shortlist._make(rows[0])
        if len(rows) > 1:
            other = Shortlist._make(rows[1])
            entries = np.frombuffer(other.entries, ENTRY).copy()
            entries["word"] = words = positions(key)[entries["word"]]
            short = short._replace(
                serial=max(short.serial, other.serial),
                entries=short.entries + entries[words >= 0].tobytes(),
            )
        found[photo] = key, short
    return found


def lexicon_keys(db: Connection, photos: Sequence[int]) -> dict[int, LexiconKey]:
    """The key of each annotated photo's lexicon."""
    return {photo: key for photo, key, _ in _by_photo(db, "NULL", photos)}


def predicted_with(db: Connection, lexicon: int, photos: Sequence[int]) -> set[int]:
    query = f"SELECT photo FROM shortlists WHERE lexicon = {lexicon:d} AND photo IN ({{}})"
    return {photo for (photo,) in select_among(db, query, photos)}


def kinds_among(db: Connection, photos: Sequence[int]) -> set[str]:
    """The kinds of prediction that any of the photos has."""
    query = "SELECT DISTINCT kind FROM shortlists WHERE photo IN ({})"
    return {kind for (kind,) in select_among(db, query, photos)}


def predicted_since(db: Connection, serial: int) -> list[tuple[int, int]]:
    """The serials and photos of later predictions, oldest first."""
    query = "SELECT serial, photo FROM shortlists WHERE serial > ? ORDER BY serial"
    return db.execute(query, (serial,)).fetchall()


def _by_photo(
    db: Connection, columns: str, photos: Sequence[int], joined: str = ""
) -> Iterator[tuple[int, LexiconKey, list[Any]]]:
    """Each photo with the key of its lexicon, and the columns of its one or two predictions."""
    query = (
        f"SELECT photo, lexicon, {columns} FROM shortlists {joined and 'JOIN'} {joined} "
        "WHERE photo IN ({}) ORDER BY photo DESC, kind DESC"
    )
    for photo, group in groupby(select_among(db, query, sorted(set(photos))), itemgetter(0)):
        first, *second = group
        if second:
            yield photo, (first[1], second[0][1]), [first[2:], second[0][2:]]
        else:
            yield photo, first[1:2], [first[2:]]


def _objects(segment_arrays: Arrays) -> Objects:
    if "object_words" not in segment_arrays:
        return NO_OBJECTS
    return Objects(*(segment_arrays[f"object_{name}"] for name in vars(NO_OBJECTS)))


def _places(db: Connection, key: LexiconKey) -> Ints:
    """Where each word of the second lexicon stands in the union, also if the first has it.

    It is -1 for a word that the first was trained to rename, and then did not learn.
    """
    first, second = (_lexicon(db, number) for number in key)
    renamed, places = first.renamed or {}, _positions(db, key)
    for word, (own, *_) in own_spellings(second.words, (*first.words, *renamed)).items():
        name = own if own in first.words else renamed[own]
        places[second.words.index(word)] = first.words.index(name) if name in first.words else -1
    return places


def _borrowed(db: Connection, key: LexiconKey) -> Ints:
    """The positions in the second lexicon of the words that the first lacks."""
    return np.flatnonzero(_positions(db, key) >= 0) if len(key) > 1 else np.zeros(0, int)


def _positions(db: Connection, key: LexiconKey) -> Ints:
    """Where each word of the second lexicon stands in the union, or -1 if the first has it."""
    first, second = (_lexicon(db, number) for number in key)
    is_new = _are_new(second.words, (*first.words, *(first.renamed or ())))
    return np.where(is_new, len(first.words) + np.cumsum(is_new) - 1, -1)


@lru_cache(maxsize=8)
def _are_new(general: tuple[str, ...], trained: tuple[str, ...]) -> tuple[bool, ...]:
    """Which general words a trained model lacks. One that has `Animals|Cows` has `cow`."""
    known = own_spellings(general, trained)
    return tuple(word not in known for word in general)


def _lexicon(db: Connection, number: int) -> Lexicon:
    query = "SELECT name, kind, words, arrays, renamed, regions FROM lexicons WHERE id = ?"
    name, kind, words, arrays, renamed, regions = db.execute(query, (number,)).fetchone()
    parts: dict[str, Any] = unpack(arrays)
    return Lexicon(
        name,
        kind,
        tuple(json.loads(words)),
        renamed=json.loads(renamed or "null"),
        regions=msgspec.convert(json.loads(regions or "{}"), RegionQuality),
        **parts,
    )
