"""The menu beside the search field: dates, stars, the order, stacks, and how bursts are shown."""

from calendar import monthrange
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtCore import QDate, QLocale, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDateEdit,
    QMenu,
    QSlider,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from patchword.gui.commands.actions import Actions
from patchword.gui.jobs.job import Job
from patchword.gui.library.filter import STAR_CHOICES
from patchword.gui.state.session import Session
from patchword.gui.theme import icon
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import add_choice
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.text import Label
from patchword_core.library.search.browsing import Dates, Order, Stars, month_counts

_ORDERS: dict[Order, str] = {
    "score": "Best first",
    "name": "By name",
    "oldest": "Oldest first",
    "newest": "Newest first",
}
# The slider's steps from one brightness to twice that.
_BRIGHTNESS_STEPS = 10


class FilterButton(QToolButton):
    """The button and its menu. `filtered` carries the filter that the user chose."""

    filtered = Signal(object)

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(autoRaise=True)
        self._session, self._stacks = session, actions["stacks"]
        self._counting = Job(self)
        self._counting.failed.connect(session.said)
        self.choices = QMenu(self)
        self._for_bursts = self._burst_controls()
        self.setText("Filter ▾")
        self.setIcon(icon("sort"))
        self.setToolTip("Which photos to show, and in what order")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._count)

    def _burst_controls(self) -> QWidgetAction:
        pictures = self._session.burst_pictures
        self.brightness = QSlider(Qt.Orientation.Horizontal)
        self.brightness.setRange(-_BRIGHTNESS_STEPS, 2 * _BRIGHTNESS_STEPS)
        self.brightness.setPageStep(_BRIGHTNESS_STEPS // 2)
        self.brightness.setAccessibleName("Brightness")
        self.brightness.setToolTip("Lifts the shadows on screen. No photo is changed.")
        self.brightness.valueChanged.connect(
            lambda at: pictures.set_brightness(2 ** (at / _BRIGHTNESS_STEPS))
        )
        self.play = QCheckBox("Play the marked burst")
        self.play.setChecked(True)
        self.play.toggled.connect(pictures.set_playing)
        controls, entry = QWidget(), QWidgetAction(self)
        vbox(self.play, hbox(Label("Brightness"), self.brightness), on=controls, margins=6)
        entry.setDefaultWidget(controls)
        return entry

    def _count(self) -> None:
        if (library := self._session.folder.library) is not None:
            self._counting.run(lambda _: month_counts(library.capture_times()), self._offer)

    def _offer(self, months: Mapping[date, int]) -> None:
        menu, listing = self.choices, self._session.listing
        now = listing.filter
        menu.clear()
        self._list_dates(menu.addMenu(dates_title(now.dates)), months)
        if self._session.folder.overview.summary.rated:
            stars = menu.addMenu(stars_title(now.stars) or "Any stars")
            for title, choice in {"Any stars": None, **STAR_CHOICES}.items():
                add_choice(stars, title, choice == now.stars, partial(self._choose, stars=choice))
        menu.addSeparator()
        by_doubt = now.show == "least-sure" and now.word is None
        for order, title in _ORDERS.items():
            is_chosen = order == listing.scope.order and not by_doubt
            entry = add_choice(menu, title, is_chosen, partial(self._sort, order))
            entry.setEnabled(not now.by_similarity)
        if self._session.folder.overview.summary.annotated:
            add_choice(menu, "Least sure first", by_doubt, self._sort_by_doubt)
        menu.addSeparator()
        menu.addAction(self._stacks)
        if self._session.bursts.active:
            menu.addAction(self._for_bursts)
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _sort(self, order: Order) -> None:
        listing = self._session.listing
        listing.sort(order)
        if listing.filter.show == "least-sure":
            self._choose(show="unreviewed")

    def _sort_by_doubt(self) -> None:
        self._session.listing.sort("score")
        self._choose(show="least-sure", word=None)

    def _list_dates(self, menu: QMenu, months: Mapping[date, int]) -> None:
        photos = self._session.folder.overview.summary.photos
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

    def _add(self, menu: QMenu, dates: Dates | None, photos: int) -> None:
        menu.addAction(f"{dates_title(dates)}\t{photos:,}", lambda: self._choose(dates=dates))

    def _ask(self, span: tuple[date, date]) -> None:
        now = self._session.listing.filter.dates
        dialog = DaysDialog(now if isinstance(now, tuple) else span, self)
        dialog.accepted.connect(lambda: self._choose(dates=dialog.days()))
        dialog.open()

    def _choose(self, **changes: Any) -> None:
        self.filtered.emit(replace(self._session.listing.filter, **changes))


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


def stars_title(stars: Stars | None) -> str:
    return next((title for title, choice in STAR_CHOICES.items() if choice == stars), "")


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
