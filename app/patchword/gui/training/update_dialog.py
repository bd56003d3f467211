"""Says what Update words will do, and offers the other ways that are open."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from patchword.gui.state.session import Session
from patchword.gui.training.wizard import open_train
from patchword.gui.widgets.cards import Notice
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.download import DownloadNotice
from patchword.gui.widgets.fields import Options, button
from patchword.gui.widgets.layouts import fill
from patchword.gui.widgets.prompts import choose_folder
from patchword_core.errors import PatchwordError
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.word_lists import parse_words, starter_vocabulary
from patchword_core.workflows.downloads import Download, needed_for_suggestions, needed_for_training
from patchword_core.workflows.train_again import relocate
from patchword_core.workflows.update.plan import Kind, UpdatePlan

_TITLES: dict[Kind, str] = {
    "look": "Only look, and learn nothing",
    "learn": "Learn from my work",
    "outlines": "Learn from my outlines",
    "wizard": "Learn my words",
    "guesses": "Learn from the suggestions too",
    "suggest": "Suggest general words",
}
_KEPT = " The present model is kept, and stays in use if the new one does worse."
_BORROWED = " Mind that it may be of other things."
_BESIDE = " The trained model's words and regions stay."


def open_update_options(session: Session, window: QWidget) -> None:
    session.updater.when_planned(lambda plan: UpdateDialog(session, plan, window).open())


class UpdateDialog(Dialog):
    def __init__(self, session: Session, plan: UpdatePlan, window: QWidget) -> None:
        super().__init__("Update words", plan.sentence * (not plan.is_due), window)
        self._session, self._plan, self._window = session, plan, window
        asides = {"learn": _KEPT, "outlines": _KEPT, "suggest": _BESIDE * bool(plan.model)}
        ways = {
            kind: (title, plan.ways[kind] + asides.get(kind, ""))
            for kind, title in _TITLES.items()
            if kind in plan.ways
        }
        if session.updater.borrowed_model:
            ways = {
                "look": ("Use the last folder's model", plan.ways["look"] + _BORROWED),
                "suggest": (_TITLES["suggest"], plan.ways["suggest"]),
            }
        # A guess is learned from only by the user's own choice.
        first = next(kind for kind in (plan.kind, "learn", "suggest") if kind in ways)
        self.way: Options[Kind] = Options(ways, first)
        library = session.folder.library
        self.own = QPlainTextEdit(library.settings.own_words if library else "")
        self.own.setPlaceholderText(
            f"It picks from {len(starter_vocabulary())} everyday things and scenes, or from words "
            "and phrases that you type here: heron, fishing boat, low tide. English works best."
        )
        self.own.setAccessibleName("My own words to suggest")
        self.own.setTabChangesFocus(True)
        self.own.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.missing = Notice()
        self.missing.line.addWidget(button("Find the folder…", self._ask_where))
        self.download = DownloadNotice(session.stores, self._needed)
        fill(self.body, self.way, self.own, self.missing, self.download, None)
        self.main = self.add_main_button("Update", self._start)
        self.close_button.setText("Cancel")
        self.way.changed.connect(self.download.refresh)
        self.download.changed.connect(self.update_controls)
        self.download.refresh()
        self.resize(600, 0)

    def update_controls(self) -> None:
        kind, missing = self.way.value(), self._plan.missing
        self.own.setVisible(kind == "suggest")
        self.main.setText(self.download.button_text("Update"))
        self.main.setEnabled(not self.job.busy)
        lost = (
            f"The model also learned from “{missing[0]}”, which cannot be found. Say where it is, "
            "or the new model will do without it."
            if missing and kind == "learn"
            else ""
        )
        self.missing.say(lost, "warning")

    def _needed(self, stores: Stores) -> Download | None:
        if self.way.value() == "guesses":
            return needed_for_training(stores, "deep")
        return needed_for_suggestions(stores) if self.way.value() == "suggest" else None

    def _ask_where(self) -> None:
        missing, updater = self._plan.missing[0], self._session.updater

        def find(found: Path) -> None:
            self.notice.say("")
            work = partial(relocate, self._session.stores, missing, found)
            self.job.run(lambda _: work(), lambda _: updater.when_planned(self._take_plan))

        choose_folder(self, f"Where is “{missing.name}”?", find, self._session.path)

    def _take_plan(self, plan: UpdatePlan) -> None:
        self._plan = plan
        self.update_controls()

    def _start(self) -> None:
        updater, kind, typed = self._session.updater, self.way.value(), self.own.toPlainText()
        try:
            is_own = kind == "suggest" and typed.strip()
            words = parse_words(typed) if is_own else starter_vocabulary()
        except PatchwordError as error:
            self.notice.complain(str(error))
            return
        self.accept()
        match kind:
            case "look":
                updater.look_as_planned(self._plan)
            case "learn":
                updater.learn(self._plan)
            case "outlines":
                updater.learn_outlines()
            case "wizard":
                open_train(self._session, self._window)
            case "guesses":
                updater.learn_from_guesses()
            case "suggest":
                self._session.folder.remember(own_words=typed)
                updater.suggest(words)
