"""The user's decisions: saved at once, in the order made, each one step of undo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword.gui.state.folder import OpenFolder
from patchword_core.figures import SPOT_CHECK_SIZE
from patchword_core.library import Change, Library, PhotoView
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.vocabulary.rewording import Rewording

Verdict = Literal["accept", "reject", "clear"]
_VERBS = {"accept": "Accept", "reject": "Reject", "clear": "Take back"}
_KEYWORDED = "Your own keywords say that something is here. If they are wrong, reject them first."


@dataclass(frozen=True)
class _Step:
    label: str
    change: Change


@dataclass(frozen=True)
class Outcome:
    """What a saved decision, undo or redo did.

    `revisited` is true for undo and redo, which may concern a photo that is out of sight.
    """

    message: str
    files: tuple[str, ...]
    revisited: bool


class _History:
    """The steps of undo and redo. A step moves between lists only once it is saved."""

    def __init__(self) -> None:
        self.done: list[_Step] = []
        self.undone: list[_Step] = []

    def record(self, label: str, change: Change) -> Outcome | None:
        if not change:
            return None
        self.done.append(_Step(label, change))
        self.undone.clear()
        return Outcome(f"Saved: {label}", change.files, revisited=False)

    def undo(self, library: Library) -> Outcome | None:
        return _move(self.done, self.undone, library.undo, "Undone")

    def redo(self, library: Library) -> Outcome | None:
        return _move(self.undone, self.done, library.redo, "Redone")


def _move(
    source: list[_Step], target: list[_Step], apply: Callable[[Change], None], verb: str
) -> Outcome | None:
    if not source:
        return None
    step = source[-1]
    apply(step.change)
    target.append(source.pop())
    return Outcome(f"{verb}: {step.label}", step.change.files, revisited=True)


def _keyworded(library: Library, files: Sequence[str]) -> set[str]:
    """The files whose captions say that they show something."""
    renames = library.renames()
    return {
        file
        for file, words in zip(files, library.summaries(files), strict=True)
        if any(one.in_caption and renames.suggests(one.word) for one in words)
    }


class Decisions(QObject):
    saved = Signal(object)
    refused = Signal(str)
    failed = Signal(str, str)

    def __init__(self, folder: OpenFolder) -> None:
        super().__init__(folder)
        self._folder = folder
        self._history = _History()
        self._path: Path | None = None
        self.saving = Job(self)
        self.saving.failed.connect(partial(self.failed.emit, "The decision was not saved"))
        self._drawing = Job(self)
        self._drawing.failed.connect(partial(self.failed.emit, "No spot check was started"))
        folder.switched.connect(self._drawing.drop)
        folder.switched.connect(self._start_over)

    @property
    def undo_label(self) -> str:
        return "".join(step.label for step in self._history.done[-1:])

    @property
    def redo_label(self) -> str:
        return "".join(step.label for step in self._history.undone[-1:])

    def decide(self, verdict: Verdict, files: Sequence[str], words: Sequence[str]) -> None:
        if files and words:
            action = f"{_VERBS[verdict]} {self._named(words)}"
            accept, reject, clear = [words if verdict == each else () for each in _VERBS]
            self._record_for(
                files, action, lambda it, chosen: it.decide(chosen, accept, reject, clear)
            )

    def accept_all(self, files: Sequence[str], words: Sequence[str]) -> None:
        """Accept the words, and have no more suggested for these photos."""
        action = f"Accept {self._named(words)}" if words else "Done"
        self._record_for(files, action, lambda it, chosen: it.decide(chosen, words, how="all"))

    def count(self, files: Sequence[str], word: str, individuals: int) -> None:
        """Accept a word with the number seen at once, or with 0 take that number back."""
        action = (
            f"Count {individuals:,} {self._named([word])}" if individuals else "Take back a count"
        )
        self._record_for(
            files, action, lambda it, chosen: it.decide(chosen, [word], individuals=individuals)
        )

    def mark_empty(self, files: Sequence[str], empty: bool) -> None:
        """Say that nothing is there, or take that back. It never overrules a photo's caption."""

        def make(library: Library, chosen: Sequence[str]) -> Change:
            keyworded = _keyworded(library, chosen) if empty else set()
            if keyworded.issuperset(chosen):
                self.refused.emit(_KEYWORDED)
            return library.mark_empty([file for file in chosen if file not in keyworded], empty)

        self._record_for(files, "Nothing here" if empty else "Take back “nothing here”", make)

    def rename(self, view: PhotoView, segment: int, word: str | None) -> None:
        label = f"Name a region {self._named([word])}" if word else "Take back a region's name"
        self.record(label, lambda library: library.rename_segment(view, segment, word))

    def decide_page(self, word: str, accepted: Sequence[str], rejected: Sequence[str]) -> None:
        name = self._named([word])
        label = f"Accept {name} for {len(accepted):,} and reject it for {len(rejected):,}"
        self.record(label, lambda library: library.decide_page(word, accepted, rejected))

    def draw_sample(self, then: Callable[[], object]) -> None:
        """Draw photos for a spot check, unless some still wait."""
        if (library := self._folder.library) is None:
            return

        def work(_: Progress) -> None:
            check = library.summary().spot_check
            if check is None or check.checked == check.photos:
                library.draw_sample(SPOT_CHECK_SIZE)

        self._drawing.run(work, lambda _: then())

    def reword(self, label: str, change: Callable[[Rewording], object]) -> None:
        self.record(label, lambda library: library.reword(change))

    def record(self, label: str, make: Callable[[Library], Change]) -> None:
        """Make a change off the window's thread, and save it as one step of undo."""
        self._write(lambda history, library: history.record(label, make(library)))

    def undo(self) -> None:
        self._write(_History.undo)

    def redo(self) -> None:
        self._write(_History.redo)

    def _named(self, words: Sequence[str]) -> str:
        return counted(len(words), "word") if words[1:] else f"“{self._folder.short(words[0])}”"

    def _record_for(
        self, files: Sequence[str], action: str, make: Callable[[Library, Sequence[str]], Change]
    ) -> None:
        """Record a change to some photos. Damaged ones are left out, so as not to stop the rest."""

        def work(history: _History, library: Library) -> Outcome | None:
            if len(files) == 1:
                return history.record(action, make(library, files))
            damaged = {problem.file for problem in library.problems()}
            chosen = [file for file in files if file not in damaged]
            change = make(library, chosen)
            return history.record(f"{action} for {counted(len(change.files), 'photo')}", change)

        self._write(work)

    def _write(self, work: Callable[[_History, Library], Outcome | None]) -> None:
        history, library = self._history, self._folder.library
        if library is not None:
            self.saving.save(lambda _: work(history, library), self._announce)

    def _announce(self, outcome: Outcome | None) -> None:
        if outcome is not None:
            self.saved.emit(outcome)

    def _start_over(self) -> None:
        """Begin a new history, unless the same folder has only been listed again."""
        library = self._folder.library
        if library is None or library.folder != self._path:
            self._history, self._path = _History(), library.folder if library else None
