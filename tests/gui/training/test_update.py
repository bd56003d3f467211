import shutil
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from patchword.gui.training.quality import QualityDialog
from patchword.gui.training.update_dialog import UpdateDialog
from patchword.gui.training.wizard import TrainWizard
from patchword_core.demo import write_scenes
from patchword_core.model.model import load_model
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.train import save_training, train_model
from patchword_core.workflows.update import running
from patchword_core.workflows.update.comparison import Comparison
from support.dialogs import answer_file_dialog, click, press, retype, showing, visible_text
from support.hub import local_hub
from support.pretrained import use_tiny_models

SMALL = (96, 72)


def ways(user):
    user.window.commands["update_options"].trigger()
    return user.dialog(UpdateDialog)


@pytest.fixture
def teacher(user, tmp_path):
    """Someone who has given a new word to 20 photos that a model of their own has looked at."""
    write_scenes(tmp_path / "captioned", range(24), captions=True, size=SMALL)
    options = TrainOptions(features="classic", rounds=2, segments=4)
    training = train_model(Stores(), [tmp_path / "captioned"], options, workers=1)
    save_training(Stores(), training, tmp_path / "first.patchword")
    files = write_scenes(tmp_path / "new", range(100, 120), captions=False, size=SMALL)
    user.annotate(tmp_path / "new", tmp_path / "first.patchword")
    user.session.decisions.decide("accept", files, ["kelp"])
    user.settle()
    return user


def test_new_photos_take_one_key_and_keep_the_undo_history(reviewer, scenes):
    user, said = reviewer, []
    user.session.said.connect(said.append)
    user.session.decisions.decide("accept", user.session.listing.files[:1], ["kelp"])
    user.press("Ctrl+R")
    assert said[-1] == "The words are up to date."
    write_scenes(scenes / "later", [7, 8], captions=False, size=SMALL)
    user.press("Ctrl+R")
    user.finish_batch()
    assert said[-1] == "Looked at 2 photos."
    assert user.session.folder.overview.summary.annotated == 18
    user.press("Ctrl+Z")
    assert said[-1] == "Undone: Accept “kelp”"


def test_the_last_folders_model_is_used_on_a_wordless_one_only_by_choice(reviewer, tmp_path):
    user = reviewer
    write_scenes(tmp_path / "other", [7, 8], captions=False, size=SMALL)
    user.drop(tmp_path / "other")
    user.take_step("Update words")
    dialog = user.dialog(UpdateDialog)
    assert "may be of other things" in visible_text(dialog)
    assert user.session.folder.library.read_settings().model is None
    press(dialog, "Update")
    user.finish_batch()
    assert user.session.folder.overview.summary.annotated == 2


def test_captions_and_no_model_lead_to_the_wizard(user, trained):
    user.drop(trained.training_folder)
    user.press("Ctrl+R")
    assert user.dialog(TrainWizard).close()


def test_learning_asks_for_a_missing_folder_and_can_be_gone_back_on(teacher, tmp_path, monkeypatch):
    user, session = teacher, teacher.session
    monkeypatch.setattr(running, "compare", lambda *_: Comparison(("It rose.",), ""))
    moved = shutil.copytree(tmp_path / "captioned", tmp_path / "moved")
    shutil.rmtree(tmp_path / "captioned")
    user.press("Ctrl+R")
    dialog = user.dialog(UpdateDialog)
    assert dialog.way.value() == "learn" and "cannot be found" in visible_text(dialog)
    press(dialog, "Find the folder…")
    answer_file_dialog(dialog, moved)
    user.settle()
    assert "cannot be found" not in visible_text(dialog)
    press(dialog, "Update")
    user.finish_batch()
    assert session.model.path.name == "first (2).patchword"
    assert {"kelp", "sky"} <= set(session.folder.overview.lexicon.words)
    assert session.decisions.undo_label and not session.updater.plan.is_due
    user.window.commands["quality"].trigger()
    press(user.dialog(QualityDialog), "Go back to the earlier model")
    user.finish_batch()
    assert session.model.path.name == "first.patchword"


def test_a_worse_model_is_used_only_by_choice(teacher, monkeypatch):
    user = teacher
    monkeypatch.setattr(running, "compare", lambda *_: Comparison(("It fell.",), "It did worse."))
    user.press("Ctrl+R")
    press(user.dialog(UpdateDialog), "Update")
    user.finish_batch()
    dialog = user.dialog(QualityDialog)
    assert "It did worse.\nIt fell." in visible_text(dialog)
    QTest.keyClick(dialog, Qt.Key_Return)
    user.finish_batch()
    assert user.session.model.path.name == "first.patchword"
    user.window.commands["quality"].trigger()
    press(user.dialog(QualityDialog), "Use the new model")
    user.finish_batch()
    assert "kelp" in user.session.folder.overview.lexicon.words


def test_the_download_is_sized_and_not_begun(user, scenes, tmp_path, monkeypatch):
    with local_hub(tmp_path / "hub", monkeypatch) as hub:
        user.drop(scenes)
        user.press("Ctrl+R")
        dialog = user.dialog(UpdateDialog)
        assert dialog.main.text() == f"Download {dialog.download.download.size_text} and update"
        press(dialog, "Use a folder…")
        answer_file_dialog(dialog, scenes)
        assert "holds no pretrained model" in showing(dialog).text()
        press(showing(dialog), "OK")
        press(dialog, "Cancel")
    assert not hub.ranges


def test_own_words_are_suggested_remembered_and_learned_from_only_by_choice(
    user, scenes, tmp_path, monkeypatch
):
    use_tiny_models(tmp_path / "weights", monkeypatch)
    user.drop(scenes)
    user.press("Ctrl+R")
    dialog = user.dialog(UpdateDialog)
    retype(dialog.own, "sky, boat, tree")
    click(dialog.main)
    user.activate()
    user.finish_batch()
    assert set(user.session.photo.view.scores) == {"sky", "boat", "tree"}
    user.search("a calm evening")
    assert user.session.listing.shown.unknown == ()

    # The tiny model's guesses are too few to learn from, and these are too random to be judged.
    files = user.session.folder.library.files
    user.session.folder.library.reword(
        lambda words: [words.set_kind(word, "subject") for word in ("sky", "boat")]
    )
    monkeypatch.setattr(
        "patchword_core.training.sources.read_guesses",
        lambda *_: {file: ["sky" if n % 2 else "boat"] for n, file in enumerate(files)},
    )
    monkeypatch.setattr(running, "TrainOptions", partial(TrainOptions, features="classic"))
    dialog = ways(user)
    assert dialog.own.toPlainText() == "sky, boat, tree" and dialog.way.value() != "guesses"
    press(dialog, "Learn from the suggestions too")
    click(dialog.main)
    user.finish_batch()
    assert load_model(user.session.model.path).quality.model_labelled
