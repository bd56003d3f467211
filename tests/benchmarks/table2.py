"""The tree-CRF paper's Table 2: Corel5K cut to its 50 and 100 commonest words, GIST, five folds.

    python tests/benchmarks/table2.py [--words 50 100] [--chains 3]

Times are CPU seconds a fold on one thread. "Next word" gives each method one true word of a photo
that has several, and asks how often its best other word is right.
"""

import argparse
import time
import warnings

import numpy as np
from data_sets import described, truth_of, vectors_of, vocabulary
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.multioutput import ClassifierChain
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from patchword_core import TreeCRF
from patchword_core.learning.scoring.metrics import word_scores
from patchword_core.learning.words.calibration import choose_thresholds

GIST = slice(512)
METHODS = {
    "Default": {},
    "Default, mutual information": {"edge_measure": "mutual-information"},
    "Default, dense graph": {"graph": "dense"},
    "Default, no tree": {"graph": "none"},
    "Calibrated logistic regressions, tree": {"classifier": "logistic"},
    "Calibrated logistic regressions, independent": {"classifier": "logistic", "graph": "none"},
    "Paper's form, tree": {"form": "paper"},
    "Paper's form, independent": {"form": "paper", "graph": "none"},
}


class Chains:
    """Averaged classifier chains, with thresholds chosen on a fifth of the training photos."""

    def __init__(self, count):
        self.count = count

    def fit(self, X, Y):
        held = np.arange(len(X)) % 5 == 0
        base = LogisticRegression(C=10 / X.shape[1], tol=1e-3)
        self.chains = [
            ClassifierChain(base, order="random", random_state=seed).fit(X[~held], Y[~held])
            for seed in range(self.count)
        ]
        self.thresholds = choose_thresholds(
            self.predict_proba(X[held]), Y[held], np.ones(len(Y[held]))
        )
        return self

    def predict_proba(self, X):
        return np.mean([chain.predict_proba(X) for chain in self.chains], axis=0)

    def predict(self, X):
        return self.predict_proba(X) >= self.thresholds


def next_word(model, X, Y):
    several = Y.sum(axis=1) > 1
    X, Y = X[several], Y[several]
    given = (np.random.default_rng(0).random(Y.shape) * Y).argmax(axis=1)
    fixed = np.where(np.arange(Y.shape[1]) == given[:, None], 1, -1)
    scores = model.predict_proba(X, fixed) if isinstance(model, TreeCRF) else model.predict_proba(X)
    return Y[np.arange(len(Y)), np.where(fixed == 1, -1, scores).argmax(axis=1)].mean()


def one_fold(model, X, Y, train, test):
    X = StandardScaler().fit(X[train]).transform(X)
    start = time.process_time()
    model.fit(X[train], Y[train])
    fitted = time.process_time()
    chosen = model.predict(X[test]) == 1
    times = fitted - start, time.process_time() - fitted
    scores = word_scores(Y[test], chosen, chosen * 1.0)
    following = next_word(model, X[test], Y[test])
    return scores.macro_f1, scores.micro_f1, scores.hamming_loss, following, *times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, nargs="+", default=[50, 100])
    parser.add_argument("--chains", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    photos = described("corel5k/train", "classic") + described("corel5k/test", "classic")
    X = vectors_of(photos)[:, GIST]
    folds = list(KFold(5, shuffle=True, random_state=0).split(X))
    for size in arguments.words:
        Y = truth_of(photos, vocabulary(photos)[:size])
        print(f"s{size}: {len(Y)} photos, {Y.sum(axis=1).mean():.2f} words a photo")
        print("| Method | Macro-F1 | Micro-F1 | Hamming | Next word | Train s | Test s |")
        models = {name: TreeCRF(**settings) for name, settings in METHODS.items()}
        models[f"{arguments.chains} classifier chains"] = Chains(arguments.chains)
        for name, model in models.items():
            with threadpool_limits(1):
                means = np.mean([one_fold(model, X, Y, *fold) for fold in folds], axis=0)
            cells = map(format, means, (".3f", ".3f", ".3f", ".2f", ".1f", ".2f"))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
