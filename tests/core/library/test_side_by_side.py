"""A trained model's predictions and those of `suggest` stand side by side, each with its source."""

from dataclasses import dataclass, replace

import pytest

from patchword_core.library import open_library
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.cli import run
from support.folders import snapshot
from support.intake import write
from support.made_up import ColourModel


@dataclass(frozen=True)
class General(ColourModel):
    """Calls an otter a beaver, and a seal by the trained model's word for an otter."""

    kind: str = "suggested"

    @property
    def lexicon(self):
        plain = super().lexicon
        return replace(plain, words=("beaver", "Otter", *plain.words[2:]))


def sources(library, file):
    assert library.summaries([file]) == [library.photo(file).words]
    return {word.word: word.source for word in library.photo(file).words}


@pytest.mark.parametrize("first", ["trained", "suggested"])
def test_each_kind_keeps_the_other(folder, model, first):
    models = [model, General()][:: 1 if first == "trained" else -1]
    for each in models:
        list(annotate_folder(Stores(), folder, each))
    library = open_library(Stores(), folder)
    assert sources(library, "north/0001.png") == {"otter": "model", "beaver": "suggest"}
    assert "Otter" not in sources(library, "south/0001.png"), "the trained model speaks for it"
    view = library.photo("north/0001.png")
    assert (view.share("otter"), view.score("beaver")) == (1, view.scores["beaver"])
    assert library.lexicon().words == model.lexicon.words
    assert not any(one.fresh for each in models for one in annotate_folder(Stores(), folder, each))
    library.decide(["north/0001.png"], reject=["otter"])
    assert sources(library, "north/0001.png") == {"beaver": "suggest"}


def test_suggesting_leaves_the_masks_and_can_be_cleared(library, folder, tmp_path):
    export = "export", folder, "--format", "masks", "-o", tmp_path / "masks"
    run(*export)
    masks = {name: data for name, data in snapshot(tmp_path / "masks").items() if "png" in name}
    list(annotate_folder(Stores(), folder, General()))
    run(*export)
    assert len(masks) == 5 and masks.items() <= snapshot(tmp_path / "masks").items()
    assert library.search("beaver").files
    assert "5 photos" in run("suggest", folder, "--clear").out
    assert sources(library, "north/0001.png") == {"otter": "model"}


def test_words_and_shapes_know_whether_they_are_the_users_or_a_files(library, folder):
    shape = '{"label": "kelp", "shape_type": "rectangle", "points": [[2, 2], [9, 9]]}'
    write(folder / "both.json", f'{{"shapes": [{shape}]}}')
    library.read_captions()
    follow_outline_files(library, Progress())
    library.rename_segment(library.photo("both.png"), 1, "rock")
    found = sources(library, "both.png")
    assert (found["kelp"], found["rock"], found["otter"]) == ("caption", "user", "model")
    outlines = library.outlines()["both.png"]
    assert {one.word: one.source for one in outlines} == {"kelp": "caption", "rock": "user"}
