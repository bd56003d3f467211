"""The word changes that were made within a subfolder, and hold only there."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from patchword_core.catalog.database import Connection
from patchword_core.catalog.settings import folder_keys
from patchword_core.catalog.words import set_word_choices, word_choices
from patchword_core.vocabulary.renames import Choice, WordChoices
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.work.merging import Merge

BySubfolder = Mapping[str, Sequence[Choice]]


def own_choices(db: Connection, folder: Path) -> list[Choice]:
    """Those in which it differs from the folders above it."""
    keys = folder_keys(folder)
    return word_choices(db, keys).differences(word_choices(db, keys[1:]))


def choices_to_take(
    db: Connection, folder: Path, top: WordChoices, theirs: BySubfolder, merge: Merge
) -> BySubfolder:
    """Those of `theirs` that are news once the folder's own are `top`. Parents come first."""
    taken: dict[str, list[Choice]] = {}
    for name in sorted(theirs):
        inherited = top
        for above in reversed(PurePosixPath(name).parents[:-1]):
            layers = *own_choices(db, folder / above), *taken.get(str(above), ())
            inherited = inherited.changed(layers)
        own = {word_key(one.word): one for one in own_choices(db, folder / name)}
        here = inherited.by_word() | own
        conflict = "It is changed in one way here, and in another in the file."
        if new := [
            one
            for one in theirs[name]
            if here.get(key := word_key(one.word), Choice(key))[1:] != one[1:]
            and (key not in own or merge.wins(f"“{one.word}” in {name}", conflict))
        ]:
            taken[name] = new
    return taken


def save_choices(db: Connection, folder: Path, choices: BySubfolder) -> None:
    for name, new in choices.items():
        keys = folder_keys(folder / name)
        set_word_choices(db, keys, word_choices(db, keys).changed(new))
