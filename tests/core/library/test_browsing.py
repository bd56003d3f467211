from datetime import UTC, date, datetime

import numpy as np
import pytest

from patchword_core.library import Scope
from patchword_core.library.search.browsing import month_counts, subfolder_counts
from support.vector_library import library_of

TAKEN = {
    "2019 Farm visit/IMG_1030.jpg": datetime(2019, 12, 31, 23, 59, 59, tzinfo=UTC),
    "2019 Farm visit/IMG_10301.jpg": datetime(2020, 1, 1, tzinfo=UTC),
    "Farmers/Été/IMG_2021.jpg": datetime(2015, 6, 1, tzinfo=UTC),
    "Farmers/cow.jpg": None,
    "東京タワー.jpg": datetime(2021, 3, 4, tzinfo=UTC),
}
VISIT, NEXT_DAY, SUMMER, UNDATED, TOKYO = TAKEN


@pytest.fixture
def archive(tmp_path):
    vectors = dict(zip(TAKEN, np.eye(5), strict=True))
    times = {file: taken.timestamp() for file, taken in TAKEN.items() if taken}
    scores = {"cow": [0.9, 0.01, 0.5, 0.01, 0.01], "sheep": [0.01, 0.7, 0.6, 0.01, 0.01]}
    return library_of(tmp_path / "archive", vectors, scores, times)


@pytest.mark.parametrize(
    ("query", "files"),
    [
        ("cow OR sheep", [VISIT, NEXT_DAY, SUMMER]),
        ("cow OR sheep -Farm", [SUMMER]),
        ("sheep 2015 OR 2021", [SUMMER]),
        ("2021", [TOKYO]),
        ("2019", [VISIT, NEXT_DAY]),
        ("2020 farm", [NEXT_DAY]),
        ("Farm", [VISIT, NEXT_DAY]),
        ("farm visit cow", [VISIT]),
        ("IMG_1030", [VISIT]),
        ("img_2021.JPG", [SUMMER]),
        ("farmers\\été", [SUMMER]),
        ("東京", [TOKYO]),
        ("cow", [VISIT, SUMMER]),
        ("IMG_(.*)", []),
    ],
)
def test_searching_by_alternatives_names_and_years(archive, query, files):
    found = archive.search(query)
    assert (found.files, bool(found.unknown)) == (files, not files)


def test_or_stays_a_word_or_part_of_a_phrase(archive):
    assert archive.search("cow or sheep").unknown == ("or",)
    assert archive.search("cow OR").unknown == ("OR",)
    archive.decide([SUMMER], accept=["or"])
    assert archive.search("cow OR sheep").files == [SUMMER]


def test_a_name_adds_to_a_phrase(archive):
    phrases = {"Farm": {TOKYO: 0.5}, "a hill": {UNDATED: 0.4}}.__getitem__
    assert archive.search("Farm").phrasable
    assert archive.search("Farm", phrases=phrases).files == [VISIT, NEXT_DAY, TOKYO]
    assert archive.search("a hill OR 2021", phrases=phrases).files == [TOKYO, UNDATED]


@pytest.mark.parametrize(
    ("scope", "files"),
    [
        (Scope("Farmers"), [UNDATED, SUMMER]),
        (Scope("Farm"), []),
        (Scope(dates=(date(2015, 6, 1), date(2019, 12, 31))), [SUMMER, VISIT]),
        (Scope(dates="undated"), [UNDATED]),
        (Scope(order="name"), list(TAKEN)),
        (Scope(order="oldest"), [SUMMER, VISIT, NEXT_DAY, TOKYO, UNDATED]),
        (Scope(order="newest"), [TOKYO, NEXT_DAY, VISIT, SUMMER, UNDATED]),
    ],
)
def test_scopes(archive, scope, files):
    tiles = archive.tiles(list(TAKEN)[::-1], scope).files
    assert tiles == (files if scope.order != "name" else list(archive.files))


def test_counts_and_capture_times(archive):
    assert subfolder_counts(archive.files) == {"2019 Farm visit": 2, "Farmers": 2, "Farmers/Été": 1}
    assert list(month_counts(archive.capture_times()).items())[1:3] == [
        (date(2019, 12, 1), 1),
        (date(2020, 1, 1), 1),
    ]
    assert [archive.photo(file).captured for file in (TOKYO, UNDATED)] == [
        TAKEN[TOKYO].timestamp(),
        None,
    ]


def test_a_burst_folds_and_a_frame_with_other_words_leaves_it(tmp_path):
    vectors = {
        f"IMG_{n}.png": np.eye(30)[max(n - 13, 0)] + 0.1 * np.eye(30)[n] for n in range(10, 20)
    }
    times = {file: 1e9 + second for second, file in enumerate(vectors)}
    library, stacked = library_of(tmp_path / "burst", vectors, times=times), Scope(stacked=True)
    burst = library.files[:4]
    tiles = library.tiles(library.files, stacked)
    assert (tiles.files, tiles.stacks) == ([burst[0], *library.files[4:]], {burst[0]: burst})
    assert library.tiles(burst[:0:-1], stacked).stacks == {burst[3]: burst[:0:-1]}
    library.decide([burst[1]], accept=["otter"])
    library.mark_empty([burst[2]])
    assert library.tiles(burst, stacked).stacks == {burst[0]: (burst[0], burst[3])}
    library.decide([burst[3]], reject=["otter"])
    assert library.tiles(burst, stacked).stacks == {}
