import numpy as np

from patchword_core.learning.context.occasions import Context
from patchword_core.learning.context.offers import Reason, offer

HOME, NEXT_DOOR, AWAY, NOWHERE = (52.0, 0.0), (52.001, 0.0), (53.0, 0.0), (np.nan, np.nan)


def offered(*photos, are_places=False):
    """Photos are (hours, position, folder, letters). "-" is a keyword of another kind."""
    hours, positions, folders, words = zip(*photos, strict=True)
    context = Context(np.array(hours) * 3600.0, np.array(positions), np.array(folders))
    pairs = [(row, ord(word)) for row, own in enumerate(words) for word in own.strip("-")]
    captioned, found = np.array(words) != "", [[] for _ in photos]
    rows, numbers = np.array(pairs).T
    for one in offer(context, rows, numbers, captioned, context.folders > 0, are_places=are_places):
        for row, word, reason in zip(*one, strict=True):
            found[row].append(f"{chr(word)} {Reason(reason).name.lower()}")
    return [", ".join(sorted(own)) for own in found]


def test_an_event_goes_to_its_outing_its_day_and_the_days_of_its_trip():
    hours = {9: "a", 10: "", 20: "", 34: "", 58: "a", 82: "", 9000: ""}
    found = offered(*((hour, NOWHERE, 0, words) for hour, words in hours.items()))
    assert found == ["", "a occasion", "a between", "a between", "", "", ""]
    assert offered((9, NOWHERE, 0, "a"), (20, NOWHERE, 0, ""))[1] == "a day"


def test_of_two_events_in_a_row_the_nearer_is_offered():
    hours = {9: "a", 9.2: "", 10.8: "", 11: "b", 20: ""}
    found = offered(*((hour, NOWHERE, 0, words) for hour, words in hours.items()))
    assert found == ["", "a occasion", "b occasion", "", ""]


def test_an_outing_that_was_keyworded_without_an_event_takes_none():
    assert not any(offered((9, NOWHERE, 0, "a"), (20, NOWHERE, 0, "-"), (20.1, NOWHERE, 0, "")))


def test_a_place_goes_by_position_and_a_country_beside_its_town():
    photos = (9, HOME, 0, "cu"), (9000, NEXT_DOOR, 0, ""), (10, AWAY, 0, ""), (9999, HOME, 0, "u")
    assert offered(*photos, are_places=True) == ["", "c position, u position", "", "c position"]


def test_a_site_keeps_to_its_folder():
    site = [(24 * day, NOWHERE, 1, "s") for day in range(4)]
    found = offered(*site, (9000, NOWHERE, 1, ""), (0.5, NOWHERE, 2, ""), are_places=True)
    assert found[4:] == ["s folder", ""]


def test_only_a_subfolder_of_one_outing_passes_its_event_on():
    def to_second(folder, hour):
        return offered((9, NOWHERE, folder, "a"), (hour, NOWHERE, folder, ""))[1]

    assert to_second(1, np.nan) == to_second(1, 100) == "a folder"
    assert to_second(0, np.nan) == to_second(1, 9000) == ""
