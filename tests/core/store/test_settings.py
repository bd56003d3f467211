from patchword_core.options import CaptionOptions
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.word_choices import remember_word_choices, word_choices


def test_preferences_come_back(folder, tmp_path):
    choices = WordChoices(("the",), {"Łódź": "桜"})
    options = CaptionOptions(language="de", word_columns=("a", "b"))
    remember_word_choices(Stores(), folder, choices)
    Stores().settings.remember_caption_options(folder, options)
    assert word_choices(Stores(), folder / "north" / "..") == choices
    assert word_choices(Stores(), tmp_path) == WordChoices()
    assert Stores().settings.caption_options(folder) == options
    first, second = tmp_path / "a.patchword", tmp_path / "b.patchword"
    for path in (first, second, tmp_path / "deleted.patchword", first):
        Stores().settings.remember_model(path, folder)
    first.touch()
    second.touch()
    assert Stores().settings.recent_models() == [first, second]
    assert Stores().settings.folder_model(folder / "north") == first
