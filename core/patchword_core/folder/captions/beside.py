"""Captions kept in a file for each photo: text and XMP sidecars."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from patchword_core.errors import UnreadableFile
from patchword_core.folder.companions import Companions, clash_reason, match_companions
from patchword_core.formats.reading.context import Reading
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.text.wording import to_words
from patchword_core.formats.xmp.parsing import parse_xml, read_xml_bytes
from patchword_core.formats.xmp.reading import Keywords, read_keywords
from patchword_core.images.formats import suffix_of, without_suffix
from patchword_core.limits import MAX_TEXT_BYTES

T = TypeVar("T")
# KITTI, DOTA and the like have a box on each line, with a label before or after it.
_COORDINATES = re.compile(r"(?m)(?:^|[ \t])-?[\d.]++(?:[ \t]++-?[\d.]++){3}|^\d++(?:,[\d.-]++){5}")


def read_text_files(reading: Reading, texts: Companions) -> None:
    options, findings = reading.options, reading.findings
    captions, doubts = [], []
    for file, photos, text in _read_each(
        reading, texts, "captions", lambda path: read_text(path, MAX_TEXT_BYTES, options)
    ):
        content = "\n".join(text.content.strip().splitlines())
        last_lines = content.splitlines()[-2:] or [""]
        if options.style == "auto" and all(map(_COORDINATES.search, last_lines)):
            findings.pass_over(
                file, "Such files hold coordinates, in no layout that Patchword knows."
            )
        elif content:
            captions += [(photo, content) for photo in photos]
        else:
            findings.listed.update(photos)
        if text.doubt:
            doubts.append((file, text.doubt))
    words, style = to_words(captions, "unknown", reading, "The .txt files")
    findings.add("text", f".txt files beside the photos (as {style})", words)
    findings.note_alike(doubts)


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


def match_apart(reading: Reading, suffix: str) -> Companions:
    """For a folder of captions, which need not be laid out exactly like the photos."""
    companions = match_companions(reading.listing, suffix)
    taken = {*companions.owners(), *companions.clashes}
    for file in reading.listing.others:
        if suffix_of(file) == suffix and file not in taken:
            photos = reading.names.candidates(without_suffix(file))
            if photos[1:]:
                companions.clashes[file] = photos
            elif photos:
                companions.of.setdefault(photos[0], []).append(file)
    return companions


def _read_each(
    reading: Reading, companions: Companions, what: str, read: Callable[[Path], T]
) -> Iterator[tuple[str, list[str], T]]:
    for file, photos in companions.clashes.items():
        reading.findings.fail(file, clash_reason(file, photos), photos)
    owners = companions.owners()
    if owners:
        reading.progress.stage(f"Reading {what}", len(owners))
    for file, photos in owners.items():
        try:
            yield file, photos, read(reading.folder / file)
        except UnreadableFile as error:
            reading.findings.fail(file, str(error), photos)
        reading.progress.advance()
