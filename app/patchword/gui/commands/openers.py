"""Opens the everyday dialogs, and connects what they produce to the window."""

from PySide6.QtWidgets import QDialog, QWidget

from patchword.gui.dialogs.cover import CoverDialog
from patchword.gui.dialogs.export import ExportDialog
from patchword.gui.dialogs.keywords import KeywordsDialog
from patchword.gui.dialogs.preferences import PreferencesDialog
from patchword.gui.dialogs.suggest import SuggestDialog
from patchword.gui.state.filter import Filter
from patchword.gui.state.session import Session


def make_dialog(command: str, session: Session, window: QWidget) -> QDialog | None:
    """None if the folder that the command needs has gone in the meantime."""
    stores, folder = session.stores, session.path
    shown = None if session.listing.shown.filter == Filter() else session.listing.photos()
    match command:
        case "preferences":
            return PreferencesDialog(stores, window)
        case "export" if folder:
            return ExportDialog(stores, folder, window, shown, session.listing.selected())
        case "cover" if session.folder.library:
            return CoverDialog(session.folder.library, window, shown)
        case "keywords" if folder:
            keywords = KeywordsDialog(stores, folder, window, shown)
            keywords.written.connect(session.folder.read_captions)
            return keywords
        case "suggest" if folder:
            lexicon = session.folder.overview.lexicon
            annotated = lexicon is not None and lexicon.kind == "trained"
            suggest = SuggestDialog(stores, folder, window, annotated=annotated)
            suggest.requested.connect(session.suggest)
            return suggest
    return None
