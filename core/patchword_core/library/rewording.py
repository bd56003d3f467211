"""Recording changes to a folder's vocabulary. Each is durable, and can be undone."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from patchword_core.errors import UnreadableFile
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.moves import landmarks
from patchword_core.library.naming import NamedLexicon
from patchword_core.library.reviewing import Change
from patchword_core.store.catalog import decisions, words
from patchword_core.store.catalog.decisions import Edits
from patchword_core.store.catalog.outlines import put_outline
from patchword_core.store.database import Connection
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.vocabulary.rewording import Rewording
from patchword_core.vocabulary.spelling import word_key


def reword(
    folder: FolderFiles,
    table: WordTable,
    lexicon: NamedLexicon | None,
    change: Callable[[Rewording], object],
) -> Change:
    """All of `change`, or nothing if it raises. `lexicon` is that of the latest run."""
    # A folder that moves is known by its photos, so the catalog must know a few.
    for file in landmarks(folder.files) if not folder.photos.any() else ():
        with suppress(UnreadableFile):
            folder.recogniser.identify(file)
    with folder.catalog.writing(durable=True) as db:
        naming = folder.naming(db)
        renames = lexicon.renames if lexicon else naming.renames
        decided = [one.word for one in words.decided_words(db)]
        used = (*decided, *folder.headers.words, *(lexicon.originals if lexicon else ()))
        shown = [word for word in used if word_key(renames.name(word)) in table.numbers]
        # The names that only older models' predictions have.
        named = {word_key(renames.name(word)) for word in shown}
        shown += [renames.word(n) for n in table.spellings.values() if word_key(n) not in named]
        rewording = Rewording(naming.choices, shown, lexicon.trained_with if lexicon else {})
        change(rewording)
        return Change((), Edits(), save_choices(db, folder, rewording.choices))


def save_choices(
    db: Connection, folder: FolderFiles, choices: WordChoices
) -> tuple[WordChoices, WordChoices] | None:
    """Returns the earlier choices and these, or None if they are the same."""
    earlier = folder.naming(db)
    if not choices.differences(earlier.choices):
        return None
    # Release 0.1.0 stored a decision by its name, which must keep the meaning that it had.
    later = Renames.of(choices)
    for name in (one.word for one in words.decided_words(db) if one.by_name):
        if word_key(word := earlier.renames.word(name)) != word_key(later.word(name)):
            words.pin_decisions(db, folder.photos.tolist(), name, word)
    words.set_word_choices(db, folder.keys, choices)
    return earlier.choices, choices


def replay(folder: FolderFiles, change: Change, *, backwards: bool) -> None:
    """Undo or redo any step. What has been chosen about other words in the meantime stands."""
    with folder.catalog.writing(durable=True) as db:
        decisions.apply(db, change.edits.reversed() if backwards else change.edits)
        words.edit_choices(db, (one.reversed() if backwards else one for one in change.within))
        if change.choices:
            before, after = change.choices[:: -1 if backwards else 1]
            save_choices(db, folder, folder.naming(db).choices.changed(after.differences(before)))


def take_over(
    folder: FolderFiles,
    files: Mapping[int, str],
    edits: Edits,
    choices: WordChoices,
    within: Sequence[words.ChoiceEdit],
) -> Change:
    """Save somebody's edits to the photos of `files`, and the choices, as one step."""
    with folder.catalog.writing(durable=True) as db:
        changed = save_choices(db, folder, choices)
        words.edit_choices(db, within)
        edits.outlines = [
            edit._replace(after=edit.after and put_outline(db, edit.photo, edit.after))
            for edit in edits.outlines
        ]
        decisions.apply(db, edits)
    return Change(tuple(files[photo] for photo in sorted(edits.photos())), edits, changed, within)
