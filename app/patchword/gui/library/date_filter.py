"""The button that narrows the photos to a year, a month or any run of days."""

from calendar import monthrange
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from itertools import groupby

from PySide6.QtCore import QDate, QLocale, Qt, Signal
from PySide6.QtWidgets import QDateEdit, QMenu, QToolButton, QWidget

from patchword.gui.dialogs.base import Dialog
from patchword.gui.jobs.job import Job
from patchword.gui.state.session import Session
from patchword.gui.theme import icon
from patchword.gui.widgets import Label
from patchword.gui.widgets.fields import row
from patchword_core.library.search.browsing import Dates, month_counts


def dates_title(dates: Dates | None) -> str:
    if dates is None or dates == "undated":
        return "No date" if dates else "Any date"
    first, last = dates
    if dates == _year(first):
        return str(first.year)
    if dates == _month(first):
        return f"{QLocale().standaloneMonthName(first.month)} {first.year}"
    return f"{first} to {last}"


def _year(day: date) -> tuple[date, date]:
    return date(day.year, 1, 1), date(day.year, 12, 31)


def _month(day: date) -> tuple[date, date]:
    return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])


class DateFilter(QToolButton):
    """`filtered` carries the filter that the user chose from its menu."""

    filtered = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(autoRaise=True)
        self._session = session
        self._counting = Job(self)
        self._counting.failed.connect(session.said)
        self.choices = QMenu(self)
        self.setIcon(icon("date"))
        self.setToolTip("Show only the photos taken in a year, a month or a run of days")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._count)
        session.listing.filter_changed.connect(self._show_choice)
        self._show_choice()

    def _show_choice(self) -> None:
        self.setText(f"{dates_title(self._session.listing.filter.dates)} ▾")

    def _count(self) -> None:
        if (library := self._session.folder.library) is not None:
            self._counting.run(lambda _: month_counts(library.capture_times()), self._offer)

    def _offer(self, months: Mapping[date, int]) -> None:
        menu, photos = self.choices, self._session.folder.overview.summary.photos
        menu.clear()
        self._add(menu, None, photos)
        menu.addSeparator()
        for year, group in groupby(months, lambda month: month.year):
            own = list(group)
            total = sum(months[month] for month in own)
            submenu = menu.addMenu(f"{year}\t{total:,}")
            self._add(submenu, _year(own[0]), total)
            submenu.addSeparator()
            for month in own:
                self._add(submenu, _month(month), months[month])
        menu.addSeparator()
        if undated := photos - sum(months.values()):
            self._add(menu, "undated", undated)
        if months:
            span = min(months), _month(max(months))[1]
            menu.addAction("From one day to another…", lambda: self._ask(span))
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _add(self, menu: QMenu, dates: Dates | None, photos: int) -> None:
        menu.addAction(f"{dates_title(dates)}\t{photos:,}", lambda: self._choose(dates))

    def _ask(self, span: tuple[date, date]) -> None:
        now = self._session.listing.filter.dates
        dialog = DaysDialog(now if isinstance(now, tuple) else span, self)
        dialog.accepted.connect(lambda: self._choose(dialog.days()))
        dialog.open()

    def _choose(self, dates: Dates | None) -> None:
        self.filtered.emit(replace(self._session.listing.filter, dates=dates))


class DaysDialog(Dialog):
    def __init__(self, days: tuple[date, date], parent: QWidget) -> None:
        super().__init__("Dates", "By the camera's clock. Both days are included.", parent)
        self.fields = [QDateEdit(QDate(day.year, day.month, day.day)) for day in days]
        for field, name in zip(self.fields, ("From", "To"), strict=True):
            field.setCalendarPopup(True)
            field.setDisplayFormat("yyyy-MM-dd")
            field.setAccessibleName(name)
        self.body.addLayout(row(Label("From"), self.fields[0], Label("to"), self.fields[1], None))
        self.add_main_button("Show", self.accept)
        self.close_button.setText("Cancel")

    def days(self) -> tuple[date, date]:
        chosen = [field.date() for field in self.fields]
        first, last = sorted(date(day.year(), day.month(), day.day()) for day in chosen)
        return first, last
