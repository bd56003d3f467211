"""Commands as cmd and PowerShell pass them on, and as those read their output."""

import errno
import os
import sys
from unittest.mock import Mock

import pytest

from patchword.cli import dispatch, paths, terminal
from patchword_core.errors import PatchwordError
from support.cli import run
from support.painted import BLUE, GREEN, RED, paint


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    folder = tmp_path / "photos [old]"
    for name, colour in (("a.jpg", RED), ("b [1].jpg", GREEN), ("sub/c.jpg", BLUE)):
        paint(folder / name, colour)
    (folder / "a.txt").write_text("pier")
    monkeypatch.chdir(folder)
    return folder


def found(folder, word):
    return sorted(run("search", folder, word).out.splitlines())


@pytest.mark.parametrize(
    ("pattern", "files"),
    [
        ("*.jpg", ["a.jpg", "b [1].jpg"]),
        ("a.*", ["a.jpg"]),
        ("b [1].*", ["b [1].jpg"]),
        ("sub/?.jpg", ["sub/c.jpg"]),
        ("~/photos [old]/sub/*.jpg", ["sub/c.jpg"]),
    ],
)
def test_wildcards_name_photos(folder, pattern, files):
    assert run("review", ".", pattern, "--accept", "gull").code == 0
    assert found(folder, "gull") == files


def test_a_pattern_that_matches_nothing_is_an_error_and_a_word_is_no_pattern(folder):
    assert "There is no photo *.png" in run("review", ".", "*.png", "--accept", "gull").err
    assert "a.*" in run("review", ".", "a.jpg", "--accept", "a.*").out


def test_a_pattern_may_spell_its_subfolder_as_the_system_allows(folder, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    matches = Mock(glob=lambda _, root_dir: ["SUB/c.jpg"] * (root_dir.name == folder.name))
    monkeypatch.setattr(paths, "glob", matches)
    assert run("review", folder, "SUB/*.jpg", "--accept", "gull").code == 0
    assert found(folder, "gull") == ["sub/c.jpg"]


def test_a_tilde_is_the_home_folder(folder):
    only = "--only", "~/photos [old]/a.jpg"
    assert run("export", "~/photos [old]", "--format", "csv", "-o", "~/w.csv", *only).code == 0
    assert "pier" in (folder.parent / "w.csv").read_text("utf-8")
    assert not (folder / "~").exists()


def test_json_is_ascii_on_windows(monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        terminal.print_json({"word": "Möwe"})
    assert capsys.readouterr().out == '{"word": "M\\u00f6we"}\n'


def test_a_pipe_that_windows_has_closed_is_no_failure(monkeypatch, tmp_path):
    def refuse(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    with (tmp_path / "out").open("w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        patch.setattr(terminal, "_print", refuse)
        with pytest.raises(terminal.OutputClosed):
            terminal.say("gull")


def test_a_missing_runtime_library_is_named(monkeypatch):
    def load(_):
        raise ImportError("DLL load failed while importing onnxruntime_pybind11_state: Not found.")

    monkeypatch.setattr(dispatch, "import_module", load)
    result = run("scan", ".")
    assert result.code == 1 and "Visual C++ Redistributable" in result.err


@pytest.mark.parametrize(("stop", "code"), [(PatchwordError("No."), 1), (SystemExit(130), 130)])
def test_a_closed_pipe_hides_no_failure(stop, code, monkeypatch):
    def command(_):
        terminal.say("gull")
        os.close(reader)
        raise stop

    reader, writer = os.pipe()
    with os.fdopen(writer, "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        patch.setattr(dispatch, "_dispatch", command)
        with pytest.raises(SystemExit) as end:
            dispatch.run([])
    assert end.value.code == code


def test_a_program_with_no_console_shows_its_failure_in_a_box(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "__stderr__", None)
        patch.setattr(dispatch, "ctypes", system := Mock())
        patch.setattr(dispatch, "_dispatch", Mock(side_effect=PatchwordError("No such folder.")))
        assert run("gone").code == 1
    assert "No such folder." in system.windll.user32.MessageBoxW.call_args.args
