"""The manual, which comes with the program and needs no network."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

import patchword_resources
from patchword.gui.state.session import Session
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.layouts import hbox

_RESOURCES = Path(patchword_resources.__file__).parent
# A wheel and a bundle have a copy among their resources. A checkout has the pages themselves.
_PLACES = (_RESOURCES / "manual", _RESOURCES.parents[1])
_PICTURE_WIDTH = 680


def open_manual(session: Session, window: QWidget) -> None:
    root = next(place for place in _PLACES if (place / "docs").is_dir())
    ManualDialog(root, window).show()


class ManualDialog(Dialog):
    """The pages that the README's table lists, beside the one that is being read."""

    def __init__(self, root: Path, parent: QWidget) -> None:
        super().__init__("Manual", "", parent)
        readme = (root / "README.md").read_text(encoding="utf-8")
        links = re.findall(r"^\| \[(.+?)\]\((docs/[\w-]+\.md)\)", readme, re.MULTILINE)
        self._files = [root / file for _, file in links]
        self.contents, self.page = QListWidget(), _Page()
        self.contents.addItems([title for title, _ in links])
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 24)
        self.contents.setSpacing(3)
        self.body.addLayout(hbox(self.contents, (self.page, 1)))
        self.contents.currentRowChanged.connect(lambda row: self._read(self._files[row]))
        self.page.anchorClicked.connect(self._follow)
        self.contents.setCurrentRow(0)
        self.resize(1040, 760)

    def _read(self, file: Path) -> None:
        self.page.setSource(QUrl.fromLocalFile(file), QTextDocument.ResourceType.MarkdownResource)

    def _follow(self, link: QUrl) -> None:
        target = self.page.source().resolved(link)
        if not target.isLocalFile():
            QDesktopServices.openUrl(target)
        elif (file := Path(target.toLocalFile())).is_file():
            if file in self._files:
                self.contents.setCurrentRow(self._files.index(file))
            self._read(file)
            self.page.scroll_to_heading(target.fragment())


class _Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.document().setDocumentMargin(18)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image = QImage(self.source().resolved(name).toLocalFile())
        ratio = self.devicePixelRatioF()
        width = min(image.width(), round(_PICTURE_WIDTH * ratio))
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image

    def scroll_to_heading(self, anchor: str) -> None:
        """Qt gives the headings of Markdown no anchors, so they are found by their text."""
        block = self.document().begin()
        while block.isValid():
            name = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and name == anchor:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))
                return
            block = block.next()
