"""Training on bursts: what is held out, what the figures say, and empty frames."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from patchword_core import PatchwordError, load_model, train
from patchword_core.figures import cautions
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.library import open_library
from patchword_core.model import predicting
from patchword_core.options import CaptionOptions, TrainOptions
from patchword_core.remedies import Remedy
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder, annotate_photo
from patchword_core.workflows.train import save_training, train_model
from patchword_core.workflows.train_again import train_again
from support.cli import run
from support.traps import write_survey

FLAGS = ("--features", "classic", "--rounds", 1, "--segments", 3, "--jobs", 1)
EMPTY = CaptionOptions(blank_is_empty=True)


def trained(folder, captions=None, **options):
    options = TrainOptions("classic", rounds=1, segments=3, **options)
    return train_model(Stores(), [folder], options, captions=captions, workers=1)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    root = tmp_path_factory.mktemp("survey")
    write_survey(root / "train", range(14))
    write_survey(root / "new", range(20, 24))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATCHWORD_HOME", str(root / "home"))
        model = trained(root / "train", EMPTY).model
        model.save(root / "traps.patchword")
        list(annotate_folder(Stores(), root / "new", model, workers=1))
    return root


@pytest.fixture
def traps(survey, home, tmp_path):
    shutil.copytree(survey / "home" / "cache", home / "cache", dirs_exist_ok=True)
    return shutil.copytree(survey / "train", tmp_path / "traps")


@pytest.fixture
def unseen(survey, traps, tmp_path):
    return shutil.copytree(survey / "new", tmp_path / "new", ignore=shutil.ignore_patterns("*.csv"))


def rearrange(folder, place):
    """`place` gives each photo's new name and word, from its site, frame and word."""
    header, *rows = (folder / "captions.csv").read_text().splitlines()
    for file, word in (row.split(",") for row in rows):
        if word and (moved := place(int(file[4:6]), int(file[-5]), word)):
            (folder / moved[0]).parent.mkdir(exist_ok=True)
            (folder / file).rename(folder / moved[0])
            header += "\n" + ",".join(moved)
    (folder / "captions.csv").write_text(header)


@pytest.mark.parametrize(("deployments", "scenes"), [(5, 5), (3, 12)])
def test_camtrap_deployments_and_events_are_scenes_and_its_blanks_empty(
    survey, traps, deployments, scenes
):
    _, *rows = (traps / "captions.csv").read_text().splitlines()
    (traps / "captions.csv").unlink()
    media = "mediaID,deploymentID,filePath"
    observations = "mediaID,deploymentID,eventID,observationType,scientificName"
    for file, word in (row.split(",") for row in rows):
        view = int(file[4:6])
        # With three deployments, the last two views join the events of the first two.
        place, event = view % deployments, view % 12
        media += f"\n{file},d{place},{file}"
        observations += f"\n{file},d{place},e{event},{'animal' if word else 'blank'},{word}"
    (traps / "media.csv").write_text(media)
    (traps / "observations.csv").write_text(observations)
    quality = trained(traps).model.quality
    assert (quality.scenes, quality.empty.photos) == (scenes, 28)
    assert (quality.new_site.kind, quality.new_site.count) == ("site", deployments)
    trained(survey / "new").model.save(other := traps.with_name("other.patchword"))
    (scored,) = run("evaluate", traps, "-m", other, "--json").records
    assert scored["scenes"] == scenes


def test_each_word_has_its_scenes_and_ranges_and_they_are_saved(survey):
    quality = load_model(survey / "traps.patchword").quality
    assert (quality.photos, quality.scenes, quality.empty.photos) == (70, 14, 28)
    assert (quality.new_site.kind, quality.new_site.count) == ("folder", 14)
    for word in quality.words:
        assert (word.examples, word.scenes, word.measurable) == (21, 7, True)
        low, high = word.recall_range
        assert low <= word.recall <= high and high - low > 0.3


