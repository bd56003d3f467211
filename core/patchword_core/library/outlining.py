"""Recording outlines. Like other decisions, each step is durable and can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from patchword_core.errors import PatchwordError
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.reviewing import Change, change_of, photos_of, word_edits
from patchword_core.library.view import PhotoView
from patchword_core.library.words import read_words, standing
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.store.catalog import decisions
from patchword_core.store.catalog.collections import next_step
from patchword_core.store.catalog.decisions import Edits, OutlineEdit
from patchword_core.store.catalog.outlines import (
    outlined_photos,
    outlines_of,
    put_outline,
)
from patchword_core.vocabulary.spelling import checked_word, word_key


def change_outlines(
    folder: FolderFiles,
    add: Mapping[str, Sequence[Outline]],
    remove: Mapping[str, Sequence[Outline]],
) -> Change:
    """Add and remove outlines, by file. One replaces any of its kind that has the very same area.

    Words are given by name. The view may be older than the catalog, so what is to be removed is
    found by its area too.
    """
    files = list({**add, **remove})
    photos, edits = photos_of(folder, files), Edits()
    with folder.catalog.writing(durable=True) as db:
        step = next_step(db)
        renames, stored = folder.naming(db).renames_for(db, photos), outlines_of(db, photos)
        for photo, file in dict(zip(photos, files, strict=True)).items():
            given = [each for each in add.get(file, ()) if each.area]
            names = {each.word: checked_word(each.word) for each in given if each.word is not None}
            shown = {names[each.word]: True for each in given if each.word and _shows_word(each)}
            edits.words += word_edits(db, {photo: renames[photo]}, shown, "single", step)
            words = {typed: renames[photo].words(name)[0] for typed, name in names.items()}
            wanted = [
                replace(each, word=each.word and words[each.word], made=step, source="user")
                for each in given
            ]
            places = {_place(each) for each in (*wanted, *remove.get(file, ()))}
            earlier = [each for each in stored[photo] if _place(each) in places]
            if list(map(_substance, earlier)) != list(map(_substance, wanted)):
                edits.outlines += [OutlineEdit(photo, each, None) for each in earlier]
                for each in wanted:
                    edits.outlines.append(OutlineEdit(photo, None, put_outline(db, photo, each)))
        decisions.apply(db, edits)
    return change_of(files, photos, edits)


def read_outlines(folder: FolderFiles) -> dict[str, list[Outline]]:
    """The outlines and answers that stand, by name, for each file that has any."""
    with folder.catalog.reading() as db:
        rows = np.flatnonzero(np.isin(folder.photos, outlined_photos(db))).tolist()
        files, photos = [folder.files[row] for row in rows], folder.photos[rows].tolist()
        naming, stored = folder.naming(db), outlines_of(db, list(set(photos)))
        found = read_words(db, photos, folder.headers.at(rows), naming)
        renames = naming.renames_for(db, photos)
    return {
        file: outlines
        for file, photo, words in zip(files, photos, found, strict=True)
        if (outlines := standing(stored[photo], words.settled, renames[photo]))
    }


def segment_outline(view: PhotoView, segment_id: int) -> Outline:
    """The segment as an outline: the user's own, or else one of the background."""
    if not 0 <= segment_id < len(view.segments):
        raise PatchwordError(f"{view.file} has no region {segment_id}.")
    if own := view.outlines.get(segment_id):
        return replace(own, word=None, denied=False)
    return Outline(None, Area.of(view.segment_map == segment_id), "segment")


def named(view: PhotoView, segment_id: int, word: str) -> Outline:
    outline = segment_outline(view, segment_id)
    return replace(_rest_as_segment(view) if outline.kind == "rest" else outline, word=word)


def denials(view: PhotoView, segment_id: int) -> list[Outline]:
    """The outline that denies a segment its word, if it has one."""
    outline, word = segment_outline(view, segment_id), view.segments[segment_id].word
    return [replace(outline, word=word, denied=True)] if word else []


def _rest_as_segment(view: PhotoView) -> Outline:
    """A finished photo's background. It runs on under what is drawn, so as to leave no gap."""
    coarse = [segment for segment, own in view.outlines.items() if own.kind == "segment"]
    return Outline(None, Area.of(~np.isin(view.segment_map, coarse)), "segment")


def _shows_word(outline: Outline) -> bool:
    """Whether an outline accepts its word. An answer was given at a glance, and does not."""
    return outline.kind != "answer" and not outline.denied


def _place(outline: Outline) -> tuple[Area, str, str]:
    """What two outlines share if one replaces the other. Answers and marks are by word."""
    asked = word_key(outline.word or "") if outline.kind in ("answer", "others") else ""
    return outline.area, outline.kind, asked


def _substance(outline: Outline) -> tuple[object, ...]:
    return *_place(outline), word_key(outline.word or ""), outline.denied, outline.crowd
