"""Captions kept in a file for each photo: text files and XMP sidecars."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from patchword_core.errors import UnreadableFile
from patchword_core.files import folded
from patchword_core.folder.captions.file_cache import FileCache
from patchword_core.folder.companions import Companions, clash_reason, match_companions
from patchword_core.folder.listing import PART_OF_SHOT, FolderContents
from patchword_core.formats.reading.reader import Reading
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.text.wording import to_words
from patchword_core.formats.xmp.reading import Keywords
from patchword_core.images.formats import PHOTO_SUFFIXES, suffix_of, without_suffix
from patchword_core.limits import MAX_TEXT_BYTES

T = TypeVar("T")
# KITTI, DOTA and the like have a box on each line, with a label before or after it.
_COORDINATES = re.compile(r"(?m)(?:^|[ \t])-?[\d.]++(?:[ \t]++-?[\d.]++){3}|^\d++(?:,[\d.-]++){5}")
_PHOTO_ENDING = "|".join(suffix[1:] for suffix in PHOTO_SUFFIXES)
_ENDINGS = re.compile(rf"\.(?:[^./\0]*+\0|(?:(?:{_PHOTO_ENDING})\.)+[^./\0]*+\0)|\0")


def namesakes(files: Sequence[str], of: Iterable[str]) -> list[str]:
    """The `files` that may be one of those, its companion, or the other file of its pair."""
    wanted = set(_shared_names(list(of)))
    if not wanted:
        return []
    return [file for file, name in zip(files, _shared_names(files), strict=True) if name in wanted]


def companions_in(listing: FolderContents, suffix: str) -> Companions:
    """What `match_companions` gives, but sooner where few of the photos have one."""
    files = [file for file in listing.others if suffix_of(file) == suffix]
    if 2 * len(files) < len(listing.photos):
        listing = replace(listing, photos=namesakes(listing.photos, files))
    return match_companions(listing, suffix)


def known_captions(folder: Path, texts: Companions, cache: FileCache) -> set[str]:
    """The text files that were read as captions, have not changed, and so need no second look.

    The first in each subfolder is left out: it tells whether the blank ones are YOLO's.
    """
    known = [
        file
        for file in texts.owners()
        if (held := cache.kept(folder / file)) and any(map(str.isalpha, held[0]))
    ]
    firsts = {posixpath.dirname(file): file for file in sorted(known, reverse=True)}
    return set(known).difference(firsts.values())


def read_text_files(reading: Reading, texts: Companions, cache: FileCache | None = None) -> None:
    """Add the files' words to the findings. Their style is judged from all of them together."""
    options, findings = reading.options, reading.findings

    def read(path: Path) -> list[Any]:
        text = read_text(path, MAX_TEXT_BYTES, options)
        return ["\n".join(text.content.strip().splitlines()), text.doubt]

    def recall(path: Path) -> list[Any]:
        return cache.recall(path, lambda: read(path)) if cache else read(path)

    captions, doubts = [], []
    for file, photos, (content, doubt) in _read_each(reading, texts, "captions", recall):
        last_lines = content.splitlines()[-2:] or [""]
        if options.style == "auto" and all(map(_COORDINATES.search, last_lines)):
            findings.pass_over(
                file, "Such files hold coordinates, in no layout that Patchword knows."
            )
        elif content:
            captions += [(photo, content) for photo in photos]
        else:
            findings.listed.update(photos)
        if doubt:
            doubts.append((file, doubt))
    words, style = to_words(captions, "unknown", reading, "The .txt files")
    findings.add("text", f".txt files beside the photos (as {style})", words)
    findings.note_alike(doubts)


def read_sidecars(
    reading: Reading, sidecars: Companions, read: Callable[[Path], Keywords]
) -> dict[str, Keywords]:
    found: defaultdict[str, Keywords] = defaultdict(Keywords)
    for _, photos, keywords in _read_each(reading, sidecars, "sidecars", read):
        for photo in photos:
            found[photo] += keywords
    return dict(found)


def match_apart(reading: Reading, suffix: str) -> Companions:
    """The photos' files in a folder of captions, which need not be laid out exactly like them."""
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


def _shared_names(files: Sequence[str]) -> list[str]:
    """Each name in one case and form, without its suffix or that of a photo before it."""
    names = PART_OF_SHOT.sub("", "\0".join([*files, ""]))
    return _ENDINGS.split(folded(names))[:-1]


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
            reading.findings.fail(file, error, photos)
        reading.progress.advance()
