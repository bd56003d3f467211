"""The line above the grid: dates, the order, and stacks."""

from calendar import monthrange
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import groupby

from PySide6.QtCore import QDate, QLocale, Qt, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QDateEdit, QMenu, QToolButton, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.jobs.job import Job
from patchword.gui.library.filter import Filter
from patchword.gui.state.session import Session
from patchword.gui.theme import icon
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.layouts import hbox
from patchword.gui.widgets.text import Label
from patchword_core.library.search.browsing import Dates, Order, month_counts

_ORDERS: dict[Order, str] = {
    "score": "Best first",
    "name": "By name",
    "oldest": "Oldest first",
    "newest": "Newest first",
}


class ViewBar(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._listing, self._stacks = session.listing, actions["stacks"]
        self.dates = DateFilter(session)
        self.order = QToolButton(autoRaise=True)
        self.order.setIcon(icon("sort"))
        self.order.setToolTip("The order of the photos. With no search, the best order is by name")
        self.order.clicked.connect(self._offer_orders)
        self.orders = QMenu(self.order)
        group = QActionGroup(self)
        for order, title in _ORDERS.items():
            entry = self.orders.addAction(title, partial(self._listing.sort, order))
            entry.setCheckable(True)
            group.addAction(entry)
        layout = hbox(on=self, margins=(4, 2, 4, 2), spacing=2)
        for tool in (self.dates, self.order, actions.tool("stacks")):
            tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            tool.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            layout.addWidget(tool)
        layout.addStretch()
        session.listing.filter_changed.connect(self._update)
        self._update()

    def _offer_orders(self) -> None:
        self.orders.popup(self.order.mapToGlobal(self.order.rect().bottomLeft()))

    def _update(self) -> None:
        order = self._listing.scope.order
        unranked = replace(self._listing.filter, subfolder="", dates=None) == Filter()
        self.order.setText(f"{_ORDERS['name' if unranked and order == 'score' else order]} ▾")
        self.order.setEnabled(not self._listing.filter.by_similarity)
        self.orders.actions()[list(_ORDERS).index(order)].setChecked(True)
        self._stacks.setChecked(self._listing.scope.stacked)


class DateFilter(QToolButton):
    """A button with a menu of dates. `filtered` carries the filter that the user chose."""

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
        self.setText(f"{_dates_title(self._session.listing.filter.dates)} ▾")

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
        menu.addAction(f"{_dates_title(dates)}\t{photos:,}", lambda: self._choose(dates))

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
        self.body.addLayout(hbox(Label("From"), self.fields[0], Label("to"), self.fields[1], None))
        self.add_main_button("Show", self.accept)
        self.close_button.setText("Cancel")

    def days(self) -> tuple[date, date]:
        chosen = [field.date() for field in self.fields]
        first, last = sorted(date(day.year(), day.month(), day.day()) for day in chosen)
        return first, last


def _dates_title(dates: Dates | None) -> str:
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
