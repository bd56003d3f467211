import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from patchword_core.learning.scoring.precision import sure_scores, tally
from patchword_core.library import Library, Scope, open_library
from patchword_core.store.catalog import results
from patchword_core.store.stores import Stores
from support.vector_library import lexicon_of, store_scores

WORDS = ("gull", "tern")


def tally_of(*words):
    """Each word's suggestions are (score, right, wrong), all from scenes of their own."""
    rows = [
        (word, score, at < right)
        for word, bands in enumerate(words)
        for score, right, wrong in bands
        for at in range(right + wrong)
    ]
    numbers, scores, right = np.array(rows).reshape(-1, 3).T
    return tally(numbers.astype(int), scores, right > 0, np.arange(len(rows)), len(words))


def add(folder, files, scores=None, lexicon=None):
    """The library, once the files have come. With a lexicon, all get the same scores."""
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng([*file.encode()]).integers(0, 256, (8, 8, 3), "u1")
        Image.fromarray(noise).save(folder / file)
    library = open_library(Stores(), folder)
    photos = [library._files.recogniser.identify(file) for file in files]
    with library.stores.catalog.writing() as db:
        for photo in photos if lexicon else ():
            store_scores(db, photo, results.add_lexicon(db, lexicon), lexicon, scores)
    return library


def named(prefix, count):
    return [f"{prefix}{number}.png" for number in range(count)]


def new_in(folder):
    return open_library(Stores(), folder).search("", "new").files


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "coast"


def test_a_word_is_sure_only_where_it_has_proved_right():
    held_out = tally_of(
        [(0.99, 200, 2), (0.85, 40, 1), (0.55, 3, 4)],
        [(0.99, 30, 15)],
        [(0.99, 4, 0)],
    )
    good, poor, rare = sure_scores(held_out, 0 * held_out)
    assert 0.55 < good <= 0.85, "its many good suggestions do not carry the poor band"
    assert poor == rare == np.inf


def test_the_frames_of_a_burst_are_one_trial():
    same = np.zeros(100, int)
    burst = tally(same, np.full(100, 0.99), same == 0, same, 1)
    assert burst.sum() == pytest.approx(1)
    assert sure_scores(burst, 0 * burst)[0] == np.inf


def test_decisions_overturn_held_out_photos_either_way():
    proved, left_out = tally_of([(0.99, 2000, 0)]), tally_of([(0.99, 500, 1500)])
    assert sure_scores(proved, tally_of([(0.99, 5, 5)]))[0] == np.inf
    assert sure_scores(left_out, tally_of([(0.99, 40, 0)]))[0] <= 0.99


def test_photos_are_new_once_the_user_has_finished_before(folder):
    add(folder, ["a.png"])
    library = add(folder, ["b.png"])
    assert library.summary().new == 0
    library.finish()
    (folder / "a.png").rename(folder / "renamed.png")
    library = add(folder, ["may/c.png", "june/d.png"])
    assert (library.summary().new, new_in(folder)) == (2, ["june/d.png", "may/c.png"])
    assert new_in(folder / "may") == ["c.png"]
    library.finish(Scope("may"))
    assert new_in(folder) == ["june/d.png"]


def test_a_copy_keeps_the_inbox_and_a_parent_does_not_fill_it(folder, tmp_path):
    add(folder, named("old", 5)).finish()
    add(folder, ["new.png"]).decide(["old0.png"], ["gull"])
    shutil.copytree(folder, copy := tmp_path / "drive" / "coast")
    add(copy, ["newer.png"])
    assert (new_in(folder), new_in(copy)) == (["new.png"], ["new.png", "newer.png"])
    add(copy.parent, ["others/e.png"])
    assert new_in(copy.parent) == ["coast/new.png", "coast/newer.png"]


def test_a_write_finishes_only_with_photos_that_were_looked_at(folder):
    add(folder, ["old.png"]).note_written(None)
    add(folder, named("seen", 3), [0.9, 0.1], lexicon_of(WORDS))
    library = add(folder, ["unseen.png"])
    library.note_written(None)
    assert library.summary().new == 4, "none had a word to write"
    library.decide(["seen0.png"], ["gull"])
    library.note_written(["seen0.png", "seen1.png", "unseen.png"])
    assert new_in(folder) == ["seen2.png", "unseen.png"]


def test_sure_words_are_one_step_and_no_evidence_for_themselves(folder):
    lexicon = replace(lexicon_of(WORDS), held_out=tally_of([(0.99, 30, 0)], [(0.99, 3, 3)]))
    add(folder, ["old.png"], [0.99, 0.99], lexicon).finish()
    add(folder, ["faint.png"], [0.55, 0.01], lexicon)
    library = add(folder, first := named("a", 90), [0.99, 0.99], lexicon)
    inbox = library.inbox()
    assert inbox.sure == {"gull": sorted(first)}
    assert inbox.doubtful == {"tern": sorted(first), "gull": ["faint.png"]}
    library.undo(library.decide_words(inbox.sure, {}, "unseen"))
    assert library.inbox() == inbox
    library.decide_words(inbox.sure, {}, "unseen")
    library.decide(first[:5], reject=["gull"])
    assert add(folder, ["later.png"], [0.99, 0.01], lexicon).inbox().sure == {}


@pytest.mark.parametrize(
    ("seen", "rejects", "trained_since", "is_sure"),
    [(40, True, False, True), (40, False, False, False), (40, True, True, False),
     (3, True, False, False), (201, True, False, False)],
)  # fmt: skip
def test_which_decisions_make_a_word_sure(folder, seen, rejects, trained_since, is_sure):
    lexicon = lexicon_of(WORDS)
    library = add(folder, old := named("old", seen), [0.99, 0.4], lexicon)
    library.decide(old, accept=["gull"], reject=["tern"] * rejects)
    library.finish()
    if trained_since:
        add(folder, old, [0.99, 0.4], lexicon := replace(lexicon, id="successor"))
    inbox = add(folder, ["new.png"], [0.99, 0.01], lexicon).inbox()
    assert (inbox.sure if is_sure else inbox.doubtful) == {"gull": ["new.png"]}


def test_counts_and_rare_words_keep_to_a_subfolder(folder):
    add(folder, named("may/", 5), [0.9, 0.1], lexicon_of(WORDS))
    add(folder, named("june/", 2), [0.9, 0.9], lexicon_of(WORDS))
    library, may = Library(Stores(), folder), Scope("may")
    assert [(one.word, one.suggested) for one in library.word_counts(may)] == [("gull", 5)]
    assert library.rare_suggestions(3) == {"tern": ["june/0.png", "june/1.png"]}
    assert library.rare_suggestions(3, may) == {}
    assert [*library.rare_suggestions(3, Scope("june"))] == ["gull", "tern"]


def test_a_large_selection_is_accepted_unseen_and_undone_whole(folder):
    files = named("a", 201)
    library = add(folder, files, [0.9, 0.1], lexicon_of(WORDS))
    change = library.decide(files, accept=["gull"])
    assert {edit.after.how for edit in change.edits.words} == {"unseen"}
    assert [(one.word, one.state) for one in library.photo(files[0]).words] == [
        ("gull", "accepted")
    ]
    assert not library.suggestions("gull")
    library.undo(change)
    assert len(library.suggestions("gull")) == 201
