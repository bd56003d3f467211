"""The words that the user has decided on, and each collection's choices about them.

Choices are stored at the collection's root. A subfolder has one of its own only where it disagreed
with the collection when it joined, or from a release in which subfolders chose for themselves.

A removal is known by its step. It hides the decisions from before that step, and at first every
caption's word too. Once a folder's captions have been read, it is *applied* there: `removals` then
lists the photos that had the word, and it hides only theirs. When a sync has taken the word from
such a photo's files, the row is `synced`, and the word counts again if another program adds it.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from patchword_core.store.catalog.collections import Place, folder_bytes, next_step, place_of
from patchword_core.store.catalog.photos import touch_files
from patchword_core.store.database import Connection, select_among
from patchword_core.vocabulary.hierarchy import parent
from patchword_core.vocabulary.renames import WordChoice, WordChoices
from patchword_core.vocabulary.spelling import word_key

# The columns that hold a `WordChoice`, after its word.
CHOICE_COLUMNS = "name, left_out, removed, never_suggested, kind, judged"
_CHOICE_VALUES = ", ".join("?" * len(WordChoice._fields[1:]))
_IN_WORK = """SELECT key FROM words WHERE key GLOB '[1-9][0-9][0-9][0-9]*' AND (
    id IN (SELECT word FROM word_choices WHERE collection = ?1)
    OR EXISTS (SELECT 1 FROM decisions CROSS JOIN photos ON photos.id = photo
        WHERE word = words.id AND collection = ?1))"""
_IN_MODELS = """SELECT value FROM (
    SELECT words FROM lexicons WHERE words GLOB '*.0"*' AND EXISTS (
        SELECT 1 FROM shortlists JOIN photos ON photos.id = photo
        WHERE lexicon = lexicons.id AND collection = ?1)
    ) used, json_each(used.words) WHERE value GLOB '*.0'"""


class ChoiceEdit(NamedTuple):
    """A change to the choice that is stored for one word in one place. None is no row."""

    place: Place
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
    """Give a word that no photo has this spelling, so that `paris` can be retyped as `Paris`."""
    db.execute(
        """UPDATE words SET spelling = ? WHERE key = ?
        AND NOT EXISTS (SELECT 1 FROM decisions WHERE word = words.id AND accepted)""",
        (spelling, word_key(spelling)),
    )


def all_words(db: Connection) -> list[str]:
    return [word for (word,) in db.execute("SELECT spelling FROM words")]


def decided_words(db: Connection, collection: int) -> list[str]:
    """The words that are accepted or rejected for any of a collection's photos."""
    query = (
        "SELECT spelling FROM words WHERE EXISTS (SELECT 1 FROM decisions "
        "CROSS JOIN photos ON photos.id = photo WHERE word = words.id AND collection = ?)"
    )
    return [word for (word,) in db.execute(query, (collection,))]


def word_choices(db: Connection, place: Place) -> WordChoices:
    """The choices that hold in a folder."""
    layers = (stored_choices(db, place._replace(subfolder=layer)) for layer in place.layers)
    return WordChoices.of(one for layer in layers for one in layer.values())


def stored_choices(db: Connection, place: Place) -> dict[str, WordChoice]:
    """The choices that are stored for this very subfolder, by the words' keys."""
    query = (
        f"SELECT spelling, {CHOICE_COLUMNS} FROM word_choices "
        "JOIN words ON words.id = word WHERE collection = ? AND subfolder = ? ORDER BY word"
    )
    rows = db.execute(query, (place.collection, place.subfolder))
    return {
        word_key(word): WordChoice(word, name, bool(out), removed, bool(never), *kinds)
        for word, name, out, removed, never, *kinds in rows
    }


def subfolders_with_choices(db: Connection, place: Place) -> list[Place]:
    """The subfolders that have word choices of their own, parents first."""
    query = (
        "SELECT DISTINCT subfolder FROM word_choices "
        "WHERE collection = ? AND subfolder > ? AND subfolder < ? ORDER BY 1"
    )
    return [place._replace(subfolder=subfolder) for (subfolder,) in db.execute(query, place.span)]


def choice_edits(db: Connection, place: Place, choices: WordChoices) -> list[ChoiceEdit]:
    """The edits that make `choices` hold in a folder, and its changes hold below it too."""
    earlier = word_choices(db, place)
    held, edits = earlier.by_word(), []
    layers = [place._replace(subfolder=layer) for layer in place.layers]
    stored = {one: stored_choices(db, one) for one in layers + subfolders_with_choices(db, place)}
    for choice in choices.differences(earlier):
        key, plain = word_key(choice.word), WordChoice(choice.word)
        *above, owner = [layers[0], *(one for one in layers[1:] if key in stored[one])]
        inherited = stored[above[-1]].get(key, plain) if above else plain
        after = choice if choice.changes(inherited) else None
        edits.append(ChoiceEdit(owner, choice.word, stored[owner].get(key), after))
        for below in (one for one in stored if one not in layers and key in stored[one]):
            own = stored[below][key]._replace(**choice.changes(held.get(key, plain)))
            after = own if own.changes(choice) else None
            edits.append(ChoiceEdit(below, choice.word, stored[below][key], after))
    return edits


