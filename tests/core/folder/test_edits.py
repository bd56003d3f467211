"""An edited photo is recognised from its signature, and another frame is not."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from patchword_core.folder.edits import Edit, find_edit, likeliest_edit
from patchword_core.folder.signatures import signature_of_image
from patchword_core.images.loading import from_memory
from patchword_core.store.catalog.images import NO_TURN, TURNS

SIDE = 256
SAME_FRAME, CROPPED = Edit(NO_TURN, cropped=False), Edit(NO_TURN, cropped=True)


def scene(seed, size=(900, 600)):
    """Muted colours with texture at several scales, as a photo has."""
    rng = np.random.default_rng(seed)
    layers = [
        Image.fromarray(rng.integers(0, 256, (cells, cells, depth), np.uint8).squeeze())
        for cells, depth in ((4, 3), (9, 1), (24, 1))
    ]
    resized = [layer.convert("RGB").resize(size) for layer in layers]
    return Image.fromarray(np.mean(resized, axis=0).astype(np.uint8))


def sky(size):
    gradient = Image.linear_gradient("L").resize(size)
    return gradient.point(lambda level: 150 + level // 4).convert("RGB")


def with_bird(image, left, top):
    ImageDraw.Draw(image := image.copy()).ellipse((left, top, left + 20, top + 15), (30, 30, 30))
    return image


def shape(colour, left=60, background="white"):
    image = Image.new("RGB", (320, 240), background)
    ImageDraw.Draw(image).ellipse((left, 50, left + 90, 140), colour)
    return image


def brighter(image, factor=1.04):
    return ImageEnhance.Brightness(image).enhance(factor)


def turned(image, turn):
    return Image.fromarray(turn(np.asarray(image)))


def loaded(image):
    image.save(stream := io.BytesIO(), "JPEG", quality=90)
    return from_memory(Image.open(stream), SIDE)


def signature(image):
    return signature_of_image(loaded(image), SIDE)


def edit_between(before, after, same_time=False):
    return find_edit(signature(before), loaded(after), same_time)


EDITS = {
    "saved again": lambda image: image,
    "brighter": brighter,
    "clipped": lambda image: brighter(image, 1.5),
    "contrast": lambda image: ImageEnhance.Contrast(image).enhance(1.3),
    "gamma": lambda image: image.point(lambda level: 255 * (level / 255) ** 0.6),
    "warmer": lambda image: image.convert("RGB", (1.1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0.9, 0)),
    "saturation": lambda image: ImageEnhance.Color(image).enhance(1.5),
    "black-and-white": lambda image: image.convert("L"),
    "sharpened": lambda image: image.filter(ImageFilter.UnsharpMask()),
    "denoised": lambda image: image.filter(ImageFilter.MedianFilter()),
    "larger": lambda image: image.resize((1400, 933)),
    "small and darker": lambda image: brighter(image.resize((160, 107)), 0.8),
}


@pytest.mark.parametrize("has_detail", [True, False])
@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_of_the_whole_picture_keeps_the_frame(kind, has_detail):
    earlier = signature(scene(0))
    earlier = earlier if has_detail else earlier._replace(detail=None)
    assert find_edit(earlier, loaded(EDITS[kind](scene(0)))) == SAME_FRAME
    assert find_edit(earlier, loaded(EDITS[kind](scene(1)))) is None


@pytest.mark.parametrize("turn", TURNS)
def test_the_turn_is_found_with_and_without_a_crop(turn):
    photo = scene(2)
    part = photo.crop((130, 40, 700, 520))
    assert edit_between(photo, turned(brighter(photo), turn)) == Edit(turn, cropped=False)
    assert edit_between(photo, turned(brighter(part), turn)) == Edit(turn, cropped=True)


@pytest.mark.parametrize("box", [(0, 0, 600, 600), (90, 60, 810, 540), (400, 250, 880, 590)])
def test_a_crop_is_found_when_resized_and_when_widened_again(box):
    photo = scene(3)
    part = photo.crop(box)
    assert edit_between(photo, part.reduce(2)) == CROPPED
    assert edit_between(part, photo) == CROPPED
    assert edit_between(scene(4), part) is None


@pytest.mark.parametrize("same_time", [False, True])
@pytest.mark.parametrize("size", [(640, 480), (3000, 2000), (6000, 4000)])
def test_a_bird_more_or_less_makes_another_frame(size, same_time):
    empty = sky(size)
    bird = with_bird(empty, size[0] // 2 - 10, size[1] // 4 - 7)
    assert edit_between(bird, brighter(bird), same_time) == SAME_FRAME
    assert edit_between(bird, brighter(empty), same_time) is None
    assert edit_between(empty, bird, same_time) is None
    assert edit_between(bird, with_bird(empty, size[0] // 3, size[1] // 3), same_time) is None


def test_a_crop_of_another_frame_is_another_picture():
    assert edit_between(scene(5), with_bird(scene(5), 400, 300).crop((99, 50, 800, 550))) is None


def test_a_camera_that_moved_gives_another_frame():
    wide = scene(6)
    assert edit_between(wide.crop((0, 0, 840, 560)), wide.crop((30, 10, 870, 570)), True) is None


@pytest.mark.parametrize("colours", [("red", "blue"), ("grey", "silver"), ("red", "maroon")])
def test_drawings_in_other_colours_are_other_pictures(colours):
    assert edit_between(*(Image.new("RGB", (90, 60), colour) for colour in colours)) is None
    assert edit_between(*map(shape, colours)) is None
    assert edit_between(*(shape(colour, background="black") for colour in colours)) is None


def test_an_equal_capture_time_excuses_no_other_hue_or_place():
    flat = [Image.new("RGB", (90, 60), colour) for colour in ("red", "blue")]
    assert edit_between(*flat, same_time=True) is None
    assert edit_between(shape("red"), shape("blue"), same_time=True) is None
    assert edit_between(shape("red"), shape("red", left=90), same_time=True) is None


def test_a_drawing_can_be_resized_but_its_shape_cannot_move():
    assert edit_between(shape("red"), shape("red").resize((640, 480))) == SAME_FRAME
    assert edit_between(shape("red"), shape("red", left=90)) is None


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (900, 1), (3, 700)])
def test_odd_sizes_are_compared_without_failing(size):
    assert edit_between(scene(7), scene(8, size)) is None
    assert edit_between(scene(8, size), scene(7)) is None
    assert edit_between(scene(8, size), scene(8, size)) == SAME_FRAME


@pytest.mark.parametrize("has_detail", [True, False])
def test_the_likeliest_edit_of_a_retouched_shot(has_detail):
    earlier = signature(scene(9))
    earlier = earlier if has_detail else earlier._replace(detail=None)
    retouched = with_bird(scene(9), 400, 300)
    assert likeliest_edit(earlier, loaded(turned(retouched, TURNS[1]))) == Edit(TURNS[1], False)
    for box in ((0, 0, 600, 600), (45, 30, 855, 570), (300, 200, 450, 300)):
        assert likeliest_edit(earlier, loaded(retouched.crop(box))).cropped
