import re
import socket

import pytest
from huggingface_hub import constants

from patchword_core.extraction import workers
from patchword_core.extraction.backbones import weights
from patchword_core.library import Library
from patchword_core.store.stores import Stores
from patchword_core.workflows.demo import preparing
from patchword_core.workflows.demo.corrections import read_corrections
from support.cli import run


def test_the_demo_goes_round_the_loop_with_no_display_network_or_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(preparing, "TRAINING_SEEDS", range(12))
    monkeypatch.setattr(preparing, "UNSEEN_SEEDS", range(1000, 1003))
    monkeypatch.setattr("patchword.cli.demo.why_no_window", lambda: "There is no display.")
    # In this process, where the guards below hold.
    monkeypatch.setattr(workers.loky, "cpu_count", lambda: 1)
    monkeypatch.delenv(weights.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("It opened a socket."))
    result = run("demo")
    assert result.code == 0 and "no display" in result.err
    assert "12 synthetic scenes" in result.out and "Pixel accuracy" in result.out
    assert not (tmp_path / "hub").exists()

    def figures(pattern):
        return [float(number) for number in re.search(pattern, result.out).groups()]

    assert "a stack of 6 frames" in result.out
    before, after = figures(r"(\d+)% had a word before learning, and (\d+)%")
    assert after < before
    assert figures(r"held (\d) of the other 5")[0] >= 3
    before, after = figures(r"(\S+) before learning, and (\d\.\d+) after")
    assert before == 0 and after > 0.6

    left = read_corrections(Library(Stores(), preparing.Demo(Stores().places.demo).folder))
    assert not (left.burst_decided or left.has_background or left.word or left.has_brushed)
