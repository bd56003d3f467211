"""MLBoost's Figure 3 on Corel-5k with classic blobs: the share of a photo's n words in its top n.

python tests/benchmarks/figure3.py
"""

import numpy as np
from data_sets import described, save_plot, truth_of, vocabulary
from matplotlib.figure import Figure

from patchword_core import MLBoost
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.scoring.metrics import top_n_scores

METHODS = {
    "I-2": MLBoost(form="paper", n_rounds=1, vote="sum"),
    "MLBoost as published": MLBoost(form="paper"),
    "MLBoost, K = 1": MLBoost(speed=1),
    "MLBoost": MLBoost(),
}
BINS = [0, 0.2, 0.4, 0.6, 0.8, 1.01]


def main():
    train, test = described("corel5k/train", "classic"), described("corel5k/test", "classic")
    words = vocabulary(train)
    truth, present = truth_of(train, words), truth_of(test, words) == 1
    scaling = Scaling.fit(np.vstack([photo.blobs for photo in train]), standardise=True)
    bags, test_bags = ([scaling(photo.blobs) for photo in part] for part in (train, test))

    frequency = np.broadcast_to(truth.mean(axis=0), present.shape)
    curves = {"Word frequency": [top_n_scores(present, frequency)]}
    for name, model in METHODS.items():
        stages = model.fit(bags, truth).staged_predict_proba(test_bags)
        curves[name] = [top_n_scores(present, scores) for scores in stages]
        print(name, "pseudoloss by round:", model.pseudolosses_.round(3))

    figure = Figure(figsize=(10, 3.8))
    histogram, by_round = figure.subplots(1, 2)
    for place, (name, stages) in enumerate(curves.items()):
        means = [scores.mean() for scores in stages]
        print(f"{name}: {means[-1]:.3f}; by round:", np.round(means, 3))
        shares = np.histogram(stages[-1], BINS)[0] / len(stages[-1])
        histogram.bar(np.arange(5) + 0.17 * (place - 2), shares, 0.17, label=name)
        style = "--" if len(means) == 1 else "o-"
        by_round.plot(range(1, 11), np.broadcast_to(means, 10), style, markersize=3)
    histogram.set_xticks(range(5), ["0–0.2", "0.2–0.4", "0.4–0.6", "0.6–0.8", "0.8–1"])
    histogram.set(xlabel="A photo's top-n score", ylabel="Share of test photos")
    histogram.legend(frameon=False)
    by_round.set(xlabel="Round", ylabel="Mean top-n score", ylim=(0, None))
    save_plot(figure, "figure3.png")


if __name__ == "__main__":
    main()
