from PIL import Image

from patchword.gui.library.sidebar import Sidebar
from patchword.gui.viewer.page import ViewerPage
from patchword.gui.widgets.frame_slider import FrameSlider
from support.clips import visit, write_clip


def test_a_subfolder_is_left_out_and_brought_back_from_its_menu(user, tmp_path):
    for number, name in enumerate(("a.png", "private/b.png")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("L", (8, 8), number).save(tmp_path / name)
    user.drop(tmp_path)
    panel = user.window.findChild(Sidebar).folders
    panel.menus.menu("private").actions()[0].trigger()
    user.wait(lambda: user.session.folder.library.files == ("a.png",))
    user.settle()
    assert panel.isVisible()
    (action,) = panel.menus.menu(None).actions()
    assert action.text() == "Bring “private” back"
    action.trigger()
    user.wait(lambda: len(user.session.folder.library.files) == 2)


def test_the_slider_starts_on_the_best_frame_and_goes_back_to_it(user, qtbot, tmp_path):
    frames = FrameSlider()
    qtbot.addWidget(frames)
    frames.show_photo(write_clip(tmp_path / "a.mp4", visit(8), rate=1), 5.0)
    user.wait(frames.isVisible)
    assert frames.position.text() == "6 of 8 · 0:05.0"
    frames.slider.setValue(2)
    assert (frames.frame_time, frames.is_on_best) == (2, False)
    frames.back.click()
    assert (frames.frame_time, frames.is_on_best) == (5, True)
    frames.show_photo(tmp_path / "b.jpg", None)
    user.wait(frames.isHidden)


def test_the_viewer_shows_a_clips_regions_on_its_best_frame_only(user, trained, tmp_path):
    write_clip(tmp_path / "clips/a.mp4", visit(4, range(2, 3)), rate=1)
    user.annotate(tmp_path / "clips", trained.model_path)
    user.press("P")
    page = user.window.findChild(ViewerPage)
    user.wait(page.frames.isVisible)
    best = user.session.photo.view.frame_time
    assert page.frames.slider.value() == best
    shown = page.canvas.image.copy()
    page.frames.slider.setValue(0 if best == 2 else 2)
    user.wait(lambda: page.canvas.image != shown)
    assert page.canvas.overlay is None
