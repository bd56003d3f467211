"""The files that could not be used, and why."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPushButton, QWidget

from patchword.gui.theme import icon
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.layouts import fill
from patchword.gui.widgets.remedies import worded
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import Label
from patchword_core.phrasing import counted
from patchword_core.records import Problem


class ProblemsDialog(Dialog):
    def __init__(self, problems: Sequence[Problem], parent: QWidget | None = None) -> None:
        super().__init__("Problems", "These files were passed over. The rest are fine.", parent)
        columns: list[Column[Problem]] = [
            Column("File", lambda problem: problem.file, ems=15),
            Column("Reason", lambda problem: worded(problem.reason)),
        ]
        self.table = RecordTable(RecordModel(columns))
        self.table.records.set_rows(problems)
        self.reason = Label(wrap=True)
        fill(self.body, (self.table, 1), self.reason)
        self.table.picked.connect(self._spell_out)
        self.table.selectRow(0)
        self.resize(760, 420)

    def _spell_out(self) -> None:
        self.reason.say(
            "".join(f"{each.file}: {worded(each.reason)}" for each in self.table.selected())
        )


class ProblemsButton(QPushButton):
    """A button that lists the problems, and is visible only while there are some."""

    def __init__(self) -> None:
        super().__init__(autoDefault=False)
        self.setIcon(icon("warning"))
        self.clicked.connect(self._open)
        self.set_problems(())

    def set_problems(self, problems: Sequence[Problem]) -> None:
        self._problems = problems
        self.setText(f"{counted(len(problems), 'problem')}…")
        self.setVisible(bool(problems))

    def _open(self) -> None:
        ProblemsDialog(self._problems, self.window()).open()
