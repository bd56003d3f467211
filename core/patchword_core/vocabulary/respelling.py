"""Finding the user's own spellings of general words: `Animals|Cows` for `cow`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from patchword_core.vocabulary.hierarchy import has_parents_of, leaf
from patchword_core.vocabulary.matching import leaf_forms
from patchword_core.vocabulary.spelling import word_key

# The starter vocabulary is spelled the American way.
_AMERICAN = {"aeroplane": "airplane", "harbour": "harbor", "jewellery": "jewelry"}


def own_spellings(general: Sequence[str], own: Iterable[str]) -> dict[str, list[str]]:
    """Each general word with the `own` words that it could be. Those with none are left out.

    A word is itself, if it is among them. Otherwise it is those that end with its levels, whatever
    their case, accents, hyphens or number, and that the list does not name more exactly.
    """
    by_key = {word_key(word): word for word in own}
    listed = set(map(word_key, general))
    by_form = defaultdict(set)
    for key, word in by_key.items():
        if key not in listed:
            for form in _forms(word):
                by_form[form].add(word)
    found = {}
    for word in general:
        key, last = word_key(word), word_key(leaf(word))
        alike = {one for form in _forms(word) for one in by_form.get(form, ())}
        alike = {one for one in alike if has_parents_of(one, word)}
        same = {one for one in alike if word_key(leaf(one)) == last}
        unlisted = {one for one in alike if word_key(leaf(one)) not in listed}
        if matches := [by_key[key]] if key in by_key else sorted(same or unlisted):
            found[word] = matches
    return found


def _forms(word: str) -> set[str]:
    return {_AMERICAN.get(form, form) for form in leaf_forms(word)}
