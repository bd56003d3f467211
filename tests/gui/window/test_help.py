from PySide6.QtCore import QPoint, QUrl

from patchword.gui.window.manual import ManualDialog


def test_the_manual_opens_from_the_help_menu_and_its_links_lead_to_their_headings(user):
    user.window.commands["manual"].trigger()
    manual = user.dialog(ManualDialog)
    assert manual.page.toPlainText().startswith(manual.contents.item(0).text())
    assert manual.contents.count() > 5

    manual.page.anchorClicked.emit(QUrl("contributing.md#what-must-keep-working"))
    top = manual.page.cursorForPosition(QPoint(30, 8))
    assert top.block().text() == "What must keep working"
    assert manual.contents.currentItem().text() == "Contributing"
