"""What the photo's regions are, and what else the selected one may be."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QRect, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QWidget

from patchword.gui.review.decisions import Verdict
from patchword.gui.review.fields import Field
from patchword.gui.review.scores import paint_scored, score_text
from patchword.gui.state.session import Session
from patchword.gui.theme import tone
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.painting import paint_line
from patchword.gui.widgets.rows import RowList
from patchword.gui.widgets.text import ElidedLabel, Label
from patchword_core.library import PhotoView
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL
from patchword_core.phrasing import counted
from patchword_core.predictions import LABELS_PER_SEGMENT
from patchword_core.vocabulary.hierarchy import leaf
from patchword_core.vocabulary.spelling import word_key

_BACKGROUND_RANK = 0
# Less likely words are summed in one row, though the best few stay for their keys.
_MATTERS, _FEWEST, _MOST = 0.01, 3, 8


@dataclass(frozen=True)
class LabelRow:
    """A word for a segment. `score` is None for a typed word that the model does not know.

    A row that `sums` some words stands for those, and names nothing.
    """

    word: str
    score: float | None
    rank: int | None = None
    is_name: bool = False
    rejected: bool = False
    sums: int = 0


class Distribution(RowList[LabelRow]):
    # Room for a row's key.
    indent = 17

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name)
        self._folder = session.folder
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def describe(self, row: LabelRow) -> str:
        return row.word if row.score is None else f"{row.word}: {score_text(row.score)}"

    def paint_row(self, painter: QPainter, area: QRect, row: LabelRow) -> None:
        if row.rank is not None:
            paint_line(painter, area, str(row.rank), tone("muted"))
        area, name = area.adjusted(self.indent, 0, 0, 0), self._folder.short(row.word)
        ink = tone("muted") if row.sums else self.palette().text().color()
        font = painter.font()
        font.setWeight(QFont.Weight.Bold if row.is_name else QFont.Weight.Normal)
        font.setStrikeOut(row.rejected)
        painter.setFont(font)
        if row.score is None:
            paint_line(painter, area, f"New word: {row.word}", ink)
        else:
            is_word = row.rank != _BACKGROUND_RANK and not row.sums
            colour = self._folder.colour(row.word) if is_word else tone("muted")
            paint_scored(painter, area, name, row.score, colour, ink)


class RegionList(QWidget):
    """How much of the photo each word covers. A click selects a word's largest region."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shares = Distribution(session, "The photo's regions")
        self.shares.indent = 0
        title = Label("In the picture", role="heading")
        title.setContentsMargins(8, 0, 8, 0)
        vbox(title, (self.shares, 1), on=self, margins=(0, 10, 0, 0))
        self.shares.chosen.connect(self._choose)
        session.photo.changed.connect(self._follow_photo)

    def _follow_photo(self) -> None:
        view, is_survey = self._session.photo.view, self._session.tracker.is_survey
        # A survey's regions, and those around objects, are not what the picture shows.
        shares = view.shares if view and not (is_survey or view.detected_words) else {}
        largest_first = sorted(shares.items(), key=lambda pair: -pair[1])
        self.shares.set_rows([LabelRow(word, share) for word, share in largest_first])

    def _choose(self, row: LabelRow) -> None:
        if view := self._session.photo.view:
            named = (segment for segment in view.segments if segment.word == row.word)
            self._session.photo.select_segment(max(named, key=lambda segment: segment.area).id)


class SegmentPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[PhotoView | None, int | None] = (None, None)
        self.title = ElidedLabel(role="heading")
        self.share = Label(role="muted")
        self.bars = Distribution(session, "This region's words")
        self.field = Field("Another word (R)", "rename")
        heading = hbox((self.title, 1), self.share, margins=(8, 0, 8, 0))
        vbox(heading, self.field, (self.bars, 1), on=self, margins=(0, 10, 0, 0))
        self.field.textChanged.connect(self._list_words)
        self.field.stepped.connect(self.bars.move_cursor)
        self.field.entered.connect(self._name_from_field)
        self.bars.chosen.connect(self._show_where)
        self.bars.doubleClicked.connect(self._name_from_bar)
        session.photo.changed.connect(self._follow_segment)
        session.photo.focus_changed.connect(self._follow_segment)
        self.hide()

    def name_segment(self, word: str | None) -> None:
        view, segment = self._shown
        if view is not None and segment is not None:
            self._session.decisions.rename(view, segment, word)
            self._session.photo.show_heat(None)

    def decide(self, verdict: Verdict) -> None:
        """Decide on the selected region alone. The photo keeps its words."""
        view, segment = self._shown
        if view is None or segment is None:
            return
        shown = view.segments[segment]
        if verdict == "accept" and shown.background:
            self.mark_background()
        elif verdict == "clear" or (verdict == "accept" and shown.word):
            self.name_segment(shown.word if verdict == "accept" else None)
        elif shown.word:
            label = f"This region is not “{self._session.folder.short(shown.word)}”"
            self._session.decisions.record(label, lambda it: it.reject_segment(view, segment))

    def mark_background(self) -> None:
        view, segment = self._shown
        if view is not None and segment is not None:
            label = "Mark a region as background"
            self._session.decisions.record(label, lambda it: it.mark_background(view, segment))
            self._session.photo.show_heat(None)

    def name_by_rank(self, rank: int) -> None:
        for row in self.bars.rows:
            if row.rank == rank:
                self.name_segment(row.word)
                return

    def _follow_segment(self) -> None:
        (earlier, was), photo = self._shown, self._session.photo
        view, segment = self._shown = photo.view, photo.segment
        self.setVisible(segment is not None)
        if view is None or segment is None or (view is earlier and segment == was):
            return
        shown = view.segments[segment]
        short = self._session.folder.short
        name = short(shown.word or (BACKGROUND_LABEL if shown.background else "no name"))
        if own := view.outlines.get(segment):
            name = f"{name}, not {short(own.word or '')}" if own.denied else f"✓ {name}"
        self.title.setText(f"{'Segment' if photo.by_segment else 'Region'} {segment + 1}: {name}")
        self.share.setText(f"{score_text(shown.area)} of the photo")
        if segment != was:
            self.field.clear()
            self.bars.scrollToTop()
        self._list_words()

    def _list_words(self) -> None:
        view, segment = self._shown
        if view is None or segment is None:
            return
        shown, typed = view.segments[segment], " ".join(self.field.text().split())
        ranks = {label.word: rank for rank, label in enumerate(shown.labels, 1)}
        rows = [
            LabelRow(
                label.word,
                label.score,
                ranks.get(label.word),
                label.word == shown.word,
                label.word in view.rejected,
            )
            for label in view.distribution(segment)
        ]
        chance = view.background_chance(segment) or 0.0
        background = LabelRow(BACKGROUND_LABEL, chance, _BACKGROUND_RANK, shown.background)
        # It stays in sight, below the ranked words at the lowest.
        above = sum((row.score or 0) > chance for row in rows[:LABELS_PER_SEGMENT])
        rows.insert(above, background)
        if key := word_key(typed):
            unlearned = set(self._session.folder.overview.vocabulary) - {row.word for row in rows}
            rows += [LabelRow(word, 0.0) for word in sorted(unlearned)]
            rows = [row for row in rows if key in word_key(row.word)]
            rows.sort(key=lambda row: (word_key(row.word) != key, word_key(leaf(row.word)) != key))
            if not rows or word_key(rows[0].word) != key:
                rows.append(LabelRow(typed, None))
        else:
            rows = _condensed(rows)
        if rows != self.bars.rows:
            self.bars.set_rows(rows)
            self.bars.put_cursor(0 if key else -1)

    def _name_from_field(self) -> None:
        row = self.bars.cursor_row
        self.field.clear()
        if row is not None:
            self._name_as(row)

    def _name_from_bar(self, index: QModelIndex) -> None:
        self._name_as(self.bars.rows[index.row()])

    def _name_as(self, row: LabelRow) -> None:
        if row.sums:
            self.field.setFocus()
        elif row.rank == _BACKGROUND_RANK:
            self.mark_background()
        else:
            self.name_segment(row.word)

    def _show_where(self, row: LabelRow) -> None:
        if row.sums:
            self.field.setFocus()
            return
        photo = self._session.photo
        photo.show_heat(
            None if photo.heat_word == row.word or row.rank == _BACKGROUND_RANK else row.word
        )


def _condensed(rows: list[LabelRow]) -> list[LabelRow]:
    """The rows that matter, and one for all the others."""
    kept, rest = list[LabelRow](), list[LabelRow]()
    for place, row in enumerate(rows):
        is_likely = place < _FEWEST or (place < _MOST and (row.score or 0) >= _MATTERS)
        (kept if is_likely or row.is_name or row.rank == _BACKGROUND_RANK else rest).append(row)
    if len(rest) < 2:
        return rows
    total = sum(row.score or 0 for row in rest)
    return [*kept, LabelRow(counted(len(rest), "other word"), total, sums=len(rest))]
