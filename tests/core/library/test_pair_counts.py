import numpy as np

from support.vector_library import library_of


def test_pairs_go_together_exclude_each_other_or_meet_by_chance(tmp_path):
    photo = np.arange(24)
    has = {"cow": photo < 10, "grass": photo < 12, "boat": photo >= 12, "sky": photo % 2 == 0}
    vectors = {f"{n:02}.jpg": vector for n, vector in enumerate(np.eye(24))}
    scores = {word: np.where(rows, 0.9, 0.01) for word, rows in has.items()}
    library = library_of(tmp_path / "farm", vectors, scores)
    words = [*has, "unknown"]
    counts = library.pair_counts(words, np.array([(0, 1), (0, 2), (0, 3), (0, 4)]))
    assert counts.each.tolist() == [10, 12, 12, 12, 0]
    assert counts.both.tolist() == [10, 0, 5, 0]
    assert counts.sign.tolist() == [1, -1, 0, 0]
    assert library.pair_counts(words, np.zeros((0, 2), int)).both.tolist() == []
