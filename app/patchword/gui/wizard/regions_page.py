"""Step 3: what the captions name, how closely to look, and any masks."""

import os
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QLineF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.widgets import Label
from patchword.gui.widgets.choosers import choose_folder
from patchword.gui.widgets.fields import Options, PathField, row
from patchword.gui.widgets.images import to_image
from patchword.gui.wizard.folders_page import FoldersPage
from patchword.gui.wizard.page import Page
from patchword_core.catalog.stores import Stores
from patchword_core.model.detail import patch_shape, seconds_a_photo
from patchword_core.model.options import Background, Detail
from patchword_core.photos.thumbnails import display_image
from patchword_core.phrasing import counted

_BACKGROUNDS: dict[Background, tuple[str, str]] = {
    "auto": ("Let Patchword tell", "It judges by how much of each photo the words account for."),
    "no": ("Nearly everything in the photo", "Such as “cow, grass, sky”. Every part gets a word."),
    "yes": ("Only the subject", "Such as “airplane”. The rest of the photo is background."),
}
_DETAILS: dict[Detail, tuple[str, str]] = {
    "normal": ("Normal", "For things that fill a good part of the photo."),
    "fine": ("Fine", "Four times as many patches, for smaller things."),
    "tiles": ("Tiles", "For small things in large frames, such as aerial photos."),
}
_PREVIEW_SIDE = 1600
# A finer grid than this, in pixels of the screen, is shown magnified.
_SMALLEST_CELL = 7


@dataclass(frozen=True)
class _Sample:
    image: QImage
    width: int
    height: int


def _read(path: Path) -> _Sample:
    loaded = display_image(path, _PREVIEW_SIDE)
    return _Sample(to_image(loaded.pixels), loaded.width, loaded.height)


def _about(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 6000:
        return f"about {counted(round(seconds / 60), 'minute')}"
    return f"about {counted(round(seconds / 3600), 'hour')}"


class PatchPreview(QWidget):
    """A photo under its grid of patches."""

    def __init__(self) -> None:
        super().__init__()
        self.image, self.shape = QImage(), (1, 1)
        self.setMinimumSize(300, 220)
        self.setAccessibleName("One of your photos, divided into patches")

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        size = QSizeF(self.image.size()).scaled(
            QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio
        )
        rows, columns = self.shape
        zoom = max(1, _SMALLEST_CELL * columns / size.width())
        whole = QRectF(0, 0, size.width() * zoom, size.height() * zoom)
        with QPainter(self) as painter:
            painter.setClipRect(QRectF(0, 0, size.width(), size.height()))
            painter.translate(
                (size.width() - whole.width()) / 2, (size.height() - whole.height()) / 2
            )
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(whole, self.image)
            painter.setPen(QPen(QColor(255, 255, 255, 110), 0))
            for y in (whole.height() * each / rows for each in range(1, rows)):
                painter.drawLine(QLineF(0, y, whole.width(), y))
            for x in (whole.width() * each / columns for each in range(1, columns)):
                painter.drawLine(QLineF(x, 0, x, whole.height()))


class RegionsPage(Page):
    def __init__(self, stores: Stores, folders: FoldersPage) -> None:
        super().__init__("Regions", "Say what to look for", "")
        self._stores, self._folders, self._photos = stores, folders, 0
        self._sample: _Sample | None = None
        self._masks_of: Path | None = None
        self.background: Options[Background] = Options(_BACKGROUNDS, "auto")
        self.detail: Options[Detail] = Options(_DETAILS, "normal")
        self.masks = PathField(self._choose_masks, "None: regions are learned from the captions")
        self.preview, self.estimate = PatchPreview(), Label(wrap=True)
        self.reading = Job(self)
        self.reading.failed.connect(self.estimate.setText)
        choices, beside = QVBoxLayout(), QHBoxLayout()
        beside.setSpacing(16)
        for heading, options in (
            ("What do your captions name?", self.background),
            ("How closely should it look?", self.detail),
        ):
            choices.addWidget(Label(heading, role="heading"))
            choices.addWidget(options)
            choices.addSpacing(8)
        choices.addWidget(self.estimate)
        choices.addStretch(1)
        beside.addLayout(choices, 1)
        beside.addWidget(self.preview, 1)
        self.column.addLayout(beside, 1)
        self.column.addLayout(row(Label("A folder of masks", role="heading"), self.masks))
        self.detail.changed.connect(self._explain)

    def initializePage(self) -> None:
        examples, first = self._folders.examples(), self._folders.paths()[0]
        if first != self._masks_of:
            options, self._masks_of = self._stores.settings.caption_options(first), first
            self.masks.set_path(Path(options.masks) if options and options.masks else None)
        self._photos, middle = len(examples), examples[len(examples) // 2]
        self.reading.run(lambda _: _read(middle.folder / middle.file), self._take)

    def _take(self, sample: _Sample) -> None:
        self._sample, self.preview.image = sample, sample.image
        self._explain()

    def _explain(self) -> None:
        if (sample := self._sample) is None:
            return
        detail = self.detail.value()
        rows, columns = self.preview.shape = patch_shape(detail, sample.height, sample.width)
        self.preview.update()
        workers = self._stores.settings.workers() or os.cpu_count() or 1
        seconds = seconds_a_photo(detail, sample.height, sample.width) / workers
        self.estimate.setText(
            f"This photo has {rows * columns:,} patches, each {round(sample.width / columns):,} "
            "pixels wide. A thing much smaller than a patch is missed. Looking at "
            f"{counted(self._photos, 'photo')} like it takes {_about(seconds * self._photos)}, and "
            f"annotating a thousand more {_about(seconds * 1000)}."
        )

    def _choose_masks(self) -> None:
        choose_folder(self, "Choose the folder of masks", self.masks.set_path, self.masks.path())
