"""The line above the grid: dates, the order, and stacks."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.library.date_filter import DateFilter
from patchword.gui.state.filter import Filter
from patchword.gui.state.session import Session
from patchword.gui.theme import icon
from patchword_core.library.search.browsing import Order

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
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 2)
        layout.setSpacing(2)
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
        self.order.setEnabled(not self._listing.filter.by_looks)
        self.orders.actions()[list(_ORDERS).index(order)].setChecked(True)
        self._stacks.setChecked(self._listing.scope.stacked)
