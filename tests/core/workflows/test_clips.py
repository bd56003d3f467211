"""A clip is one photo, from training to keywords."""

import shutil

import numpy as np
import pytest
from PIL import Image

from patchword_core import PatchwordError, train
from patchword_core.folder.thumbnails import Thumbnails
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.cli import run
from support.clips import visit, write_clip
from support.traps import ANIMALS


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model that has seen nothing but clips."""
    folder, rows = tmp_path_factory.mktemp("clips"), ["file_name,keywords"]
    for site in range(18):
        word = [*ANIMALS, ""][site % 3]
        frames = visit(4, range(1, 2) if word in ANIMALS else (), ANIMALS.get(word), seed=site)
        write_clip(folder / f"site{site}/a.avi", frames, codec="mjpeg")
        rows.append(f"site{site}/a.avi,{word}")
    (folder / "captions.csv").write_text("\n".join(rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATCHWORD_HOME", str(tmp_path_factory.mktemp("home")))
        return train(folder, features="classic", blank_is_empty=True, jobs=1)


@pytest.fixture
def survey(tmp_path, trained):
    frames = [
        *visit(6, range(2, 4), ANIMALS["fox"], 90),
        *visit(6, range(4, 5), ANIMALS["jay"], 90),
    ]
    write_clip(tmp_path / "survey/both.mp4", frames, rate=1)
    write_clip(tmp_path / "survey/jay.mp4", visit(12, range(9, 10), ANIMALS["jay"], 91), rate=1)
    (tmp_path / "survey/broken.mov").write_text("no film")
    results = annotate_folder(Stores(), tmp_path / "survey", trained, workers=1)
    assert [one.file for one in results if one.problem] == ["broken.mov"]
    return tmp_path / "survey"


def test_a_clip_has_the_words_of_all_its_frames_and_the_tile_of_its_best(survey):
    library = open_library(Stores(), survey)
    assert library.search("fox").files == ["both.mp4"]
    assert sorted(library.search("jay").files) == ["both.mp4", "jay.mp4"]
    assert library.search("", "problems").files == ["broken.mov"]
    best = Thumbnails(Stores(), survey).best_frame("both.mp4")
    tile = Thumbnails(Stores(), survey).get("both.mp4").astype(int)
    colour = ANIMALS["jay" if best == 10 else "fox"]
    assert (abs(tile - colour).max(axis=2) < 30).mean() > 0.05


def test_work_follows_a_clip_that_is_moved_and_not_one_that_takes_its_name(survey):
    open_library(Stores(), survey).decide(["jay.mp4"], {"magpie": True})
    (survey / "kept").mkdir()
    shutil.copy(survey / "jay.mp4", survey / "kept/bird.mp4")
    write_clip(survey / "jay.mp4", visit(12, range(2, 3), ANIMALS["fox"], 91), rate=1)
    assert open_library(Stores(), survey).search("magpie").files == ["kept/bird.mp4"]


@pytest.mark.parametrize(
    ("options", "sidecars"),
    [
        (["--style", "lightroom"], ["a.mp4.xmp", "a.xmp", "b.xmp"]),
        (["--style", "darktable"], ["a.jpg.xmp", "a.mp4.xmp", "b.avi.xmp"]),
    ],
)
def test_a_clips_keywords_go_to_a_sidecar_of_its_own(tmp_path, options, sidecars):
    Image.fromarray(np.zeros((8, 8, 3), np.uint8)).save(tmp_path / "a.jpg")
    clips = [write_clip(tmp_path / name, visit(6), rate=1) for name in ("a.mp4", "b.avi")]
    before = [clip.read_bytes() for clip in clips]
    for file, word in {"a.jpg": "badger", "a.mp4": "fox", "b.avi": "jay"}.items():
        run("review", tmp_path, file, "--accept", word)
    assert run("write-keywords", tmp_path, *options).code == 0
    assert sorted(path.name for path in tmp_path.glob("*.xmp")) == sidecars
    assert "a.jpg: badger\na.mp4: fox\nb.avi: jay\n" in run("scan", tmp_path).out
    assert [clip.read_bytes() for clip in clips] == before


def test_embedding_never_rewrites_a_clip(tmp_path):
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not installed")
    before = write_clip(tmp_path / "a.mp4", visit(3)).read_bytes()
    run("review", tmp_path, "a.mp4", "--accept", "fox")
    assert run("write-keywords", tmp_path, "--embed").code == 0
    assert (tmp_path / "a.mp4").read_bytes() == before
    assert "a.mp4: fox" in run("scan", tmp_path).out


def test_a_model_annotates_a_clips_file(survey, trained):
    annotation = trained.annotate(survey / "jay.mp4")
    assert (annotation.words[0].word, annotation.frame_time) == ("jay", 9)


def test_an_outline_on_a_clip_is_refused(survey):
    library = open_library(Stores(), survey)
    with pytest.raises(PatchwordError, match="A clip takes words, but no outlines"):
        library.rename_segment(library.photo("jay.mp4"), 0, "wing")
    assert not library.outlines()


def test_tables_have_a_clip_and_data_sets_list_it_as_left_out(survey, tmp_path):
    run("export", survey, "--format", "csv", "-o", tmp_path / "words.csv")
    assert "jay.mp4,jay," in (tmp_path / "words.csv").read_text()
    refused = run("export", survey, "--format", "coco", "-o", tmp_path / "set.json")
    assert "clips are left out" in refused.err
    assert not (tmp_path / "set.json").exists()
