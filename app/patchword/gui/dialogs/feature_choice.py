"""The kind of features to train with, and the download that it needs."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.dialogs.download_notice import DownloadNotice
from patchword.gui.widgets import Label
from patchword.gui.widgets.fields import Options
from patchword_core.options import FeatureKind
from patchword_core.store.stores import Stores
from patchword_core.workflows.downloads import needed_for_training

FEATURES: dict[FeatureKind, tuple[str, str]] = {
    "deep": (
        "Accurate",
        "Sees shapes and objects through a pretrained network, which runs on this computer.",
    ),
    "best": (
        "Most accurate",
        "Adds a large, slow network that knows English, which helps words with few examples.",
    ),
    "classic": (
        "Colour and texture only",
        "Needs no download. On everyday photos it gets about half as many words right.",
    ),
}


class FeatureChoice(QWidget):
    changed = Signal()

    def __init__(self, stores: Stores) -> None:
        super().__init__()
        self.kinds: Options[FeatureKind] = Options(FEATURES, "deep")
        self.notice = DownloadNotice(
            stores, lambda stores: needed_for_training(stores, self.kinds.value())
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(Label("How it looks at photos", role="heading"))
        column.addWidget(self.kinds)
        column.addWidget(self.notice)
        self.kinds.changed.connect(self.notice.refresh)
        self.notice.changed.connect(self.changed)
        self.notice.refresh()
