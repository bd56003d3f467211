"""Opens each dialog, and connects what it produces to the window."""

from PySide6.QtWidgets import QDialog, QWidget

from patchword.gui.dialogs.export import ExportDialog
from patchword.gui.dialogs.keywords import KeywordsDialog
from patchword.gui.dialogs.preferences import PreferencesDialog
from patchword.gui.dialogs.quality import QualityDialog
from patchword.gui.dialogs.suggest import SuggestDialog
from patchword.gui.dialogs.train_again import TrainAgainDialog
from patchword.gui.dialogs.train_from_suggestions import TrainFromSuggestionsDialog
from patchword.gui.state.listing import Filter
from patchword.gui.state.session import Session
from patchword.gui.wizard.wizard import TrainWizard


def make_dialog(command: str, session: Session, window: QWidget) -> QDialog | None:
    """None if the folder or the model that the command needs has gone in the meantime."""
    stores, folder, model = session.stores, session.path, session.model.path
    shown = None if session.listing.shown.filter == Filter() else session.listing.files
    match command:
        case "train":
            wizard = TrainWizard(stores, window, folder)
            wizard.model_saved.connect(session.choose_model)
            wizard.annotate_requested.connect(session.open_and_annotate)
            return wizard
        case "preferences":
            return PreferencesDialog(stores, window)
        case "quality" if model:
            return QualityDialog(model, window)
        case "export" if folder:
            return ExportDialog(stores, folder, window, shown)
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
        case "train_again" if folder and model:
            again = TrainAgainDialog(stores, model, folder, window)
            again.model_chosen.connect(session.annotate_with)
            return again
        case "train_from_suggestions" if folder:
            training = TrainFromSuggestionsDialog(stores, folder, window)
            training.model_chosen.connect(session.annotate_with)
            return training
    return None
