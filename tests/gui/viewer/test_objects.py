from PySide6.QtCore import QPointF

from support.painted import BLACK, ObjectModel, annotate, paint


def test_an_object_within_another_is_picked_and_decided_alone(user, tmp_path):
    folder = paint(tmp_path / "photos/a.png", BLACK).parent
    annotate(folder, ObjectModel(("boat", 0.9, (10, 10, 90, 60)), ("boat", 0.6, (40, 30, 20, 20))))
    user.drop(folder)
    user.press("Return")
    photo, canvas = user.session.photo, user.canvas
    for point, key in ((QPointF(50, 40), "Del"), (QPointF(50, 40), "Return")):
        user.click(canvas, canvas.camera.pixel_transform.map(point).toPoint())
        assert photo.object.score == (0.6 if key == "Del" else 0.9)
        user.press(key)
    assert [(one.source, one.box) for one in photo.view.objects] == [("user", (10, 10, 90, 60))]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert [one.source for one in canvas.objects.objects] == ["model", "model"]
