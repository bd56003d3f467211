"""How one photo looks in the grid and in the film strip."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QIcon,
    QImage,
    QPainter,
    QPen,
    QPixmap,
    QPixmapCache,
    QTransform,
)
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from patchword.gui.jobs.job import Job
from patchword.gui.state.folder import OpenFolder
from patchword.gui.state.session import Session
from patchword.gui.theme import icon, tone
from patchword.gui.widgets.painting import brightened, faded, paint_dot, paint_line, paint_problem
from patchword.gui.widgets.table import Index
from patchword.gui.widgets.text import percent
from patchword_core.folder.thumbnails import is_clip
from patchword_core.library import Library, ReviewedWord
from patchword_core.library.traps.bursts import Box, Burst
from patchword_core.vocabulary.hierarchy import short_names

_Words = tuple[ReviewedWord, ...]
_GAP, _PADDING = 2, 5
# The count of further words may reach this far into the padding.
_OVERHANG = 5
_BADGE, _SHADE = 22, QColor(0, 0, 0, 170)
# Faint enough to tell apart, and strong enough to show an animal that the model missed.
_VACANT_OPACITY = 0.7


class CellWords(QObject):
    """The words of the cells in view, and which are `finished`. Painting never waits for them."""

    arrived = Signal()

    def __init__(self, folder: OpenFolder, parent: QObject) -> None:
        super().__init__(parent)
        self._folder = folder
        self._words: dict[str, _Words] = {}
        self.finished: set[str] = set()
        self._wanted: list[str] = []
        self._reading = Job(self)
        folder.updated.connect(self._read)

    def words(self, file: str) -> _Words:
        return self._words.get(file, ())

    def want(self, files: list[str]) -> None:
        if files != self._wanted:
            self._wanted = files
            self._read()

    def _read(self) -> None:
        library, files = self._folder.library, self._wanted
        if library is None or not self._folder.surveyed:
            self._reading.drop()
            self._words, self.finished = {}, set()
        elif files:
            self._reading.run(lambda _: _read_cells(library, files), self._take)

    def _take(self, cells: tuple[dict[str, _Words], set[str]]) -> None:
        if cells != (self._words, self.finished):
            self._words, self.finished = cells
            self.arrived.emit()


def _read_cells(library: Library, files: list[str]) -> tuple[dict[str, _Words], set[str]]:
    return dict(zip(files, library.summaries(files), strict=True)), library.finished_among(files)


class PhotoCell(QStyledItemDelegate):
    """A cell that shows only the photo. Its rows are the listing's, unless `files` is given."""

    def __init__(
        self,
        session: Session,
        parent: QObject,
        files: Callable[[], Sequence[str]] | None = None,
    ) -> None:
        super().__init__(parent)
        self.size = QSize(104, 82)
        self._session, self._thumbnails, self._files = session, session.thumbnails, files

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        card = option.rect.adjusted(_GAP, _GAP, -_GAP, -_GAP)
        accent = option.palette.highlight().color()
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(QPen(accent, 2) if selected else Qt.PenStyle.NoPen)
            painter.setBrush(faded(accent, 0.18 if selected else 0.08))
            painter.drawRoundedRect(QRectF(card).adjusted(1, 1, -1, -1), 6, 6)
        if self._files:
            file, burst = self._files()[index.row()], self._session.bursts.current
            is_vacant = burst is not None and file in burst.vacant
            painter.setOpacity(_VACANT_OPACITY if is_vacant else 1)
            target = self._paint_photo(painter, card, file, explain=False)
            painter.setOpacity(1)
            if is_vacant:
                corner = QRect(target.left() + 2, target.top() + 2, _BADGE, _BADGE)
                _paint_badge(painter, corner, "empty", "", _SHADE)
            elif burst and file in burst.boxes:
                _paint_box(painter, target, burst.boxes[file])
        else:
            shown = self._session.listing.shown
            file = shown.files[index.row()]
            if file in shown.opened:
                painter.fillRect(
                    option.rect.adjusted(0, _GAP, 0, -_GAP), faded(tone("faint"), 0.35)
                )
            inside = card.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
            self._paint_inside(painter, option, inside, file)
            if text := self._stack_text(file):
                _paint_badge(painter, self.stack_badge(option.rect, file), "stack", text, _SHADE)
            if selected and shown.filter.paged:
                tick = QRect(inside.right() - _BADGE - 2, inside.top() + 3, _BADGE, _BADGE)
                _paint_badge(painter, tick, "accept", "", accent)
        painter.restore()

    def stack_badge(self, cell: QRect, file: str) -> QRect:
        """The area of the cell's stack badge, which is empty for a photo that is in no stack."""
        text, margin = self._stack_text(file), _GAP + _PADDING + 3
        width = _BADGE + QFontMetrics(QFont()).horizontalAdvance(text) + 6 if text else 0
        return QRect(cell.left() + margin, cell.top() + margin, width, _BADGE)

    def _stack_text(self, file: str) -> str:
        shown = self._session.listing.shown
        if stack := shown.opened.get(file):
            return f"{stack.index(file) + 1} of {len(stack)}"
        return f"{len(shown.stacks[file]):,}" if file in shown.stacks else ""

    def _paint_inside(
        self, painter: QPainter, option: QStyleOptionViewItem, area: QRect, file: str
    ) -> None:
        self._paint_photo(painter, area, file, explain=False)

    def _picture(self, file: str) -> QImage:
        return self._thumbnails.image(file)

    def _paint_photo(self, painter: QPainter, area: QRect, file: str, *, explain: bool) -> QRect:
        """Paint the photo as large as fits, and return where it is."""
        image = self._picture(file)
        if image.isNull():
            painter.fillRect(area, faded(tone("faint"), 0.4))
            if problem := self._thumbnails.problem(file):
                painter.setFont(_smaller(painter.font()))
                paint_problem(painter, area, problem if explain else "", 22)
            return area
        target = QRect(area)
        target.setSize(image.size().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
        target.moveCenter(area.center())
        pixels = target.size() * painter.device().devicePixelRatioF()
        painter.drawPixmap(target, _scaled(image, pixels, self._session.burst_pictures.brightness))
        if is_clip(file):
            corner = QRect(target.left() + 3, target.bottom() - _BADGE - 2, _BADGE, _BADGE)
            _paint_badge(painter, corner, "resume", "", _SHADE)
        return target


class WordsCell(PhotoCell):
    """The photo above its words and its file's name."""

    def __init__(self, session: Session, words: CellWords, parent: QObject) -> None:
        super().__init__(session, parent)
        self._words = words

    def set_width(self, width: int, font: QFont) -> None:
        margins = 2 * (_GAP + _PADDING)
        text = QFontMetrics(font).height() + QFontMetrics(_smaller(font)).height() + _PADDING
        self.size = QSize(width, (width - margins) * 3 // 4 + text + margins)

    def _paint_inside(
        self, painter: QPainter, option: QStyleOptionViewItem, area: QRect, file: str
    ) -> None:
        photo = QRect(area.left(), area.top(), area.width(), area.width() * 3 // 4)
        text = area.adjusted(0, photo.height() + _PADDING - 1, _OVERHANG, 0)
        painter.drawPixmap(text.topLeft(), self._words_pixmap(file, text.size(), option, painter))
        self._paint_photo(painter, photo, file, explain=True)
        if burst := self._session.bursts.burst(file):
            self._paint_frames(painter, photo, burst)
        if file in self._words.finished:
            corner = QRect(photo.right() - _BADGE - 2, photo.bottom() - _BADGE - 2, _BADGE, _BADGE)
            _paint_badge(painter, corner, "finished", "", _SHADE)

    def _picture(self, file: str) -> QImage:
        burst = self._session.bursts.burst(file)
        image = self._session.burst_pictures.image(burst) if burst else QImage()
        return super()._picture(file) if image.isNull() else image

    def _paint_frames(self, painter: QPainter, photo: QRect, burst: Burst) -> None:
        """Paint a mark under the photo for each frame, which is thin for a vacant one."""
        width, playing = (
            photo.width() / len(burst.frames),
            self._session.burst_pictures.playing(burst),
        )
        for at, file in enumerate(burst.frames if len(burst.frames) > 1 else ()):
            height = 1 if file in burst.vacant else 3
            mark = QRectF(photo.left() + at * width, photo.bottom() + 2, width - 1, height)
            painter.fillRect(mark, tone("accent" if at == playing else "muted"))

    def _words_pixmap(
        self, file: str, size: QSize, option: QStyleOptionViewItem, onto: QPainter
    ) -> QPixmap:
        """The cell's words as a cached pixmap. Drawing them afresh would be most of a frame."""
        listing, scale = self._session.listing.shown, onto.device().devicePixelRatioF()
        score, words = listing.scores.get(file), self._words.words(file)
        burst = self._session.bursts.burst(file)
        note = _burst_note(burst) if burst else ""
        lexicon, ink = self._session.folder.overview.lexicon, option.palette.text().color()
        appearance = (size.width(), size.height(), scale, ink.rgb(), lexicon and lexicon.id)
        key, pixmap = f"words:{hash((file, score, words, note, appearance))}", QPixmap()
        if not QPixmapCache.find(key, pixmap):
            pixmap = QPixmap(size * scale)
            pixmap.setDevicePixelRatio(scale)
            pixmap.fill(Qt.GlobalColor.transparent)
            line = QRect(0, 0, size.width() - _OVERHANG, option.fontMetrics.height())
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(option.font)
                if score is None:
                    paint_line(painter, line, note, tone("muted"), right=bool(words))
                    taken = painter.fontMetrics().horizontalAdvance(note and f" {note}")
                    self._paint_words(painter, line.adjusted(0, 0, -taken, 0), words, ink)
                else:
                    paint_line(painter, line, f"{percent(score)} sure", ink)
                painter.setFont(_smaller(option.font))
                name = QRect(0, line.bottom(), line.width(), size.height() - line.bottom())
                paint_line(painter, name, file.rpartition("/")[2], tone("muted"))
            QPixmapCache.insert(key, pixmap)
        return pixmap

    def _paint_words(
        self, painter: QPainter, line: QRect, words: Sequence[ReviewedWord], ink: QColor
    ) -> None:
        metrics = painter.fontMetrics()
        dot, rest = metrics.height() * 3 // 4, QRect(line)
        names = short_names([word.word for word in words])
        for position, word in enumerate(words):
            after = len(words) - position - 1
            spare = metrics.horizontalAdvance(f" +{after}") + 4 if after else 0
            width = dot + metrics.horizontalAdvance(names[word.word]) + 1
            if position and width + spare > rest.width():
                paint_line(
                    painter, rest.adjusted(-3, 0, _OVERHANG, 0), f"+{after + 1}", tone("muted")
                )
                return
            width = min(width, rest.width() - spare)
            paint_dot(
                painter,
                QRect(rest.left(), rest.top(), dot - 3, rest.height()),
                self._session.folder.colour(word.word),
                filled=word.state == "accepted",
            )
            text = QRect(rest.left() + dot, rest.top(), width - dot, rest.height())
            paint_line(painter, text, names[word.word], ink)
            rest.setLeft(rest.left() + width + 6)


def _burst_note(burst: Burst) -> str:
    """What a burst's tile says beside its words: the count, or why it has none."""
    if burst.is_empty and not burst.words:
        return "nothing here"
    if not burst.words:
        return "probably empty" if burst.looks_empty else "which species?"
    most = burst.counts.get(burst.words[0].word)
    if most is None or (most.individuals == 1 and most.is_count_guessed):
        return ""
    return f"×{most.individuals:,}" + "?" * most.is_count_guessed


def _paint_box(painter: QPainter, photo: QRect, box: Box) -> None:
    left, top, right, bottom = box
    to_photo = QTransform(photo.width(), 0, 0, photo.height(), photo.left(), photo.top())
    place = to_photo.mapRect(QRectF(left, top, right - left, bottom - top)).adjusted(-2, -2, 2, 2)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(_SHADE, 3), QPen(QColor("white"), 1)):
        painter.setPen(pen)
        painter.drawRect(place)


def _paint_badge(painter: QPainter, area: QRect, icon_name: str, text: str, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(area, 5, 5)
    face = QRect(area.left() + 3, area.top() + 3, _BADGE - 6, _BADGE - 6)
    icon(icon_name).paint(painter, face, mode=QIcon.Mode.Selected)
    painter.setFont(QFont())
    paint_line(painter, area.adjusted(_BADGE, 0, 0, 0), text, QColor("white"))


def _smaller(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(font.pointSizeF() * 0.88)
    return small


def _scaled(image: QImage, size: QSize, brightness: float) -> QPixmap:
    key, pixmap = f"{image.cacheKey()}:{size.width()}:{brightness}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        smooth = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        pixmap = QPixmap.fromImage(brightened(smooth, brightness))
        QPixmapCache.insert(key, pixmap)
    return pixmap
