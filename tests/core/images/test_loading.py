import io
import subprocess
import sys

import numpy as np
import pi_heif
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps

from patchword_core.errors import UnreadableFile
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.loading import from_memory, load_image, upright_size
from support.intake import dng, noise, png_chunk, scan

STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.fixture(autouse=True)
def heic_encoder():
    """Let Pillow save HEIC with pillow-heif, and still read it with Patchword's decoder."""
    pillow_heif.register_heif_opener()
    pi_heif.register_heif_opener(depth_images=False, aux_images=False)


def save_red_corner(path, orientation):
    image = Image.new("RGB", (60, 40), "white")
    image.paste("red", (0, 0, 16, 16))
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = image.transpose(STORED_AS[orientation]) if orientation in STORED_AS else image
    stored.save(path, exif=exif.tobytes())


def red_corners(pixels):
    corners = pixels[[2, 2, -3, -3], [2, -3, 2, -3]].astype(int)
    return list(corners[:, 0] - corners[:, 1] > 150)


@pytest.mark.parametrize("orientation", range(9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif", "heic"])
def test_a_photo_is_turned_upright_exactly_once(tmp_path, suffix, orientation):
    path = tmp_path / f"a.{suffix}"
    save_red_corner(path, orientation)
    for side, shape in ((100, (40, 60, 3)), (30, (20, 30, 3))):
        image = load_image(path, side)
        assert (image.width, image.height, image.pixels.shape) == (60, 40, shape)
        assert red_corners(image.pixels) == [True, False, False, False]
    assert upright_size(path) == (60, 40)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_an_image_in_memory_is_turned_once_and_left_unchanged(tmp_path, suffix):
    save_red_corner(tmp_path / f"a.{suffix}", 6)
    with Image.open(tmp_path / f"a.{suffix}") as opened:
        size = opened.size
        for image in (opened, opened, ImageOps.exif_transpose(opened)):
            assert red_corners(from_memory(image, 30).pixels) == [True, False, False, False]
        assert opened.size == size


def test_a_large_jpeg_keeps_its_full_size_and_its_picture(tmp_path):
    ramp = Image.linear_gradient("L").resize((2403, 1601)).convert("RGB")
    ramp.save(tmp_path / "a.jpg")
    image = load_image(tmp_path / "a.jpg", 300)
    assert (image.width, image.height) == (2403, 1601)
    assert np.abs(image.pixels - np.asarray(ramp.resize((300, 200))).astype(int)).max() <= 3


def test_shrinking_in_bands_leaves_no_seams(tmp_path):
    ramp = Image.linear_gradient("L").resize((2500, 2501)).convert("P")
    ramp.save(tmp_path / "a.png")
    expected = np.asarray(ramp.convert("RGB").resize((250, 250))).astype(int)
    assert np.abs(load_image(tmp_path / "a.png", 250).pixels - expected).max() <= 2


@pytest.mark.parametrize("side", [40, 500])
@pytest.mark.parametrize(
    ("name", "dtype", "low", "high"),
    [
        ("a.png", "uint16", 0, 65535),
        ("a.png", "uint16", 0, 4095),
        ("a.tif", "uint16", 291, 694),
        ("a.tif", ">u2", 0, 4095),
        ("a.tif", "int32", -500, 9000),
        ("a.tif", "float32", 0, 0.01),
    ],
)
def test_a_deep_ramp_stays_a_gradient(tmp_path, name, dtype, low, high, side):
    Image.fromarray(np.tile(np.linspace(low, high, 256), (16, 1)).astype(dtype)).save(
        tmp_path / name
    )
    row = load_image(tmp_path / name, side).pixels[0, :, 0]
    assert np.abs(row - np.linspace(0, 255, len(row))).max() <= 3


@pytest.mark.parametrize("high", [4095, 65535])
def test_a_deep_colour_ramp_stays_a_gradient(tmp_path, high):
    import tifffile

    ramp = np.linspace(0, high, 256).astype(np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", np.broadcast_to(ramp[:, None], (8, 256, 3)))
    row = load_image(tmp_path / "a.tif", 256).pixels[0, :, 0]
    assert np.abs(row - np.linspace(0, 255, 256)).max() <= 17


def test_missing_data_in_a_float_image_does_not_flatten_the_rest():
    values = np.tile(np.linspace(10, 20, 50, dtype=np.float32), (4, 1))
    values[0, :2] = np.nan, -3.4e38
    assert list(from_memory(Image.fromarray(values), 50).pixels[3, [0, -1], 0]) == [0, 255]


@pytest.mark.parametrize("side", [4, 64])
@pytest.mark.parametrize(("mode", "hidden"), [("RGBA", (255, 0, 0, 0)), ("LA", (0, 0)), ("P", 0)])
def test_colours_under_transparency_stay_hidden(tmp_path, mode, hidden, side):
    options = {"transparency": 0} if mode == "P" else {}
    Image.new(mode, (32, 32), hidden).save(tmp_path / "a.png", **options)
    assert (load_image(tmp_path / "a.png", side).pixels == 255).all()


def test_a_colour_profile_is_applied(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    Image.new("RGB", (8, 8), "red").save(tmp_path / "a.png", icc_profile=swapped)
    Image.new("RGB", (8, 8), "red").save(tmp_path / "b.png", icc_profile=b"damaged")
    assert np.allclose(load_image(tmp_path / "a.png", 8).pixels, (0, 0, 255), atol=3)
    assert np.allclose(load_image(tmp_path / "b.png", 8).pixels, (255, 0, 0))


@pytest.mark.parametrize(("mode", "name"), [("CMYK", "a.jpg"), ("CMYK", "a.tif"), ("LAB", "a.tif")])
def test_other_colour_spaces_become_rgb(tmp_path, mode, name):
    Image.new("RGB", (64, 64), (40, 90, 200)).convert(mode).save(tmp_path / name)
    assert np.allclose(load_image(tmp_path / name, 8).pixels, (40, 90, 200), atol=4)


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (900, 2)])
@pytest.mark.parametrize("name", ["a.jpg", "a.gif", "a.bmp"])
def test_tiny_flat_and_grey_images_load(tmp_path, name, size):
    Image.new("L", size, 100).save(tmp_path / name)
    image = load_image(tmp_path / name, 32)
    assert (image.width, image.height) == size
    assert np.allclose(image.pixels, 100, atol=2)


@pytest.mark.parametrize(
    ("array", "colour"),
    [
        (np.full((4, 6), 7, np.uint8), (7, 7, 7)),
        (np.full((4, 6, 1), True), (255, 255, 255)),
        (np.full((4, 6, 3), (0, 0.2, 1)), (0, 51, 255)),
        (np.full((4, 6, 3), (1, 2, 200)), (1, 2, 200)),
        (np.zeros((4, 6, 4), np.uint8), (255, 255, 255)),
    ],
)
def test_arrays_of_each_kind(array, colour):
    assert np.array_equal(from_memory(array, 9).pixels, np.full((4, 6, 3), colour))


@pytest.mark.parametrize("shape", [(3, 20, 20), (0, 4, 3), (5,)])
def test_an_array_that_is_no_picture_is_refused(shape):
    with pytest.raises(UnreadableFile, match="shape"):
        from_memory(np.zeros(shape), 9)


@pytest.mark.parametrize("size", [(40, 30), (500, 400)])
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif", "bmp", "gif", "heic"])
def test_a_file_cut_in_half_fails_in_a_scan_as_in_loading(tmp_path, suffix, size):
    path = tmp_path / f"a.{suffix}"
    noise(*size).save(path, speed=10, enc_params={"preset": "ultrafast"})
    assert inspect_photo(path, check_pixels=True).width == size[0]
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UnreadableFile):
        inspect_photo(path, check_pixels=True)
    with pytest.raises(UnreadableFile):
        load_image(path, 32)


def test_a_jpeg_with_a_video_after_it_is_whole(tmp_path):
    noise(400, 300).save(tmp_path / "a.jpg")
    with (tmp_path / "a.jpg").open("ab") as stream:
        stream.write(b"ftypmp42" * 100)
    assert scan(tmp_path).problems == ()


def test_damaged_exif_does_not_cost_the_pixels(tmp_path):
    noise(20, 10).save(tmp_path / "a.jpg", exif=b"Exif\0\0nonsense")
    assert load_image(tmp_path / "a.jpg", 20).width == 20


def test_an_orientation_after_a_pngs_pixels_counts(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    late = png_chunk(b"eXIf", exif.tobytes()[6:])
    noise(20, 10).save(stream := io.BytesIO(), "PNG")
    (tmp_path / "a.png").write_bytes(stream.getvalue()[:-12] + late + stream.getvalue()[-12:])
    assert load_image(tmp_path / "a.png", 20).pixels.shape == (20, 10, 3)


@pytest.mark.parametrize(
    ("content", "reason"), [(b"", "empty"), (b"<html>", "not a kind of image"), (None, "opened")]
)
def test_the_reason_is_named(tmp_path, content, reason):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(UnreadableFile, match=reason):
        load_image(tmp_path / "a.jpg", 32)


@pytest.mark.parametrize("name", ["a.dng", "é.dng"])
@pytest.mark.parametrize(
    ("orientation", "size", "corner"),
    [(1, (96, 64), 0), (6, (64, 96), 1), (8, (64, 96), 2), (3, (96, 64), 3)],
)
def test_a_raw_file_gives_its_sensor_upright_not_its_thumbnail(
    tmp_path, name, orientation, size, corner
):
    dng(tmp_path / name, orientation)
    image = load_image(tmp_path / name, 48)
    assert (image.width, image.height) == size == upright_size(tmp_path / name)
    assert image.pixels.shape == (size[1] // 2, size[0] // 2, 3)
    assert image.pixels[[3, 3, -4, -4], [3, -4, 3, -4], 1].argmax() == corner


def test_heic_is_decoded_without_the_gpl_encoder(tmp_path):
    Image.new("RGB", (64, 48), "red").save(tmp_path / "a.heic")
    script = (
        "import sys, pathlib; sys.modules['pillow_heif'] = None\n"
        "from patchword_core.images.loading import load_image\n"
        "print(load_image(pathlib.Path(sys.argv[1]), 64).pixels.shape)"
    )
    shown = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.heic"], text=True)
    assert shown.strip() == "(48, 64, 3)"
