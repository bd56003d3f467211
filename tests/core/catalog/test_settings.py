from patchword_core.catalog import settings as preferences
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.model.options import WordChoices


def test_preferences_come_back(folder, tmp_path):
    choices = WordChoices(("the",), {"Łódź": "桜"})
    options = CaptionOptions(language="de", word_columns=("a", "b"))
    preferences.remember_word_choices(folder, choices)
    preferences.remember_caption_options(folder, options)
    assert preferences.word_choices(folder / "north" / "..") == choices
    assert preferences.word_choices(tmp_path) == WordChoices()
    assert preferences.caption_options(folder) == options
    first, second = tmp_path / "a.patchword", tmp_path / "b.patchword"
    for path in (first, second, tmp_path / "deleted.patchword", first):
        preferences.remember_model(path, folder)
    first.touch()
    second.touch()
    assert preferences.recent_models() == [first, second]
    assert preferences.folder_model(folder / "north") == first
