from patchword_core.workflows import demo
from support.cli import run


def test_the_demo_trains_and_scores_without_a_display(monkeypatch):
    monkeypatch.setattr(demo, "TRAINING_SEEDS", range(12))
    monkeypatch.setattr(demo, "UNSEEN_SEEDS", range(1000, 1003))
    monkeypatch.setattr("patchword.cli.demo.why_no_window", lambda: "There is no display.")
    result = run("demo")
    assert result.code == 0
    assert "12 synthetic scenes" in result.out and "Pixel accuracy" in result.out
    assert "no display" in result.err
