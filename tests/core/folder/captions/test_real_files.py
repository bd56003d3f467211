"""Other people's files, against what ExifTool reads in them."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from patchword_core.errors import UnreadableFile
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.images.loading import load_image
from patchword_core.images.metadata import raw_metadata
from patchword_core.store.stores import Stores
from support.intake import photos, scan

DAMAGED = {"truncated.jpg", "canon_r6_pruned.CR3", "odd_rdf_2.xmp"}
OTHER_SIZES = {
    # LibRaw develops the whole sensor; ExifTool gives the camera's crop of it.
    "kodak_dc50_é.KDC": [768, 512],
}
NOT_WORDS = {
    # darktable's bookkeeping.
    "darktable_tags.xmp": {
        "changed", "cr2", "darktable", "exported", "format",
        "darktable|changed", "darktable|exported", "darktable|format|cr2",
    },
}  # fmt: skip
MORE_WORDS = {
    # IPTC keywords that XMP lacks are kept, as nothing says that they are stale.
    "kw_mwg_conflict.jpg": {"WRONG1of2-IPTC-Keywords", "WRONG2of2-IPTC-Keywords"},
    "kw_ship.png": {"ronald reagan"},
    # The file has an IPTC item, which ExifTool does not read in HEIC.
    "heic_grey_meta.heic": {"HvK", "2006", "summer", "July", "holiday", "Hungary", "Budapest"},
}


def expected_words(name, facts):
    """A flat keyword that is a level of a hierarchy is that hierarchy, not a second word."""
    paths = set(facts["hierarchical_keywords"])
    levels = {level for path in paths for level in path.split("|")}
    found = paths | (set(facts["keywords"]) - levels)
    return (found - NOT_WORDS.get(name, set())) | MORE_WORDS.get(name, set())


def listed(shared_data, kind):
    facts = json.loads((shared_data / "files/expected.json").read_text(encoding="utf-8"))
    return {path.split("/")[1]: facts[path] for path in facts if path.startswith(kind)}


def test_every_image_gives_its_size_and_keywords_or_fails_cleanly(shared_data):
    folder = shared_data / "files/images"
    scanned = {photo.file: photo for photo in scan(folder, sources=("embedded",)).photos}
    expected = listed(shared_data, "images")
    assert scanned.keys() == expected.keys()
    for name, facts in expected.items():
        photo = scanned[name]
        if name in DAMAGED:
            assert photo.problem, name
            with pytest.raises(UnreadableFile):
                load_image(folder / name, 64)
            continue
        image = load_image(folder / name, 64)
        size = OTHER_SIZES.get(name, facts["upright_size"])
        assert [photo.width, photo.height] == [image.width, image.height] == size, name
        rows, columns, _ = image.pixels.shape
        assert rows / columns == pytest.approx(size[1] / size[0], rel=0.06), name
        assert set(photo.words) == expected_words(name, facts), name


def test_a_raw_file_that_is_no_tiff_has_its_capture_time(shared_data):
    with (shared_data / "files/images/canon_r6_pruned.CR3").open("rb") as stream:
        captured = datetime.fromtimestamp(raw_metadata(stream).captured, UTC)
    assert f"{captured:%F %T}" == "2021-05-12 12:21:21"


def test_every_sidecar_gives_its_keywords_or_fails_cleanly(shared_data, tmp_path):
    for number, (name, facts) in enumerate(listed(shared_data, "sidecars").items()):
        folder = photos(tmp_path / str(number), "a.jpg")
        shutil.copy(shared_data / "files/sidecars" / name, folder / "a.xmp")
        found = scan(folder)
        assert bool(found.problems) == (name in DAMAGED), name
        if name not in DAMAGED:
            assert set(found.photos[0].words) == expected_words(name, facts), name


def test_flickr8ks_commonest_words_are_about_its_photos(shared_data):
    found = scan_folder(Stores(), shared_data / "flickr8k/train", check_pixels=False)
    counts = found.word_counts()
    assert len(found.captioned) == 1000
    assert {"dog", "man", "water"} <= {word for word, _ in counts.most_common(25)}
    assert not {"a", "the", "is", "two", "dogs", "men", "playing"} & set(map(str.lower, counts))
