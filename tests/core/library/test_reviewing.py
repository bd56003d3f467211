import numpy as np
import pytest

from patchword_core.errors import PatchwordError
from patchword_core.library import Library, Summary, open_library
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.examples import read_guesses
from patchword_core.workflows.annotate import annotate_folder
from support.examples import examples_in
from support.made_up import ColourModel, StripeDescriber, paint_stripes, words_of


def names(view):
    return [segment.word for segment in view.segments]


def annotate(folder, stripes=2, kind="trained"):
    return list(annotate_folder(Stores(), folder, ColourModel(StripeDescriber(stripes), kind)))


@pytest.mark.parametrize("kind", ["trained", "suggested"])
def test_decisions_stand_under_a_new_model(library, folder, kind):
    library.decide(["both.png"], accept=["otter", "kelp"], reject=["seal"])
    annotate(folder, 4, kind)
    view = Library(Stores(), folder).photo("both.png")
    assert (words_of(view), view.rejected, view.kind) == (["kelp", "otter"], ("seal",), "trained")
    assert library.lexicon().id == f"trained-stripes-{4 if kind == 'trained' else 2}"


def test_fixing_a_word_moves_its_neighbours_everywhere(library):
    file = "south/0001.png"
    assert words_of(library.photo(file)) == ["seal", "water"]
    library.decide([file], reject=["seal"])
    view = library.photo(file)
    assert view.scores["water"] == pytest.approx(1 / (1 + np.e))
    assert view.words == ()
    assert view.reviewed
    assert library.summaries([file]) == [()]
    assert file not in library.search("water").files
    library.decide(["white.png"], accept=["seal"])
    assert library.suggestions("water")["white.png"] == pytest.approx(1 / (1 + np.exp(-0.5)))


def test_the_models_own_guess_accepted_unseen_moves_no_neighbour(library):
    file, before = "south/0001.png", dict(library.suggestions("water"))
    library.decide([file, "white.png"], accept=["seal"], how="unseen")
    assert library.photo(file).score("water") == pytest.approx(before[file])
    assert file not in library.suggestions("seal")
    assert "white.png" in library.suggestions("water").keys() - before.keys(), "there it is news"


def test_a_captions_words_count_as_accepted_until_rejected(library, folder):
    (folder / "white.txt").write_text("SEAL, dusk")
    library.read_captions()
    view = library.photo("white.png")
    assert [(word.word, word.in_caption) for word in view.words[:2]] == [("dusk", 1), ("seal", 1)]
    assert "water" in words_of(view, "suggested")
    assert library.search("dusk").files == ["white.png"]
    library.decide(["white.png"], reject=["Dusk"])
    assert library.search("dusk").files == []


def test_a_scan_is_reused_until_a_file_changes(library, folder, monkeypatch):
    (folder / "white.txt").write_text("dusk, ice")
    assert open_library(Stores(), folder).search("dusk").files == ["white.png"]
    with monkeypatch.context() as patch:
        patch.delattr("patchword_core.folder.captions.scan.scan_folder")
        assert open_library(Stores(), folder).search("dusk").files == ["white.png"]
    (folder / "white.txt").write_text("dawn, snow")
    assert open_library(Stores(), folder).search("dawn").files == ["white.png"]


def test_a_bulk_decision_is_one_step_to_undo_and_redo(library):
    library.decide(["both.png"], reject=["otter"])
    library.decide(["swim.jpg"], accept=["otter"])
    before = library.summaries(library.files)
    change = library.decide(library.files, accept=["otter"])
    after = library.summaries(library.files)
    assert set(change.files) == set(library.files) - {"swim.jpg"}
    library.undo(change)
    assert library.summaries(library.files) == before != after
    library.redo(change)
    assert library.summaries(library.files) == after
    assert not library.decide(library.files, accept=["otter"])


def test_undo_spares_a_later_decision_from_elsewhere(library, folder):
    change = library.decide(["both.png", "swim.jpg"], accept=["kelp"])
    Library(Stores(), folder).decide(["swim.jpg"], reject=["kelp"])
    library.undo(change)
    assert library.photo("swim.jpg").rejected == ("kelp",)
    assert "kelp" not in library.vocabulary()


def test_a_bulk_decision_with_a_bad_file_records_nothing(folder):
    (folder / "zero.jpg").touch()
    library = Library(Stores(), folder)
    with pytest.raises(PatchwordError, match=r"zero\.jpg cannot be reviewed"):
        library.decide(library.files, accept=["kelp"])
    assert library.word_counts() == []


