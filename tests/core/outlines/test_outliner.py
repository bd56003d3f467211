import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps

import patchword_core
from patchword_core import PatchwordError
from patchword_core.extraction.backbones.published import SAM
from patchword_core.outlines.editing import outliner
from support.colour_sam import ColourSam
from support.pretrained import picture, require_real


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.fixture
def sam(monkeypatch):
    monkeypatch.setattr(outliner, "load_sam", lambda _: sam)
    return (sam := ColourSam())


def test_the_real_model_outlines_from_clicks_and_boxes():
    require_real(SAM)
    image, truth = Image.fromarray(picture(360, 540) // 3 + 40), Image.new("L", (540, 360))
    for layer, colours in ((image, ["red", "yellow"]), (truth, [1, 2])):
        ImageDraw.Draw(layer).ellipse((60, 80, 220, 200), colours[0])
        ImageDraw.Draw(layer).polygon([(320, 300), (500, 280), (400, 120)], colours[1])
    disc, triangle = (np.asarray(truth) == number for number in (1, 2))
    found = patchword_core.Outliner(image)
    mask = found.click(140, 140)
    assert mask.dtype == bool and iou(mask, disc) > 0.95
    assert found.click(400, 240)[[140, 240], [140, 400]].all()
    assert not found.click(140, 140, inside=False)[140, 140]
    found.reset()
    assert iou(found.click(400, 240), triangle) > 0.95
    assert iou(found.box(60, 80, 160, 120), disc) > 0.95


@pytest.mark.parametrize("orientation", range(1, 9))
def test_masks_fit_the_upright_photo(sam, tmp_path, orientation):
    image, exif = Image.new("RGB", (300, 200)), Image.Exif()
    image.paste("red", (20, 30, 120, 90))
    exif[ExifTags.Base.Orientation] = orientation
    image.save(tmp_path / "turned.jpg", exif=exif, quality=95)
    truth = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / "turned.jpg")))[..., 0] > 128
    y, x = np.argwhere(truth).mean(axis=0)
    for given in (tmp_path / "turned.jpg", Image.open(tmp_path / "turned.jpg")):
        assert iou(patchword_core.Outliner(given).click(x, y), truth) > 0.95


def test_a_small_thing_in_a_large_frame_gets_a_closer_look(sam):
    pixels = np.zeros((2000, 3000, 3), np.uint8)
    pixels[1005:1045, 2907:2967] = 255
    found = patchword_core.Outliner(pixels)
    assert iou(found.click(2930, 1020), pixels[..., 0] > 0) > 0.85
    found.reset()
    found.click(2940, 1030)
    assert len(sam.boxes) == 2


def test_points_and_boxes_off_the_image_are_refused(sam):
    found = patchword_core.Outliner(np.zeros((20, 30), np.uint8))
    for x, y in [(30, 0), (0, -1), (float("nan"), 0)]:
        with pytest.raises(PatchwordError, match="30 × 20"):
            found.click(x, y)
    for box in [(5, 5, 0, 5), (5, 5, -3, 5), (40, 5, 5, 5), (5, 5, float("nan"), 5)]:
        with pytest.raises(PatchwordError, match="covers nothing"):
            found.box(*box)
    assert found.box(-5, -5, 100, 100).shape == (20, 30)
