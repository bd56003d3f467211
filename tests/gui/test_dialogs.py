import shutil

import pytest
from PySide6.QtCore import Qt

from patchword.gui import theme
from patchword.gui.export.dialog import ExportDialog
from patchword.gui.export.keywords import KeywordsDialog
from patchword.gui.theme import tone
from patchword.gui.training.from_suggestions import TrainFromSuggestionsDialog
from patchword.gui.training.quality import QualityDialog
from patchword.gui.training.train_again import TrainAgainDialog, WordComparison
from patchword.gui.widgets.text import percent
from patchword.gui.window.preferences import PreferencesDialog
from patchword.gui.words.suggest import SuggestDialog
from patchword_core.demo import write_scenes
from patchword_core.figures import span
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.folder.thumbnails import Thumbnails
from patchword_core.library import Library
from patchword_core.model.model import load_model
from patchword_core.options import TrainOptions
from patchword_core.records import WordQuality
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.cache import cache_usage
from patchword_core.workflows.suggest import starter_vocabulary
from patchword_core.workflows.train import save_training, train_model
from support.dialogs import (
    answer_file_dialog,
    cells,
    click,
    opened,
    press,
    retype,
    settle,
    showing,
    visible_text,
)
from support.folders import snapshot
from support.hub import local_hub

MARKUP = "<b>x</b> R&D"
SMALL = (128, 96)


@pytest.fixture
def folder(tmp_path):
    """Four scenes, of which the user has given the first two a word."""
    Stores().settings.remember_workers(1)
    files = write_scenes(tmp_path / "photos", range(100, 104), captions=False, size=SMALL)
    Library(Stores(), tmp_path / "photos").decide(files[:2], accept=[MARKUP])
    return tmp_path / "photos"


@pytest.fixture
def no_weights(monkeypatch, tmp_path):
    with local_hub(tmp_path / "hub", monkeypatch) as hub:
        yield
    assert not hub.ranges, "a dialog began a download by itself"


def test_export_writes_the_decisions_and_asks_before_replacing_a_users_file(
    qtbot, folder, tmp_path
):
    mine = tmp_path / "mine.csv"
    mine.write_text("my own captions")
    dialog = opened(ExportDialog(Stores(), folder))
    retype(dialog.destination.edit, mine)
    for answer in ("Cancel", "Replace"):
        assert mine.read_text() == "my own captions"
        press(dialog, "Export")
        settle(qtbot)
        assert "mine.csv" in showing(dialog).text()
        press(showing(dialog), answer)
        settle(qtbot)
    assert mine.read_text(encoding="utf-8").count(MARKUP) == 2
    assert "Exported" in dialog.notice.text()
    press(dialog, "Close")


def test_export_of_the_shown_photos_to_a_proposed_folder(qtbot, folder):
    dialog = opened(ExportDialog(Stores(), folder, shown=["scene-0100.jpg"]))
    dialog.format.choose("txt")
    click(dialog.scope)
    press(dialog, "Export")
    settle(qtbot)
    assert [path.name for path in (folder.parent / "photos-txt").glob("*.txt")] == [
        "scene-0100.txt"
    ]
    shutil.rmtree(folder)
    press(dialog, "Export")
    settle(qtbot)
    assert dialog.notice.tint == "bad"
    press(dialog, "Close")


def test_keywords_are_previewed_then_written_then_undone(qtbot, folder):
    before = snapshot(folder)
    dialog = opened(KeywordsDialog(Stores(), folder))
    settle(qtbot)
    assert cells(dialog.table, 1) == [f"+ {MARKUP}"] * 2
    assert cells(dialog.table, 0)[0] == "scene-0100.jpg.xmp (new)"
    qtbot.keyClick(dialog.sidecars, Qt.Key_Down)
    settle(qtbot)
    assert cells(dialog.table, 0)[0] == "scene-0100.xmp (new)"
    assert snapshot(folder) == before
    assert not dialog.undo.isEnabled()

    with qtbot.waitSignal(dialog.written, timeout=60_000):
        press(dialog, "Write keywords")
    settle(qtbot)
    assert list(scan_folder(Stores(), folder).captioned.values()) == [(MARKUP,)] * 2
    assert "Added 2 keywords to 2 photos" in visible_text(dialog)
    assert not dialog.main.isEnabled()

    click(dialog.undo)
    press(showing(dialog), "Undo")
    settle(qtbot)
    assert snapshot(folder) == before
    assert len(cells(dialog.table, 0)) == 2
    press(dialog, "Close")


def test_suggest_sizes_the_download_checks_the_words_and_remembers_them(qtbot, folder, no_weights):
    dialog = opened(SuggestDialog(Stores(), ""))
    dialog.typed.connect((remembered := []).append)
    assert dialog.main.text() == f"Download {dialog.download.download.size_text} and suggest"
    press(dialog, "Use a folder…")
    answer_file_dialog(dialog, folder)
    assert "holds no pretrained model" in showing(dialog).text()
    press(showing(dialog), "OK")
    press(dialog, "My own words")
    with qtbot.assertNotEmitted(dialog.requested):
        click(dialog.main)
    assert dialog.notice.isVisible()
    retype(dialog.own, f"polar bear, {MARKUP}")
    with qtbot.waitSignal(dialog.requested) as request:
        click(dialog.main)
    assert request.args == [("polar bear", MARKUP)]

    dialog = opened(SuggestDialog(Stores(), *remembered))
    assert "polar bear" in dialog.own.toPlainText()
    press(dialog, "Starter vocabulary")
    with qtbot.waitSignal(dialog.requested) as request:
        click(dialog.main)
    assert request.args == [starter_vocabulary()]


