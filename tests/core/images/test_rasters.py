import csv
import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from patchword_core.errors import UnreadableFile
from patchword_core.extraction.extracting import extract, features_key
from patchword_core.folder.thumbnails import Thumbnails
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.loading import load_image, surveyed_area
from patchword_core.store.packing import pack
from patchword_core.store.stores import Stores
from support.cli import run

MAP = [(33550, "d", 3, (1.0, 1.0, 0.0))]


def no_data(value):
    return [(42113, "s", 0, str(value))]


def halves(left, right, dtype):
    values = np.empty((16, 32, len(left)), dtype)
    values[:, :16], values[:, 16:] = left, right
    return values


@pytest.fixture
def seen(tmp_path):
    def write_and_load(values, **options):
        tifffile.imwrite(tmp_path / "a.tif", values, **options)
        assert inspect_photo(tmp_path / "a.tif", check_pixels=True).width == 32
        return load_image(tmp_path / "a.tif", 32).pixels.astype(int)

    return write_and_load


@pytest.mark.parametrize("tags", [[], MAP])
@pytest.mark.parametrize("compression", [None, "lzw"])
def test_infrared_that_is_tagged_as_alpha_is_no_transparency(seen, tags, compression):
    values = halves((20, 40, 60, 0), (60, 120, 50, 190), np.uint8)
    pixels = seen(values, photometric="rgb", extratags=tags, compression=compression)
    assert np.array_equal(pixels, values[..., :3])


@pytest.mark.parametrize("tags", [[], MAP])
def test_a_clear_margin_is_white_and_not_surveyed(seen, tmp_path, tags):
    values = halves((20, 40, 60, 255), (0, 0, 0, 0), np.uint8)
    pixels = seen(values, photometric="rgb", extratags=tags)
    assert pixels[8, [4, 28]].tolist() == [[20, 40, 60], [255, 255, 255]]
    assert surveyed_area(tmp_path / "a.tif", (2, 4)).tolist() == [[True, True, False, False]] * 2


@pytest.mark.parametrize(
    ("dtype", "mark", "tags"),
    [
        ("float32", -9999, no_data(-9999)),
        ("float32", -9999, []),
        ("float64", -3.4e38, []),
        ("float32", np.nan, no_data("nan")),
        ("int16", -32768, MAP),
        ("uint16", 65535, no_data(65535)),
    ],
)
def test_no_data_stays_out_of_the_stretch(seen, tmp_path, dtype, mark, tags):
    values = halves([2], [25], dtype)[..., 0]
    values[:4] = mark
    assert seen(values, extratags=tags)[8, [4, 28], 0].tolist() == [0, 255]
    assert surveyed_area(tmp_path / "a.tif", (16, 32)).mean() == 0.75


@pytest.mark.parametrize("band", range(5))
@pytest.mark.parametrize("planar", [False, True])
def test_every_band_shows(seen, band, planar):
    values = halves([0.1] * 5, 0.1 + 0.4 * np.eye(5)[band], np.float32)
    pixels = seen(
        np.moveaxis(values, -1, 0) if planar else values,
        photometric="minisblack",
        planarconfig="separate" if planar else "contig",
        compression="lzw",
        predictor=True,
    )
    assert abs(pixels[8, 4] - pixels[8, 28]).max() > 60


@pytest.mark.parametrize("kind", ["imagej", "ome", "shaped"])
@pytest.mark.parametrize("axes", ["CYX", "ZCYX", "TZCYX"])
def test_every_channel_shows(seen, kind, axes):
    channels = np.moveaxis(halves((500, 100), (500, 3000), np.uint16), -1, 0)
    values = np.broadcast_to(channels, (2,) * (len(axes) - 3) + channels.shape)
    pixels = seen(values, photometric="minisblack", metadata={"axes": axes}, **{kind: True})
    assert abs(pixels[8, 4] - pixels[8, 28]).max() > 200


def test_deep_colour_keeps_its_balance_despite_a_hot_pixel(tmp_path):
    values = np.tile(halves((0.2, 0.1, 0), (0.4, 0.4, 0.4), np.float32), (8, 1, 1))
    values[0, 0] = 900
    tifffile.imwrite(tmp_path / "a.tif", values, photometric="rgb")
    pixels = load_image(tmp_path / "a.tif", 128).pixels
    assert abs(pixels[8, [4, 28]] - np.array([[128, 64, 0], [255] * 3])).max() <= 1


def test_a_raster_that_is_too_large_or_cut_short_is_refused(tmp_path):
    path, options = tmp_path / "a.tif", {"photometric": "minisblack", "planarconfig": "contig"}
    tifffile.imwrite(path, shape=(8000, 8000, 5), dtype="float32", **options)
    with pytest.raises(UnreadableFile, match=r"1\.3 GB, which is over the limit"):
        inspect_photo(path)
    tifffile.imwrite(path, np.ones((40, 40, 5), np.float32), **options)
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(UnreadableFile, match="truncated"):
        inspect_photo(path)