def edit_choices(db: Connection, edits: Iterable[ChoiceEdit]) -> None:
    """Apply the edits. One whose `before` no longer holds is passed over: a later choice stands."""
    query = f"SELECT {CHOICE_COLUMNS} FROM word_choices"
    where = "WHERE collection = ? AND subfolder = ? AND word = ?"
    for edit in edits:
        place, (_, word, before, after) = _place_now(db, edit), edit
        key = place.collection, place.subfolder, word_id(db, word)
        stored = WordChoice(word, *(db.execute(f"{query} {where}", key).fetchone() or ()))
        since = stored.changes(before or WordChoice(word))
        # A training since then is no choice, and so does not bar an undo.
        if since.keys() <= {"judged"}:
            db.execute(
                f"INSERT INTO earlier_choices (collection, subfolder, word, until, "
                f"{CHOICE_COLUMNS}) VALUES (?, ?, ?, ?, {_CHOICE_VALUES})",
                (*key, next_step(db), *stored[1:]),
            )
            db.execute(f"DELETE FROM word_choices {where}", key)
            if after or since:
                put_choice(db, place, (after or WordChoice(word))._replace(**since))


def rewind_choices(db: Connection, collection: int, step: float) -> bool:
    """Take back the collection's choices from after a step. Returns whether there were any."""
    later = db.execute(
        "DELETE FROM earlier_choices WHERE collection = ? AND until > ? "
        f"RETURNING until, subfolder, word, {CHOICE_COLUMNS}",
        (collection, step),
    ).fetchall()
    for _, subfolder, word, *choice in sorted(later, key=lambda row: -row[0]):
        key = collection, subfolder, word
        db.execute("DELETE FROM word_choices WHERE (collection, subfolder, word) = (?, ?, ?)", key)
        if any(choice):
            _put_row(db, *key, False, *choice)
    return bool(later)


def put_choice(db: Connection, place: Place, choice: WordChoice, local: bool = False) -> None:
    """Store a choice. A `local` one stays with its folder when that joins a collection."""
    _put_row(db, place.collection, place.subfolder, word_id(db, choice.word), local, *choice[1:])


def chosen_words(db: Connection, folder: Path) -> set[str]:
    """The keys of the words about which a folder's collection has chosen something."""
    place = place_of(db, folder_bytes(folder.resolve()))
    query = "SELECT key FROM words WHERE id IN (SELECT word FROM word_choices WHERE collection = ?)"
    return {key for (key,) in db.execute(query, (place and place.collection,))}


def stored_decimals(db: Connection, folder: Path) -> set[str]:
    """The words that end in `.0`, of the collection's decisions, choices and predictions.

    A reader of captions must leave them alone. A model's spelling yields to the user's work on the
    whole number.
    """
    if not (place := place_of(db, folder_bytes(folder.resolve()))):
        return set()
    own, predicted = (
        {word for (word,) in db.execute(query, (place.collection,))}
        for query in (_IN_WORK, _IN_MODELS)
    )
    kept = own | {word for word in predicted if word.removesuffix(".0") not in own}
    return {word for word in kept if word.endswith(".0")}


def applied_removals(db: Connection, place: Place) -> set[float]:
    """The steps of the removals for which it is known which of the folder's captions they met.

    Any other removal hides its word in every caption.
    """
    query = f"SELECT step FROM applied_removals WHERE collection = {place.collection:d} AND "
    return {step for (step,) in select_among(db, query + "subfolder IN ({})", place.layers)}


def note_applied_removals(db: Connection, place: Place, steps: Iterable[float]) -> None:
    rows = [(place.collection, place.subfolder, step) for step in steps]
    db.executemany("INSERT OR IGNORE INTO applied_removals VALUES (?, ?, ?)", rows)


def applied_below(db: Connection, place: Place, step: float) -> list[str]:
    """The subfolders that have applied a removal already, by their paths from the folder."""
    query = (
        "SELECT subfolder FROM applied_removals "
        "WHERE collection = ? AND subfolder > ? AND subfolder < ? AND step = ?"
    )
    rows = db.execute(query, (*place.span, step))
    return [os.fsdecode(subfolder.removeprefix(place.subfolder)) for (subfolder,) in rows]


def removals_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, set[float]]:
    """For each photo, the steps of the removals that took a word from its caption."""
    found = defaultdict(set)
    query = "SELECT photo, step FROM removals WHERE NOT synced AND photo IN ({})"
    for photo, step in select_among(db, query, photos):
        found[photo].add(step)
    return found


def add_removals(db: Connection, step: float, photos: Iterable[int]) -> None:
    query = "INSERT OR IGNORE INTO removals (photo, step) VALUES (?, ?)"
    db.executemany(query, ((photo, step) for photo in photos))


def note_synced_removals(db: Connection, removals: Sequence[tuple[int, float]]) -> None:
    """Record, by photo and step, the removed words that have left their photos' captions."""
    db.executemany("UPDATE removals SET synced = 1 WHERE photo = ? AND step = ?", removals)
    touch_files(db, {photo for photo, _ in removals})


def unsync_removals(db: Connection, photo: int) -> None:
    """Hide a photo's removed words again, since an undo is putting them back in its files."""
    db.execute("UPDATE removals SET synced = 0 WHERE photo = ?", (photo,))
    touch_files(db, [photo])


def _put_row(db: Connection, *row: object) -> None:
    columns = f"collection, subfolder, word, local, {CHOICE_COLUMNS}"
    db.execute(f"REPLACE INTO word_choices ({columns}) VALUES (?, ?, ?, ?, {_CHOICE_VALUES})", row)


def _place_now(db: Connection, edit: ChoiceEdit) -> Place:
    """Where an edit's choice is stored, though its collection may since have joined another."""
    if db.execute("SELECT 1 FROM collections WHERE id = ?", (edit.place.collection,)).fetchone():
        return edit.place
    place = place_of(db, edit.place.path) or edit.place
    is_own = word_key(edit.word) in stored_choices(db, place)
    return place if is_own else place._replace(subfolder=b"")
