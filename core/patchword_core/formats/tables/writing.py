"""The formats that hold words as text: CSV, JSON lines and a `.txt` for each photo."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from patchword_core.formats.guesses import Guesses
from patchword_core.formats.writing import ExportedPhoto, ExportedWord, LabelData
from patchword_core.records import Problem, rounded, segment_record
from patchword_core.vocabulary.spelling import MAX_VOCABULARY

# What a spreadsheet would run. Apostrophes before it count too, so that reading can undo the guard.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class PhotoRows(NamedTuple):
    """One photo's part of a CSV export."""

    file: str
    captured: float | None
    words: list[ExportedWord]


def write_csv(stream: BinaryIO, photos: Iterable[PhotoRows]) -> None:
    # Excel takes a file without the byte order mark for the local code page.
    stream.write(codecs.BOM_UTF8 + b"file,word,score,state,share,time\r\n")
    for name, captured, words in photos:
        file, time = _field(name), time_text(captured) or ""
        lines = [
            f"{file},{_field(word)},{score:.4f},{state},"
            f"{'' if share is None else format(share, '.4f')},{time}\r\n"
            for word, score, state, share in words
        ]
        stream.write(("".join(lines) or f"{file},,,,,{time}\r\n").encode())


@lru_cache(maxsize=2 * MAX_VOCABULARY)
def _field(text: str) -> str:
    """Text as a field of a CSV file. The same few words fill most of its million rows."""
    csv.writer(line := io.StringIO()).writerow([_as_text(text)])
    return line.getvalue().removesuffix("\r\n")


@lru_cache(maxsize=64)
def time_text(captured: float | None) -> str | None:
    """A capture time in ISO 8601, by the camera's clock and so with no zone."""
    if captured is None:
        return None
    return (datetime(1970, 1, 1) + timedelta(seconds=captured)).isoformat(timespec="seconds")


def write_table(
    stream: BinaryIO, table: Iterable[Sequence[str | float | None]], encoding: str = "utf-8-sig"
) -> None:
    """Write rows as CSV. Fractions get six decimals, since a small thing covers very little."""
    rows = csv.writer(codecs.getwriter(encoding)(stream))
    # Most of a wide table is zeros, which are written short.
    rows.writerows([_cell(v) if v else "0" if v == 0 else v for v in row] for row in table)


def header(before: Sequence[str], words: Iterable[str], after: Sequence[str] = ()) -> list[str]:
    """A header row. A word that is spelt like another column is marked, to keep the two apart."""
    taken = {*before, *after}
    return [*before, *(f"{w} (word)" if w.casefold() in taken else w for w in words), *after]


def write_jsonl(stream: BinaryIO, photos: Iterable[ExportedPhoto | Problem]) -> None:
    for photo in photos:
        seen = photo if isinstance(photo, ExportedPhoto) else None
        record = {
            "file": photo.file,
            "width": seen and seen.width,
            "height": seen and seen.height,
            "words": word_records(seen) if seen else [],
            "segments": list(map(segment_record, seen.segments if seen else ())),
            "problem": photo.reason if isinstance(photo, Problem) else None,
            "time": seen and time_text(seen.captured),
        }
        stream.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")


def word_records(photo: ExportedPhoto) -> list[dict[str, object]]:
    return [
        {"word": each.word, "score": rounded(each.score), "state": each.state}
        for each in photo.words
    ]


def caption_text(photo: ExportedPhoto) -> bytes:
    """A photo's .txt: one word a line, marked where it would be read back as several."""
    lines = [_quoted(each.word) for each in photo.words]
    if len(lines) == 1 and re.search(r"[,;\s]", lines[0]):
        lines[0] += ";"
    return "".join(f"{line}\n" for line in lines).encode()


def caption_file(photo: ExportedPhoto) -> LabelData:
    guessed = tuple(each.word for each in photo.words if each.state != "accepted")
    has_guesses = guessed or not (photo.words or photo.is_settled)
    return LabelData(caption_text(photo), Guesses(guessed) if has_guesses else None)


def _cell(value: str | float) -> str | float:
    if isinstance(value, str):
        return _as_text(value)
    return f"{value:.6f}" if isinstance(value, float) else value


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _quoted(word: str) -> str:
    if ";" in word or word.startswith('"'):
        return '"' + word.replace('"', '""') + '"'
    return word
