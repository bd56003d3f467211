"""A folder's renamed and left-out words."""

from pathlib import Path

from patchword_core.catalog import words
from patchword_core.catalog.settings import folder_key
from patchword_core.catalog.stores import Stores
from patchword_core.vocabulary.renames import WordChoices


def word_choices(stores: Stores, folder: Path) -> WordChoices:
    with stores.catalog.reading() as db:
        return words.word_choices(db, folder_key(folder))


def remember_word_choices(stores: Stores, folder: Path, choices: WordChoices) -> None:
    with stores.catalog.writing(durable=True) as db:
        words.set_word_choices(db, folder_key(folder), choices)
