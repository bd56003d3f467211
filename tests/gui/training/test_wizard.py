import shutil
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from patchword.gui.training.caption_dialog import CaptionDialog
from patchword.gui.training.options_dialog import OptionsDialog
from patchword.gui.training.wizard import TrainWizard
from patchword.gui.training.words_dialog import WordsDialog
from patchword.gui.widgets.problems import ProblemsDialog
from patchword.gui.widgets.table import RecordTable
from patchword_core.demo import write_scenes
from patchword_core.extraction.extractor import Stages
from patchword_core.folder.collections import word_choices
from patchword_core.library import Library
from patchword_core.model.model import load_model
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows import estimate
from patchword_core.workflows.cache import cache_usage
from support.dialogs import (
    PATIENCE_MS,
    answer_file_dialog,
    cells,
    click,
    click_cell,
    click_heading,
    opened,
    press,
    retype,
    settle,
    showing,
    visible_text,
)
from support.hub import local_hub
from support.specks import LABELS, write_specks
from support.speed import SPEED

PHOTOS = 24
MARKUP = "<b>x</b> R&D"


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    write_scenes(folder, range(PHOTOS), captions=True, size=(128, 96))
    return folder


@pytest.fixture
def folder(drawn, tmp_path):
    Stores().settings.remember_workers(1)
    return shutil.copytree(drawn, tmp_path / "R&D scenes")


@pytest.fixture
def start(qtbot, monkeypatch):
    monkeypatch.setattr(estimate, "measure_speed", lambda *_: SPEED)

    def start(folder=None):
        wizard = opened(TrainWizard(Stores(), folder=folder))
        settle(qtbot)
        return wizard

    return start


def photos_in(folder):
    return sorted(path.name for path in folder.glob("*.jpg"))


def caption(folder, header, cells_of_rows):
    rows = (f"{file},{row}" for file, row in zip(photos_in(folder), cells_of_rows, strict=False))
    (folder / "captions.csv").write_text("\n".join([header, *rows]), encoding="utf-8")


def counts(wizard):
    return [cells(wizard.folders.table, column) for column in (1, 2, 3)]


def open_words(wizard):
    press(wizard, "Choose words…")
    return showing(wizard, WordsDialog)


def open_options(wizard):
    press(wizard, "More options…")
    return showing(wizard, OptionsDialog)


def done(qtbot, dialog):
    press(dialog, "Done")
    settle(qtbot)


def select(dialog, *words):
    for position, word in enumerate(words):
        modifier = Qt.ControlModifier if position else Qt.NoModifier
        click_cell(dialog.table, cells(dialog.table, 0).index(word), 1, modifier)


def rename(qtbot, dialog, word, name):
    select(dialog, word)
    press(dialog, "Rename")
    editor = showing(dialog.table, QLineEdit)
    retype(editor, name)
    qtbot.keyClick(editor, Qt.Key_Return)
    qtbot.waitUntil(lambda: word not in cells(dialog.table, 0))


def begin_training(qtbot, wizard):
    options = open_options(wizard)
    press(options, "Colour and texture only")
    done(qtbot, options)
    press(wizard, "Train")


def train_button(wizard):
    return wizard.button(wizard.WizardButton.NextButton)


def test_labels_that_could_not_be_read_are_named(start, folder):
    (folder / "captions.csv").unlink()
    (folder / photos_in(folder)[0]).with_suffix(".txt").write_text("0 0.5 0.5 0.2 0.2")
    shown = visible_text(start(folder))
    assert "No captions could be read here" in shown and "nothing names the classes" in shown


