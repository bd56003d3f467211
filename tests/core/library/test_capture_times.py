from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import ExifTags, Image

from patchword_core.library import Library, open_library
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.made_up import paint_stripes

DUSK = datetime(2021, 6, 5, 21, 30, 7, tzinfo=UTC).timestamp()


def taken(path, when, fraction=""):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {
        ExifTags.Base.DateTimeOriginal: when,
        ExifTags.Base.SubsecTimeOriginal: fraction,
    }
    paint_stripes(path, "otter", exif=exif.tobytes())


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
def test_annotating_stores_the_time_that_the_camera_showed(tmp_path, model, name):
    taken(tmp_path / name, "2021:06:05 21:30:07", "25")
    list(annotate_folder(Stores(), tmp_path, model))
    assert Library(Stores(), tmp_path).capture_times().tolist() == [DUSK + 0.25]


@pytest.mark.parametrize("when", ["0000:00:00 00:00:00", "    :  :     :  :  ", "", "yesterday"])
def test_an_unset_clock_is_no_time(tmp_path, when):
    taken(tmp_path / "a.jpg", when)
    assert np.isnan(open_library(Stores(), tmp_path).capture_times()).all()


def test_a_corrected_time_replaces_the_stored_one(tmp_path, model):
    taken(tmp_path / "a.jpg", "2001:01:01 00:00:00")
    list(annotate_folder(Stores(), tmp_path, model))
    taken(tmp_path / "a.jpg", "2021:06:05 21:30:07")
    open_library(Stores(), tmp_path)
    assert Library(Stores(), tmp_path).capture_times().tolist() == [DUSK]
