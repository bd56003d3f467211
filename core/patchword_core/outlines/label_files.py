"""Shapes in other programs' files become the user's outlines, and follow changes to the files.

Only what has changed in a file is applied. So an outline that was corrected or removed here stays
so, and a model's region that was exported and left alone stays a suggestion.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.files import file_digest
from patchword_core.folder.recogniser import Recogniser
from patchword_core.folder.stamps import stamp_of
from patchword_core.formats.labelme import earlier_labelme_source
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.reviewing import photos_of, word_edits
from patchword_core.library.view import PhotoView
from patchword_core.library.view_reading import read_views
from patchword_core.outlines.geometry import areas
from patchword_core.outlines.geometry.outline import (
    Area,
    Outline,
    ShapeSource,
    area_key,
    fitted,
    shape_key,
)
from patchword_core.predictions import MAP_SIDE
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.catalog import decisions
from patchword_core.store.catalog.collections import next_step
from patchword_core.store.catalog.decisions import Edits, OutlineEdit
from patchword_core.store.catalog.outline_files import (
    OutlineFile,
    outline_files_of,
    put_outline_file,
)
from patchword_core.store.catalog.outlines import outlines_of, put_outline
from patchword_core.store.database import chunks
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import checked_word, word_key

# The IoU from which an exported polygon is taken for the outline that it was traced from.
_SAME_SHAPE = 0.7
# A shape of a removed word counts as older than the removal, as a caption's word does.
_LONG_AGO = 1.0


def unread(
    recogniser: Recogniser, paths: Mapping[str, Sequence[Path]], progress: Progress
) -> set[str]:
    """The photos with a file among their `paths` that is new, or has changed since it was read."""
    found, stamp = set[str](), cache(_version)
    for file, records in _records(recogniser, list(paths), progress):
        read = {(record.path, record.stamp) for record in records}
        if any((path, stamp(path)) not in read for path in paths[file]):
            found.add(file)
    return found


def is_taken_in(recogniser: Recogniser, file: str, path: Path) -> bool:
    """Whether the catalog has the file's shapes as they now are, and any corrections to them."""
    ((_, records),), path = _records(recogniser, [file], Progress()), path.resolve()
    # An unedited export has a record too, but was passed over.
    read = {(each.path, each.stamp) for each in records if each.shapes is not None}
    return (path, _version(path)) in read


def deleted_shapes(records: Sequence[OutlineFile], outlines: Sequence[Outline]) -> set[str]:
    """The keys of the shapes that a photo's files have had, and that are not among its outlines."""
    read = {key for record in records for key in record.shapes or ()}
    return read.difference(map(shape_key, outlines)) if read else read


def with_shapes_taken_in(recogniser: Recogniser, files: Sequence[str]) -> set[str]:
    """The photos for which the catalog has taken the place of some file of shapes."""
    found = _records(recogniser, files, Progress())
    return {file for file, records in found if any(each.shapes is not None for each in records)}


def _records(
    recogniser: Recogniser, files: Sequence[str], progress: Progress
) -> Iterator[tuple[str, list[OutlineFile]]]:
    """Each photo with the catalog's records of its files of shapes."""
    for some in chunks(files):
        photos = [photo or 0 for photo in recogniser.known(some, progress)]
        with recogniser.catalog.reading() as db:
            records = outline_files_of(db, photos)
        yield from zip(some, (records[photo] for photo in photos), strict=True)


def take_in(
    stores: Stores,
    folder: FolderFiles,
    sources: Mapping[str, Sequence[ShapeSource]],
    progress: Progress,
) -> tuple[int, list[Problem]]:
    """How many photos' outlines changed, and the photos whose shapes could not be read."""
    progress.stage("Reading outlines", len(sources), "photos")
    digest = cache(file_digest)
    readable = {each.path for some in sources.values() for each in some if each.path.is_file()}
    exports = stores.ledger.exported(list(map(digest, readable)))
    unedited = {path for path in readable if digest(path) in exports}
    changed, problems = set(), []
    for file, some in sources.items():
        for source in some:
            try:
                if _take_in(folder, file, source, source.path in unedited, stores.ledger.wrote):
                    changed.add(file)
            except Cancelled:
                raise
            except PatchwordError as error:
                problems.append(Problem(file, str(error)))
        progress.advance()
    return len(changed), problems


def _take_in(
    folder: FolderFiles,
    file: str,
    source: ShapeSource,
    is_unedited: bool,
    was_exported: Callable[[Path], bool],
) -> bool:
    (photo,), stamp = photos_of(folder, [file]), _version(source.path)
    with folder.catalog.reading() as db:
        records = outline_files_of(db, [photo])[photo]
    record = next((each for each in records if each.path == source.path), None)
    if is_unedited or (record and record.stamp == stamp):
        with folder.catalog.writing() as db:
            put_outline_file(db, photo, (record or OutlineFile(source.path))._replace(stamp=stamp))
        return False
    (view,) = read_views(folder, [file], 0.0, None)
    size = view.width or 0, view.height or 0
    own = {shape_key(each): each for each in source.outlines(*size)}
    guesses = source.guesses(*size) if source.guesses else None
    now = {*own, *map(shape_key, guesses or ())}
    record = record or _moved(records, now, size) or OutlineFile(source.path)
    exported = _exported(record, size)
    before = set(exported) if record.shapes is None else record.shapes
    added = [each for key, each in own.items() if key not in before]
    gone = before - now
    deleted = [exported[key] for key in gone if key in exported]
    is_unrecorded = record.shapes is None and record.exported is None
    if guesses is not None and is_unrecorded and was_exported(source.path):
        deleted = _guesses_not_in(view.joined, [*added, *guesses])
    updated = OutlineFile(source.path, stamp, frozenset(now), record.exported)
    return _apply(folder, view, photo, added, gone, deleted, updated, not before)


