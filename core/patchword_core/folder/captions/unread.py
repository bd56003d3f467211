"""Naming the files that look like labels and that nothing has read."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.findings import Findings
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import Reading
from patchword_core.formats.tables.table_files import read_named_table
from patchword_core.formats.yolo import labels_outside
from patchword_core.images.formats import PHOTO_SUFFIXES, suffix_of, without_suffix
from patchword_core.remedies import Message, Remedy

_TO_CSV = "Export the labels as CSV."
_TO_FILES = "Have that program write its keywords to the files."
# By how their names end.
_CLOSED_KINDS = {
    **dict.fromkeys((".parquet", ".arrow", ".feather", ".tfrecord", ".mat", ".geojson"), _TO_CSV),
    **dict.fromkeys((".ddb", ".tpy"), _TO_CSV),
    **dict.fromkeys((".csv.gz", ".json.gz", ".jsonl.gz"), "Unpack them."),
    **dict.fromkeys((".caption", ".tags"), "Rename them to .txt."),
    **dict.fromkeys((".lrcat", "digikam4.db"), _TO_FILES),
    ".cpc": "CoralNet can import them, and export them as annotations.",
}
_ENDINGS = tuple(_CLOSED_KINDS)
_TEXT_SUFFIXES = frozenset({".json", ".jsonld", ".xml", ".yaml", ".yml", ".txt", ".xmp"})
_SAYS_LABELS = re.compile(r"annotat|instances|label", re.IGNORECASE)
_PHOTO_NAME = re.compile(
    rf"""(?<![^"'<>\s,;|=])[^"'<>\s,;|=]{{1,300}}?\.(?:{"|".join(s[1:] for s in PHOTO_SUFFIXES)})"""
)
_UNKNOWN = (
    "Such files are in no layout that Patchword knows. If they hold labels, export those as CSV, "
    "COCO or YOLO."
)


def name_unread_files(reading: Reading, files: Iterable[str]) -> None:
    """Note each file that looks like labels, with the reason why it was not read."""
    for name in files:
        reading.progress.checkpoint()
        try:
            reason = _reason(LabelFile(reading.folder / name, name, reading.options), reading)
        except UnreadableFile as error:
            reason = str(error)
        if reason:
            reading.findings.pass_over(name, reason)
    if not reading.findings.words and (folder := labels_outside(reading.folder)):
        reading.findings.pass_over(
            str(folder),
            Message(
                "It holds this folder's YOLO labels, but lies outside it. Name it with ",
                Remedy.CAPTIONS,
                ", or open the folder that holds both.",
            ),
        )


def _reason(file: LabelFile, reading: Reading) -> str | None:
    last, suffix = posixpath.basename(file.name), suffix_of(file.name)
    if ending := next((one for one in _ENDINGS if last.lower().endswith(one)), None):
        return f"Patchword does not read {ending} files. {_CLOSED_KINDS[ending]}"
    if suffix not in _TEXT_SUFFIXES:
        return None
    if reading.names.candidates(without_suffix(last), file.base):
        if suffix not in (".txt", ".xmp"):
            return _UNKNOWN
        return Message(
            f"A {suffix} file counts when it lies beside its photo. To read a folder of them, "
            "name it with ",
            Remedy.CAPTIONS,
            ".",
        )
    if suffix == ".xmp":
        return "A sidecar must be named after its photo, and no photo has such a name."
    if _speaks_of_photos(file, reading):
        if suffix in (".json", ".txt") and _is_a_table(file, reading):
            return Message(
                "Its name does not say that it holds captions. To read it, name it with ",
                Remedy.CAPTIONS,
                ".",
            )
        return _UNKNOWN
    return _UNKNOWN if suffix in (".json", ".xml") and _SAYS_LABELS.search(last) else None


def _speaks_of_photos(file: LabelFile, reading: Reading) -> bool:
    """Whether it says something of photos. A bare list, such as a train.txt, does not."""
    lines = (line for line in file.head.splitlines() if not _is_bare_name(line.strip(), reading))
    names = (found[0] for line in lines for found in _PHOTO_NAME.finditer(line))
    return any(reading.names.candidates(posixpath.basename(name)) for name in names)


def _is_bare_name(line: str, reading: Reading) -> bool:
    return bool(_PHOTO_NAME.fullmatch(line) or reading.names.candidates(line[:1000]))


def _is_a_table(file: LabelFile, reading: Reading) -> bool:
    """Whether reading it as a table gives words, so that the advice is sure to work."""
    trial = replace(reading, findings=Findings())
    with suppress(UnreadableFile):
        read_named_table(file.path, trial)
    return bool(trial.findings.words)
