from dataclasses import replace

from PySide6.QtWidgets import QLabel

from patchword.gui.training.quality import QualityView
from patchword_core import load_model
from patchword_core.object_quality import ObjectQuality, ObjectScores, WordObjects
from patchword_core.region_quality import RegionQuality
from support.released import V1


def test_quality_leads_with_the_objects_and_says_why_a_word_has_no_figures(qtbot):
    model = load_model(V1 / "model.patchword")
    scores = ObjectScores(map50=0.7, precision=0.9, recall=0.8, f1=0.85, count_error=0.12)
    words = WordObjects("cow", 40, 9, 9, scores), WordObjects("dog", 2, 1, 1, None)
    regions = RegionQuality(objects=ObjectQuality(9, 9, scores, words))
    qtbot.addWidget(view := QualityView(model.quality, replace(model.lexicon, regions=regions)))
    page = view.tabs.currentWidget()
    assert view.tabs.tabText(view.tabs.currentIndex()) == "Objects"
    assert "12%" in [label.text() for label in page.findChildren(QLabel)]
    records = page.table.records
    assert "one photo" in records.index(1, records.columnCount() - 1).data()
