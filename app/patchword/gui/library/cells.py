"""How one photo looks in the grid and in the film strip."""

import math
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QPoint, QRect, QRectF, QSize, Qt, Signal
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
from patchword.gui.state.folder import OpenFolder, Overview
from patchword.gui.state.session import Session
from patchword.gui.theme import icon
from patchword.gui.theme.chips import chip_width, paint_chip
from patchword.gui.theme.palettes import MUTED_ON_SURROUND, ON_SURROUND
from patchword.gui.widgets.painting import brightened, faded, paint_line, paint_problem
from patchword.gui.widgets.table import Index
from patchword.gui.widgets.text import percent
from patchword_core.folder.thumbnails import is_clip
from patchword_core.library import Library, ReviewedWord
from patchword_core.library.traps.bursts import Box, Burst

_Words = tuple[ReviewedWord, ...]
# Some files' words, those of them that are finished, and their stars.
_Cells = tuple[dict[str, _Words], set[str], dict[str, int]]
_MARGIN = 4
# Between 3:2 and 4:3, so that either kind of photo nearly fills its cell.
_HEIGHT = 0.71
_BADGE, _SHADE, _GLOW = 20, QColor(0, 0, 0, 170), QColor(255, 255, 255, 24)
# Faint enough to tell apart, and strong enough to show an animal that the model missed.
_VACANT_OPACITY = 0.7


class CellWords(QObject):
    """The words and `stars` of the cells in view, and which are `finished`, read in a job."""

    arrived = Signal()

    def __init__(self, folder: OpenFolder, parent: QObject) -> None:
        super().__init__(parent)
        self._folder = folder
        self._words: dict[str, _Words] = {}
        self.finished: set[str] = set()
        self.stars: dict[str, int] = {}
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
            self._words, self.finished, self.stars = {}, set(), {}
        elif files:
            overview = self._folder.overview
            self._reading.run(lambda _: _read_cells(library, overview, files), self._take)

    def _take(self, cells: _Cells) -> None:
        if cells != (self._words, self.finished, self.stars):
            self._words, self.finished, self.stars = cells
            self.arrived.emit()


def _read_cells(library: Library, overview: Overview, files: list[str]) -> _Cells:
    branches = {branch.word: branch for branch in overview.tree}

    def prominence(one: ReviewedWord) -> tuple[bool, float]:
        """Subjects come first, and of those the sure and rare: the cow, and then the grass."""
        branch = branches.get(one.word)
        rarity = math.log((len(library.files) + 1) / max(branch.photos if branch else 1, 1))
        return branch is None or branch.kind in (None, "subject"), one.score * rarity

    words = (tuple(sorted(own, key=prominence, reverse=True)) for own in library.summaries(files))
    stars = {file: library.stars(file) for file in files}
    return dict(zip(files, words, strict=True)), library.finished_among(files), stars


def stars_text(stars: int) -> str:
    return "⚑ rejected" if stars < 0 else "★" * stars


