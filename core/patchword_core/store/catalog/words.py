"""The words that the user has decided on or renamed, and each folder's choices about them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from patchword_core.store.database import Connection
from patchword_core.vocabulary.hierarchy import parent
from patchword_core.vocabulary.renames import WordChoice, WordChoices
from patchword_core.vocabulary.spelling import word_key


class DecidedWord(NamedTuple):
    """A word with a decision anywhere. Release 0.1.0 decided `by_name`, and recorded no time."""

    word: str
    rejected: bool
    by_name: bool


class ChoiceEdit(NamedTuple):
    """A folder's own choice about one word. With None, the word follows the folders above."""

    folder_key: str
    word: str
    before: WordChoice | None
    after: WordChoice | None

    def reversed(self) -> "ChoiceEdit":
        return self._replace(before=self.after, after=self.before)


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


def decided_words(db: Connection) -> list[DecidedWord]:
    decided = "EXISTS (SELECT 1 FROM decisions WHERE word = words.id AND {})".format
    query = (
        f"SELECT spelling, {decided('accepted = 0')}, id IN "
        "(SELECT word FROM decisions INDEXED BY decisions_by_name WHERE made = 0) "
        f"FROM words WHERE {decided('1')}"
    )
    return [DecidedWord._make(row) for row in db.execute(query)]


def pin_decisions(db: Connection, photos: Sequence[int], name: str, word: str) -> None:
    """Turn what release 0.1.0 decided or outlined by `name` into the same for `word`."""
    old, new = word_id(db, name), word_id(db, word)
    for table in ("decisions", "outlines"):
        db.executemany(
            f"UPDATE OR IGNORE {table} SET word = ?, made = 1 "
            "WHERE photo = ? AND word = ? AND made = 0",
            ((new, photo, old) for photo in photos),
        )


def word_choices(db: Connection, folder_keys: Sequence[str]) -> WordChoices:
    """Those of a folder, whose key comes first, over those of the folders above it."""
    return WordChoices.of(
        one for key in reversed(folder_keys) for one in stored_choices(db, key).values()
    )


def stored_choices(db: Connection, folder_key: str) -> dict[str, WordChoice]:
    """What is filed under this very folder, by the words' keys."""
    query = (
        "SELECT spelling, name, left_out, removed, never_suggested "
        "FROM word_choices JOIN words ON words.id = word WHERE folder = ? ORDER BY word"
    )
    return {word_key(row[0]): WordChoice._make(row) for row in db.execute(query, (folder_key,))}


def edit_choices(db: Connection, edits: Iterable[ChoiceEdit]) -> None:
    """An edit whose `before` no longer holds is passed over: a later choice stands."""
    query = "SELECT name, left_out, removed, never_suggested FROM word_choices"
    for folder_key, word, before, after in edits:
        where, place = "WHERE folder = ? AND word = ?", (folder_key, word_id(db, word))
        if db.execute(f"{query} {where}", place).fetchone() == (before and before[1:]):
            db.execute(f"DELETE FROM word_choices {where}", place)
            if after:
                db.execute("INSERT INTO word_choices VALUES (?, ?, ?, ?, ?, ?)", place + after[1:])


def set_word_choices(db: Connection, folder_keys: Sequence[str], choices: WordChoices) -> None:
    """Only what differs from the folders above is stored, so that their later changes reach it."""
    own = choices.differences(word_choices(db, folder_keys[1:]))
    forget_word_choices(db, folder_keys[0])
    db.executemany(
        "REPLACE INTO word_choices VALUES (?, ?, ?, ?, ?, ?)",
        [(folder_keys[0], word_id(db, choice.word), *choice[1:]) for choice in own],
    )


def forget_word_choices(db: Connection, folder_key: str) -> None:
    db.execute("DELETE FROM word_choices WHERE folder = ?", (folder_key,))


def copy_word_choices(db: Connection, source_key: str, target_key: str) -> None:
    """What the target has chosen itself stands."""
    db.execute(
        "INSERT OR IGNORE INTO word_choices SELECT ?, word, name, left_out, removed, "
        "never_suggested FROM word_choices WHERE folder = ?",
        (target_key, source_key),
    )


def chosen_words(db: Connection) -> set[str]:
    """The keys of the words about which any folder has chosen something."""
    query = "SELECT key FROM words WHERE id IN (SELECT word FROM word_choices)"
    return {key for (key,) in db.execute(query)}
