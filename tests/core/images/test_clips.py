import time
from datetime import UTC, datetime
from fractions import Fraction

import numpy as np
import pytest

from patchword_core.errors import UnreadableFile
from patchword_core.images.clip_headers import clip_time
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.loading import load_frames, load_image, upright_size
from support.clips import visit, write_clip

KINDS = [
    ("a.mp4", "libx264"),
    ("a.MOV", "mpeg4"),
    ("a.AVI", "mjpeg"),
    ("a.avi", "mpeg4"),
    ("a.avi", "libx264"),
]


def shows_visitor(image):
    red, _, blue = np.moveaxis(image.pixels.astype(int), -1, 0)
    return (red - blue > 120).mean() > 0.05


def shown(seconds):
    return seconds and datetime.fromtimestamp(seconds, UTC).isoformat()[:19]


@pytest.mark.parametrize(("name", "codec"), KINDS)
def test_frames_cover_the_clip_and_can_be_found_again_by_their_times(tmp_path, name, codec):
    path = write_clip(tmp_path / name, visit(60, range(30, 40)), codec=codec)
    frames = [image for image, _ in load_frames(path, 96)]
    times = [image.frame_time for image in frames]
    assert len(times) == 12
    assert max(np.diff([0, *times, 6])) < 1
    for image in frames:
        assert np.array_equal(load_image(path, 96, image.frame_time).pixels, image.pixels)
    assert not shows_visitor(frames[0])
    assert shows_visitor(load_image(path, 96))
    assert load_image(path, 48).frame_time == load_image(path, 96).frame_time
    assert inspect_photo(path, check_pixels=True).width == 96


@pytest.mark.parametrize("count", [1, 3, 10])
@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_a_short_clip_gives_every_frame(tmp_path, count, codec):
    path = write_clip(tmp_path / "a.mp4", visit(count), rate=1, codec=codec)
    assert [image.frame_time for image, _ in load_frames(path, 96)] == list(range(count))


def test_a_fade_from_black_is_not_the_poster(tmp_path):
    frames = [np.zeros((72, 96, 3), np.uint8), *visit(11, range(4, 7))]
    assert shows_visitor(load_image(write_clip(tmp_path / "a.mp4", frames), 96))


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_phones_clip_is_turned_upright(tmp_path, quarters):
    upright = next(visit(1, [0]))
    stored = np.ascontiguousarray(np.rot90(upright, -quarters))
    path = write_clip(tmp_path / "a.mov", [stored] * 3, turn=90 * quarters)
    assert abs(load_image(path, 96).pixels.astype(int) - upright).mean() < 5
    assert upright_size(path) == (96, 72) == (inspect_photo(path).width, inspect_photo(path).height)


UTC_TIME = {"creation_time": "2024-03-01T20:07:02.000000Z"}


@pytest.mark.parametrize(
    ("name", "tags", "wanted"),
    [
        ("a.mp4", UTC_TIME, "2024-03-01T20:07:02"),
        (
            "a.mov",
            UTC_TIME | {"com.apple.quicktime.creationdate": "2024-03-01T21:07:02+0100"},
            "2024-03-01T21:07:02",
        ),
        ("a.mp4", UTC_TIME | {"com.samsung.android.utc_offset": "-0500"}, "2024-03-01T15:07:02"),
        ("VID_20240302_050650.mp4", UTC_TIME, "2024-03-02T05:06:50"),
        ("a.avi", {"date": "2001/ 1/27  1:42PM"}, "2001-01-27T13:42:00"),
        ("a.mp4", UTC_TIME | {"date": "2019"}, "2024-03-01T20:07:02"),
        ("a.mp4", {}, None),
    ],
)
def test_the_time_is_by_the_cameras_clock(tmp_path, name, tags, wanted):
    path = write_clip(tmp_path / name, visit(2), tags=tags)
    assert shown(inspect_photo(path).metadata.captured) == wanted
    assert shown(load_image(path, 32).captured) == wanted


def test_an_avis_time_is_read_from_idit(tmp_path):
    data = write_clip(tmp_path / "a.avi", visit(2)).read_bytes()
    chunk = b"IDIT\x1a\0\0\0Fri Mar 01 21:07:02 2024\n\0"
    at = data.rindex(b"JUNK", 0, data.index(b"movi"))
    rest = int.from_bytes(data[at + 4 : at + 8], "little") - len(chunk)
    chunk += b"JUNK" + rest.to_bytes(4, "little")
    (tmp_path / "a.avi").write_bytes(data[:at] + chunk + data[at + len(chunk) :])
    assert shown(inspect_photo(tmp_path / "a.avi").metadata.captured) == "2024-03-01T21:07:02"


def test_a_phone_that_states_no_zone_is_taken_to_be_in_this_one():
    tags = UTC_TIME | {"com.android.version": "14"}
    local = time.localtime(datetime.fromisoformat(UTC_TIME["creation_time"]).timestamp())
    wanted = time.strftime("%Y-%m-%dT%H:%M:%S", local)
    assert shown(clip_time(tags, "PXL_20240301_200650123.mp4")) == wanted


def test_a_phones_position_is_read(tmp_path):
    tags = {"com.apple.quicktime.location.ISO6709": "+52.2083-000.1225+011.2/"}
    path = write_clip(tmp_path / "a.mov", visit(2), tags=tags)
    assert inspect_photo(path).metadata.position == (52.2083, -0.1225)


@pytest.mark.parametrize(("name", "codec"), KINDS)
def test_a_clip_that_is_cut_short_is_a_problem(tmp_path, name, codec):
    noise = np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), np.uint8)
    path = write_clip(tmp_path / name, noise, codec=codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    for read in (lambda: inspect_photo(path, check_pixels=True), lambda: load_image(path, 32)):
        with pytest.raises(UnreadableFile, match="truncated"):
            read()


def test_what_is_no_clip_or_too_long_is_refused(tmp_path):
    (tmp_path / "text.mp4").write_text("not a film")
    with pytest.raises(UnreadableFile, match="damaged"):
        inspect_photo(tmp_path / "text.mp4")
    # A list of other files to play is not followed.
    write_clip(tmp_path / "a.mp4", visit(2))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    with pytest.raises(UnreadableFile, match="damaged"):
        inspect_photo(tmp_path / "list.mp4")
    with pytest.raises(UnreadableFile, match="11 minutes is over the limit of 10"):
        inspect_photo(write_clip(tmp_path / "long.avi", visit(11), Fraction(1, 60), "mjpeg"))


@pytest.mark.parametrize(("name", "width"), [("bushnell.AVI", 640), ("chimpanzees.mp4", 320)])
def test_real_clips(shared_data, name, width):
    frames = [image for image, _ in load_frames(shared_data / "clips" / name, 64)]
    assert [image.width for image in frames] == [width] * 12
    assert frames[-1].frame_time > 13


def test_a_clip_that_its_camera_never_closed_does_not_pass_for_one_frame(tmp_path):
    path = write_clip(tmp_path / "a.avi", visit(), codec="mjpeg")
    data = bytearray(path.read_bytes())
    for at in (data.index(b"avih") + 24, data.index(b"strh") + 40):
        data[at : at + 4] = bytes(4)
    path.write_bytes(data)
    with pytest.raises(UnreadableFile, match="how long"):
        inspect_photo(path)
