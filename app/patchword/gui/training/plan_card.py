"""The plan in a few lines, with the ways to change it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from patchword.gui.training.options_dialog import OptionsDialog
from patchword.gui.training.plan import DETAILS, FEATURES, Plan
from patchword.gui.training.words_dialog import WordsDialog
from patchword.gui.widgets.cards import Card
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.prompts import show_error
from patchword.gui.widgets.text import ElidedLabel, Label
from patchword_core.options import Detail, FeatureKind
from patchword_core.phrasing import counted, roughly, some
from patchword_core.vocabulary.hierarchy import leaf

_NAMED_WORDS = 4


def _title(features: FeatureKind, detail: Detail) -> str:
    return f"{FEATURES[features][0]}, with {DETAILS[detail][0].lower()}"


class PlanCard(Card):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self.words, self.choice = ElidedLabel(), Label(role="heading")
        self.reason, self.time = Label(role="muted", wrap=True), Label(wrap=True)
        self.choose_words = button("Choose words…", lambda: WordsDialog(plan, self.window()).open())
        self.more = button("More options…", lambda: OptionsDialog(plan, self.window()).open())
        grid = QGridLayout(self)
        grid.setContentsMargins(12, 8, 8, 8)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(0, 1)
        for number, line in enumerate((self.words, self.choice, self.reason, self.time)):
            grid.addWidget(line, number, 0)
        grid.addWidget(self.choose_words, 0, 1)
        grid.addWidget(self.more, 1, 1, 3, 1, Qt.AlignmentFlag.AlignTop)
        plan.changed.connect(self._present)
        plan.saving.failed.connect(partial(show_error, self, "Could not keep your choices"))
        self._present()

    def _present(self) -> None:
        plan = self._plan
        self.setVisible(bool(plan.surveys))
        self.choose_words.setEnabled(plan.is_settled)
        self.more.setEnabled(plan.is_settled)
        if not plan.is_settled:
            self.words.say("Looking at the words and the photos…", "muted")
        elif objection := plan.objection():
            self.words.say(objection, "bad")
        else:
            learned = plan.learned()
            photos = counted(len(set().union(*(one.photos for one in learned))), "photo")
            names = some([leaf(one.word) for one in learned], _NAMED_WORDS)
            self.words.say(f"Learns {counted(len(learned), 'word')} from {photos}: {names}", "body")
        chosen = (plan.options.features, plan.options.detail or "normal")
        advised = plan.recommendation
        title, reason = _title(*chosen), advised.reason if advised else ""
        if advised and chosen == (advised.features, advised.detail):
            title += " (recommended)"
        elif advised:
            reason = f"Recommended: {_title(advised.features, advised.detail)}. {reason}"
        self.choice.setText(title if plan.is_settled else "")
        self.reason.setText(reason)
        time = plan.trouble or "Timing this computer…" * plan.is_settled
        if times := plan.times.get(chosen):
            time = (
                f"On this computer, training takes about {roughly(times.training)}, and annotating "
                f"a thousand more photos about {roughly(times.annotating)}."
            )
            if not times.measured:
                time += " That is a rough guess until the network has been used here."
        self.time.setText(time)