def test_jpeg_2000_is_read_within_its_limit(tmp_path):
    Image.new("RGB", (40, 30), "teal").save(path := tmp_path / "a.jp2")
    assert load_image(path, 40).pixels[5, 5].tolist() == [0, 128, 128]
    data = path.read_bytes()
    at = data.index(b"ihdr") + 4
    path.write_bytes(data[:at] + (10_000).to_bytes(4) * 2 + data[at + 8 :])
    with pytest.raises(UnreadableFile, match="limit of 80 megapixels"):
        inspect_photo(path)


@pytest.mark.parametrize("big", [False, True])
def test_scan_says_where_only_the_first_page_is_seen(tmp_path, big):
    page = np.zeros((16, 32, 3), np.uint8)
    for name, kind in (("letter.tif", 0), ("with preview.tif", 1)):
        with tifffile.TiffWriter(tmp_path / name, bigtiff=big) as tiff:
            tiff.write(page, metadata=None)
            tiff.write(page[::2, ::2], metadata=None, subfiletype=kind)
    assert "the further pages of 1 TIFF, such as letter.tif" in run("scan", tmp_path).err


def test_cover_is_a_share_of_what_was_surveyed(tmp_path):
    for folder in ("photos", "masks"):
        (tmp_path / folder).mkdir()
    Image.fromarray(halves((9, 9, 9, 255), (0, 0, 0, 0), np.uint8)).save(tmp_path / "photos/a.png")
    mask = np.zeros((16, 32), np.uint8)
    mask[:, :8] = 1
    Image.fromarray(mask).save(tmp_path / "masks/a.png")
    (tmp_path / "masks/labels.txt").write_text("coral\n")
    run("read-outlines", tmp_path / "photos", tmp_path / "masks")
    run("export", tmp_path / "photos", "--format", "cover", "-o", tmp_path / "cover.csv")
    with (tmp_path / "cover.csv").open(encoding="utf-8-sig") as table:
        assert float(next(csv.DictReader(table))["coral"]) == 0.5


def test_what_was_cached_before_tiffs_were_read_this_way_is_not_used(tmp_path, model):
    Image.new("RGB", (32, 16), "teal").save(tmp_path / "a.tif")
    stores, white = Stores(), io.BytesIO()
    (first,) = extract(stores, tmp_path, ["a.tif"], model.extractor)
    stores.cache.put(
        "features", features_key(first.digest, model.extractor), pack({"old": np.ones(1)})
    )
    Image.new("RGB", (32, 16), "white").save(white, "JPEG")
    stores.cache.put("thumbnails", f"{first.digest}:320", white.getvalue())
    (again,) = extract(stores, tmp_path, ["a.tif"], model.extractor)
    assert again.features.keys() == first.features.keys()
    assert Thumbnails(stores, tmp_path).get("a.tif")[0, 0].tolist() == [0, 128, 128]


@pytest.mark.parametrize(
    ("dtype", "mark", "rows"),
    [("uint16", 65535, 4), ("uint16", 0, 4), ("float32", -10000, 4), ("float32", 1e6, 1)],
)
def test_one_far_value_that_is_not_declared_flattens_nothing(seen, dtype, mark, rows):
    values = np.tile(np.arange(9000, 9032, dtype=dtype), (16, 1))
    values[:rows] = mark
    left, right = seen(values)[8, [0, 31], 0]
    assert left < 10 and right > 245


def test_alpha_among_other_bands(seen, tmp_path):
    values = halves((20, 40, 60, 255, 90), (0, 0, 0, 0, 70), np.uint8)
    pixels = seen(values, photometric="rgb", extrasamples=[2, 0], extratags=MAP)
    assert pixels[8, [4, 28]].tolist() == [[20, 40, 60], [255, 255, 255]]


def test_a_maps_second_band_that_is_tagged_as_alpha_washes_nothing_out(seen):
    values = halves((10, 20), (200, 90), np.uint8)
    pixels = seen(values, photometric="minisblack", extrasamples=[2], extratags=MAP)
    assert pixels[8, 4].max() < 30


def test_a_map_that_is_compressed_with_webp(seen):
    values = halves((20, 40, 60), (60, 120, 50), np.uint8)
    assert abs(seen(values, photometric="rgb", compression="webp") - values).mean() < 5


def test_a_stack_of_one_channel_shows_its_brightest_slice(seen):
    values = np.zeros((3, 16, 32), np.uint16)
    values[1, :, 16:] = 900
    assert seen(values, imagej=True, metadata={"axes": "ZYX"})[8, [4, 28], 0].tolist() == [0, 255]


def test_jpeg_2000_with_infrared_or_twelve_bits(tmp_path):
    def loaded(values):
        (tmp_path / "a.jp2").write_bytes(imagecodecs.jpeg2k_encode(values))
        return load_image(tmp_path / "a.jp2", 32).pixels

    values = halves((20, 40, 60, 30), (60, 120, 50, 190), np.uint8)
    assert np.array_equal(loaded(values), values[..., :3])
    assert loaded(halves((300, 600, 900), (900, 3500, 700), np.uint16)).max() > 200
