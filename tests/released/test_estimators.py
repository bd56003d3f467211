"""Estimators that each release fitted on made-up data and pickled, with their predictions."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from patchword_core import MLBoost, TreeCRF

PICKLES = Path(__file__).with_name("estimators")


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])
def test_a_pickled_estimator_predicts_as_it_did(release):
    stored = pickle.loads((PICKLES / f"{release}.pickle").read_bytes())
    assert {type(estimator) for estimator, _, _ in stored} == {MLBoost, TreeCRF}
    for estimator, samples, expected in stored:
        assert estimator.predict_proba(samples) == pytest.approx(expected, abs=1e-5)


def test_a_pickle_loads_before_patchword_is_imported():
    program = "import pickle, sys; print(len(pickle.load(sys.stdin.buffer)))"
    stored = (PICKLES / "0.1.0.pickle").read_bytes()
    done = subprocess.run([sys.executable, "-c", program], input=stored, capture_output=True)
    assert done.stdout.strip() == b"5", done.stderr