def test_from_a_captioned_folder_to_a_saved_model(qtbot, start, folder, tmp_path):
    (folder / "broken.jpg").write_bytes(b"no picture")
    write_scenes(folder / "new", [90, 91], captions=False, size=(128, 96))
    wizard = start()
    assert not train_button(wizard).isEnabled()
    answer_file_dialog(wizard, folder)
    settle(qtbot)
    assert counts(wizard) == [[str(PHOTOS)], ["2"], ["1"]]
    assert "captions.csv" in visible_text(wizard)
    assert wizard.folders.samples.images
    click(wizard.folders.problems)
    problems = showing(wizard, ProblemsDialog)
    assert cells(problems.table, 0) == ["broken.jpg"]
    press(problems, "Close")

    words = open_words(wizard)
    first, second = cells(words.table, 0)[:2]
    rename(qtbot, words, first, MARKUP)
    select(words, second)
    press(words, "Leave out")
    done(qtbot, words)
    assert f"photos: {MARKUP}, " in visible_text(wizard)
    options = open_options(wizard)
    options.tabs.setCurrentWidget(options.advanced)
    retype(options.advanced.rounds, 3)
    done(qtbot, options)
    begin_training(qtbot, wizard)
    settle(qtbot)
    assert wizard.currentPage() is wizard.outcome
    assert [point.number for point in wizard.progress.curve.rounds] == [1, 2, 3]

    assert "Good at" in visible_text(wizard)
    press(wizard, "Details")
    table = showing(wizard, RecordTable)
    click_heading(table, 0)
    assert cells(table, 0) == sorted(cells(table, 0), key=str.casefold)

    press(wizard, "Save a copy…")
    answer_file_dialog(wizard, tmp_path / "mine")
    settle(qtbot)
    path = tmp_path / "mine.patchword"
    assert load_model(wizard.trained.path).lexicon.id == load_model(path).lexicon.id
    with qtbot.waitSignal(wizard.accepted):
        press(wizard, "Use this model")
    model = load_model(path)
    assert MARKUP in model.lexicon.words
    assert not {first, second} & set(model.lexicon.words)
    assert (model.learned.options.features, model.learned.options.rounds) == ("classic", 3)


def test_cancel_loses_no_features_and_no_model_is_overwritten(qtbot, start, folder, monkeypatch):
    described, describe = [], Stages.__call__
    halfway, cancelled = threading.Event(), threading.Event()

    def counting(stages, image, *patches):
        described.append(image)
        if len(described) == PHOTOS // 2:
            halfway.set()
            cancelled.wait(PATIENCE_MS / 1000)
        return describe(stages, image, *patches)

    monkeypatch.setattr(Stages, "__call__", counting)
    wizard = start(folder)
    begin_training(qtbot, wizard)
    qtbot.waitUntil(halfway.is_set, timeout=PATIENCE_MS)
    assert not wizard.close()
    press(showing(wizard), "Cancel")
    press(wizard, "Cancel")
    cancelled.set()
    settle(qtbot)
    assert "cancelled" in visible_text(wizard)
    assert cache_usage(Stores()).kinds["features"][0] == len(described) < PHOTOS
    press(wizard, "Start again")
    settle(qtbot)
    assert len(described) == PHOTOS

    first = wizard.trained.path
    unchanged = first.read_bytes()
    press(wizard, "Back")
    press(wizard, "Train")
    settle(qtbot)
    assert wizard.trained.path != first and first.read_bytes() == unchanged
    assert wizard.close()


def test_word_choices_are_kept_for_the_next_training(qtbot, start, folder):
    caption(folder, "file_name,keywords", ["cat; 1999"] * 5 + ["cats; dog"] * 3 + ["dog; yak"])
    wizard = start(folder)
    words = open_words(wizard)
    select(words, "cats", "cat")
    press(words, "Merge")
    select(words, "1999")
    qtbot.keyClick(words.table, Qt.Key_Space)
    done(qtbot, words)
    wizard.close()
    assert word_choices(Stores(), folder) == WordChoices(("1999",), {"cats": "cat"})

    wizard = start(folder)
    words = open_words(wizard)
    table = words.table
    assert list(zip(*(cells(table, column) for column in range(3)), strict=True)) == [
        ("cat", "8", "few examples; was cat + cats"),
        ("1999", "5", "left out"),
        ("dog", "4", "few examples"),
        ("yak", "1", "too rare to learn"),
    ]
    select(words, "cat")
    press(words, "Restore")
    retype(words.search, "CAT")
    assert cells(table, 0) == ["cat", "cats"]
    retype(words.least, 50)
    done(qtbot, words)
    assert "No word is left" in visible_text(wizard)
    assert not train_button(wizard).isEnabled()
    wizard.close()


def test_caption_options_settle_an_ambiguous_table_and_are_remembered(qtbot, start, folder):
    caption(folder, "file_name,alpha,beta", ["cat,Rome", "dog,Oslo"] * 4)
    wizard = start(folder)
    assert "“Word columns” in Caption options" in visible_text(wizard)
    press(wizard, "Caption options…")
    dialog = showing(wizard, CaptionDialog)
    retype(dialog.word_columns, "beta")
    press(dialog, "Read again")
    settle(qtbot)
    wizard.close()
    wizard = start(folder)
    assert "Learns 2 words from 8 photos: Rome, Oslo" in visible_text(wizard)
    wizard.close()


