"""Spot checks, and the decision that nothing is there."""

import pytest

from patchword_core.errors import PatchwordError
from patchword_core.library import open_library
from patchword_core.options import CaptionOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.cli import run
from support.examples import examples_in
from support.made_up import ColourModel, StripeDescriber, words_of


def test_nothing_here_silences_every_model_and_can_be_undone(library, folder):
    library.decide(["both.png"], accept=["otter"])
    change = library.mark_empty(["both.png", "swim.jpg"])
    list(annotate_folder(Stores(), folder, ColourModel(StripeDescriber(4))))
    view = library.photo("both.png")
    assert (view.empty, view.reviewed, view.words, view.rejected) == (True, True, (), ("otter",))
    assert {segment.word for segment in view.segments} == {None}
    assert library.search("", "empty").files == ["both.png", "swim.jpg"]
    assert library.search("otter").files == ["north/0001.png"]
    assert examples_in(folder)["swim.jpg"].is_empty and examples_in(folder)["swim.jpg"].complete
    assert not library.mark_empty(["swim.jpg"])
    library.undo(change)
    assert words_of(library.photo("both.png"), "accepted") == ["otter"]
    assert library.summary().empty == 0


def test_a_word_accepted_later_outweighs_nothing_here(library, folder):
    library.mark_empty(["both.png"])
    library.decide(["both.png"], accept=["otter"])
    assert not library.photo("both.png").empty and "seal" in words_of(library.photo("both.png"))
    assert not examples_in(folder)["both.png"].complete


def test_a_blank_caption_that_means_empty_settles_its_photo(library, folder):
    (folder / "captions.csv").write_text("file,keywords\nboth.png,\nswim.jpg,otter\n")
    assert not open_library(Stores(), folder).photo("both.png").empty
    library.read_captions(CaptionOptions(blank_is_empty=True))
    assert library.photo("both.png").empty and library.summary().empty == 1


def test_a_spot_check_scores_the_first_suggestions(library, folder):
    library.decide(["white.png"], accept=["polar bear"])
    (drawn,) = run("spot-check", folder, "--json").records
    assert sorted(drawn["waiting"]) == ["both.png", "north/0001.png", "south/0001.png", "swim.jpg"]
    assert (drawn["checked"], drawn["precision"]) == (0, None)
    library.decide(["north/0001.png"], accept=["otter", "polar bear", "not a word of the model"])
    library.decide(["swim.jpg"], accept=["otter"], reject=["water"])
    library.decide(["both.png"], accept=["otter"])
    check = library.summary().spot_check
    assert (check.photos, check.checked) == (4, 2)
    assert check.precision.value == check.recall.value == pytest.approx(2 / 3)
    assert check.precision.range[0] < 0.3 and check.precision.range[1] > 0.9
    assert "67% of the suggestions here are right" in run("spot-check", folder).err
    with pytest.raises(PatchwordError, match="No photo is left"):
        library.draw_sample(5)
    list(annotate_folder(Stores(), folder, ColourModel(StripeDescriber(4))))
    assert library.summary().spot_check is None