def _apply(
    folder: FolderFiles,
    view: PhotoView,
    photo: int,
    added: Sequence[Outline],
    gone: set[str] | frozenset[str],
    deleted: Sequence[Outline],
    record: OutlineFile,
    is_first: bool,
) -> bool:
    """Save what has changed in one photo's file of shapes.

    `gone` are keys of shapes that were taken in earlier, and `deleted` shapes of an export.
    """
    edits = Edits()
    decided = {word_key(each.word) for each in view.words if each.state == "accepted"}
    decided |= set(map(word_key, view.rejected))
    words = {checked_word(each.word): True for each in added if each.word and not each.denied}
    denials = [_denial(each) for each in deleted if each.word and not view.finished]
    with folder.catalog.writing(durable=True) as db:
        made = next_step(db)
        renames = folder.naming(db).renames_for(db, [photo])
        is_removed = renames[photo].is_removed
        names = (renames[photo].name(word) for word in words if not is_removed(word))
        undecided = {name: True for name in names if word_key(name) not in decided}
        edits.words += word_edits(db, renames, undecided, "file", made)
        stored = [each for each in outlines_of(db, [photo])[photo] if each.kind != "answer"]
        places = {key.partition(" ")[0] for key in gone}
        removed = [
            each
            for each in stored
            if (each.kind == "others" and shape_key(each) in gone)
            or (not each.denied and area_key(each.area) in places)
            or (not each.denied and any(_is_traced(each, one, renames[photo]) for one in deleted))
        ]
        kept = [each for each in stored if each not in removed]
        there = set(map(_place, kept))
        new = [*denials, *(each for each in added if _place(each) not in there)]
        # What the user drew here before the file was known stays on top.
        raised = [each for each in kept if each.kind == "drawn"] if is_first and new else []
        edits.outlines += [OutlineEdit(photo, each, None) for each in (*removed, *raised)]
        new = [
            replace(one, made=_LONG_AGO if is_removed(one.word or "") else made, source="caption")
            for one in new
        ]
        for each in (*new, *raised):
            edits.outlines.append(
                OutlineEdit(photo, None, put_outline(db, photo, replace(each, id=0)))
            )
        decisions.apply(db, edits)
        put_outline_file(db, photo, record)
    return bool(edits.outlines)


def _place(outline: Outline) -> str:
    """What a shape shares with an outline that stands for it already, under whatever word."""
    return shape_key(outline) if outline.kind == "others" else area_key(outline.area)


def _moved(
    records: Sequence[OutlineFile], keys: set[str], size: tuple[int, int]
) -> OutlineFile | None:
    """The record of the same file in another place, known by the shapes that they share."""
    shared = {each: len(keys & (each.shapes or _exported(each, size).keys())) for each in records}
    return max(filter(shared.get, records), key=shared.__getitem__, default=None)


def _exported(record: OutlineFile, size: tuple[int, int]) -> dict[str, Outline]:
    if record.exported is None:
        return {}
    try:
        outlines = earlier_labelme_source(record.path, record.exported).outlines(*size)
    except PatchwordError:
        # The photo has been turned since.
        return {}
    return {shape_key(each): each for each in outlines}


def _guesses_not_in(view: PhotoView, shapes: Sequence[Outline]) -> list[Outline]:
    """The model's regions that are not among `shapes`, for an export that left no record."""
    lacking = []
    for region in view.segments:
        if region.word and region.id not in view.outlines:
            inside = view.segment_map == region.id
            left = inside.copy()
            for shape in shapes:
                if word_key(shape.word or "") == word_key(region.word):
                    left &= ~shape.area.mask(view.segment_map.shape)
            if 2 * left.sum() > inside.sum():
                lacking.append(Outline(region.word, Area.of(inside)))
    return lacking


def _denial(shape: Outline) -> Outline:
    """The outline that denies a deleted shape its word.

    As a coarse segment, it lies under all that is drawn and takes the model's region whole.
    """
    if shape.kind == "box":
        return replace(shape, denied=True)
    coarse = Area.of(shape.area.mask(fitted(shape.area.shape, MAP_SIDE)))
    return Outline(shape.word, coarse or shape.area, "segment", denied=True)


def _is_traced(outline: Outline, shape: Outline, renames: Renames) -> bool:
    if outline.kind == "rest" or outline.word is None or shape.word is None:
        return False
    if word_key(renames.name(outline.word)) != word_key(renames.name(shape.word)):
        return False
    return areas.iou(outline.area.on(shape.area.shape), shape.area) >= _SAME_SHAPE


def _version(path: Path) -> str | None:
    """The version of a file, as the text that the catalog stores."""
    stamp = stamp_of(path)
    return ":".join(map(str, stamp.version)) if stamp else None
