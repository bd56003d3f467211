"""The tools that work on whole segments and regions."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QCursor, QImage, QMouseEvent, QPainter, QPixmap

from patchword.gui.editor.layer import EditLayer
from patchword.gui.editor.palette import WordPalette
from patchword.gui.editor.rendering import as_image, border_of, premultiplied
from patchword.gui.editor.tools.tool import DRAFT_FILL, Tool, has_shift
from patchword.gui.theme import icon
from patchword_core.library import PhotoView
from patchword_core.outlines.geometry.outline import Area, word_or_background
from patchword_core.phrasing import counted


class Fill(Tool):
    hint = (
        "Click a segment to give it the marked word. It joins the object that it touches; with "
        "Shift it starts a new one."
    )
    by_segment = by_pixel = True

    def cursor(self) -> QCursor:
        pixmap = QPixmap(28, 28)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(self._layer.canvas.palette().base())
            painter.drawEllipse(5, 5, 22, 22)
            painter.drawPolygon([QPointF(0, 0), QPointF(9, 3), QPointF(3, 9)])
            icon("fill").paint(painter, 8, 8, 16, 16)
        return QCursor(pixmap, 0, 0)

    def press(self, point: QPointF, event: QMouseEvent) -> None:
        rendered, segment = self._layer.rendered, self._layer.region_at(point)
        if rendered is None or segment is None:
            self._layer.session.said.emit("A photo has segments once it is annotated.")
        elif label := self._words.require():
            word, seen, apart = word_or_background(label), rendered.view, has_shift(event)
            self._layer.save(f"Fill “{label}”", lambda e: e.fill(word, seen, segment, apart))


class SelectRegions(Tool):
    hint = (
        "Click regions, or drag across them. Enter or a number names them all, J merges them into "
        "one object, and Delete removes them."
    )
    by_pixel = True

    def __init__(self, layer: EditLayer, words: WordPalette) -> None:
        super().__init__(layer, words)
        self._seen: PhotoView | None = None
        self._chosen: list[int] = []
        self._highlight = QImage()
        self._sweeping = False
        layer.rendered_again.connect(self._follow_layer)

    @property
    def has_draft(self) -> bool:
        return bool(self._chosen)

    def cursor(self) -> QCursor:
        return QCursor(Qt.CursorShape.PointingHandCursor)

    def press(self, point: QPointF, event: QMouseEvent) -> None:
        if (region := self._layer.region_at(point)) is not None:
            self._sweeping = region not in self._chosen
            others = [each for each in self._chosen if each != region]
            self._choose([*others, *[region] * self._sweeping])

    def move(self, point: QPointF, event: QMouseEvent) -> None:
        region, seen = self._layer.region_at(point), self._seen
        if not self._sweeping or seen is None or region is None or region in self._chosen:
            return
        # The way from one thing to the next leads over what has no name.
        if seen.segments[region].word:
            self._choose([*self._chosen, region])

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        self._sweeping = False

    def paint(self, painter: QPainter) -> None:
        if self._chosen and (rendered := self._layer.rendered):
            painter.drawImage(
                self._layer.canvas.camera.transform.mapRect(rendered.part), self._highlight
            )

    def name(self, label: str, merge: bool = False) -> None:
        if (seen := self._seen) is not None and (chosen := self._chosen):
            what = counted(len(chosen), "region")
            self._layer.save(
                f"Merge {what} as “{label}”" if merge else f"Name {what} “{label}”",
                lambda editing: editing.name_regions(
                    word_or_background(label), seen, chosen, merge
                ),
            )
            self.clear()

    def remove(self) -> None:
        if (seen := self._seen) is not None and (chosen := self._chosen):
            what = counted(len(chosen), "region")
            self._layer.save(f"Remove {what}", lambda editing: editing.remove_regions(seen, chosen))
            self.clear()

    def step_back(self) -> None:
        self._choose(self._chosen[:-1])

    def clear(self) -> None:
        self._choose([])

    def _choose(self, regions: list[int]) -> None:
        self._chosen, rendered = regions, self._layer.rendered
        if regions and rendered:
            self._seen = seen = rendered.view
            self._light_up()
            self._words.rank(Area.of(np.isin(seen.segment_map, regions)))
            names = {seen.segments[region].word for region in regions} - {None}
            if len(names) == 1 and (name := names.pop()):
                self._words.mark(name)
        self._show()

    def _follow_layer(self) -> None:
        """Highlight the selection again, or drop it if the ids now mean other regions."""
        if self._chosen and self._seen and (rendered := self._layer.rendered):
            if np.array_equal(rendered.view.segment_map, self._seen.segment_map):
                self._light_up()
            else:
                self.clear()

    def _light_up(self) -> None:
        assert self._layer.rendered is not None
        inside = np.isin(self._layer.rendered.ids, self._chosen)
        pixels = inside * np.uint32(premultiplied(DRAFT_FILL))
        pixels[border_of(inside)] = QColor("white").rgba()
        self._highlight = as_image(pixels)
