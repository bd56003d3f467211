import pytest

from patchword_core.vocabulary.matching import completions, likely_duplicates

WORDS = ["Vehicles|Bicycle", "bicycle rack", "Café", "tricycle"]


@pytest.mark.parametrize(
    ("typed", "first"),
    [("bicycle", 0), ("bicy", 0), ("rack", 1), ("cafe", 2), ("bycicle", 0), ("vehicles|b", 0)],
)
def test_the_best_completion_comes_first(typed, first):
    assert completions(typed, WORDS)[0] == WORDS[first]


@pytest.mark.parametrize(
    ("word", "better", "why"),
    [
        ("Bycicle", "Vehicles|Bicycle", "spelling"),
        ("elefant", "elephant", None),
        ("elephnt", "elephant", "spelling"),
        ("sea-gull", "Seagull", "spelling"),
        ("ponies", "pony", "plural"),
        ("Birds|Terns", "Birds|Tern", "plural"),
        ("tern", "Birds|Tern", "nesting"),
        ("Birds/Tern", "Birds|Tern", "separator"),
        ("Birds|Crane", "Machines|Crane", None),
        ("goat", "boat", None),
        ("Site 10431", "Site 10432", None),
        ("Birds", "Birds|Bird", None),
    ],
)
def test_likely_duplicates(word, better, why):
    assert likely_duplicates({word: 1, better: 9}) == ([(word, better, why)] if why else [])
