"""Appearance, workers, the cache, and the folder of pretrained weights."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QLayout, QSpinBox, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.state.session import Session
from patchword.gui.state.settings import settings
from patchword.gui.theme import set_appearance
from patchword.gui.theme.palettes import APPEARANCE_KEY
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import AutomaticNumber, Dropdown, button
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.prompts import choose_folder
from patchword.gui.widgets.text import ElidedLabel, Label, size_text
from patchword_core.errors import PatchwordError
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.cache import CacheUsage, cache_usage, set_cache_limit
from patchword_core.workflows.downloads import WEIGHTS_VARIABLE, set_weights_folder, weights_folder

_APPEARANCES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}
_GIGABYTE = 10**9


def open_preferences(session: Session, window: QWidget) -> None:
    PreferencesDialog(session.stores, window).open()


class PreferencesDialog(Dialog):
    def __init__(self, stores: Stores, parent: QWidget | None = None) -> None:
        super().__init__("Preferences", "Changes take effect at once.", parent)
        self._stores = stores
        self.appearance = Dropdown(_APPEARANCES, str(settings().value(APPEARANCE_KEY, "system")))
        self.workers = AutomaticNumber(1, os.cpu_count() or 1)
        self.limit = QSpinBox(suffix=" GB", minimum=1, maximum=10_000)
        self.limit.setKeyboardTracking(False)
        self.usage = Label()
        self.clear = button(
            "Clear", lambda: self._tend_cache("Clearing the cache", stores.cache.clear)
        )
        self.weights = ElidedLabel()
        self.choose = button("Choose…", self._choose_weights)
        self.forget = button("Forget", lambda: self._use_weights(None))

        self._form = QFormLayout(horizontalSpacing=18, verticalSpacing=16)
        fill(self.body, 4, self._form, (None, 0))
        self._add("Appearance", hbox(self.appearance, None), "")
        self._add(
            "Workers",
            hbox(self.workers, None),
            "Photos worked on at once. Fewer leave more for other programs.",
        )
        self._add(
            "Cache",
            hbox(Label("At most"), self.limit, None, self.usage, self.clear),
            "Thumbnails, and what has been computed from each photo. Clearing it costs only "
            "time: models, decisions and downloads are kept.",
        )
        weights = hbox(self.weights, self.choose, self.forget)
        weights.setStretch(0, 1)
        self._add(
            "Weights folder",
            weights,
            "For a computer with no network: a folder with copies of the pretrained models, "
            "which is used in place of a download.",
        )
        self._try(self._show_remembered)
        self.appearance.currentIndexChanged.connect(self._change_appearance)
        self.workers.valueChanged.connect(
            lambda: self._try(stores.settings.remember_workers, self.workers.number())
        )
        self.limit.valueChanged.connect(self._change_limit)
        # Its stage shows beside the limit, where the dialog's own bar would shift the controls.
        self._cache = Job(self)
        self._cache.failed.connect(self.notice.complain)
        self._cache.changed.connect(self.update_controls)
        self.resize(640, 0)
        self._tend_cache("Measuring the cache", lambda: None)

    def update_controls(self) -> None:
        self.clear.setEnabled(not self._cache.busy)

    def _add(self, title: str, controls: QLayout, explanation: str) -> None:
        field = vbox(controls, spacing=4)
        if explanation:
            field.addWidget(Label(explanation, role="muted", wrap=True))
        self._form.addRow(Label(title, role="heading"), field)

    def _try(self, change: Callable[..., object], *values: object) -> None:
        try:
            change(*values)
        except PatchwordError as error:
            self.notice.complain(str(error))

    def _show_remembered(self) -> None:
        self.workers.setValue(self._stores.settings.workers() or 0)
        folder, fixed = weights_folder(self._stores), bool(os.environ.get(WEIGHTS_VARIABLE))
        self.weights.setText(f"{folder or 'None'}" + f" (set by {WEIGHTS_VARIABLE})" * fixed)
        self.choose.setEnabled(not fixed)
        self.forget.setEnabled(folder is not None and not fixed)

    def _change_appearance(self) -> None:
        settings().setValue(APPEARANCE_KEY, self.appearance.value())
        set_appearance(self.appearance.value())

    def _change_limit(self, gigabytes: int) -> None:
        self._tend_cache(
            "Trimming the cache", partial(set_cache_limit, self._stores, gigabytes * _GIGABYTE)
        )

    def _tend_cache(self, stage: str, change: Callable[[], None]) -> None:
        def work(progress: Progress) -> CacheUsage:
            change()
            return cache_usage(self._stores)

        self.usage.setText(f"{stage}…")
        self._cache.run(work, self._show_usage)

    def _show_usage(self, usage: CacheUsage) -> None:
        self.usage.setText(f"{size_text(usage.size)} in use" if usage.size else "Empty")
        with QSignalBlocker(self.limit):
            self.limit.setValue(round(usage.limit / _GIGABYTE))

    def _choose_weights(self) -> None:
        choose_folder(self, "Choose the folder that holds the weights", self._use_weights)

    def _use_weights(self, folder: Path | None) -> None:
        self.notice.say("")
        self._try(partial(set_weights_folder, self._stores), folder)
        self._try(self._show_remembered)
