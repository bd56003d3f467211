"""The choices that folders have made about their words."""

from pathlib import Path

from patchword_core.catalog import words
from patchword_core.catalog.settings import folder_keys
from patchword_core.catalog.stores import Stores
from patchword_core.vocabulary.renames import WordChoices


def word_choices(stores: Stores, *folders: Path) -> WordChoices:
    """Where folders disagree about a word, the earlier one's choice stands."""
    with stores.catalog.reading() as db:
        found = [words.word_choices(db, folder_keys(folder)) for folder in reversed(folders)]
    return WordChoices.of(one for choices in found for one in choices.by_word().values())


def remember_word_choices(stores: Stores, folder: Path, choices: WordChoices) -> None:
    with stores.catalog.writing(durable=True) as db:
        words.set_word_choices(db, folder_keys(folder), choices)
