"""Opens the everyday dialogs, and connects what they produce to the window."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from patchword.gui.dialogs.counts import CountsDialog
from patchword.gui.dialogs.cover import CoverDialog
from patchword.gui.dialogs.export import ExportDialog, last_format
from patchword.gui.dialogs.keywords import KeywordsDialog
from patchword.gui.dialogs.preferences import PreferencesDialog
from patchword.gui.dialogs.suggest import SuggestDialog
from patchword.gui.state.filter import Filter
from patchword.gui.state.journey import Goal
from patchword.gui.state.session import Session
from patchword_core.options import FORMATS, ExportFormat


def make_dialog(command: str, session: Session, window: QWidget) -> QDialog | None:
    """None if the folder that the command needs has gone in the meantime."""
    stores, folder, library = session.stores, session.path, session.folder.library
    wanted = session.listing.shown.filter
    shown = None if wanted == Filter() else session.listing.photos()
    match command:
        case "preferences":
            return PreferencesDialog(stores, window)
        case "export" if folder:
            return _export(session, folder, window, shown, _format_for(session.journey.goal))
        case "counts" | "cover" if folder and library:
            # A list of photos to review is no sample of the folder.
            found = shown if wanted.show == "all" and wanted.word is None else None
            kind: ExportFormat = "counts" if command == "counts" else "cover"
            totals = (CountsDialog if kind == "counts" else CoverDialog)(
                library, window, found or None
            )
            totals.arrived.connect(lambda: _deliver(session, kind))
            totals.export_wanted.connect(
                lambda: _export(session, folder, window, found, kind).open()
            )
            return totals
        case "keywords" if folder:
            keywords = KeywordsDialog(stores, folder, window, shown)
            keywords.written.connect(session.folder.read_captions)
            keywords.up_to_date.connect(lambda: _deliver(session, "keywords"))
            return keywords
        case "suggest" if folder:
            lexicon = session.folder.overview.lexicon
            annotated = lexicon is not None and lexicon.kind == "trained"
            suggest = SuggestDialog(stores, folder, window, annotated=annotated)
            suggest.requested.connect(session.suggest)
            return suggest
    return None


def _export(
    session: Session, folder: Path, window: QWidget, shown: Sequence[str] | None, kind: ExportFormat
) -> ExportDialog:
    dialog = ExportDialog(session.stores, folder, window, shown, session.listing.selected(), kind)
    exact = FORMATS[kind].is_data_set and session.journey.goal == "data-set"
    dialog.finished_only.setChecked(exact and session.journey.finished > 0)
    dialog.exported.connect(
        lambda done: _deliver(session, "data-set" if FORMATS[done].is_data_set else done)
    )
    return dialog


def _format_for(goal: Goal) -> ExportFormat:
    last = last_format()
    if goal == "data-set":
        return last if FORMATS[last].is_data_set else "yolo"
    return last if goal == "keywords" else goal


def _deliver(session: Session, result: str) -> None:
    if result == session.journey.goal:
        session.journey.note_delivery()
