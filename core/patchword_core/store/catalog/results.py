"""What the latest run predicted for each photo."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from patchword_core.arrays import Arrays, Floats
from patchword_core.predictions import Lexicon, Prediction
from patchword_core.region_quality import RegionQuality
from patchword_core.store.catalog.decisions import touch
from patchword_core.store.database import Connection, select_among
from patchword_core.store.packing import pack, unpack

ENTRY = np.dtype([("word", "<u4"), ("score", "<f4")])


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


NO_SHORTLIST = Shortlist(0, 0.0, b"")


def shortlist(scores: Floats, lexicon: Lexicon, rest: Shortlist = NO_SHORTLIST) -> Shortlist:
    """`rest` has the fields that do not follow from the scores."""
    words = np.flatnonzero(lexicon.choose(scores, generosity=1.0))
    entries: NDArray[Any] = np.empty(len(words), ENTRY)
    entries["word"], entries["score"] = words, scores[words]
    open_scores = scores[(scores > 0) & (scores < 1)]
    entropy = -open_scores * np.log(open_scores) - (1 - open_scores) * np.log1p(-open_scores)
    return rest._replace(doubt=float(entropy.sum()), entries=entries.tobytes())


def add_lexicon(db: Connection, lexicon: Lexicon) -> int:
    names = ("counts", "thresholds", "edges", "strengths")
    db.execute(
        "INSERT INTO lexicons VALUES (NULL, ?, ?, ?, ?, ?, ?) "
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


def has_lexicon(db: Connection, number: int) -> bool:
    return db.execute("SELECT 1 FROM lexicons WHERE id = ?", (number,)).fetchone() is not None


def load_lexicon(db: Connection, number: int) -> Lexicon:
    query = "SELECT name, kind, words, arrays, renamed, regions FROM lexicons WHERE id = ?"
    name, kind, words, arrays, renamed, regions = db.execute(query, (number,)).fetchone()
    parts: dict[str, Any] = unpack(arrays)
    return Lexicon(
        name,
        kind,
        tuple(json.loads(words)),
        renamed=json.loads(renamed or "null"),
        regions=RegionQuality.from_json(json.loads(regions or "{}")),
        **parts,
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
        return cls(pack(words, compress=False), pack(distributions, compress=False), pack(segments))

    def unpack(self) -> Prediction:
        segments, words = unpack(self.segment_arrays), unpack(self.word_arrays)
        width, height = segments["size"].tolist()
        return Prediction(
            width=width,
            height=height,
            segment_map=segments["segment_map"].astype(np.int32),
            segment_words=segments["segment_words"],
            background=segments.get("background"),
            distributions=unpack(self.distributions)["distributions"].astype(np.float32),
            scores=words["scores"],
            node_potentials=words["node_potentials"],
            edge_potentials=words["edge_potentials"],
            presence=float(words.get("presence", 1)),
        )


def store(
    db: Connection, photo: int, lexicon: int, packed: PackedPrediction, short: Shortlist
) -> None:
    db.execute("REPLACE INTO predictions VALUES (?, ?, ?, ?)", (photo, *packed))
    row = photo, lexicon, *short[1:]
    db.execute("REPLACE INTO shortlists VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)


def forget(db: Connection, photos: Sequence[int]) -> None:
    for table in ("predictions", "shortlists"):
        db.executemany(f"DELETE FROM {table} WHERE photo = ?", zip(photos))


def set_sampled(db: Connection, photos: Sequence[int]) -> None:
    db.executemany("UPDATE shortlists SET sampled = 1 WHERE photo = ?", zip(photos))
    touch(db, photos)


def load(db: Connection, photo: int) -> tuple[int, PackedPrediction] | None:
    """The number of the prediction's lexicon, and the prediction."""
    row = db.execute(
        "SELECT lexicon, word_arrays, distributions, segment_arrays "
        "FROM predictions JOIN shortlists USING (photo) WHERE photo = ?",
        (photo,),
    ).fetchone()
    return (row[0], PackedPrediction._make(row[1:])) if row else None


def word_arrays(db: Connection, photos: Sequence[int]) -> dict[int, Arrays]:
    """Scores, potentials and any presence, by the names that they have in a Prediction."""
    query = "SELECT photo, word_arrays FROM predictions WHERE photo IN ({})"
    return {photo: unpack(packed) for photo, packed in select_among(db, query, photos)}


def shortlists(db: Connection, photos: Sequence[int]) -> dict[int, tuple[int, Shortlist]]:
    """By photo, each with the number of its lexicon."""
    query = (
        "SELECT photo, lexicon, serial, doubt, entries, presence, familiar, sampled "
        "FROM shortlists WHERE photo IN ({})"
    )
    return {row[0]: (row[1], Shortlist(*row[2:])) for row in select_among(db, query, photos)}


def predicted_with(db: Connection, lexicon: int, photos: Sequence[int]) -> set[int]:
    query = f"SELECT photo FROM shortlists WHERE lexicon = {lexicon:d} AND photo IN ({{}})"
    return {photo for (photo,) in select_among(db, query, photos)}


def predicted_since(db: Connection, serial: int) -> list[tuple[int, int]]:
    """The serials and photos of later predictions, oldest first."""
    query = "SELECT serial, photo FROM shortlists WHERE serial > ? ORDER BY serial"
    return db.execute(query, (serial,)).fetchall()