def test_train_again_compares_and_keeps_the_earlier_model(qtbot, folder, tmp_path):
    write_scenes(tmp_path / "captioned", range(24), captions=True, size=SMALL)
    options, earlier = TrainOptions(features="classic"), tmp_path / "first.patchword"
    save_training(
        Stores(), train_model(Stores(), [tmp_path / "captioned"], options, workers=1), earlier
    )
    unchanged = earlier.read_bytes()
    Library(Stores(), folder).decide(Library(Stores(), folder).files, accept=[MARKUP])
    dialog = opened(TrainAgainDialog(Stores(), earlier, folder))
    assert not dialog.use.isEnabled()
    assert not dialog.problems.isVisible()
    settle(qtbot)
    assert "tested on the same" in visible_text(dialog)
    assert percent(load_model(dialog.retraining.path).quality.model.f1) in visible_text(dialog)
    table = dialog.comparison.table
    precision = dict(zip(cells(table, 0), cells(table, 2), strict=True))
    assert "→" in precision["sky"]
    assert precision[MARKUP] == "new, not tested"
    assert dialog.close_button.text() == "Keep the earlier model"
    with qtbot.waitSignal(dialog.model_chosen) as chosen:
        press(dialog, "Use the new model")
    assert MARKUP in load_model(chosen.args[0]).lexicon.words
    assert earlier.read_bytes() == unchanged


def test_only_a_change_that_chance_cannot_explain_is_coloured():
    def colour(examples, before, after):
        qualities = (WordQuality("sky", examples, 0, recall, 0, 0, 0) for recall in (before, after))
        return WordComparison(*qualities).colour("recall")

    assert colour(400, 0.70, 0.69) is None
    assert colour(4, 0.25, 0.5) is None
    assert colour(400, 0.70, 0.60) == tone("bad")
    assert colour(400, 0.60, 0.70) == tone("good")
    once, twice = (WordQuality("sky", 100, precision, 0.01, 0, 0, 0) for precision in (1, 0.5))
    assert WordComparison(once, twice).colour("precision") is None


def test_train_from_these_says_that_its_captions_are_model_labelled(qtbot, trained, folder):
    write_scenes(folder, range(104, 120), captions=False, size=SMALL)
    list(annotate_folder(Stores(), folder, load_model(trained.model_path), workers=1))
    dialog = opened(TrainFromSuggestionsDialog(Stores(), folder))
    assert "model-labelled captions" in dialog.warning.text()
    press(dialog, "Colour and texture only")
    press(dialog, "Train")
    settle(qtbot)
    assert "model-labelled captions" in dialog.quality.caveat.text()
    with qtbot.waitSignal(dialog.model_chosen) as chosen:
        press(dialog, "Use it and annotate")
    assert load_model(chosen.args[0]).quality.model_labelled


def test_quality_shows_the_models_own_figures_and_the_chart_picks_a_row(qtbot, trained):
    quality = load_model(trained.model_path).quality
    dialog = opened(QualityDialog(trained.model_path))
    settle(qtbot)
    table, chart = dialog.view.table, dialog.view.chart
    assert dict(zip(cells(table, 0), cells(table, 4), strict=True)) == {
        word.word: f"{percent(word.recall)} ({span(word.recall_range)})"
        if word.measurable
        else "not yet measurable"
        for word in quality.words
    }
    assert f"guessing: {quality.baseline.f1:.0%}" in visible_text(dialog)
    qtbot.mouseClick(chart, Qt.LeftButton, pos=chart.dot(quality.words[2]).toPoint())
    assert chart.dot(table.selected()[0]) == chart.dot(quality.words[2])
    press(dialog, "Close")


@pytest.mark.parametrize(
    "kind", [QualityDialog, lambda path: TrainAgainDialog(Stores(), path, path.parent)]
)
def test_a_bad_model_file_gets_a_message(qtbot, tmp_path, kind):
    (tmp_path / "bad.patchword").write_text("no model")
    dialog = opened(kind(tmp_path / "bad.patchword"))
    settle(qtbot)
    assert "bad.patchword" in dialog.notice.text()
    press(dialog, "Close")


def test_preferences_take_effect_at_once(qtbot, folder, no_weights):
    Thumbnails(Stores(), folder).get("scene-0100.jpg")
    dialog = opened(PreferencesDialog(Stores()))
    settle(qtbot)
    assert "in use" in dialog.usage.text()
    press(dialog, "Clear")
    settle(qtbot)
    assert dialog.usage.text() == "Empty"
    assert Library(Stores(), folder).word_counts()

    qtbot.keyClick(dialog.limit, Qt.Key_Down)
    settle(qtbot)
    assert cache_usage(Stores()).limit == 9 * 10**9
    qtbot.keyClick(dialog.workers, Qt.Key_Down)
    assert Stores().settings.workers() is None
    qtbot.keyClick(dialog.appearance, Qt.Key_End)
    assert theme.is_dark()
    qtbot.keyClick(dialog.appearance, Qt.Key_Home)
    press(dialog, "Choose…")
    answer_file_dialog(dialog, folder)
    assert "holds no pretrained model" in dialog.notice.text()
    press(dialog, "Close")
