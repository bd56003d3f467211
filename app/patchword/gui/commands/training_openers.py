"""Opens the dialogs that bring the learners, which take seconds to import."""

from PySide6.QtWidgets import QDialog, QWidget

from patchword.gui.dialogs.check_regions import CheckRegionsDialog
from patchword.gui.dialogs.quality import QualityDialog
from patchword.gui.dialogs.train_again import TrainAgainDialog
from patchword.gui.dialogs.train_from_suggestions import TrainFromSuggestionsDialog
from patchword.gui.state.session import Session
from patchword.gui.wizard.wizard import TrainWizard


def make_dialog(command: str, session: Session, window: QWidget) -> QDialog | None:
    stores, folder, model = session.stores, session.path, session.model.path
    match command:
        case "train":
            for_regions = folder is not None and session.journey.about_regions
            wizard = TrainWizard(stores, window, folder, for_regions=for_regions)
            wizard.model_saved.connect(session.choose_model)
            wizard.annotate_requested.connect(session.open_and_annotate)
            wizard.model_saved.connect(session.note_training)
            return wizard
        case "quality" if model:
            return QualityDialog(model, window)
        case "train_again" if folder and model:
            again = TrainAgainDialog(stores, model, folder, window)
            again.model_chosen.connect(session.annotate_with)
            again.job.ended.connect(lambda: session.note_training() if again.retraining else None)
            return again
        case "check_regions" if model and session.folder.library:
            check = CheckRegionsDialog(session.folder.library, model, window)
            check.teach.connect(session.learn_regions)
            return check
        case "train_from_suggestions" if folder:
            training = TrainFromSuggestionsDialog(stores, folder, window)
            training.model_chosen.connect(session.annotate_with)
            training.model_chosen.connect(session.note_training)
            return training
    return None
