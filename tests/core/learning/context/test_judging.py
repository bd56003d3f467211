"""Kinds, from made-up archives in which each subject has a look of its own."""

import numpy as np
import pytest

from patchword_core.learning.context.kinds import judge_kinds
from patchword_core.learning.context.occasions import DAY, Context
from patchword_core.vocabulary.kinds import hinted_kind, is_capitalised

THINGS = [
    "cow",
    "sheep",
    "dog",
    "car",
    "boat",
    "sign",
    "bird",
    "book",
    "chair",
    "cat",
    "tree",
    "flower",
]
LOOKS = dict(zip(THINGS, np.random.default_rng(0).normal(size=(12, 64)), strict=True))
NOWHERE = (np.nan, np.nan)


def outing(day, things, *words, position=NOWHERE, hour=10, folder=0, each=8):
    """Photos as (time, position, folder, words). The first word is what a photo shows."""
    return [
        (day * DAY + hour * 3600 + 120 * number, position, folder, (thing, *words))
        for number, thing in enumerate(things.split() * each)
    ]


def judged(*outings):
    times, positions, folders, captions = zip(*(p for one in outings for p in one), strict=True)
    words = sorted({word for caption in captions for word in caption})
    vectors = np.array([LOOKS[caption[0].lower()] for caption in captions])
    vectors += np.random.default_rng(1).normal(0, 0.7, vectors.shape)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    truth = np.array([[word in caption for word in words] for caption in captions], np.int8)
    context = Context(np.array(times), np.array(positions), np.array(folders))
    names = list(map(hinted_kind, words)), np.array(list(map(is_capitalised, words)))
    found = judge_kinds(vectors, truth, context, context.folders, *names)
    return dict(zip(words, found, strict=True))


def unseen(*outings):
    return {word: one.kind for word, one in judged(*outings).items() if one.kind != "subject"}


OTHERS = outing(400, "car boat sign") + outing(900, "bird book chair")


@pytest.mark.parametrize("word", ["Fete", "fete", "祭り"])
def test_a_word_on_a_whole_outing_is_an_event_in_any_spelling(word):
    assert unseen(outing(0, "cow sheep dog", word), OTHERS) == {word: "event"}


def test_where_one_subject_fills_a_day_the_hints_choose():
    day = outing(0, "cow", "Newmarket", "Derby 2019", each=20)
    assert unseen(day, OTHERS) == {"Newmarket": "place", "Derby 2019": "event"}
    in_lower_case = judged(outing(0, "cow", "newmarket", each=20), OTHERS)
    assert in_lower_case["newmarket"] == in_lower_case["cow"] == ("subject", "undecided")


def test_a_subject_that_most_photos_have_is_one_thing():
    assert unseen(outing(0, "cow", each=150), outing(400, "car boat", each=3)) == {}


def test_a_capital_is_no_hint_where_subjects_have_one():
    others = outing(400, "Car Boat Sign"), outing(900, "Bird Book Chair")
    assert unseen(outing(0, "Cow", each=20), *others) == {}


def test_a_survey_keeps_its_species_even_one_of_a_single_night():
    nights = [
        outing(10 * night, thing, f"Site {night % 2}", folder=night % 2, hour=hour, each=5)
        for night in range(8)
        for hour, thing in ((1, THINGS[night % 3]), (22, "bird"))
    ]
    once = outing(35, "Cat", "Site 1", folder=1, each=12)
    assert unseen(*nights, once) == {"Site 0": "place", "Site 1": "place"}


def test_home_is_a_place_and_a_yearly_feast_there_an_event():
    visits = [
        outing(day, things, "home", *words, position=(52.0, 0.0))
        for day, things, words in (
            (100, "cow sheep dog", ()),
            (250, "cat tree flower", ()),
            (358, "car book dog", ("christmas",)),
            (723, "boat cat sign", ("christmas",)),
        )
    ]
    assert unseen(*visits, OTHERS) == {"home": "place", "christmas": "event"}


def test_two_outings_on_one_day_are_two_events():
    day = outing(0, "cow sheep dog", "farm", hour=9), outing(0, "cat tree flower", "tea", hour=16)
    assert unseen(*day, OTHERS) == {"farm": "event", "tea": "event"}


@pytest.mark.parametrize("day", [0, np.nan])
def test_a_random_word_is_dismissed_only_on_enough_photos(day):
    photos, rng = outing(day, " ".join(THINGS), each=15), np.random.default_rng(2)
    for word, count in (("to edit", 45), ("print", 7), ("rare", 4)):
        for row in rng.permutation(len(photos))[:count]:
            photos[row] = (*photos[row][:3], (*photos[row][3], word))
    assert unseen(photos) == {"to edit": "other", "print": "other"}


def test_undated_folders_of_one_broad_subject_stay_subjects():
    animals = outing(np.nan, "cow sheep dog", "animal", folder=0)
    assert unseen(animals, outing(np.nan, "car boat", "vehicle", folder=1)) == {}
