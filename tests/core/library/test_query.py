import pytest

from patchword_core.library.search.query import parse, quote
from patchword_core.vocabulary.spelling import word_key

WORDS = ['say "hi"', '"Ace" Jones', "say “no” twice", "Rome - Forum", '12" record', "winter -5"]
KNOWN = {word_key(word) for word in (*WORDS, "say", "hi", "otter")}


@pytest.mark.parametrize("word", WORDS)
def test_a_word_with_quotes_or_a_dash_is_found_as_typed(word):
    for typed in (word, quote(word)):
        terms = parse(f"otter {typed} -{typed}", KNOWN)
        assert [term[:2] for term in terms] == [("otter", False), (word, False), (word, True)]


def test_quoted_neighbours_stay_apart():
    assert [term.text for term in parse('"say" "hi"', KNOWN)] == ["say", "hi"]
