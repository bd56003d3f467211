"""Putting a list of words to suggest into the user's own spelling and hierarchy."""

from collections import Counter
from collections.abc import Sequence

from patchword_core.errors import PatchwordError
from patchword_core.library import Library
from patchword_core.progress import Progress
from patchword_core.store.catalog import results
from patchword_core.vocabulary.hierarchy import lineage
from patchword_core.vocabulary.kinds import hinted_kind
from patchword_core.vocabulary.matching import quoted
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.respelling import own_spellings
from patchword_core.vocabulary.spelling import word_key
from patchword_core.vocabulary.word_lists import starter_vocabulary


def in_own_words(library: Library, listed: Sequence[str], progress: Progress) -> dict[str, str]:
    """The words to suggest, each with the `listed` text by which it is looked for.

    A starter word is left out if it could be several of the user's, is only a parent of finer ones,
    or is no subject to them, as `Places|Reading` is not. In the user's own list the first is an
    error, and the others stand.
    """
    words, renames = _own_words(library)
    parents = [one for word in words.values() for one in lineage(renames.name(word))[:-1]]
    as_word, as_parent = own_spellings(listed, words), own_spellings(listed, parents)
    is_starter = tuple(listed) == starter_vocabulary()
    wording: dict[str, str] = {}
    left_out = []
    for text in listed:
        spellings = as_word.get(text) or as_parent.get(text) or [text]
        meanings = {renames.name(word): word for word in (words.get(one, one) for one in spellings)}
        is_only_parent = text in as_parent and text not in as_word
        is_subject = all(
            (renames.kind(name) or hinted_kind(name)) in (None, "subject") for name in meanings
        )
        if is_starter and (len(meanings) > 1 or is_only_parent or not is_subject):
            left_out.append(f"“{text}”")
        elif len(meanings) > 1:
            raise PatchwordError(f"“{text}” could be {quoted(sorted(meanings))}. Give it in full.")
        else:
            (word,) = meanings.values()
            wording.setdefault(word, text)
    if left_out:
        progress.note(f"Not looked for, as you use them in other ways: {', '.join(left_out)}.")
    return wording


def _own_words(library: Library) -> tuple[dict[str, str], Renames]:
    """Every spelling that the user has or had, each with the word to store for it, and the renames.

    Unreviewed general suggestions do not count. A trained model's word is stored as that model
    spells it, so that the model goes on speaking for it.
    """
    choices = library.word_choices()
    with library.stores.catalog.reading() as db:
        lexicons = results.trained_lexicons(db, library.place(db).collection)
    trained_with = [lexicon.renamed or {} for lexicon in lexicons]
    renames = Renames(*trained_with, choices.renamed, hiding=choices)
    uses: Counter[str] = Counter()
    for _, _, record, _ in library.records():
        uses.update([*record.caption, *(one.word for one in record.decisions if one.accepted)])
    # Of spellings that differ in case, the last one stands.
    used = [
        *(choice.word for choice in choices.by_word().values()),
        *sorted(uses, key=uses.__getitem__),
    ]
    used = [*{word_key(word): word for word in used}.values()]
    words = {name: renames.word(name) for name in map(renames.name, used)}
    words |= {word: word for word in used}
    for lexicon in lexicons:
        for word, name in zip(lexicon.words, library.names_of(lexicon), strict=True):
            words |= {word: word, name: word}
        words |= dict(lexicon.renamed or {})
    return words, renames