@pytest.mark.parametrize("word", ["", "  ", "a\x00b", "\udcff", "x" * 501])
def test_what_cannot_be_a_keyword_is_refused(library, word):
    with pytest.raises(PatchwordError, match="word"):
        library.decide(["both.png"], accept=[word])


def test_a_rejected_word_names_no_segment(library):
    library.rename_segment(library.photo("both.png"), 0, "kelp")
    library.decide(["both.png"], reject=["kelp", "seal"], clear=["otter"])
    view = library.photo("both.png")
    assert names(view)[0] == "otter"
    offered = {label.word for segment in view.segments for label in segment.labels}
    assert not {"kelp", "seal"} & {*names(view), *offered}
    assert not view.renamed


@pytest.mark.parametrize(("stripes", "expected"), [(2, [None, "water"]), (1, ["water"])])
def test_only_a_likely_runner_up_takes_over_a_segment(library, folder, stripes, expected):
    annotate(folder, stripes)
    library.decide(["swim.jpg"], accept=["water"], reject=["otter"])
    assert names(library.photo("swim.jpg")) == expected


def test_renaming_a_segment_again_and_taking_it_back(library):
    stale = library.photo("both.png")
    first = library.rename_segment(stale, 0, "kelp")
    second = library.rename_segment(stale, 0, "WATER")
    view = library.photo("both.png")
    assert (names(view), view.renamed, view.share("water")) == (["water", "seal"], {0}, 0.5)
    assert len(examples_in(library.folder)["both.png"].outlines) == 1
    assert not library.rename_segment(view, 0, "WATER")
    taken_back = library.rename_segment(view, 0, None)
    for change, name in ((taken_back, "water"), (second, "kelp"), (first, "otter")):
        library.undo(change)
        assert names(library.photo("both.png"))[0] == name
    assert library.photo("both.png").words == stale.words
    library.redo(first)
    assert names(library.photo("both.png")) == ["kelp", "seal"]


@pytest.mark.parametrize(("stripes", "kind"), [(1, "trained"), (3, "trained"), (2, "suggested")])
def test_a_named_region_outlives_its_segmentation(library, folder, stripes, kind):
    old = library.photo("both.png")
    library.rename_segment(old, 0, "kelp")
    annotate(folder, stripes, kind)
    view = library.photo("both.png")
    (region,) = view.renamed
    assert np.array_equal(view.segment_map == region, old.segment_map == 0)
    assert (view.segments[region].word, view.segments[region].box) == ("kelp", (0, 0, 30, 40))
    assert sum(segment.area for segment in view.segments) == pytest.approx(1)
    library.rename_segment(view, region, "weed")
    assert [part.word for part in examples_in(library.folder)["both.png"].outlines] == ["weed"]


def test_heat_map_and_distribution(library):
    view = library.photo("swim.jpg")
    heat = view.heat_map("Water")
    assert heat[:, :30].max() < 0.1 < 0.9 < heat[:, 30:].min()
    assert not view.heat_map("kelp").any()
    assert view.distribution(0)[0].word == "otter"
    assert sum(word.score for word in view.distribution(0)) == pytest.approx(1, abs=1e-3)


def test_training_keeps_suggestions_apart(library, folder):
    library.decide(["swim.jpg"], accept=["kelp"], reject=["water"])
    decided = {one.word: one.accepted for one in examples_in(folder)["swim.jpg"].record.decisions}
    assert decided == {"kelp": True, "water": False}
    assert read_guesses(Stores(), folder, Progress())["swim.jpg"] == ["otter"]


def test_an_open_library_follows_other_runs(folder):
    (folder / "zero.jpg").touch()
    library = Library(Stores(), folder)
    assert (library.summary(), library.lexicon()) == (Summary(6, 0, 6, 0, undescribed=6), None)
    annotate(folder)
    assert library.summary() == Summary(photos=6, annotated=5, unreviewed=5, problems=1)
    Library(Stores(), folder).decide(["north/0001.png"], accept=["otter"])
    assert library.summary() == Summary(photos=6, annotated=5, unreviewed=4, problems=1)


def test_an_empty_folder_is_an_empty_library(tmp_path):
    library = open_library(Stores(), tmp_path)
    assert library.search("otter").files == []
    assert library.summary() == Summary(0, 0, 0, 0)


def test_a_file_is_found_as_people_type_it(library, folder):
    for typed in ("north\\0001.png", "./North/0001.PNG", str(folder / "north" / "0001.png")):
        assert library.find(typed) == "north/0001.png"
    paint_stripes(folder.parent / "outside.png", "otter")
    with pytest.raises(PatchwordError, match="There is no photo"):
        library.find("../outside.png")
