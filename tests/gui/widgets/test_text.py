import pytest
from PySide6.QtGui import QKeySequence, QTextDocument
from PySide6.QtWidgets import QWidget

from patchword.gui.widgets.prompts import confirm, show_error
from patchword.gui.widgets.text import ElidedLabel, Label, menu_text, tooltip
from support.dialogs import press

MARKUP = "<b>x</b> R&D"


@pytest.mark.parametrize("kind", [Label, ElidedLabel])
def test_a_label_makes_room_for_every_typed_character(kind):
    label = kind(MARKUP)
    assert label.sizeHint().width() >= label.fontMetrics().horizontalAdvance(MARKUP) - 2


@pytest.mark.parametrize("role", ["body", "muted"])
def test_an_idle_label_stops_painting(qtbot, qapp, role):
    class Counting(Label):
        paints = 0

        def paintEvent(self, event):
            self.paints += 1
            super().paintEvent(event)

    label = Counting("word", role=role)
    qtbot.addWidget(label)
    with qtbot.waitExposed(label):
        label.show()
    for _ in range(50):
        qapp.processEvents()
    assert 1 <= label.paints < 10


def test_tooltips_and_menus_keep_markup_as_typed():
    document = QTextDocument()
    document.setHtml(tooltip(f"{MARKUP}\nsecond line"))
    assert document.toPlainText() == f"{MARKUP}\nsecond line"
    assert QKeySequence.mnemonic(menu_text(MARKUP)).isEmpty()


def test_message_boxes_hold_plain_text_and_act_only_when_agreed(qtbot):
    parent, agreed = QWidget(), []
    qtbot.addWidget(parent)
    box = show_error(parent, "Title", MARKUP)
    assert (box.text(), box.textFormat().name) == (MARKUP, "PlainText")
    press(box, "OK")
    for answer in ("Cancel", "Replace"):
        press(
            confirm(parent, "Title", MARKUP, "Replace", lambda a=answer: agreed.append(a)), answer
        )
    assert agreed == ["Replace"]
