"""An index that starts from the cache answers just as one that reads everything."""

import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from PIL import Image

from patchword_core.errors import PatchwordError
from patchword_core.library import Library, open_library
from patchword_core.library.folder_info import InfoSource
from patchword_core.library.index import lessons
from patchword_core.library.index import state as index_state
from patchword_core.library.index import word_index as index
from patchword_core.progress import Progress
from patchword_core.store.cache import Cache
from patchword_core.store.catalog import results
from patchword_core.store.stores import Stores
from patchword_core.workflows.keywords import KeywordOptions, write_keywords
from support.vector_library import lexicon_of, library_of, store_scores

WORDS = ["otter", "seal", "gull"]
FILES = [f"{number:02}.png" for number in range(24)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_WORTH_A_SNAPSHOT", 1)
    rng, folder = np.random.default_rng(0), tmp_path / "photos"
    vectors = {file: rng.normal(size=6) for file in FILES}
    library = library_of(folder, vectors, {word: rng.uniform(0.02, 0.6, 24) for word in WORDS})
    library.decide(FILES[:6], accept=["kelp"])
    library.decide(FILES[4:9], accept=["otter"], reject=["seal"])
    (folder / "10.txt").write_text("paris, kelp")
    opened(folder).vocabulary()
    return folder


def opened(folder):
    return open_library(Stores(), folder)


def answers(library):
    words = [
        sorted((one.word, one.state, pytest.approx(one.score, abs=1e-4)) for one in own)
        for own in library.summaries(library.files)
    ]
    found = {word: sorted(library.search(f'"{word}"').files) for word in library.vocabulary()}
    return words, found, library.word_tree(), library.summary()


def without_the_cache(folder):
    with (
        mock.patch.object(Cache, "spare_arrays", return_value=None),
        mock.patch.object(Cache, "put_spare_arrays"),
    ):
        return answers(opened(folder))


@contextmanager
def counting():
    """Yields the photos that were read, and the lessons that were fitted, as functions."""
    with (
        mock.patch.object(index_state, "read_words", wraps=index_state.read_words) as read,
        mock.patch.object(lessons, "fit_lesson", wraps=lessons.fit_lesson) as fit,
    ):
        yield lambda: (sum(len(call.args[1]) for call in read.call_args_list), fit.call_count)


def annotate_again(library, files, name):
    photos = dict(zip(library.files, library.recognise(), strict=True))
    lexicon = replace(lexicon_of(["otter", "kelp", "tern"], trained_on=50), id=name)
    with library.stores.catalog.writing() as db:
        for number, file in enumerate(file for file in files if photos[file]):
            scores = np.random.default_rng(number).uniform(0.02, 0.6, 3)
            store_scores(db, photos[file], results.add_lexicon(db, lexicon), lexicon, scores)


def forget(library):
    with library.stores.catalog.writing() as db:
        results.forget(db, [photo for photo in library.recognise()[:2] if photo])


CHANGES = {
    "a decision": lambda it, file: it.decide([file], reject=["otter"], accept=["gull"]),
    "a decision taken back": lambda it, _: it.decide(it.files[:5], clear=["kelp"]),
    "accepted unseen": lambda it, _: it.decide(it.files[9:20], ["seal"], how="unseen"),
    "nothing there": lambda it, file: it.mark_empty([file]),
    "all accepted": lambda it, file: it.decide([file], how="all"),
    "a caption": lambda it, file: it.path(file).with_suffix(".txt").write_text("seal, boat"),
    "a caption respelt": lambda it, _: it.path("10.txt").write_text("Paris, kelp"),
    "a caption deleted": lambda it, _: it.path("10.txt").unlink(missing_ok=True),
    "a rename": lambda it, _: it.reword(lambda words: words.rename("kelp", "Algae|Kelp")),
    "a merge": lambda it, _: it.reword(lambda words: words.rename("otter", "seal")),
    "a merge taken back": lambda it, _: it.reword(lambda words: words.restore("otter")),
    "a removal": lambda it, _: it.reword(lambda words: words.remove("otter")),
    "a file moved": lambda it, file: it.path(file).rename(it.path(f"z{file}")),
    "a file copied": lambda it, _: shutil.copy(it.path(it.files[5]), it.path("0.png")),
    "a file deleted": lambda it, _: it.path(it.files[0]).unlink(),
    "another photo": lambda it, file: Image.new("RGB", (9, 9)).save(it.path(file)),
    "another model for some": lambda it, _: annotate_again(it, it.files[::3], "second"),
    "another model for all": lambda it, _: annotate_again(it, it.files, "third"),
    "predictions cleared": lambda it, _: forget(it),
    "suggestions written": lambda it, file: write_keywords(
        it.stores, it.folder, KeywordOptions(suggested=True), files=[file]
    ),
}


def test_an_unchanged_folder_reads_no_caption_photo_or_lesson(folder):
    expected = without_the_cache(folder)
    with counting() as work, mock.patch.object(InfoSource, "read", None):
        assert answers(opened(folder)) == expected
    assert work() == (0, 0)


@pytest.mark.parametrize(
    ("change", "photos", "lessons"),
    [("a decision", 1, 2), ("a rename", 0, 0), ("a file moved", 0, 0)],
)
def test_a_change_costs_only_its_own_photos_and_words(folder, change, photos, lessons):
    CHANGES[change](opened(folder), "12.png")
    with counting() as work:
        opened(folder).vocabulary()
    assert work() == (photos, lessons)


def test_an_open_index_follows_decisions_and_their_undoing(folder):
    library, changes = opened(folder), []
    for name in ("accepted unseen", "a decision", "nothing there", "all accepted", "a merge"):
        changes.append(CHANGES[name](library, FILES[12 + len(changes)]))
        assert answers(library) == without_the_cache(folder), name
    while changes:
        library.undo(changes.pop())
        assert answers(library) == without_the_cache(folder)


def test_a_guess_accepted_unseen_is_followed_without_reading_each_photo(folder):
    library = opened(folder)
    files = [file for file in library.suggestions("gull") if file > "10.png"]
    library.decide(files, ["gull"], how="unseen")
    with counting() as work:
        followed = answers(library)
    assert work()[0] == 1 < len(files)
    assert followed == without_the_cache(folder)


@pytest.mark.parametrize("seed", range(2))
def test_no_run_of_changes_leaves_a_stale_answer(folder, seed):
    rng, names = np.random.default_rng(seed), list(CHANGES)
    for name in rng.permutation(names) if seed else names:
        library = opened(folder)
        # Some have no word left to act on.
        with suppress(PatchwordError):
            CHANGES[name](library, str(rng.choice(library.files)))
        assert answers(opened(folder)) == without_the_cache(folder), name


def test_a_catalog_that_was_put_back_and_then_went_another_way(folder, tmp_path):
    stores = Stores()
    stores.catalog.copy_to(tmp_path / "earlier.sqlite")
    opened(folder).decide(["20.png"], accept=["boat"])
    assert opened(folder).search("boat").files == ["20.png"]
    earlier, live = map(sqlite3.connect, (tmp_path / "earlier.sqlite", stores.catalog.path))
    with closing(earlier), closing(live):
        earlier.backup(live)
    opened(folder).decide(["20.png"], accept=["ship"])
    assert [opened(folder).search(word).files for word in ("boat", "ship")] == [[], ["20.png"]]


def test_written_suggestions_become_captions_once_their_journal_and_marks_are_gone(folder):
    library = opened(folder)
    file = next(file for file in library.suggestions("gull") if file > "10.png")
    CHANGES["suggestions written"](library, file)
    (sidecar,) = folder.glob("*.xmp")
    sidecar.write_text(sidecar.read_text().replace("suggested:", "other:"))
    assert {word.state for word in opened(folder).photo(file).words} == {"suggested"}
    with Stores().journal.writing() as db:
        db.execute("DELETE FROM entries")
    assert "accepted" in {word.state for word in opened(folder).photo(file).words}


def test_taking_a_merge_back_reads_only_the_photos_that_have_its_name(folder):
    library = opened(folder)
    before = answers(library)
    change = library.reword(lambda words: words.rename("paris", "kelp"))
    library.vocabulary()
    with counting() as work, mock.patch.object(Cache, "spare_arrays", return_value=None):
        library.undo(change)
        assert answers(library) == before
    assert work()[0] == 7


def test_captions_are_recalled_only_while_no_file_has_changed(folder):
    def recalled():
        library = Library(Stores(), folder)
        library.recall_captions(Progress())
        return library.search("paris").files

    assert recalled() == ["10.png"]
    (folder / "10.txt").write_text("rome")
    assert recalled() == []
