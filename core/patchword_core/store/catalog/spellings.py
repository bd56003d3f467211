"""The spellings that a folder's work refers to, which a reader of captions must leave alone."""

from pathlib import Path

from patchword_core.store.catalog.collections import folder_bytes, place_of
from patchword_core.store.database import Connection

_IN_WORK = """SELECT key FROM words WHERE key GLOB '[1-9][0-9][0-9][0-9]*' AND (
    id IN (SELECT word FROM word_choices WHERE collection = ?1)
    OR EXISTS (SELECT 1 FROM decisions CROSS JOIN photos ON photos.id = photo
        WHERE word = words.id AND collection = ?1))"""
_IN_MODELS = """SELECT value FROM (
    SELECT words FROM lexicons WHERE words GLOB '*.0"*' AND EXISTS (
        SELECT 1 FROM shortlists JOIN photos ON photos.id = photo
        WHERE lexicon = lexicons.id AND collection = ?1)
    ) used, json_each(used.words) WHERE value GLOB '*.0'"""


def stored_decimals(db: Connection, folder: Path) -> set[str]:
    """The words that end in `.0`, of the collection's decisions, choices and predictions.

    A model's spelling yields to the user's work on the whole number.
    """
    if not (place := place_of(db, folder_bytes(folder.resolve()))):
        return set()
    own, predicted = (
        {word for (word,) in db.execute(query, (place.collection,))}
        for query in (_IN_WORK, _IN_MODELS)
    )
    kept = own | {word for word in predicted if word.removesuffix(".0") not in own}
    return {word for word in kept if word.endswith(".0")}
