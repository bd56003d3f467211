import pytest

from patchword_core.store.stores import Stores
from patchword_core.workflows.cache import cache_usage
from support.cli import run
from support.made_up import ColourModel, paint_stripes


@pytest.fixture
def annotate(folder, monkeypatch):
    monkeypatch.setattr("patchword_core.model.lazy_model.LazyModel", lambda path: ColourModel())
    return lambda *options: run("annotate", folder, "-m", "colours.patchword", *options)


def test_annotate_prints_the_documented_record(annotate):
    record = annotate("--json").records[1]
    assert list(record) == ["file", "width", "height", "words", "segments", "problem", "objects"]
    assert (record["file"], record["width"], record["height"]) == ("north/swim.png", 60, 40)
    assert {word["word"] for word in record["words"]} == {"otter", "water"}
    right = record["segments"][1]
    assert (right["id"], right["area"], right["box"]) == (1, 0.5, [30, 0, 30, 40])
    assert (right["labels"][0]["word"], len(right["labels"])) == ("water", 5)
    assert len(annotate("--json", "--all-scores").records[0]["scores"]) == 5


def test_annotate_ignores_captions_and_decisions(annotate, folder):
    before = annotate("--all-scores").out
    (folder / "white.txt").write_text("seal, kelp")
    run("review", folder, "north/swim.png", "--reject", "otter", "--accept", "seal")
    assert annotate("--all-scores").out == before
    assert "3 from an earlier run" in annotate().out


def test_unreadable_files_are_named_and_the_rest_annotated(annotate, folder):
    whole = paint_stripes(folder / "half.jpg", "otter", "seal", quality=100).read_bytes()
    (folder / "half.jpg").write_bytes(whole[: len(whole) // 2])
    (folder / "zero.jpg").touch()
    for _ in range(2):
        result = annotate("--json", "--jobs", 1)
        assert (result.code, len(result.records)) == (3, 5)
        assert [r["file"] for r in result.records if r["problem"]] == ["half.jpg", "zero.jpg"]
        assert "half.jpg" in result.err


def test_generosity_reaches_the_output_and_later_searches(annotate, folder):
    assert len(annotate("--json", "--generosity", 1).records[2]["words"]) == 2
    assert len(run("search", folder, "water").out.splitlines()) == 3
    assert len(annotate("--json", "--generosity", -1).records[2]["words"]) == 1
    assert [annotate("--generosity", value).code for value in (2, "nan")] == [2, 2]


@pytest.mark.parametrize("query", [["otter -water"], ["otter", "-water"], ["-water", "otter"]])
def test_a_minus_word_is_part_of_the_query(annotated, query):
    assert run("search", annotated, *query).out == "[b]Łódź.png\n"


def test_search_explains_an_empty_answer(annotated, tmp_path):
    result = run("search", annotated, "oter")
    assert (result.code, result.out) == (0, "")
    assert "Did you mean “otter”?" in result.err
    paint_stripes(tmp_path / "new/a.png", "seal")
    assert "patchword annotate" in run("search", tmp_path / "new", "seal").err
    assert run("search", annotated, "otter", "--json").code == 2


def test_review_records_and_shows_words_as_typed(annotated):
    word = "[red]R&D[/]"
    result = run("review", annotated, "white.png", "--accept", word, "--reject", "Polar Bear")
    assert [line.split()[:2] for line in result.out.splitlines()[1:]] == [
        [word, "accepted"],
        ["polar", "bear"],
    ]
    assert run("search", annotated, word).out == "white.png\n"
    assert run("search", annotated, "polar bear").out == ""
    run("review", annotated, "white.png", "--clear", "polar bear")
    assert run("search", annotated, "polar bear").out == "white.png\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone\x1b[2J.png", "--accept", "otter"], "no photo gone\\x1b[2J.png"),
        (["white.png", "--accept", "otter", "--reject", "OTTER"], "two different decisions"),
    ],
)
def test_review_refuses(annotated, arguments, cause):
    result = run("review", annotated, *arguments)
    assert result.code == 1
    assert cause in result.err


def test_cache_is_shown_limited_and_cleared(annotated):
    assert "features" in run("cache").out
    assert "1.5 GB" in run("cache", "--limit", "1.5 gb").out
    assert [run("cache", "--limit", size).code for size in ("20", "-1GB", "lots")] == [2, 2, 2]
    assert run("cache", "--clear").code == 0
    assert (cache_usage(Stores()).size, cache_usage(Stores()).limit) == (0, 1_500_000_000)
