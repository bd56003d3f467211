import json
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from patchword.cli import display, terminal
from patchword.cli.dispatch import COMMANDS
from support.cli import PATCHWORD, run
from support.intake import photos

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="about Linux's display and devices")


@pytest.fixture
def folder(tmp_path):
    return photos(tmp_path / "Récif 珊瑚", "[b]Łódź.png")


def test_version_and_wrong_usage():
    assert run("--version").out == f"patchword {version('patchword')}\n"
    mistyped = run("anotate")
    assert mistyped.code == 2
    assert "anotate" in mistyped.err
    assert run("annotate", ".").code == 2


def test_help_lists_every_command_without_loading_heavy_libraries():
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    command = [sys.executable, "-c", f"{report}\n{PATCHWORD[-1]}", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"  {name} " in result.stdout for name in COMMANDS)
    assert not {"PySide6", "sklearn", "onnxruntime", "scipy"} & set(result.stderr.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_names_every_option(command):
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
    section = manual.split(f"\n## {command}\n")[1].split("\n## ")[0]
    if "[caption options]" in section:
        section += manual.split("### Caption options")[1].split("\n## ")[0]
    options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(command, "--help").out, re.MULTILINE)
    assert [option for option in options if option not in section] == ["--help"]


def test_a_folder_opens_the_window(folder, monkeypatch):
    opened = []
    monkeypatch.setattr(display, "show_window", lambda folder: opened.append(folder) or 0)
    assert (run(folder).code, run().code, run(folder / "gone").code) == (0, 0, 1)
    assert opened == [folder, None]


@on_linux
def test_no_display_is_a_sentence(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    result = run()
    assert result.code == 1
    assert "no display" in result.err


@on_linux
def test_missing_qt_libraries_are_named_with_their_packages(monkeypatch):
    def fail(path):
        raise OSError("libEGL.so.1: cannot open shared object file: No such file or directory")

    monkeypatch.setattr(display.ctypes, "CDLL", fail)
    assert "(libEGL.so.1).\n  Debian, Ubuntu: sudo apt install libegl1" in run().err


def test_output_is_utf8_in_any_locale(folder):
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    command = [*PATCHWORD, "scan", folder, "--json"]
    out = subprocess.run(command, capture_output=True, env=environment, check=True).stdout
    assert json.loads(out.splitlines()[0])["file"] == "[b]Łódź.png"
    assert "Łódź".encode() in out


@on_linux
def test_a_closed_pipe_is_quiet_and_a_full_device_is_not():
    reader, writer = os.pipe()
    os.close(reader)
    outcomes = []
    for out in (writer, os.open("/dev/full", os.O_WRONLY)):
        result = subprocess.run([*PATCHWORD, "--version"], stdout=out, stderr=subprocess.PIPE)
        outcomes.append((result.returncode, result.stderr))
        os.close(out)
    full = b"Error: Could not write the output: No space left on device.\n"
    assert outcomes == [(0, b""), (1, full)]


def test_the_bar_shows_text_as_it_is(monkeypatch, capsys):
    for name, value in (("TTY_COMPATIBLE", "1"), ("TTY_INTERACTIVE", "1"), ("TERM", "xterm")):
        monkeypatch.setenv(name, value)
    with terminal.progress_bar() as progress:
        progress.stage("[bold]R&D[/]", 2000, "photos")
        progress.advance(1204)
        progress.note("[/oops]")
    out, err = capsys.readouterr()
    assert out == ""
    assert all(text in err for text in ("[bold]R&D[/]", "1,204 of 2,000", "[/oops]"))
