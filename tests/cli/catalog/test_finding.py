import shutil

import pytest

from patchword_core.demo import write_scenes
from support.cli import run


@pytest.fixture
def scenes(tmp_path):
    """Scenes that nothing has looked at, two of which have a copy."""
    folder = tmp_path / "scenes"
    for name in write_scenes(folder, range(5), captions=False, size=(96, 72))[:2]:
        shutil.copy(folder / name, folder / f"copy of {name}")
    return folder


def test_similar_describes_a_new_folder_and_ranks_a_copy_first(scenes):
    found = run("similar", scenes, "SCENE-0001.jpg", "--features", "classic", "--json", "--jobs", 1)
    assert (found.code, found.records[0]) == (0, {"file": "copy of scene-0001.jpg", "score": 1.0})
    assert len(found.records) == 6
    write_scenes(scenes, [9], captions=False, size=(96, 72))
    (scenes / "broken.jpg").write_bytes(b"no photo")
    later = run("similar", scenes, "scene-0009.jpg", "scene-0001.jpg", "--limit", 2)
    assert (later.code, len(later.out.splitlines())) == (3, 2)
    assert "broken.jpg" in later.err
    for file in ("broken.jpg", "absent.jpg"):
        failed = run("similar", scenes, file)
        assert (failed.code, failed.out, file in failed.err) == (1, "", True)


def test_candidates_need_one_example_and_no_model(scenes):
    assert "--accept" in run("candidates", scenes, "heron").err
    run("review", scenes, "scene-0002.jpg", "--accept", "heron")
    assert "Did you mean “heron”?" in run("candidates", scenes, "herron").err
    first = run("candidates", scenes, "Heron", "--features", "classic", "--json", "--jobs", 1)
    assert [list(record) for record in first.records] == [["file", "score"]] * 6
    rest = [record["file"] for record in first.records]
    run("review", scenes, "scene-0000.jpg", "scene-0001.jpg", "--reject", "heron")
    assert sorted(run("candidates", scenes, "heron").out.splitlines()) == sorted(
        {*rest} - {"scene-0000.jpg", "scene-0001.jpg"}
    )
    run("review", scenes, *rest, "--reject", "heron")
    assert "Every photo has been decided" in run("candidates", scenes, "heron").err


def test_several_files_are_decided_together_or_not_at_all(annotated):
    (annotated / "broken.png").write_bytes(b"no photo")
    for bad in ("absent.png", "broken.png"):
        assert run("review", annotated, "white.png", bad, "--accept", "ice").code == 1
    assert run("search", annotated, "ice").out == ""
    both = run("review", annotated, "white.png", "north/swim.png", "--accept", "ice")
    assert (both.out.count("accepted"), "north/swim.png" in both.out) == (2, True)


def test_names_are_found_in_a_folder_with_no_words(folder):
    assert run("search", folder, "north", "OR", "white").out == "north/swim.png\nwhite.png\n"
    assert "any words yet" in run("search", folder, "otter").err


def test_candidates_take_a_word_as_review_does(annotated):
    run("review", annotated, "white.png", "--accept", "Nature|Ise")
    run("words", annotated, "--rename", "Ise", "Nature|Ice")
    found = [run("candidates", annotated, word).out for word in ("Nature|Ice", "ice", "Nature|Ise")]
    assert found[0] and len(set(found)) == 1
