import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.outlines.geometry.outline import FINISHED, Area, Outline
from patchword_core.region_quality import RegionQuality, WordRegions
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_photo
from patchword_core.workflows.export import plan_export, run_export
from support.painted import BLACK, BLUE, GREEN, RED, PatchModel, annotate, paint


class UnsureOfGrass(PatchModel):
    """Names the grass, but does not give the photo the word."""

    def predict(self, features):
        found = super().predict(features)
        low = np.array([False, True, False])
        return [
            replace(
                each,
                scores=np.where(low, 0.2, each.scores),
                node_potentials=np.where(low, -1.4, each.node_potentials),
            )
            for each in found
        ]


@pytest.fixture
def folder(tmp_path):
    paint(tmp_path / "photos/a/x/1.png", GREEN, RED)
    paint(tmp_path / "photos/a/2.png", BLACK, BLUE, (0, 0, 60, 80))
    paint(tmp_path / "photos/b/3.png", GREEN)
    return tmp_path / "photos"


def export(folder, format, destination):
    done = run_export(plan_export(Stores(), folder, format, destination))
    if format == "masks":
        return done, None
    with destination.open(encoding="utf-8-sig") as stream:
        return done, list(csv.DictReader(stream))


def test_screen_masks_table_and_cover_agree(folder, tmp_path):
    library = annotate(folder, UnsureOfGrass())
    view = library.photo("a/2.png")
    library.mark_background(view, next(each.id for each in view.segments if each.word is None))
    library.change_outlines(
        {"b/3.png": [Outline("fox", Area.of(np.ones((9, 31), bool), (80, 120)))]}
    )
    done, cover = export(folder, "cover", tmp_path / "cover.csv")
    _, words = export(folder, "csv", tmp_path / "words.csv")
    export(folder, "masks", tmp_path / "masks")
    labels = (tmp_path / "masks/labels.txt").read_text().split()

    rows = {row["name"]: row for row in cover}
    assert list(rows) == [*library.files, ".", "a", "a/x", "b"]
    listed = {(row["file"], row["word"]): row for row in words}
    for file in library.files:
        mask = np.asarray(Image.open(tmp_path / "masks" / f"{file}.png"))
        for number, word in enumerate(labels, 1):
            shown = library.photo(file).joined.share(word)
            assert float(rows[file][word]) == pytest.approx(shown, abs=1e-6)
            assert float(listed.get((file, word), {"share": 0})["share"]) == pytest.approx(
                shown, abs=1e-4
            )
            assert (mask == number).mean() == pytest.approx(shown, abs=0.005)
    assert (mask == labels.index("fox") + 1).sum() == 9 * 31
    assert listed["b/3.png", "grass"]["state"] == "suggested region"
    assert [rows["a"][key] for key in ("photos", "boat", "background")] == ["2", *["0.250000"] * 2]
    assert "unchecked" in done.trust


def test_cover_gives_the_measured_error_and_is_not_read_as_captions(folder):
    model = PatchModel()
    fox = WordRegions("fox", 4, 0.7, "grass", 0.9, 0.02, -0.01)
    quality = RegionQuality(outlined=4, complete=3, unplaced=("boat",), words=(fox,), mean_iou=0.7)
    model.lexicon = replace(model.lexicon, regions=quality)
    (folder / "a/2.png").unlink()
    annotate(folder, model)
    done, (*_, error, bias) = export(folder, "cover", folder / "cover.csv")
    assert "boat" not in error
    assert (error["photos"], error["fox"], error["grass"], bias["fox"]) == (
        "3",
        "0.020000",
        "",
        "-0.010000",
    )
    assert "mean IoU of 0.70" in done.trust
    assert not scan_folder(Stores(), folder).captioned


@pytest.mark.parametrize("more", [[], [FINISHED]], ids=["open", "finished"])
def test_outlines_finer_than_the_map_are_exported_and_counted_exactly(tmp_path, more):
    folder = paint(tmp_path / "photos/a.png", GREEN, size=(4096, 256)).parent
    library, shape = annotate(folder), (256, 4096)
    boxes = [
        ("wire", (1, 4096), (4, 0)),
        ("crack", (2, 4096), (9, 0)),
        ("rim", (42, 42), (99, 99)),
        ("hub", (40, 40), (100, 100)),
        ("egg", (2, 2), (200, 800)),
        ("egg", (2, 2), (202, 802)),
    ]
    drawn = [Outline(word, Area.of(np.ones(size, bool), shape, at)) for word, size, at in boxes]
    library.change_outlines({"a.png": [*drawn, *more]})
    export(folder, "masks", tmp_path / "masks")
    labels = (tmp_path / "masks/labels.txt").read_text().split()
    mask, view = np.asarray(Image.open(tmp_path / "masks/a.png.png")), library.photo("a.png")
    for word, pixels in {"wire": 4096, "crack": 8192, "rim": 164, "hub": 1600, "egg": 8}.items():
        assert (mask == labels.index(word) + 1).sum() == pixels
        assert view.share(word) == view.joined.share(word) == pytest.approx(pixels / mask.size)
    assert sum(each.area for each in view.segments) == pytest.approx(1)


def test_the_verdict_is_one_and_concerns_only_a_models_regions(folder, tmp_path):
    def verdicts():
        return {export(folder, each, tmp_path / each)[0].trust for each in ("masks", "cover")}

    library, later = annotate(folder), PatchModel(words=("fox", "lawn", "boat"))
    later.lexicon = replace(later.lexicon, regions=RegionQuality(outlined=4, mean_iou=0.7))
    annotate_photo(Stores(), folder, "b/3.png", later)
    (verdict,) = verdicts()
    assert "several models" in verdict and "0.70" not in verdict
    library.change_outlines({"a/x/1.png": [FINISHED], "a/2.png": [FINISHED]})
    assert verdicts() == {later.lexicon.regions.verdict}
    library.change_outlines({"b/3.png": [FINISHED]})
    assert verdicts() == {""}
