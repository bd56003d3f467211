"""The choices that folders have made about their words."""

from pathlib import Path

from patchword_core.folder.listing import find_photos
from patchword_core.library.moves import follow_move
from patchword_core.store.catalog import words
from patchword_core.store.settings import folder_keys
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices


def word_choices(stores: Stores, *folders: Path) -> WordChoices:
    """Where folders disagree about a word, the earlier one's choice stands."""
    with stores.catalog.reading() as db:
        found = [words.word_choices(db, folder_keys(folder)) for folder in reversed(folders)]
    return WordChoices.of(one for choices in found for one in choices.by_word().values())


def remember_word_choices(stores: Stores, folder: Path, choices: WordChoices) -> None:
    with stores.catalog.writing(durable=True) as db:
        words.set_word_choices(db, folder_keys(folder), choices)


def follow_moves(stores: Stores, *folders: Path) -> None:
    """Have the choices and settings of folders that were renamed or moved follow them."""
    for folder in filter(Path.is_dir, folders):
        follow_move(stores, folder, find_photos(folder))
