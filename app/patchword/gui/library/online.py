"""Downloads the photos that OneDrive, iCloud or the like keep only online."""

from functools import partial

from PySide6.QtWidgets import QWidget

from patchword.gui.state.session import Session
from patchword.gui.widgets.problems import ProblemsDialog
from patchword.gui.widgets.prompts import confirm
from patchword_core.folder.placeholders import download
from patchword_core.phrasing import counted
from patchword_core.records import Problem


def open_download(session: Session, window: QWidget) -> None:
    if (library := session.folder.library) is None:
        return
    files = library.contents.online

    def finish(problems: list[Problem]) -> None:
        session.reopen()
        if problems:
            ProblemsDialog(problems, window).open()

    work = partial(download, library.folder, files)
    question = f"Download {counted(len(files), 'file')}? That takes room on this computer."
    start = partial(session.start_batch, "Downloading", work, finish)
    confirm(window, "Download online photos", question, "Download", start)
