from dataclasses import replace

import pytest

from patchword_core.library import Library
from patchword_core.store.stores import Stores
from support.cli import run
from support.exporting import outline
from support.painted import BLACK, BLUE, GREEN, RED, PatchModel, annotate, paint


def test_counts_keep_decisions_apart_from_guesses_and_add_up_by_folder(tmp_path):
    folder, table = tmp_path / "photos", tmp_path / "counts.csv"
    paint(folder / "a/x/1.png", GREEN, RED)
    paint(folder / "a/2.png", GREEN, BLUE)
    paint(folder / "b/3.png", GREEN)
    annotate(folder)
    paint(folder / "b/empty.png", BLACK)
    paint(folder / "b/unseen.png", BLUE)
    library = Library(Stores(), folder)
    words = [one.word for one in library.photo("a/x/1.png").words]
    library.decide(["a/x/1.png"], accept=["grass"], reject=sorted({*words} - {"grass"}))
    library.mark_empty(["b/empty.png"])

    def counts(*options):
        result = run("export", folder, "--format", "counts", "-o", table, *options)
        header, *rows = (line.split(",") for line in table.read_text("utf-8-sig").splitlines())
        grass = header.index("grass")
        return {f"{row[0]} {row[1]}": (row[2], row[3], row[grass]) for row in rows}, result.err

    rows, said = counts()
    assert rows[". accepted"] == ("2", "1", "1") and rows[". suggested"] == ("2", "0", "2")
    assert rows["a accepted"] == rows["a/x accepted"] == rows["a suggested"] == ("1", "0", "1")
    assert rows["b accepted"] == ("1", "1", "0")
    assert "guesses for 2 unreviewed photos" in said and "Left out 1 photo" in said
    assert counts("--accepted-only")[0][". suggested"] == ("0", "0", "0")


def test_a_captioned_photo_is_counted_with_its_words_though_more_are_suggested(tmp_path):
    paint(tmp_path / "photos/1.png", GREEN, RED)
    (tmp_path / "photos/1.txt").write_text("fox")
    header, accepted, suggested = exported(annotate(tmp_path / "photos").folder, "counts")
    assert (accepted[2], accepted[header.index("fox")], suggested[2]) == ("1", "1", "0")


def test_cover_counts_an_empty_photo_that_was_never_annotated(tmp_path):
    paint(tmp_path / "photos/1.png", BLACK, RED, (0, 0, 60, 80))
    annotate(tmp_path / "photos")
    paint(tmp_path / "photos/empty.png", BLACK)
    Library(Stores(), tmp_path / "photos").mark_empty(["empty.png"])
    header, *_, whole = exported(tmp_path / "photos", "cover")
    assert (whole[2], whole[header.index("fox")]) == ("2", "0.250000")


def test_accepted_cover_is_only_what_the_user_outlined(tmp_path):
    folder = paint(tmp_path / "photos/1.png", GREEN, RED).parent
    paint(folder / "2.png", BLUE, RED)
    annotate(folder)
    outline(folder, "1.png", "fox")
    header, *_, whole = exported(folder, "cover", "--accepted-only")
    assert (whole[2], whole[header.index("fox")]) == ("1", f"{400 / 9600:.6f}")


def exported(folder, format, *options):
    table = folder.parent / "table.csv"
    assert run("export", folder, "--format", format, "-o", table, *options).code == 0
    return [line.split(",") for line in table.read_text("utf-8-sig").splitlines()]


@pytest.mark.parametrize("format", ["counts", "cover"])
def test_a_word_has_one_column_however_it_is_spelled(tmp_path, format):
    folder = tmp_path / "photos"
    paint(folder / "a/1.png", GREEN, RED)
    paint(folder / "b/2.png", BLUE, RED)
    annotate(folder / "a")
    model = PatchModel(("Fox", "grass", "boat"))
    model.lexicon = replace(model.lexicon, id="another")
    annotate(folder / "b", model)
    assert [word.lower() for word in exported(folder, format)[0]].count("fox") == 1


@pytest.mark.parametrize("format", ["counts", "cover"])
def test_a_word_does_not_repeat_a_fixed_heading(tmp_path, format):
    paint(tmp_path / "photos/1.png", GREEN, RED)
    annotate(tmp_path / "photos", PatchModel(("State", "grass", "boat")))
    headings = [heading.lower() for heading in exported(tmp_path / "photos", format)[0]]
    assert headings.count("state") == 1 and "state (word)" in headings


class SeesNothing(PatchModel):
    def predict(self, features):
        return [replace(each, presence=0.1) for each in super().predict(features)]


def test_a_reviewed_photo_adds_no_guess_that_it_is_empty(tmp_path):
    paint(tmp_path / "photos/dark.png", BLACK)
    library = annotate(tmp_path / "photos", SeesNothing())
    assert exported(library.folder, "counts")[2] == [".", "suggested", "1", "1", "0"]
    library.decide(library.files, reject=["fox"])
    assert exported(library.folder, "counts", "--accepted-only")[2] == [
        ".",
        "suggested",
        "0",
        "0",
        "0",
    ]
