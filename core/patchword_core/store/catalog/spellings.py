"""The spellings that the user's work refers to, which a reader of captions must leave alone."""

from patchword_core.store.database import Connection


def stored_decimals(db: Connection) -> set[str]:
    """The words that end in `.0`, of any decision, outline, choice or model."""
    query = """
        SELECT key FROM words WHERE key GLOB '*.0'
        UNION SELECT value FROM lexicons, json_each(lexicons.words)
        WHERE lexicons.words GLOB '*.0"*' AND value GLOB '*.0'"""
    return {word for (word,) in db.execute(query)}