class PhotoCell(QStyledItemDelegate):
    """A cell that shows only the photo. Its rows are the listing's, unless `files` is given."""

    def __init__(
        self,
        session: Session,
        parent: QObject,
        files: Callable[[], Sequence[str]] | None = None,
    ) -> None:
        super().__init__(parent)
        self.size = QSize(100, 74)
        self._session, self._thumbnails, self._files = session, session.thumbnails, files

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        inside = option.rect.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        accent = option.palette.highlight().color()
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(QPen(accent.lighter(130), 2) if selected else Qt.PenStyle.NoPen)
            painter.setBrush(faded(accent, 0.3) if selected else _GLOW)
            painter.drawRoundedRect(QRectF(option.rect).adjusted(1, 1, -1, -1), 4, 4)
        if self._files:
            file, burst = self._files()[index.row()], self._session.bursts.current
            is_vacant = burst is not None and file in burst.vacant
            painter.setOpacity(_VACANT_OPACITY if is_vacant else 1)
            target = self._paint_photo(painter, inside, file, explain=False)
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
                painter.fillRect(option.rect, _GLOW)
            self._paint_inside(painter, option, inside, file)
            if text := self._stack_text(file):
                _paint_badge(painter, self.stack_badge(option.rect, file), "stack", text, _SHADE)
            if selected and shown.filter.paged:
                tick = QRect(inside.right() - _BADGE - 2, inside.top() + 3, _BADGE, _BADGE)
                _paint_badge(painter, tick, "accept", "", accent)
        painter.restore()

    def stack_badge(self, cell: QRect, file: str) -> QRect:
        """The area of the cell's stack badge, which is empty for a photo that is in no stack."""
        text, margin = self._stack_text(file), _MARGIN + 3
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
            painter.fillRect(area, _GLOW)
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
    """The photo with its stars, above one line: its words, or else its file's name."""

    def __init__(self, session: Session, words: CellWords, parent: QObject) -> None:
        super().__init__(session, parent)
        self._words = words

    def set_width(self, width: int, font: QFont) -> None:
        line = QFontMetrics(_smaller(font)).height() + 8
        self.size = QSize(width, int((width - 2 * _MARGIN) * _HEIGHT) + line + 2 * _MARGIN)

    def _paint_inside(
        self, painter: QPainter, option: QStyleOptionViewItem, area: QRect, file: str
    ) -> None:
        photo = QRect(area.left(), area.top(), area.width(), int(area.width() * _HEIGHT))
        text = area.adjusted(0, photo.height() + 4, 0, 0)
        painter.drawPixmap(text.topLeft(), self._words_pixmap(file, text.size(), option, painter))
        target = self._paint_photo(painter, photo, file, explain=True)
        if stars := self._words.stars.get(file):
            _paint_stars(painter, target.adjusted((_BADGE + 3) * is_clip(file), 0, 0, 0), stars)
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
            mark = QRectF(photo.left() + at * width, photo.bottom() + 1, width - 1, height)
            painter.fillRect(mark, ON_SURROUND if at == playing else faded(ON_SURROUND, 0.4))

    def _words_pixmap(
        self, file: str, size: QSize, option: QStyleOptionViewItem, onto: QPainter
    ) -> QPixmap:
        """The cell's words as a cached pixmap. Drawing them afresh would be most of a frame."""
        folder, scale = self._session.folder, onto.device().devicePixelRatioF()
        score, burst = (
            self._session.listing.shown.scores.get(file),
            self._session.bursts.burst(file),
        )
        chips = tuple(
            (folder.short(one.word), folder.colour(one.word).rgb(), one.state == "accepted")
            for one in (self._words.words(file) if score is None else ())
        )
        note = percent(score) if score is not None else burst and _burst_note(burst)
        note = note or ("" if chips else file.rpartition("/")[2])
        key, pixmap = f"words:{hash((chips, note, size.toTuple(), scale))}", QPixmap()
        if not QPixmapCache.find(key, pixmap):
            pixmap = QPixmap(size * scale)
            pixmap.setDevicePixelRatio(scale)
            pixmap.fill(Qt.GlobalColor.transparent)
            line = QRect(QPoint(), size)
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(_smaller(option.font))
                paint_line(painter, line, note, MUTED_ON_SURROUND, right=bool(chips))
                taken = painter.fontMetrics().horizontalAdvance(note and f" {note}")
                _paint_chips(painter, line.adjusted(0, 0, -taken, 0), chips)
            QPixmapCache.insert(key, pixmap)
        return pixmap


def _paint_chips(painter: QPainter, line: QRect, chips: Sequence[tuple[str, int, bool]]) -> None:
    """Paint as many as fit, and count the rest, with a query if a suggestion is among those."""
    metrics, rest = painter.fontMetrics(), QRect(line)

    def count_from(position: int) -> str:
        left = [accepted for *_, accepted in chips[position:]]
        return f"+{len(left)}{'' if all(left) else '?'}" if left else ""

    for position, (name, colour, accepted) in enumerate(chips):
        width = chip_width(metrics, name, accepted=accepted)
        more = count_from(position + 1)
        room = rest.adjusted(0, 0, -metrics.horizontalAdvance(more) - 4 * bool(more), 0)
        if position and width > room.width():
            paint_line(painter, rest, count_from(position), MUTED_ON_SURROUND)
            return
        paint_chip(painter, room, name, QColor(colour), ON_SURROUND, accepted=accepted)
        rest.setLeft(rest.left() + min(width, room.width()) + 4)


def _paint_stars(painter: QPainter, photo: QRect, stars: int) -> None:
    painter.setFont(_smaller(_smaller(QFont())))
    text, metrics = stars_text(stars), painter.fontMetrics()
    place = QRect(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height())
    place.moveBottomLeft(photo.bottomLeft() + QPoint(3, -3))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_SHADE)
    painter.drawRoundedRect(place, 4, 4)
    paint_line(painter, place.adjusted(4, 0, 0, 0), text, ON_SURROUND)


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
    small.setPointSizeF(font.pointSizeF() * 0.92)
    return small


def _scaled(image: QImage, size: QSize, brightness: float) -> QPixmap:
    key, pixmap = f"{image.cacheKey()}:{size.width()}:{brightness}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        smooth = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        pixmap = QPixmap.fromImage(brightened(smooth, brightness))
        QPixmapCache.insert(key, pixmap)
    return pixmap
