from patchword_core.folder.collections import (
    folder_settings,
    remember_captions,
    remember_model,
    remember_word_choices,
    word_choices,
)
from patchword_core.options import CaptionOptions
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices
from support.made_up import paint_stripes


def test_preferences_come_back(folder, tmp_path):
    choices = WordChoices(("the",), {"Łódź": "桜"})
    options = CaptionOptions(language="de", word_columns=("a", "b"))
    remember_word_choices(Stores(), folder, choices)
    remember_captions(Stores(), folder, options)
    assert word_choices(Stores(), folder / "north" / "..") == choices
    assert (
        word_choices(Stores(), paint_stripes(tmp_path / "other/a.png", "seal").parent)
        == WordChoices()
    )
    assert folder_settings(Stores(), folder).captions == options
    first, second = tmp_path / "a.patchword", tmp_path / "b.patchword"
    for path in (first, second, tmp_path / "deleted.patchword", first):
        remember_model(Stores(), path, folder)
    first.touch()
    second.touch()
    assert Stores().settings.recent_models() == [first, second]
    assert folder_settings(Stores(), folder / "north").model_file == first
