"""Input past a stated limit is refused with the true reason, within 2 GB of memory."""

import json
import os
import struct
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from support.cli import PATCHWORD
from support.intake import photos, png_chunk, write, xmp

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
CAP = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000,) * 2)\n"


def capped(code, *arguments):
    # BLAS reserves address space for every core, which would count against the cap.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAP + code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def capped_scan(*arguments):
    return capped(PATCHWORD[-1], "scan", *arguments)


def sparse(path, size):
    with path.open("wb") as stream:
        stream.truncate(size)


def jpeg_claiming(path, side, **options):
    Image.new("RGB", (16, 16)).save(path, **options)
    size = struct.pack(">BHH", 8, side, side)
    path.write_bytes(path.read_bytes().replace(b"\x08\x00\x10\x00\x10", size, 1))


def png_claiming(path, side):
    Image.new("RGB", (16, 16)).save(path)
    data = path.read_bytes()
    header = png_chunk(b"IHDR", struct.pack(">II", side, side) + data[24:29])
    path.write_bytes(data[:8] + header + data[33:])


def test_each_file_past_a_limit_is_a_named_problem(tmp_path):
    folder = photos(tmp_path / "photos", *(f"{name}.jpg" for name in "abcde"))
    secret = write(tmp_path / "secret", "hidden")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with_entity = xmp(["WORD"]).replace("WORD", "&e10;")
    write(folder / "a.xmp", f'<!DOCTYPE x [<!ENTITY e0 "ha">{laughs}]>{with_entity}')
    write(folder / "b.xmp", f'<!DOCTYPE x [<!ENTITY e10 SYSTEM "{secret.as_uri()}">]>{with_entity}')
    write(folder / "c.xmp", "<a>" * 100_000 + "</a>" * 100_000)
    sparse(folder / "d.xmp", 3_000_000_000)
    sparse(folder / "e.txt", 3_000_000_000)
    png_claiming(folder / "f.png", 20_000)
    png_claiming(folder / "g.png", 1_000_000)
    jpeg_claiming(folder / "h.jpg", 40_000)
    jpeg_claiming(folder / "i.jpg", 20_000, progressive=True)
    result = capped_scan(folder, "--json")
    problems = [json.loads(line)["problem"] for line in result.stdout.splitlines()]
    reasons = ["entities", "entities", "256 levels", "20 MB", "1 MB", "250 megapixels"]
    reasons += ["megapixels", "1,000 megapixels", "250 megapixels"]
    assert result.returncode == 3
    for problem, reason in zip(problems, reasons, strict=True):
        assert reason in problem
    assert "hidden" not in result.stdout


def workbook_bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(201):
            part.write(bytes(1_000_000))


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.csv", lambda path: sparse(path, 3_000_000_000), "limit of 100 MB"),
        ("a.csv", lambda path: write(path, "a.jpg,x\n" * 2_000_001), "2,000,000 rows"),
        ("a.csv", lambda path: write(path, "a.jpg," + "x" * 200_000), "131,072 characters"),
        ("big.json", lambda path: sparse(path, 3_000_000_000), "limit of 500 MB"),
        ("deep.json", lambda path: write(path, "[" * 1_000_000), "nested too deeply"),
        ("a.xlsx", workbook_bomb, "limit of 200 MB"),
    ],
)
def test_a_caption_file_past_a_limit_is_refused(tmp_path, name, make, reason):
    make(tmp_path / name)
    result = capped_scan(photos(tmp_path / "photos", "a.jpg"), "--captions", tmp_path / name)
    assert result.returncode == 1
    assert reason in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("name", "mode", "size"),
    [("a.tif", "RGBA", (10_000, 10_000)), ("a.jpg", "L", (16_320, 12_240))],
)
def test_a_very_large_photo_opens_reduced(tmp_path, name, mode, size):
    Image.new(mode, size, "gray").save(tmp_path / name, compression="tiff_adobe_deflate")
    result = capped(
        "import sys, pathlib; from patchword_core.images.loading import load_image\n"
        "image = load_image(pathlib.Path(sys.argv[1]), 320)\n"
        "print(image.width, image.height, image.pixels.shape[1], image.pixels.mean())",
        tmp_path / name,
    )
    assert (result.stdout, result.stderr) == (f"{size[0]} {size[1]} 320 128.0\n", "")
