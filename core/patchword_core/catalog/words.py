"""The words that the user has decided on or renamed, and each folder's choices about them."""

from patchword_core.catalog.database import Connection
from patchword_core.vocabulary.hierarchy import parent
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.vocabulary.spelling import word_key


def word_id(db: Connection, spelling: str) -> int:
    """The word's row, which is added with its ancestors if it is new."""
    if row := db.execute("SELECT id FROM words WHERE key = ?", (word_key(spelling),)).fetchone():
        return int(row[0])
    above = parent(spelling)
    values = word_key(spelling), spelling, word_id(db, above) if above else None
    return db.execute("INSERT INTO words VALUES (NULL, ?, ?, ?)", values).lastrowid or 0


def respell_if_unused(db: Connection, spelling: str) -> None:
    """So that `paris`, once taken back, can be typed again as `Paris`."""
    db.execute(
        """UPDATE words SET spelling = ? WHERE key = ?
        AND NOT EXISTS (SELECT 1 FROM decisions WHERE word = words.id AND accepted)""",
        (spelling, word_key(spelling)),
    )


def word_choices(db: Connection, folder_key: str) -> WordChoices:
    rows = db.execute(
        "SELECT spelling, name, left_out FROM word_choices JOIN words ON words.id = word "
        "WHERE folder = ? ORDER BY word",
        (folder_key,),
    ).fetchall()
    return WordChoices(
        tuple(word for word, _, left_out in rows if left_out),
        {word: name for word, name, _ in rows if name is not None},
    )


def set_word_choices(db: Connection, folder_key: str, choices: WordChoices) -> None:
    names = {word_id(db, word): name for word, name in choices.renamed.items()}
    left_out = {word_id(db, word) for word in choices.left_out}
    db.execute("DELETE FROM word_choices WHERE folder = ?", (folder_key,))
    db.executemany(
        "INSERT INTO word_choices VALUES (?, ?, ?, ?)",
        [(folder_key, word, names.get(word), word in left_out) for word in {*names, *left_out}],
    )
