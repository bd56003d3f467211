"""Each job from the welcome screen to its result, by taking the steps that the window suggests."""

import csv

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

from patchword.gui.guide import routes, steps
from patchword_core.demo import write_scenes
from patchword_core.workflows import estimate
from support.dialogs import answer_file_dialog, cells, press, visible_text
from support.drawing import Hand
from support.folders import snapshot
from support.intake import words, write, xmp
from support.speed import SPEED
from support.traps import write_survey


@pytest.fixture(autouse=True)
def known_speed(monkeypatch):
    monkeypatch.setattr(estimate, "measure_speed", lambda *_: SPEED)


def begin(user, job, folder):
    press(user.window.welcome, job)
    answer_file_dialog(user.window, folder)
    user.settle()


def answer(user, *buttons):
    """Click these in turn, each in the dialog that is then in front."""
    for button in buttons:
        press(QApplication.activeModalWidget(), button)
        user.settle()


def train(user, *answers):
    user.take_step("Update words")
    answer(user, *answers, "More options…", "Colour and texture only", "Done")
    answer(user, "Train", "Use this model")
    user.finish_batch()


def test_an_archivist_tidies_the_keywords_and_writes_them_for_the_other_photos(user, tmp_path):
    folder = tmp_path / "archive"
    files = write_scenes(folder, range(24), captions=True, size=(128, 96))
    true = words(folder)
    (folder / "captions.csv").unlink()
    misspelt = next(file for file in files if "water" in true[file])
    for file in files[:18]:
        spelling = {"grass": "Plants|grass", "water": "watter" if file == misspelt else "water"}
        write(folder / f"{file}.xmp", xmp(paths=[spelling.get(word, word) for word in true[file]]))
    photos = {file: (folder / file).read_bytes() for file in files}
    bar, offered = user.window.next_step, []
    user.session.folder.updated.connect(lambda: offered.append(user.advice.command))

    begin(user, "Keyword an archive", folder)
    assert set(offered) <= {"", "tidy"}, "no step may show before the captions are read"
    place = bar.geometry()
    user.take_step("Tidy up…")
    answer(user, "Merge", "Close")
    train(user)
    user.take_step("Review them")
    labels = {"accept_in_view": "Accept those in view", "next_word": "Next word"}
    while label := labels.get(user.advice.command):
        user.take_step(label)
        # The words with few suggestions come last, on one sheet.
        if sheet := QApplication.activeModalWidget():
            user.click(sheet.main)
    assert bar.geometry() == place
    user.take_step("Write keywords…")
    answer(user, "Also remove and rename keywords, as I have done here", "Write keywords", "Close")

    written = words(folder)
    assert "water" in written[misspelt] and b"watter" not in b"".join(snapshot(folder).values())
    new = {(file, word.removeprefix("Plants|")) for file in files[18:] for word in written[file]}
    assert len(new & {(file, word) for file in files for word in true[file]}) > 0.6 * len(new)
    assert {file: (folder / file).read_bytes() for file in files} == photos
    assert user.advice.command in ("update", "open")


def test_a_field_scientist_counts_species_by_site_and_learns_how_far_to_trust_it(
    user, tmp_path, monkeypatch
):
    for module in ("guide.routes", "review.decisions"):
        monkeypatch.setattr(f"patchword.gui.{module}.SPOT_CHECK_SIZE", 4)
    folder = write_survey(tmp_path / "traps", range(8))
    rows = (folder / "captions.csv").read_text().split("\n")
    (folder / "captions.csv").write_text("\n".join(rows[:-10]))
    true = dict(row.split(",") for row in rows)

    def review():
        view, files = user.session.photo.view, user.inspector.files()
        if animal := true[view.file]:
            wrong = [one.word for one in view.words if one.word != animal]
            user.session.decisions.decide("reject", files, wrong)
            user.session.decisions.decide("accept", files, [animal])
            user.settle()
        user.press("Space" if animal else "X")

    begin(user, "Count by site", folder)
    train(user, "Nothing is there")
    user.take_step("Spot check")
    for done in range(4):
        assert f"{done} of 4 reviewed" in user.advice.text
        review()
    while user.advice.command != "counts":
        assert user.advice.skipped_as
        user.click_button("Skip")
    user.take_step("Counts…")
    dialog = user.dialog()
    assert "guesses for 6 unreviewed photos. Spot check: 4 of 4" in visible_text(dialog)
    titles = [column.title for column in dialog.table.records.columns]
    assert cells(dialog.table, titles.index("fox"))[1:4] == ["3", "0", "3"]
    answer(user, "Export…", "Export", "Close")

    table = list(csv.DictReader((tmp_path / "traps-counts.csv").open(encoding="utf-8-sig")))
    counts = {(row["folder"], row["state"]): row for row in table}
    assert (counts["site01", "accepted"]["jay"], counts["site01", "accepted"]["empty"]) == (
        "3",
        "2",
    )
    assert (counts[".", "accepted"]["photos"], counts[".", "suggested"]["photos"]) == ("34", "6")
    user.restart()
    assert user.session.tracker.goal == "counts"


@pytest.fixture
def outlined(user, tmp_path, sam, monkeypatch):
    """Starts a job on tagged photos of squares, trains, and outlines two with a click each."""
    for module in (routes, steps):
        monkeypatch.setattr(module, "ENOUGH_FINISHED", 2)
    folder, colours = tmp_path / "squares", {"red": (230, 30, 30), "yellow": (230, 230, 30)}
    for number, word in enumerate([*colours] * 4):
        rng = np.random.default_rng(number)
        pixels = np.array(Image.fromarray(rng.integers(0, 70, (6, 8, 3), "u1")).resize((128, 96)))
        pixels[24:72, 32:96] = colours[word]
        write(folder / f"{number}.txt", word)
        Image.fromarray(pixels).save(folder / f"{number}.png")

    def outline(job):
        begin(user, job, folder)
        train(user)
        user.take_step("Start outlining")
        user.press("C")
        for _ in range(2):
            Hand(user).drag((64, 48))
            user.press("Return")
            user.take_step("Accept and finish")

    return outline


def test_a_field_scientist_outlines_a_few_photos_and_measures_cover(user, outlined):
    outlined("Measure cover")
    user.take_step("Update words")
    user.wait(lambda: user.advice.command == "cover")
    user.take_step("Cover…")
    (whole,) = user.dialog().table.records.rows
    assert (whole.photos, sum(whole.shares.values())) == (8, pytest.approx(0.25, abs=0.1))


def test_a_data_set_builder_outlines_a_few_photos_and_exports_them_for_yolo(
    user, outlined, tmp_path
):
    outlined("Build a data set")
    user.take_step("Export…")
    answer(user, "Export", "Close")
    labels = sorted((tmp_path / "squares-yolo/labels/train").iterdir())
    assert len(labels) == 2 and (tmp_path / "squares-yolo/data.yaml").exists()
    for path in labels:
        number, *corners = map(float, path.read_text().split())
        assert number == int(path.stem) % 2
        assert [min(corners), max(corners)] == pytest.approx([0.25, 0.75], abs=0.02)