def test_no_captions_explains_the_forms_and_folder_names_can_serve(qtbot, start, folder, tmp_path):
    for name in ("heron", "reed"):
        write_scenes(tmp_path / "sorted" / name, [1, 2], captions=False, size=(128, 96))
    wizard = start(tmp_path / "sorted")
    assert "No captions were found" in visible_text(wizard)
    assert "Lightroom" in visible_text(wizard)
    press(wizard, "Caption options…")
    dialog = showing(wizard, CaptionDialog)
    click(dialog.folder_names)
    press(dialog, "Read again")
    for added in (folder, tmp_path / "sorted" / "reed"):
        press(wizard, "Add a folder…")
        answer_file_dialog(wizard, added)
    press(showing(wizard), "OK")
    settle(qtbot)
    assert counts(wizard)[0] == ["4", str(PHOTOS)]
    assert {"heron", "reed", "sky"} <= {one.word for one in wizard.folders.plan.learned()}
    wizard.close()


def test_a_folder_with_only_reviewed_photos_can_be_trained_from(qtbot, start, folder):
    (folder / "captions.csv").unlink()
    library, photos = Library(Stores(), folder), photos_in(folder)
    library.decide(photos[:6], accept=["near"])
    library.decide(photos[6:12], accept=["far"])
    wizard = start(folder)
    assert "your review of 12 photos" in visible_text(wizard)
    begin_training(qtbot, wizard)
    settle(qtbot)
    assert sorted(wizard.trained.training.model.lexicon.words) == ["far", "near"]
    press(wizard, "Back")
    assert wizard.currentPage() is wizard.folders
    assert wizard.close()


def test_masks_alone_are_enough_and_bring_fine_detail(qtbot, start, tmp_path):
    photos = write_specks(tmp_path / "specks", range(6), captions=False, masks=tmp_path / "masks")
    wizard = start(photos)
    press(wizard, "Add masks…")
    answer_file_dialog(wizard, tmp_path)
    settle(qtbot)
    assert "labels.txt" in wizard.folders.notice.text()
    press(wizard, "Remove the masks")
    press(wizard, "Add masks…")
    answer_file_dialog(wizard, tmp_path / "masks")
    settle(qtbot)
    assert "with fine detail (recommended)" in visible_text(wizard)

    options = open_options(wizard)
    settle(qtbot)
    press(options, "Normal detail")
    press(options, "Fine detail (recommended)")
    options.tabs.setCurrentWidget(options.advanced)
    press(options, "Only the subject")
    done(qtbot, options)
    begin_training(qtbot, wizard)
    settle(qtbot)
    model, quality = wizard.trained.training.model, wizard.outcome.quality.details
    assert (model.extractor.detail, model.learned.options.background) == ("fine", "yes")
    assert quality.tabText(1).startswith("Regions: IoU 0.")
    assert sorted(cells(quality.widget(1).findChild(RecordTable), 0)) == sorted(LABELS)
    wizard.close()


def test_the_recommendation_follows_the_words_until_the_user_chooses(
    qtbot, start, folder, tmp_path, monkeypatch
):
    caption(folder, "file_name,keywords", ["cat; owl"] * 3 + ["dog; yak"] * 3 + ["cat"] * 18)
    with local_hub(tmp_path / "hub", monkeypatch):
        wizard = start(folder)
        assert train_button(wizard).text() == "Download 903 MB and train"
        assert "10 examples or fewer" in visible_text(wizard)
        assert "training takes about 4 min" in visible_text(wizard)
        words = open_words(wizard)
        retype(words.least, 4)
        done(qtbot, words)
        assert train_button(wizard).text() == "Download 88 MB and train"
        assert "With no network" in visible_text(wizard)

        options = open_options(wizard)
        press(options, "Colour and texture only")
        done(qtbot, options)
        done(qtbot, open_words(wizard))
        assert train_button(wizard).text() == "Train"
        assert "With no network" not in visible_text(wizard)
        assert "Recommended: Accurate, with normal detail" in visible_text(wizard)
    wizard.close()


def test_many_blank_rows_must_be_explained_before_training(qtbot, start, folder):
    caption(folder, "file_name,keywords", ["cat", "dog", ""] * 8)
    wizard = start(folder)
    assert not train_button(wizard).isEnabled()
    press(wizard, "Nothing is there")
    settle(qtbot)
    assert train_button(wizard).isEnabled()
    assert "33% of the frames are empty" in visible_text(wizard)
    wizard.close()
    wizard = start(folder)
    assert train_button(wizard).isEnabled()
    wizard.close()


def test_a_missing_folder_gets_a_message_and_can_be_removed(start, tmp_path):
    wizard = start(tmp_path / "unplugged")
    assert "unplugged" in wizard.folders.notice.text()
    press(wizard, "Remove")
    assert "Add a folder" in visible_text(wizard)
    wizard.close()
