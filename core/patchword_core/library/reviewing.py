"""Recording decisions: each step is one durable transaction that can be undone."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from patchword_core.catalog import decisions
from patchword_core.catalog.decisions import Edits, RegionEdit, Verdict
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.view import PhotoView
from patchword_core.progress import Progress
from patchword_core.vocabulary.spelling import word_key

MAX_WORD_LENGTH = 500


@dataclass(frozen=True, eq=False)
class Change:
    """One step of review, already saved. It is false if it changed nothing."""

    files: tuple[str, ...]
    edits: Edits = field(repr=False)

    def __bool__(self) -> bool:
        return bool(self.files)


def decide(
    roll: FolderFiles,
    files: Sequence[str],
    accept: Sequence[str],
    reject: Sequence[str],
    clear: Sequence[str],
) -> Change:
    wanted: dict[str, Verdict | None] = {}
    outcomes: dict[str, bool | None] = {}
    for words, accepted in ((accept, True), (reject, False), (clear, None)):
        for word in map(_checked, words):
            key = word_key(word)
            if outcomes.setdefault(key, accepted) != accepted:
                raise PatchwordError(f"“{word}” is given two different decisions. Choose one.")
            wanted[key] = None if accepted is None else Verdict(word, accepted)
    photos = _photos(roll, files)
    with roll.catalog.writing(durable=True) as db:
        edits = Edits(decisions.edit_words(db, photos, wanted))
        decisions.apply(db, edits)
    return _change(files, photos, edits)


def rename_segment(roll: FolderFiles, view: PhotoView, segment_id: int, word: str | None) -> Change:
    if not 0 <= segment_id < len(view.segments):
        raise PatchwordError(f"{view.file} has no region {segment_id}.")
    name = None if word is None else _checked(word)
    (photo,) = _photos(roll, [view.file])
    shown = view.regions.get(segment_id)
    mask = shown.mask if shown else view.segment_map == segment_id
    edits = Edits()
    with roll.catalog.writing(durable=True) as db:
        # The view may be older than the catalog, so earlier names are found by their masks.
        earlier = [
            region
            for region in decisions.regions_of(db, [photo])[photo]
            if region.mask.shape == mask.shape and (region.mask == mask).all()
        ]
        if [region.word for region in earlier] != [name]:
            edits.regions += [RegionEdit(photo, region, None) for region in earlier]
            if name is not None:
                added = decisions.add_region(db, photo, name, mask)
                edits.regions.append(RegionEdit(photo, None, added))
        if name is not None:
            edits.words = decisions.edit_words(db, [photo], {word_key(name): Verdict(name, True)})
        decisions.apply(db, edits)
    return _change([view.file], [photo], edits)


def replay(roll: FolderFiles, edits: Edits) -> None:
    with roll.catalog.writing(durable=True) as db:
        decisions.apply(db, edits)


def _checked(typed: str) -> str:
    word = " ".join(typed.split())
    if not word:
        raise PatchwordError("A word cannot be empty.")
    if len(word) > MAX_WORD_LENGTH:
        raise PatchwordError(f"A word can have at most {MAX_WORD_LENGTH} characters.")
    if any(unicodedata.category(sign) in ("Cc", "Cs") or sign in "\ufffe\uffff" for sign in word):
        raise PatchwordError(f"The word {word!r} has a character that a keyword cannot hold.")
    return word


def _photos(roll: FolderFiles, files: Sequence[str]) -> list[int]:
    roll.rows(files)
    photos = []
    for file, known in zip(files, roll.recogniser.known(files, Progress()), strict=True):
        try:
            photos.append(known or roll.recogniser.identify(file))
        except UnreadableFile as error:
            raise PatchwordError(f"{file} cannot be reviewed. {error}") from error
    return photos


def _change(files: Sequence[str], photos: Sequence[int], edits: Edits) -> Change:
    edited = edits.photos()
    return Change(
        tuple(f for f, photo in zip(files, photos, strict=True) if photo in edited), edits
    )
