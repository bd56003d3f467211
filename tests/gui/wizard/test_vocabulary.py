from collections import Counter
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from patchword.gui.wizard.vocabulary import Vocabulary
from patchword_core.model.options import WordChoices
from patchword_core.training.examples import Example
from patchword_core.vocabulary.spelling import word_key

CAPTIONS = [("cat", "cats"), ("Cat", "dog"), ("cats",), ("kitten", "dog"), ("dog",)]
EXAMPLES = [Example(Path(), f"{number}.jpg", words) for number, words in enumerate(CAPTIONS)]
NAMES = st.sampled_from(["cat", "CAT", "cats", "dog", "pet"])


def listed(vocabulary):
    return {word_key(e.word): len(e.photos) for e in vocabulary.entries if e.included}


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans() | NAMES | st.none()), max_size=8))
def test_the_list_always_shows_what_training_will_count(edits):
    vocabulary = Vocabulary(EXAMPLES, WordChoices())
    for position, edit in edits:
        entry = vocabulary.entries[position % len(vocabulary.entries)]
        if edit is None:
            vocabulary.restore([entry])
        elif isinstance(edit, bool):
            vocabulary.include([entry], edit)
        else:
            vocabulary.rename([entry], edit)
    becomes, counted = vocabulary.choices().by_key(), Counter()
    for words in CAPTIONS:
        final = (becomes.get(word_key(word), word) for word in words)
        counted.update({word_key(word) for word in final if word})
    assert listed(vocabulary) == counted
    assert listed(Vocabulary(EXAMPLES, vocabulary.choices())) == counted


def test_choices_about_absent_words_are_kept():
    choices = WordChoices(("1999",), {"auto": "car"})
    assert Vocabulary(EXAMPLES, choices).choices() == choices
