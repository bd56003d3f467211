from collections import Counter
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from patchword_core.library.words import PhotoRecord
from patchword_core.training.examples import Example
from patchword_core.training.targets import Wording
from patchword_core.vocabulary.editor import WordEditor
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.vocabulary.spelling import word_key

CAPTIONS = [("cat", "cats"), ("Cat", "dog"), ("cats",), ("kitten", "dog"), ("dog",)]
NAMES = st.sampled_from(["cat", "CAT", "cats", "dog", "pet"])


def listed(editor):
    return {word_key(e.word): len(e.photos) for e in editor.entries if e.included}


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans() | NAMES | st.none()), max_size=8))
def test_the_list_always_shows_what_training_will_count(edits):
    editor = WordEditor(CAPTIONS, WordChoices())
    for position, edit in edits:
        entry = editor.entries[position % len(editor.entries)]
        if edit is None:
            editor.restore([entry])
        elif isinstance(edit, bool):
            editor.include([entry], edit)
        else:
            editor.rename([entry], edit)
    present = Wording(editor.choices()).present
    counted = Counter(
        word_key(word)
        for words in CAPTIONS
        for word in present(Example(Path(), "", PhotoRecord(words)))
    )
    assert listed(editor) == counted
    assert listed(WordEditor(CAPTIONS, editor.choices())) == counted


def test_choices_about_absent_words_are_kept():
    choices = WordChoices(("1999",), {"auto": "car"})
    assert WordEditor(CAPTIONS, choices).choices() == choices
