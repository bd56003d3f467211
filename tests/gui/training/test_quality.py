from dataclasses import replace

from patchword.gui.training.quality import QualityDialog, QualityView
from patchword.gui.training.samples import Samples
from patchword.gui.widgets.table import RecordTable
from patchword.gui.widgets.text import percent
from patchword_core import load_model
from patchword_core.figures import span
from patchword_core.library import open_library
from patchword_core.model.model import Model
from patchword_core.object_quality import ObjectQuality, ObjectScores, WordObjects
from patchword_core.records import EmptyQuality, SiteQuality
from patchword_core.region_quality import RegionQuality
from patchword_core.store.stores import Stores
from patchword_core.workflows.report import report_on
from support.dialogs import cells, opened, press, settle, showing, visible_text


def shown(qtbot, model):
    qtbot.addWidget(view := QualityView())
    view.present(model, report_on(model, None), None)
    view.show()
    return view


def test_plain_words_come_first_and_the_figures_are_under_details(qtbot, trained):
    quality = load_model(trained.model_path).quality
    library = open_library(Stores(), trained.training_folder)
    dialog = opened(QualityDialog(trained.model_path, library))
    settle(qtbot)
    text = visible_text(dialog)
    assert "Good at" in text and "Next: Review" in text and "F1" not in text
    press(dialog, "Details")
    table = showing(dialog, RecordTable)
    assert dict(zip(cells(table, 0), cells(table, 4), strict=True)) == {
        word.word: f"{percent(word.recall)} ({span(word.recall_range)})"
        if word.measurable
        else "not yet measurable"
        for word in quality.words
    }
    assert f"guessing: {quality.baseline.f1:.0%}" in visible_text(dialog)
    press(dialog, "Close")


def test_objects_lead_and_details_say_why_a_word_has_no_figures(qtbot, trained):
    learned = load_model(trained.model_path).learned
    scores = ObjectScores(map50=0.7, precision=0.9, recall=0.8, f1=0.85, count_error=0.12)
    words = WordObjects("cow", 40, 9, 9, scores), WordObjects("dog", 2, 1, 1, None)
    quality = RegionQuality(objects=ObjectQuality(9, 9, scores, words))
    view = shown(qtbot, Model(replace(learned, regions=replace(learned.regions, quality=quality))))
    assert "It finds 8 in 10 of the objects" in visible_text(view)
    assert "Too few photos to tell: dog." in visible_text(view)
    view.details_button.click()
    assert view.details.tabText(view.details.currentIndex()) == "Objects"
    assert "one photo" in cells(showing(view, RecordTable), 6)[1]


def test_with_no_word_tested_the_page_shows_what_was_learned(qtbot, trained):
    model = load_model(trained.model_path)
    library = open_library(Stores(), trained.training_folder)
    few = tuple(replace(one, measurable=False) for one in model.quality.words)
    model = Model(replace(model.learned, quality=replace(model.quality, words=few)))
    qtbot.addWidget(view := QualityView())
    view.present(model, report_on(model, library), library)
    view.show()
    assert "Too few to tell" in visible_text(view) and view.findChild(Samples)


def test_a_survey_leads_with_new_sites_and_empty_frames(qtbot, trained):
    learned = load_model(trained.model_path).learned
    site = SiteQuality("site", 9, 4, replace(learned.quality.model, recall=0.61))
    quality = replace(learned.quality, new_site=site, empty=EmptyQuality(90, 0.04, 0.93, 0.02))
    text = visible_text(shown(qtbot, Model(replace(learned, quality=quality))))
    assert "At a new site, it finds 61%" in text
    assert "93% of the empty frames, and with them 2%" in text


def test_a_bad_model_file_gets_a_message(qtbot, tmp_path):
    (tmp_path / "bad.patchword").write_text("no model")
    dialog = opened(QualityDialog(tmp_path / "bad.patchword", None))
    settle(qtbot)
    assert "bad.patchword" in dialog.notice.text()
    press(dialog, "Close")
