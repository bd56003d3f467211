"""Captions kept in a file for each photo: text, XMP sidecars, Pascal VOC and labelme."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from patchword_core.errors import UnreadableFile
from patchword_core.files.captions.decoding import read_text
from patchword_core.files.captions.json_files import parse_json
from patchword_core.files.captions.reading import Reading
from patchword_core.files.captions.wording import to_words
from patchword_core.files.companions import Companions, clash_reason
from patchword_core.files.images.formats import suffix_of, without_suffix
from patchword_core.files.limits import MAX_TABLE_BYTES, MAX_TEXT_BYTES, read_limited
from patchword_core.files.outlines.shapes import labelme_source, voc_source
from patchword_core.files.xmp.parsing import parse_xml, read_xml_bytes
from patchword_core.files.xmp.reading import Keywords, read_keywords
from patchword_core.phrasing import counted
from patchword_core.remedies import Message

T = TypeVar("T")
_YOLO_LINE = re.compile(r"\d+(?:[ \t]+[-\d.e]+){4,}[ \t]*(?:\n|$)")


def read_text_files(reading: Reading, texts: Companions) -> None:
    options, findings = reading.options, reading.findings
    captions, doubts, boxes = [], [], 0
    for file, photos, text in _read_each(
        reading, texts, "captions", lambda path: read_text(path, MAX_TEXT_BYTES, options)
    ):
        content = "\n".join(text.content.strip().splitlines())
        if _YOLO_LINE.match(content):
            boxes += 1
        elif content:
            captions += [(photo, content) for photo in photos]
        else:
            findings.listed.update(photos)
        if text.doubt:
            doubts.append(Message(f"{file}: ", text.doubt))
    words, style = to_words(captions, "unknown", reading, "The .txt files")
    findings.add("text", f".txt files beside the photos (as {style})", words)
    if doubts:
        more = f" The same goes for {counted(len(doubts) - 1, 'more file')}." if doubts[1:] else ""
        findings.notes.append(Message(doubts[0], more))
    if boxes:
        findings.notes.append(
            f"Passed over {counted(boxes, '.txt file')} of YOLO boxes, not words."
        )


def read_sidecar(path: Path) -> Keywords:
    data = read_xml_bytes(path)
    return read_keywords(parse_xml(data)) if data.strip() else Keywords()


def read_sidecars(
    reading: Reading, sidecars: Companions, read: Callable[[Path], Keywords]
) -> dict[str, Keywords]:
    found: defaultdict[str, Keywords] = defaultdict(Keywords)
    for _, photos, keywords in _read_each(reading, sidecars, "sidecars", read):
        for photo in photos:
            found[photo] += keywords
    return dict(found)


def labelme_labels(path: Path) -> list[str] | None:
    """None for the JSON that other programs put beside a photo."""
    data = read_limited(path, MAX_TABLE_BYTES)
    document = parse_json(data) if b'"shapes"' in data else None
    if not isinstance(document, dict) or not isinstance(document.get("shapes"), list):
        return None
    labels = [shape.get("label") for shape in document["shapes"] if isinstance(shape, dict)]
    if isinstance(flags := document.get("flags"), dict):
        labels += [flag for flag, is_set in flags.items() if is_set is True]
    words = [label.strip() for label in labels if isinstance(label, str)]
    return [word for word in words if word not in ("", "__ignore__", "_background_")]


def read_labelme_files(reading: Reading, files: Companions) -> None:
    words: defaultdict[str, list[str]] = defaultdict(list)
    # Another program's JSON is no clash.
    unshared = Companions(files.of)
    for file, photos, labels in _read_each(reading, unshared, "labelme files", labelme_labels):
        for photo in photos if labels is not None else ():
            words[photo] += labels or ()
            reading.findings.outline(photo, labelme_source(reading.folder / file))
    reading.findings.listed.update(words)
    reading.findings.add("shapes", "labelme files", words)


def read_voc_files(reading: Reading, files: list[str], folder: Path) -> None:
    """VOC keeps its XML in a folder of its own, named like the photos."""
    words: defaultdict[str, list[str]] = defaultdict(list)
    missing = []
    for file in _stepping(reading, [f for f in files if suffix_of(f) == ".xml"], "VOC files"):
        base, stem = posixpath.split(without_suffix(file))
        photos = _voc_photos(reading, stem, base)
        try:
            data = read_xml_bytes(folder / file)
            root = parse_xml(data).getroot() if photos or b"<annotation" in data[:1000] else None
        except UnreadableFile as error:
            if photos:
                reading.findings.fail(file, str(error), photos)
            continue
        if root is None or root.tag != "annotation":
            continue
        # A renamed photo's XML keeps the old name inside, so that comes second.
        photos = photos or _voc_photos(reading, (root.findtext("filename") or stem).strip(), base)
        if len(photos) == 1:
            names = [(name.text or "").strip() for name in root.iterfind("object/name")]
            words[photos[0]] += filter(None, names)
            reading.findings.outline(photos[0], voc_source(folder / file))
        elif photos:
            reading.findings.fail(file, clash_reason(file, photos), photos)
        else:
            missing.append(file)
    reading.findings.listed.update(words)
    reading.findings.add("shapes", "Pascal VOC files", words)
    if missing:
        more = f", as are those of {counted(len(missing) - 1, 'more file')}" if missing[1:] else ""
        reading.findings.fail(missing[0], f"Its photo is missing from the folder{more}.")


def _voc_photos(reading: Reading, name: str, base: str) -> list[str]:
    photos = reading.names.candidates(name, base)
    # The masks are named like the photos too.
    return [photo for photo in photos if not re.search(r"(^|/)Segmentation\w+/", photo)]


def _read_each(
    reading: Reading, companions: Companions, what: str, read: Callable[[Path], T]
) -> Iterator[tuple[str, list[str], T]]:
    for file, photos in companions.clashes.items():
        reading.findings.fail(file, clash_reason(file, photos), photos)
    owners = companions.owners()
    for file in _stepping(reading, list(owners), what):
        try:
            yield file, owners[file], read(reading.folder / file)
        except UnreadableFile as error:
            reading.findings.fail(file, str(error), owners[file])


def _stepping(reading: Reading, files: list[str], what: str) -> Iterator[str]:
    if files:
        reading.progress.stage(f"Reading {what}", len(files))
    for file in files:
        yield file
        reading.progress.advance()
