import numpy as np
import pytest
from PIL import Image

from patchword_core.errors import UnreadableFile
from patchword_core.formats.masks import MaskFolder

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


def labels_of(folder, lines, pixels):
    (folder / "labels.txt").write_text(lines)
    Image.fromarray(np.array([pixels], np.uint8)).save(folder / "a.png")
    masks = MaskFolder(folder)
    return [masks.labels[value] for value in masks.read(folder / "a.png", len(pixels), 1)[0]]


@pytest.mark.parametrize(
    ("lines", "pixels", "labels"),
    [
        ("pond\nreeds", [0, 1, 2, 255], ["", "pond", "reeds", ""]),
        ("background\npond\nreeds", [0, 1, 2, 255], ["background", "pond", "reeds", ""]),
        ("background\npond\nreeds", [0, 1, 3], ["", "background", "reeds"]),
        ("__ignore__\n_background_\npond\nreeds", [0, 1], ["_background_", "pond"]),
        ("void\npond\nreeds", [0, 2], ["", "reeds"]),
        ("0 pond\n7: reeds", [0, 7], ["pond", "reeds"]),
        ("1 wheel\n4 wheels", [1, 2], ["1 wheel", "4 wheels"]),
        ("lichen", [0, 255], ["background", "lichen"]),
        ("lichen", [0, 1, 255], ["", "lichen", ""]),
        ("background\nroof", [BLACK, WHITE], ["background", "roof"]),
        ("pond\nreeds", [(1, 1, 1), (2, 2, 2)], ["pond", "reeds"]),
        ("pond\nreeds", [BLACK, (0, 128, 0), (224, 224, 192)], ["", "reeds", ""]),
        ("# label:color_rgb\nsky:0,0,0::\nred car:9,8,7::", [BLACK, (9, 8, 7)], ["sky", "red car"]),
        ("64 0 128\tcar\n128 128 128\tsky", [(128, 128, 128)], ["sky"]),
    ],
)
def test_masks_are_read_as_their_programs_mean_them(tmp_path, lines, pixels, labels):
    assert labels_of(tmp_path, lines, pixels) == labels


@pytest.mark.parametrize(
    ("lines", "pixels", "cause"),
    [
        ("background\npond\nreeds", [0, 2], "whether that is 0 or 1"),
        ("sky\npond\nreeds", [0, 1, 2, 255], "whether that is 0 or 1"),
        ("pond\nreeds", [0, 255], "black and white"),
        ("pond\nreeds", [(9, 8, 7)], "colour 9,8,7"),
    ],
)
def test_an_ambiguous_mask_is_refused(tmp_path, lines, pixels, cause):
    with pytest.raises(UnreadableFile, match=cause):
        labels_of(tmp_path, lines, pixels)


def read(folder, lines, image, name="a.png"):
    (folder / "labels.txt").write_text(lines)
    image.save(folder / name)
    masks = MaskFolder(folder)
    (path,) = masks.find(["a.jpg", "a.mp4"]).values()
    return [masks.labels[value] for value in masks.read(path, 2, 1)[0]]


def test_an_export_may_list_a_word_that_no_mask_has(tmp_path):
    image = Image.fromarray(np.array([[0, 1]], np.uint8))
    assert read(tmp_path, "pond\nreeds", image, "a.jpg.png") == ["", "pond"]


def test_a_mask_of_one_bit_is_black_and_white(tmp_path):
    image = Image.fromarray(np.array([[False, True]]))
    assert read(tmp_path, "lichen", image) == ["background", "lichen"]


def test_a_palette_goes_by_the_colours_that_the_list_names(tmp_path):
    image = Image.fromarray(np.array([[1, 2]], np.uint8))
    image.putpalette([0, 0, 0, 0, 200, 0, 0, 0, 200])
    assert read(tmp_path, "pond:0,0,200\nreeds:0,200,0", image) == ["reeds", "pond"]