def test_python_takes_the_commands_options_for_groups_and_blanks(traps):
    for site in sorted(traps.glob("site*"))[4:]:
        shutil.rmtree(site)
    _, *rows = (traps / "captions.csv").read_text().splitlines()
    (traps / "captions.csv").write_text("\n".join(["file_name,keywords", *rows[:20]]))
    model = train(traps, features="classic", jobs=1, group_by="folder", blank_is_empty=True)
    assert (model.quality.group_by, model.quality.empty.photos) == ("folder", 8)


def test_a_folder_of_only_empty_frames_is_scored_by_its_false_alarms(survey, unseen):
    rows = (f"{path.relative_to(unseen).as_posix()}," for path in unseen.glob("*/*[145].png"))
    (unseen / "captions.csv").write_text("\n".join(["file_name,keywords", *rows]))
    command = "evaluate", unseen, "-m", survey / "traps.patchword", "--jobs", 1
    assert "only blanks" in run(*command).err
    (record,) = run(*command, "--blank-is-empty", "--json").records
    # The first frame at each site is not really empty.
    assert (record["photos"], record["empty"]["given_a_word"]) == (12, pytest.approx(1 / 3, 0.3))
    assert "fox" in run(*command, "--blank-is-empty").out


def test_labels_that_only_a_burst_gives_away_score_no_better_than_chance(traps, tmp_path):
    rearrange(
        traps, lambda site, frame, _: (f"{frame}-{site}.png", ("heads", "tails")[site // 2 % 2])
    )
    result = run("train", traps, "-o", tmp_path / "m", *FLAGS)
    assert "little better than guessing" in result.err and "14 independent scenes" in result.out
    assert load_model(tmp_path / "m").quality.model.f1 < 0.6
    alone = run("train", traps, "-o", tmp_path / "m", *FLAGS, "--group-by", "none")
    quality = load_model(tmp_path / "m").quality
    assert quality.model.f1 > 0.95 and "independent" not in alone.out
    assert "bursts or copies flatter" in alone.err and cautions(quality)[0] in alone.err


@pytest.mark.parametrize("names", [{"fox": "Fox", "jay": "Jay"}, {"fox": "n01", "jay": "n02"}])
def test_folders_that_are_the_labels_are_neither_scenes_nor_sites(traps, names):
    rearrange(traps, lambda site, frame, word: (f"{names[word]}/{site}-{frame}.png", word))
    quality = trained(traps).model.quality
    assert (quality.scenes, quality.new_site) == (14, None)
    assert (
        "no word is in two scenes" in cautions(trained(traps, group_by="folder").model.quality)[0]
    )


def test_one_scene_trains_and_says_that_it_cannot_measure_itself(traps, tmp_path):
    rearrange(traps, lambda site, frame, word: (f"{site}-{frame}.png", word))
    result = run("train", traps, "-o", tmp_path / "m", *FLAGS, "--group-by", "folder")
    assert result.code == 0 and "cannot measure itself" in result.err and "F1" not in result.out
    model = load_model(tmp_path / "m")
    assert (model.quality.measured, model.quality.model.f1) == (False, 0)
    assert [found.word for found in model.annotate(traps / "0-1.png").words] == ["fox"]


def test_a_word_in_few_scenes_is_not_yet_measurable(traps, tmp_path):
    rearrange(traps, lambda s, frame, word: (f"{s}-{frame}.png", "owl" if s in (0, 2) else word))
    rows = run("train", traps, "-o", tmp_path / "m", *FLAGS).out.splitlines()
    assert [row.split()[0] for row in rows if "not yet measurable" in row] == ["owl"]


def test_days_come_from_capture_times(traps):
    rearrange(traps, lambda site, frame, word: (f"{site}-{frame}.png", word))
    with pytest.raises(PatchwordError, match="cannot be grouped by day") as refusal:
        trained(traps, group_by="day")
    assert Remedy.GROUP_OTHERWISE in str(refusal.value).parts
    for path in traps.glob("*.png"):
        site, exif = int(path.name.split("-")[0]), Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = f"2024:05:{site // 4 + 1:02} {site + 5:02}:00:00"
        with Image.open(path) as photo:
            photo.copy().save(path, exif=exif.tobytes())
    by_looks = trained(traps).model.quality
    assert (by_looks.scenes, by_looks.new_site.kind, by_looks.new_site.count) == (14, "day", 4)
    assert trained(traps, group_by="day").model.quality.scenes == 4


def test_cameras_that_stand_for_days_give_no_figure_for_a_new_day(traps):
    rearrange(traps, lambda site, frame, word: (f"{site}-{frame}.png", word))
    for path in traps.glob("*.png"):
        (site, frame), exif = map(int, path.stem.split("-")), Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = f"2024:05:{site % 3 + 4 * frame:02} {site + 5:02}:00:00"
        with Image.open(path) as photo:
            photo.copy().save(path, exif=exif.tobytes())
    quality = trained(traps).model.quality
    assert (quality.scenes, quality.new_site) == (14, None)


def test_someone_with_only_blanks_is_not_told_to_add_a_table(traps):
    (traps / "captions.csv").write_text("file,keywords\nsite00/IMG_0005.png,\n")
    result = run("scan", traps, "--blank-is-empty")
    assert result.code == 0 and "only blanks, for 1 photo" in result.out


def test_copies_that_differ_only_in_metadata_count_once(traps):
    note = PngImagePlugin.PngInfo()
    note.add_text("Comment", "sent to a colleague")
    with Image.open(traps / "site00/IMG_0001.png") as photo:
        photo.save(traps / "sent.png", pnginfo=note)
    with (traps / "captions.csv").open("a") as table:
        table.write("\nsent.png,fox")
    assert trained(traps).model.quality.photos == 42


def test_blank_rows_are_pointed_out_and_are_empty_only_when_asked(survey, traps):
    assert "28 photos listed with no words" in run("scan", traps).err
    records = run("scan", traps, "--blank-is-empty", "--json").records
    assert sum(record["empty"] for record in records) == 28
    arguments = ("evaluate", survey / "new", "-m", survey / "traps.patchword", "--json")
    (plain,), (whole,) = run(*arguments).records, run(*arguments, "--blank-is-empty").records
    assert (plain["photos"], whole["photos"], whole["scenes"]) == (12, 20, 4)
    assert whole["f1"] > 0.8 and whole["empty"]["given_a_word"] < 0.2 < whole["empty"]["found"]
    assert "empty" not in plain


COCO = {
    "images": [{"id": n, "file_name": f"{name}.png"} for n, name in enumerate("ab")],
    "annotations": [{"image_id": 0, "category_id": 1}],
    "categories": [{"id": 1, "name": "fox"}],
}


@pytest.mark.parametrize(
    ("files", "blank"),
    [
        ({"captions.csv": "file;species\na.png;fox\nb.png;NA\n"}, "b"),
        ({"captions.csv": "file,keywords\na.png,\na.png,fox\nb.png\n"}, "b"),
        ({"labels.csv": "file,fox,jay,owl\na.png,1,0,0\nb.png,0,0,0\n"}, "b"),
        ({"a.txt": "fox", "b.txt": "\n"}, "b"),
        ({"instances.json": json.dumps(COCO)}, "b"),
        ({"b.json": '{"shapes": []}', "c.json": '{"title": "another program"}'}, "b"),
        ({"b.xml": "<annotation><filename>b.png</filename></annotation>"}, "b"),
        ({"captions.csv": "file,word,score,state\na.png,fox,1,accepted\nb.png,,,\n"}, ""),
    ],
)
def test_only_a_photo_that_is_listed_can_be_blank(tmp_path, files, blank):
    for name in "abc":
        Image.new("RGB", (9, 9)).save(tmp_path / f"{name}.png")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert scan_folder(Stores(), tmp_path, EMPTY).empty == [f"{name}.png" for name in blank]


def test_the_library_lists_probably_empty_photos_until_they_are_decided(survey, unseen):
    run("annotate", unseen, "-m", survey / "traps.patchword", "--jobs", 1)
    listed = run("search", unseen, "--probably-empty").out.split()
    assert len(listed) >= 6 and all(file[-5] in "45" for file in listed)
    library = open_library(Stores(), unseen)
    before = library.photo(listed[0]).scores
    library.decide(listed[:1], reject=["jay"])
    assert library.photo(listed[0]).scores["fox"] == pytest.approx(before["fox"])
    assert "shows nothing" in run("review", unseen, listed[0], "--empty").out
    library.decide(listed[1:2], accept=["fox"])
    assert library.search("", "probably-empty").files == listed[2:]


def test_pooled_scores_depend_on_neither_batches_nor_a_photo_opened_early(
    survey, unseen, monkeypatch
):
    model = load_model(survey / "traps.patchword")
    assert model.pools
    alone = annotate_photo(Stores(), unseen, "site20/IMG_0002.png", model).prediction().scores
    monkeypatch.setattr(predicting, "_BATCH", 3)
    found = [one.prediction().scores for one in annotate_folder(Stores(), unseen, model, workers=1)]
    monkeypatch.undo()
    monkeypatch.setenv("PATCHWORD_HOME", str(survey / "home"))
    whole = annotate_folder(Stores(), survey / "new", model, workers=1)
    assert np.array(found) == pytest.approx(
        np.array([a.prediction().scores for a in whole]), abs=1e-4
    )
    assert abs(found[1] - alone).max() > 1e-3


def test_marks_teach_what_empty_looks_like_and_one_model_has_one_score(traps, unseen, tmp_path):
    first, path = trained(traps), tmp_path / "traps.patchword"
    save_training(Stores(), first, path)
    list(annotate_folder(Stores(), unseen, first.model, workers=1))
    library = open_library(Stores(), unseen)
    library.mark_empty([file for file in library.files if file[-5] in "45"])
    library.decide([file for file in library.files if file[-5] in "123"], accept=["fox"])
    at_home = open_library(Stores(), traps)
    at_home.decide(at_home.search("fox").files, accept=["jay"])
    again = train_again(Stores(), path, unseen, workers=1)
    model = again.training.model
    assert model.learned.presence and not first.model.learned.presence
    assert again.comparable and again.after == model.quality == load_model(again.path).quality
    assert again.before.model.f1 == pytest.approx(first.model.quality.model.f1, abs=0.01)
    assert [word.examples for word in model.quality.words] == [21, 21]


def test_figures_that_rest_on_words_accepted_many_at_a_time_are_withheld(traps):
    captioned = scan_folder(Stores(), traps).captioned
    (traps / "captions.csv").unlink()
    library = open_library(Stores(), traps)
    for word in ("fox", "jay"):
        library.decide([file for file in captioned if word in captioned[file]], accept=[word])
    quality = trained(traps).model.quality
    assert not quality.measured and "accepted many at a time" in cautions(quality)[0]
    for file in list(captioned)[:12]:
        library.decide([file], clear=captioned[file])
        library.decide([file], accept=captioned[file])
    quality = trained(traps).model.quality
    assert (quality.measured, quality.photos, quality.accepted_in_bulk) == (True, 12, False)


def test_an_unlike_folder_gets_a_warning(survey, studio, unseen):
    arguments = ("-m", survey / "traps.patchword", "--jobs", 1)
    assert "unlike" not in run("annotate", unseen, *arguments).err
    assert "spot-check" in run("annotate", studio / "test", *arguments).err
    assert open_library(Stores(), studio / "test").summary().unfamiliar > 6
