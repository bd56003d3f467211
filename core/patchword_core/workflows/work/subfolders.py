"""The word changes that were made within a subfolder, and hold only there."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from patchword_core.library import Library
from patchword_core.store.catalog.words import ChoiceEdit, stored_choices, word_choices
from patchword_core.store.database import Connection
from patchword_core.store.settings import folder_key, folder_keys
from patchword_core.vocabulary.renames import WordChoice, WordChoices
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.work.merging import Merge
from patchword_core.workflows.work.work_file import FolderWork

_CONFLICT = "It is changed in one way here, and in another in the file."


def own_choices(db: Connection, folder: Path) -> list[WordChoice]:
    """Those in which it differs from the folders above it."""
    keys = folder_keys(folder)
    return word_choices(db, keys).differences(word_choices(db, keys[1:]))


def subfolder_edits(
    db: Connection,
    library: Library,
    photos: Sequence[int | None],
    top: WordChoices,
    work: FolderWork,
    merge: Merge,
) -> list[ChoiceEdit]:
    """The file's news for subfolders, once the folder has `top`. `photos` go by its files."""
    edits: list[ChoiceEdit] = []
    # Parents come first, and their edits reach the folders below.
    for name, choices in sorted(work.subfolder_choices.items()):
        above_here, above_there = top.by_word(), work.choices.by_word()
        for parent in map(str, reversed(PurePosixPath(name).parents[:-1])):
            above_here |= _edited(db, folder_key(library.folder / parent), edits)
            for one in work.subfolder_choices.get(parent, ()):
                above_there[word_key(one.word)] = one
        place, accepted = folder_key(library.folder / name), {}
        if any(one.removed for one in choices):
            files = zip(library.files, photos, strict=True)
            inside = (photo for file, photo in files if photo and file.startswith(f"{name}/"))
            accepted = merge.accepted_only_here(inside)
        stored = stored_choices(db, place)
        for theirs in choices:
            key, plain = word_key(theirs.word), WordChoice(theirs.word)
            inherited, subject = above_here.get(key, plain), f"“{theirs.word}” in {name}"
            ours = stored.get(key, inherited)
            parts = _changed_parts(theirs, above_there.get(key, plain))
            joined = _joined(ours, inherited, parts, subject, merge)
            if ours.removed is None and not merge.may_remove(subject, joined, accepted):
                joined = joined._replace(removed=None)
            if joined != ours:
                after = joined if _changed_parts(joined, inherited) else None
                edits.append(ChoiceEdit(place, theirs.word, stored.get(key), after))
    return edits


def _edited(db: Connection, place: str, edits: Sequence[ChoiceEdit]) -> dict[str, WordChoice]:
    new = {word_key(edit.word): edit.after for edit in edits if edit.folder_key == place}
    return {key: one for key, one in (stored_choices(db, place) | new).items() if one}


def _changed_parts(choice: WordChoice, earlier: WordChoice) -> dict[str, Any]:
    parts = zip(WordChoice._fields[1:], choice[1:], earlier[1:], strict=True)
    return {part: value for part, value, was in parts if value != was}


def _joined(
    ours: WordChoice, inherited: WordChoice, parts: Mapping[str, Any], subject: str, merge: Merge
) -> WordChoice:
    """With the `parts` that the file changes. Two removals agree, whatever their times."""
    news = _changed_parts(ours._replace(**parts), ours)
    if ours.removed and news.get("removed"):
        del news["removed"]
    disputed = news.keys() & _changed_parts(ours, inherited)
    if disputed and not merge.wins(subject, _CONFLICT):
        news = {part: value for part, value in news.items() if part not in disputed}
    return ours._replace(**news)
