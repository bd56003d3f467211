import numpy as np

from patchword.gui.export.dialog import ExportDialog, open_export
from patchword_core.outlines.geometry.outline import Area, Outline
from support.dialogs import press, settle
from support.painted import GREEN, RED, ObjectModel, annotate, paint
from support.window import User


def test_a_job_of_boxes_opens_on_detection_and_then_on_its_last_options(qtbot, tmp_path):
    paint(tmp_path / "photos/a.jpg", GREEN, RED)
    library = annotate(tmp_path / "photos", ObjectModel(("boat", 0.9, (5, 5, 20, 20))))
    library.change_outlines({"a.jpg": [Outline("fox", Area.of(np.ones((4, 4), bool)), "box")]})
    library.remember(job="data-set")
    user = User(qtbot)

    def reopened():
        open_export(user.session, user.window)
        return next(one for one in user.window.findChildren(ExportDialog) if one.isVisible())

    try:
        user.drop(library.folder)
        dialog = reopened()
        assert dialog.format.value() == "yolo-boxes"
        dialog.format.choose("coco")
        dialog.accepted_only.setChecked(True)
        dialog.data_set.images.setChecked(True)
        press(dialog, "Export")
        settle(qtbot)
        press(dialog, "Close")
        user.settle()
        dialog = reopened()
        assert dialog.format.value() == "coco"
        assert dialog.accepted_only.isChecked() and dialog.data_set.images.isChecked()
        press(dialog, "Close")
    finally:
        user.quit()
